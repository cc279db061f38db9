"""A pool of jobs on this machine, each with its own cores or GPU."""

import logging
import os
import shutil
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import IO, NamedTuple

from morph.grid.cells import Cell
from morph.grid.running import environment, run_cell

log = logging.getLogger(__name__)


class Slot(NamedTuple):
    """A job's share of the machine, and the environment variables that keep it there."""

    cores: list[int]
    variables: dict[str, str]


def slots(jobs: int, cores: Sequence[int], gpus: Sequence[str]) -> list[Slot]:
    """A slot for each of `jobs`, which share `cores` or `gpus` only if there are too few."""

    def slot(job: int) -> Slot:
        own = [cores[i] for i in _share(job, jobs, len(cores))]
        # Where a process cannot be pinned, as on Windows and macOS, these at least size its thread pools.
        variables = dict.fromkeys(("NPROC", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(len(own)))
        if gpus:
            variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus[i] for i in _share(job, jobs, len(gpus)))
        if 0 < len(gpus) < jobs:
            variables["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or the first job takes 75% of the memory
        return Slot(own, variables)

    return [slot(job) for job in range(jobs)]


def _share(job: int, jobs: int, count: int) -> range:
    first = job * count // jobs
    return range(first, max(first + 1, (job + 1) * count // jobs))


def _cores() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def _gpus() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in visible.split(",") if gpu not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True)
    return [] if listing.returncode else listing.stdout.split()


class _Pool:
    """A thread holds a slot for life, and runs one command at a time in it."""

    def __init__(self, free: list[Slot], total: int) -> None:
        self._free, self._total, self._finished = free, total, 0
        self._own = threading.local()
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[bytes]] = []
        self._stopping = threading.Event()

    def take_slot(self) -> None:
        self._own.slot = self._free.pop()
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, self._own.slot.cores)  # of this thread alone; its children inherit it

    def run(self, family: list[Cell]) -> None:
        for cell in family:
            result = run_cell(cell, self._call)
            with self._lock:
                self._finished += 1
                how = result.error or f"{result.seconds} s"
                log.info("[%d/%d] %s %s: %s", self._finished, self._total, result.status, cell, how)

    def _call(self, command: list[str], stdout: IO[bytes], stderr: IO[bytes]) -> int:
        variables = environment() | self._own.slot.variables
        with self._lock:
            if self._stopping.is_set():
                raise CancelledError
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=variables
            )
            self._started.append(process)
        # Ctrl-C may reach the command before the pool, and is not the cell's failure.
        if process.wait() not in (0, 1, 2) and self._stopping.wait(0.5):
            raise CancelledError
        return process.returncode

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            for process in self._started:
                process.terminate()


def run(families: list[list[Cell]], jobs: int | None) -> None:
    """Runs `families` of cells, `jobs` at a time: by default one for each GPU, or else for each core."""
    cores, gpus = _cores(), _gpus()
    jobs = min(jobs or len(gpus) or len(cores), len(families))
    log.info("Running %d job(s) at a time on %d core(s) and %d GPU(s).", jobs, len(cores), len(gpus))
    pool = _Pool(slots(jobs, cores, gpus), sum(map(len, families)))
    with ThreadPoolExecutor(jobs, initializer=pool.take_slot) as threads:
        try:
            for future in as_completed([threads.submit(pool.run, family) for family in families]):
                future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.stop()

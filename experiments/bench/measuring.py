"""Time and peak memory, of a command or of calls from Python. Unix only."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

MORPH = (sys.executable, "-m", "morph")
COLD, WARM = "python, cold", "python, warm"
COMMAND_COLD, COMMAND_WARM, PEER = "command, cold", "command, warm", "peer"


class Timing(NamedTuple):
    what: str
    how: str
    size: int  # words, or tokens of text
    seconds: float
    peak_mib: int
    times_peer: float | None = None  # our words a second, over the peer's
    operations: float | None = None  # the arithmetic of a hot loop
    score: float | None = None  # of what was learned, such as accuracy or boundary F

    def beside(self, peer: "Timing | None") -> "Timing":
        return self._replace(times_peer=peer and self.size / self.seconds / (peer.size / peer.seconds))

    def less(self, few: "Timing") -> "Timing":
        """Without the start-up, which the same command on a `few` words has too."""
        what = f"{self.what}, less start-up"
        return self._replace(what=what, size=self.size - few.size, seconds=self.seconds - few.seconds)


def isolated(job: Callable[..., Iterable[Any]], *arguments: Any) -> list[Any]:
    """What `job` yields in a process of its own, whose imports, compilations and peak memory start afresh."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_listed, job, *arguments).result()


def _listed(job: Callable[..., Iterable[Any]], *arguments: Any) -> list[Any]:
    return list(job(*arguments))


def timed(what: str, how: str, size: int, function: Callable[..., Any], *arguments: Any) -> Timing:
    """Within an `isolated` job. Its memory is the peak so far, so inputs go from small to large."""
    start = time.perf_counter()
    function(*arguments)
    return Timing(what, how, size, time.perf_counter() - start, _peak_mib(resource.RUSAGE_SELF))


def steady(what: str, size: int, function: Callable[..., Any], *arguments: Any) -> Timing:
    """A warm call that remembers nothing: the median of as many as fill a third of a second."""
    timings = [timed(what, WARM, size, function, *arguments)]
    while sum(timing.seconds for timing in timings) < 1 / 3 and len(timings) < 9:
        timings.append(timed(what, WARM, size, function, *arguments))
    return sorted(timings)[len(timings) // 2]


def command(
    what: str,
    how: str,
    size: int,
    arguments: Sequence[object],
    *,
    stdin: Path | str = os.devnull,
    stdout: Path | str = os.devnull,
    cache: Path | None = None,  # of compiled programs
    status: int = 0,
    repeats: int = 1,
) -> Timing:
    """The median of `repeats` runs."""
    variables = os.environ | ({"JAX_COMPILATION_CACHE_DIR": str(cache)} if cache else {})
    job = (list(map(str, arguments)), stdin, stdout, variables, status)
    seconds, peaks = zip(*(isolated(_run, *job) for _ in range(repeats)), strict=True)
    return Timing(what, how, size, statistics.median(seconds), max(peaks))


def _run(arguments: list[str], stdin: Path, stdout: Path, variables: dict, status: int) -> Iterator[float]:
    with Path(stdin).open("rb") as source, Path(stdout).open("wb") as sink:
        start = time.perf_counter()
        done = subprocess.run(arguments, stdin=source, stdout=sink, stderr=subprocess.PIPE, env=variables)
    if done.returncode != status:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stderr.decode(errors='replace')}")
    yield from (time.perf_counter() - start, _peak_mib(resource.RUSAGE_CHILDREN))


def _peak_mib(whose: int) -> int:
    return resource.getrusage(whose).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)

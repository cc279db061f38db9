"""A Slurm array, with a task for each family of cells. Slurm holds the queue, so it outlives this process."""

import getpass
import logging
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from morph.atomic import whole_text_file
from morph.errors import UserError
from morph.extras import require
from morph.grid.cells import Cell
from morph.grid.running import Outcome, environment, run_cell
from morph.grid.spec import Values, check_names, listed

# Our names, and submitit's.
_SETTINGS = {
    **{name: name for name in ("partition", "account", "qos", "constraint", "gres", "time", "setup")},
    "memory": "mem",
    "cpus": "cpus_per_task",
    "parallelism": "array_parallelism",
}
_DEFAULT_MINUTES = 240
_MOST_TIMEOUTS = 20
_ARRAY_SIZE = 1000  # Slurm's default MaxArraySize is 1001
_LONGEST_POLL = 60

log = logging.getLogger(__name__)


def parameters(table: Values, source: Path) -> Values:
    """The [slurm] `table` of the file `source`, checked, as submitit's parameters."""
    check_names(table, _SETTINGS, f"{source}", "a setting of [slurm]")
    for name in ("cpus", "parallelism"):
        if type(table.get(name, 1)) is not int or table.get(name, 1) < 1:
            raise UserError(f"{source}: {name} in [slurm] must be a whole number, at least 1.")
    given = {_SETTINGS[name]: value for name, value in table.items() if value != ""}
    if isinstance(given.get("mem"), int | float):
        given["mem"] = f"{round(1024 * given['mem'])}M"
    minutes = _minutes(str(given.get("time", _DEFAULT_MINUTES)), source)
    return given | {
        "time": minutes,
        "setup": [str(line) for line in listed(given.get("setup", []))],
        "signal_delay_s": min(90, 15 * minutes),
        "job_name": f"morph-{source.stem}",
        "stderr_to_stdout": True,
        "ntasks_per_node": 1,
        # From Slurm 22.05, srun does not take this from sbatch, and may hold the task to one core.
        "srun_args": [f"--cpus-per-task={table['cpus']}"] if "cpus" in table else [],
        "additional_parameters": {"requeue": True},
    }


def _minutes(limit: str, source: Path) -> int:
    match = re.fullmatch(r"(\d+)|(?:(\d+)-)?(\d+):(\d\d):(\d\d)", limit)
    plain, days, hours, minutes, seconds = (int(part or 0) for part in match.groups()) if match else [0] * 5
    if not (total := plain + 1440 * days + 60 * hours + minutes + (seconds > 0)):
        raise UserError(f'{source}: time = "{limit}" in [slurm]; write minutes, or "[DAYS-]HH:MM:SS".')
    return total


class _Task:
    """Runs on the node. Every cell resumes by itself, so a requeued task just starts again."""

    def __call__(self, family: list[Cell]) -> None:
        for cell in family:
            run_cell(cell, _call)

    def checkpoint(self, family: list[Cell]) -> Any:
        return require("submitit", "grid").helpers.DelayedSubmission(self, family)


def _call(command: list[str], stdout: IO[bytes], stderr: IO[bytes]) -> int:
    status = subprocess.call(
        command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment()
    )
    if -status in (signal.SIGTERM, signal.SIGUSR2):
        # Slurm is stopping the task, which is not the cell's failure. The requeue or the kill will follow.
        time.sleep(600)
    return status


def check_available() -> None:
    """Raises a UserError unless submitit and Slurm's commands are here."""
    require("submitit", "grid")
    if not all(map(shutil.which, ("sbatch", "srun", "squeue"))):
        raise UserError(
            "Slurm's sbatch is not here; run this on a cluster's login node, or use --executor=local."
        )


def submit(families: list[list[Cell]], workdir: Path, settings: Values) -> None:
    """Submits a task for each of `families`, with the `settings` of `parameters` and logs in `workdir`."""
    submitit = require("submitit", "grid")
    executor = submitit.SlurmExecutor(workdir / "slurm", max_num_timeout=_MOST_TIMEOUTS)
    executor.update_parameters(**settings)
    for first in range(0, len(families), _ARRAY_SIZE):
        array = families[first : first + _ARRAY_SIZE]
        try:
            jobs = executor.map_array(_Task(), array)
        except submitit.core.utils.FailedJobError as error:
            raise UserError(f"{' '.join(str(error).split())}; check the [slurm] settings.") from error
        for job, family in zip(jobs, array, strict=True):
            for cell in family:
                with whole_text_file(cell.folder / "job.txt") as file:
                    file.write(job.job_id)
        log.info("Submitted Slurm job %s, with %d task(s).", jobs[0].job_id.split("_")[0], len(jobs))


def job_of(cell: Cell) -> str | None:
    """The id of the Slurm task that `cell` was last submitted in, if any."""
    return (cell.folder / "job.txt").read_text("utf-8") if (cell.folder / "job.txt").exists() else None


def live_jobs(cells: Sequence[Cell]) -> set[str]:
    """The ids of the tasks of `cells` that are queued or running."""
    # From squeue, because sacct, which submitit asks, needs an accounting database.
    if not (ours := set(filter(None, map(job_of, cells)))) or not shutil.which("squeue"):
        return set()
    command = ["squeue", "--noheader", "--all", "--array", "--format=%i", f"--user={getpass.getuser()}"]
    listing = subprocess.run(command, capture_output=True, text=True)
    if listing.returncode:
        raise UserError(f"{' '.join(listing.stderr.split())}; the jobs go on, so try --status later.")
    return ours & set(listing.stdout.split())


def unfinished(cell: Cell, live: set[str]) -> Outcome:
    """The outcome of a `cell` that has no record and is not running, given the ids of the `live` tasks."""
    if not (job := job_of(cell)) or not shutil.which("squeue"):
        return Outcome("pending")
    if job in live:
        return Outcome("queued")
    path = cell.folder.parents[1] / "slurm" / f"{job}_0_log.out"
    return Outcome("failed", f"Slurm job {job} ended before the cell did; see {path}.")


def wait(cells: Sequence[Cell]) -> None:
    """Returns once no task of `cells` is queued or running."""
    log.info("Waiting. The jobs go on if you press Ctrl-C or log out; --status then writes the report.")
    pause, before = 1.0, 0
    while live := live_jobs(cells):
        if len(live) != before:
            log.info("%d task(s) queued or running.", before := len(live))
        time.sleep(pause := min(1.2 * pause, _LONGEST_POLL))

"""Starts whatever a grid has left to do, and says how each cell stands."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from morph.data.named import fetch
from morph.errors import UserError
from morph.grid import running, slurm
from morph.grid.cells import Cell, families
from morph.grid.identity import DATA_FLAGS
from morph.grid.running import Outcome

_MARK = ".morph-grid"

log = logging.getLogger(__name__)


def is_grid(workdir: Path) -> bool:
    return (workdir / _MARK).exists()


@contextlib.contextmanager
def claimed(workdir: Path, source: Path) -> Iterator[None]:
    """Locks `workdir`, which must be new, a grid's, or empty but for the grid file."""
    if not is_grid(workdir) and any(not path.samefile(source) for path in workdir.glob("[!.]*")):
        raise UserError(f"{workdir} holds files that are not a morph grid; choose a new or empty folder.")
    workdir.mkdir(parents=True, exist_ok=True)
    (workdir / _MARK).touch()
    try:
        lock = filelock.FileLock(workdir / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise UserError(f"{workdir} is in use by another morph grid; --status shows its progress.") from error
    with lock:
        yield


def outcomes(cells: Sequence[Cell]) -> list[Outcome]:
    live = slurm.live_jobs(cells)  # asked first, so that a job which ends meanwhile has left its record
    found = [running.outcome(cell) for cell in cells]
    return [
        slurm.unfinished(c, live) if o.status == "pending" else o for c, o in zip(cells, found, strict=True)
    ]


def prepared(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The jobs that are left to start, with their flag files written and their data fetched."""
    left = [c for c, o in zip(cells, outcomes(cells), strict=True) if o.status in ("pending", "failed")]
    log.info("%d cell(s), %d of them to run.", len(cells), len(left))
    for source in dict.fromkeys(source for cell in left for source in _sources(cell)):
        try:
            fetch(source)  # here, since compute nodes are often offline
        except (UserError, OSError) as error:  # the cells that need it will fail, and the others go on
            log.warning("%s", error)
    for cell in left:
        running.prepare(cell)
    return families(left)


def _sources(cell: Cell) -> Iterator[str]:
    for argument in [*cell.arguments, *(cell.evaluation.arguments if cell.evaluation else ())]:
        name, _, value = argument.removeprefix("--").partition("=")
        if name in DATA_FLAGS:
            yield value

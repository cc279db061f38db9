"""Starts whatever a grid has left to do, and says how each cell stands."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from morph import locks
from morph.data.named import fetch
from morph.errors import UserError
from morph.grid import running, slurm
from morph.grid.cells import Cell, families
from morph.grid.identity import DATA_FLAGS
from morph.grid.running import Outcome

_MARK = ".morph-grid"

log = logging.getLogger(__name__)


def is_grid(workdir: Path) -> bool:
    """Whether a grid has been started in `workdir`."""
    return (workdir / _MARK).exists()


@contextlib.contextmanager
def claimed(workdir: Path, source: Path) -> Iterator[None]:
    """Locks `workdir`, which must be new, a grid's, or empty but for the grid file `source`."""
    if not is_grid(workdir) and any(not path.samefile(source) for path in workdir.glob("[!.]*")):
        raise UserError(f"{workdir} holds files that are not a morph grid; choose a new or empty folder.")
    workdir.mkdir(parents=True, exist_ok=True)
    (workdir / _MARK).touch()
    with locks.claim(workdir, "another morph grid; --status shows its progress"):
        yield


def outcomes(cells: Sequence[Cell]) -> list[Outcome]:
    """How each of `cells` stands, going by its folder and by Slurm's queue."""
    live = slurm.live_jobs(cells)  # asked first, so that a job which ends meanwhile has left its record
    found = [running.outcome(cell) for cell in cells]
    return [
        slurm.unfinished(c, live) if o.status == "pending" else o for c, o in zip(cells, found, strict=True)
    ]


def discard(chosen: Sequence[Cell], cells: Sequence[Cell]) -> None:
    """Deletes the work of the `chosen` among a grid's `cells`, so that they run afresh.

    A model stays if a cell that was not chosen scores it too, on another gold.
    """
    results = {cell.result for cell in chosen}
    related = [cell for family in families(cells) if results & {c.result for c in family} for cell in family]
    for cell, outcome in zip(related, outcomes(related), strict=True):
        if outcome.status in ("running", "queued"):  # it may be about to borrow a chosen cell's network
            raise UserError(f"{cell} is {outcome.status}; wait for it or cancel its job, then use --rerun.")
    kept = {cell.folder for cell in related if cell.result not in results}
    for cell in chosen:
        running.discard(cell, model=cell.folder not in kept)
    log.info("Running %d cell(s) afresh. If this is interrupted, resume it without --rerun.", len(chosen))


def prepared(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The jobs that `cells` have left to start, with their flag files written and their data fetched."""
    left = [c for c, o in zip(cells, outcomes(cells), strict=True) if o.status in ("pending", "failed")]
    jobs = families(left)  # in which cells that coincide are one
    log.info("%d cell(s), %d of them to run.", len(cells), sum(map(len, jobs)))
    for source in dict.fromkeys(source for cell in left for source in _sources(cell)):
        try:
            fetch(source)  # here, since compute nodes are often offline
        except (UserError, OSError) as error:  # the cells that need it will fail, and the others go on
            log.warning("%s", error)
    for cell in left:
        running.prepare(cell)
    return jobs


def _sources(cell: Cell) -> Iterator[str]:
    for argument in [*cell.arguments, *(cell.evaluation.arguments if cell.evaluation else ())]:
        name, _, value = argument.removeprefix("--").partition("=")
        if name in DATA_FLAGS:
            yield value

"""Runs a grid of experiments, locally or on Slurm. Running it again does only what is left.

  morph grid --grid=launch/ablations.toml --workdir=runs/ablations --dry_run
  morph grid --grid=launch/ablations.toml --workdir=runs/ablations --small --jobs=2
  morph grid --grid=launch/ablations.toml --workdir=runs/ablations --rerun=language=german
  morph grid --grid=launch/ablations.toml --workdir=runs/ablations --executor=slurm --slurm=launch/slurm.toml

A grid file is TOML:

  verb = "train"
  [flags]
  data = "train.tsv"
  [grid]
  model = ["ced", "ced_lm"]
  seed = [0, 1, 2]
  [evaluate]
  gold = "test.tsv"
"""

import contextlib
import functools
import importlib
import logging
import signal
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from morph.cli.flags import parse
from morph.config.fields import REQUIRED, Settings, setting
from morph.config.gloss import GlossConfig
from morph.errors import UserError
from morph.grid import launching, local, report, slurm, spec, summary
from morph.grid.cells import Cell, Verb, families, plan
from morph.grid.running import Outcome
from morph.metrics import ALL_METRICS

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class GridFlags(Settings):
    grid: str = setting(REQUIRED, "The grid file.")
    workdir: str = setting(REQUIRED, "The folder for the cells and the report.")
    executor: str = setting("local", "Where the cells run.", choices=("local", "slurm"))
    jobs: int | None = setting(
        None, "Jobs at a time. Default: one for each GPU, or else for each core.", minimum=1, maximum=4096
    )
    dry_run: bool = setting(False, "Check the grid and list its cells; run and write nothing.")
    status: bool = setting(False, "List how each cell stands, and write the report so far.")
    small: bool = setting(False, "Run the grid's [small] form.")
    only: tuple[str, ...] = setting((), "Keep some values of an axis, as in --only=seed=0,1.", repeated=True)
    rerun: tuple[str, ...] = setting(
        (), "Delete the cells with these values and run them afresh, as in --rerun=model=ced.", repeated=True
    )
    set: tuple[str, ...] = setting((), "Change a fixed flag, as in --set=epochs=2.", repeated=True)
    baseline: tuple[str, ...] = setting((), "Test against this, as in --baseline=model=ced.", repeated=True)
    metric: str | None = setting(None, "The metric to test and plot.", choices=ALL_METRICS)
    slurm: str | None = setting(None, "A file whose [slurm] table adds to the grid's.")
    wait: bool = setting(True, "On Slurm, wait for the jobs and write the report.")


FLAGS = (GridFlags,)


def run(flags: GridFlags) -> int:
    """Does what `flags` ask, and returns the exit status: 1 if a cell has failed."""
    if flags.rerun and flags.status:
        raise UserError("--status runs nothing; to see what --rerun would delete, use --dry_run.")
    grid, workdir = spec.read_grid(Path(flags.grid)), Path(flags.workdir).expanduser().absolute()
    narrowed, verbs = _narrowed(grid, flags), (_verb(grid.verb), _verb("evaluate", GlossConfig))
    cells, afresh = plan(narrowed, workdir, *verbs), []
    if flags.rerun:
        afresh = plan(narrowed.narrowed(_axis_values(flags.rerun, "rerun"), {}), workdir, *verbs)
    design = summary.design(grid, _report_settings(flags))
    cluster = _slurm_settings(grid, flags)
    if flags.dry_run:
        chosen = {cell.result for cell in afresh}
        found = zip(cells, launching.outcomes(cells), strict=True)
        _list(cells, [Outcome("rerun") if cell.result in chosen else outcome for cell, outcome in found])
        log.info("%d cell(s), in %d job(s).", len(cells), len(families(cells)))
        return 0
    if flags.status:
        return _report(workdir, cells, design, listing=True)
    if flags.executor == "slurm":
        slurm.check_available()
    with launching.claimed(workdir, grid.source), _stopping_on_sigterm():
        if afresh:
            every = plan(_narrowed(grid, replace(flags, only=())), workdir, *verbs)
            launching.discard(afresh, every)
        jobs = launching.prepared(cells)
        if flags.executor == "slurm":
            slurm.submit(jobs, workdir, cluster)
            if flags.wait:
                slurm.wait(cells)
        elif jobs:
            local.run(jobs, flags.jobs)
        return _report(workdir, cells, design, listing=False)


def _verb(name: str, *more: type[Settings]) -> Verb:
    groups = (*importlib.import_module(f"morph.cli.{name}").FLAGS, *more)
    return Verb(groups, functools.partial(parse, groups))


def _narrowed(grid: spec.Grid, flags: GridFlags) -> spec.Grid:
    if flags.small and not grid.small:
        raise UserError(f"{grid.source} has no small form; add [small.only] or [small.flags].")
    spec.check_names(grid.small, ("only", "flags"), f"{grid.source}", "a table of [small]")
    only, fixed = (
        spec.table(grid.small, name, grid.source) if flags.small else {} for name in ("only", "flags")
    )
    changed = {name: v[0] if len(v) == 1 else v for name, v in spec.assignments(flags.set, "set").items()}
    return grid.narrowed(only | _axis_values(flags.only, "only"), fixed | changed)


def _axis_values(pairs: Sequence[str], flag: str) -> dict[str, list[str]]:
    return {name: ",".join(values).split(",") for name, values in spec.assignments(pairs, flag).items()}


def _report_settings(flags: GridFlags) -> spec.Values:
    baseline = {name: values[-1] for name, values in spec.assignments(flags.baseline, "baseline").items()}
    return {name: value for name, value in {"baseline": baseline, "metric": flags.metric}.items() if value}


def _slurm_settings(grid: spec.Grid, flags: GridFlags) -> spec.Values:
    source, settings = Path(flags.slurm or grid.source), grid.slurm
    if flags.slurm:
        spec.check_names(top := spec.read_toml(source), ["slurm"], flags.slurm, "a table of this file")
        settings = settings | spec.table(top, "slurm", source)
    return slurm.parameters(settings | ({"parallelism": flags.jobs} if flags.jobs else {}), source)


def _list(cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> None:
    for cell, outcome in zip(cells, outcomes, strict=True):
        remark = "by another version of the code" if outcome.other_code else outcome.error
        print(f"{outcome.status}\t{cell}\t{cell.folder.name}\t{remark}".rstrip())


def _report(workdir: Path, cells: Sequence[Cell], design: summary.Design, *, listing: bool) -> int:
    outcomes = launching.outcomes(cells)
    table = report.write(workdir, cells, outcomes, design) if launching.is_grid(workdir) else ""
    with contextlib.suppress(BrokenPipeError):  # under `| head` too, the exit status tells of a failed cell
        if listing:
            _list(cells, outcomes)
        elif table:
            print(table, end="")
    counts = Counter(outcome.status for outcome in outcomes)
    see = f"; see {workdir / 'results.csv'}" if launching.is_grid(workdir) else ""
    log.info("%s%s.", ", ".join(f"{count} {status}" for status, count in counts.items()), see)
    return 1 if counts["failed"] else 0


@contextlib.contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    """As on Ctrl-C, so that no cell is left running."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)

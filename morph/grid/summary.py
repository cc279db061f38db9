"""Means and deviations over seeds or splits, and tests against a baseline."""

import contextlib
import functools
import logging
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from morph.errors import UserError
from morph.formats.config import ReadConfig
from morph.formats.reading import read, read_analysed
from morph.grid.cells import LABELS, Cell
from morph.grid.running import Outcome
from morph.grid.spec import Axis, Grid, Values, check_names, listed, names_of, table, text
from morph.metrics import ALL_METRICS, token_scores

if TYPE_CHECKING:
    from morph.metrics.significance import Comparison

Coordinates = dict[str, str]

_REPEATS = ("seed", "split", "fold")

log = logging.getLogger(__name__)


class Design(NamedTuple):
    """How cells become the rows of a table."""

    names: list[str]  # the axes that tell rows apart
    over: list[str]  # those averaged over
    baseline: Coordinates
    metric: str | None
    numeric: dict[str, list[str]]  # each axis of numbers, with the names that change along it


class Row(NamedTuple):
    """One setting, and the cells that repeat it."""

    coordinates: Coordinates
    cells: list[Cell]
    done: list[Cell]  # those that have scores
    scores: dict[str, list[float]]  # by column, a figure for each finished cell
    other_code: bool
    is_baseline: bool = False
    comparison: "Comparison | None" = None


def design(grid: Grid, overrides: Values) -> Design:
    """The design that the [report] table of `grid` asks for, after `overrides`, checked."""
    report, place = grid.report | overrides, f"{grid.source}"
    check_names(report, ("over", "baseline", "metric"), place, "a setting of [report]")
    over = listed(report.get("over", [name for name in _REPEATS if name in grid.names]))
    check_names(map(text, over), grid.names, place, "an axis to average over")
    names = [name for axis in grid.axes for name in _shown(axis, grid, over) if name not in over]
    baseline = {name: text(value) for name, value in table(report, "baseline", grid.source).items()}
    check_names(baseline, names, place, "an axis that can name the baseline")
    for name, value in baseline.items():
        steps = [text(step.get(name)) for axis in grid.axes if name in names_of(axis) for step in axis]
        check_names([value], steps, place, f"a value of {name}")
    check_names([text(report.get("metric", ALL_METRICS[0]))], ALL_METRICS, place, "a metric")
    return Design(names, over, baseline, report.get("metric"), _numeric(grid, names))


def _numeric(grid: Grid, shown: Sequence[str]) -> dict[str, list[str]]:
    """A seed's number is only a name, so it does not count."""
    found = {}
    for axis in grid.axes:
        for name in names_of(axis):
            values = {_number(step.get(name)) for step in axis}
            if name in shown and name not in _REPEATS and len(values) == len(axis) > 1 and None not in values:
                found[name] = names_of(axis)
                break
    return found


def _number(value: Any) -> float | None:
    try:
        return number if math.isfinite(number := float(text(value))) else None
    except ValueError:
        return None


def _shown(axis: Axis, grid: Grid, over: Sequence[str]) -> list[str]:
    """A label stands for the values zipped with it, if it tells the steps apart."""
    labels = [name for name in names_of(axis) if name in (*LABELS, *over, *grid.placeholders)]
    distinct = {tuple(text(step.get(name)) for name in labels) for step in axis}
    return labels if labels and len(distinct) == len(axis) else names_of(axis)


def flat(scores: Mapping[str, Any] | None, prefix: str = "") -> dict[str, float]:
    """Nested `scores` as columns that start with `prefix`: {"boundary": {"f": x}} is {"boundary_f": x}."""
    columns: dict[str, float] = {}
    for name, score in (scores or {}).items():
        if isinstance(score, dict):
            columns |= flat(score, "" if name == "subsets" else f"{prefix}{name}_")
        elif score is not None:
            columns[prefix + name] = score
    return columns


def column(metric: str) -> str:
    """The name of the column that holds the main figure of `metric`."""
    return {"accuracy": "accuracy", "gloss": "gloss_accuracy"}.get(metric, f"{metric}_f")


def spread(figures: Sequence[float]) -> tuple[float, float | None]:
    """The mean of `figures`, and their sample standard deviation if there are several."""
    return statistics.fmean(figures), statistics.stdev(figures) if len(figures) > 1 else None


def rows(cells: Sequence[Cell], outcomes: Sequence[Outcome], names: Sequence[str]) -> list[Row]:
    """Gathers `cells` and their `outcomes` into a row for each setting of the axes `names`."""
    groups: dict[tuple[str, ...], dict[Any, tuple[Cell, Outcome]]] = defaultdict(dict)
    for cell, outcome in zip(cells, outcomes, strict=True):
        groups[tuple(text(cell.point.get(name)) for name in names)][cell.result] = cell, outcome
    return [_row(dict(zip(names, at, strict=True)), list(group.values())) for at, group in groups.items()]


def _row(coordinates: Coordinates, members: list[tuple[Cell, Outcome]]) -> Row:
    scores = defaultdict(list)
    for _, outcome in members:
        for name, figure in flat(outcome.scores).items():
            scores[name].append(figure)
    done = [cell for cell, outcome in members if outcome.scores]
    cells, outcomes = zip(*members, strict=True)
    return Row(coordinates, list(cells), done, dict(scores), any(o.other_code for o in outcomes))


def compared(rows: Sequence[Row], baseline: Coordinates, metric: str) -> list[Row]:
    """Returns `rows`, each tested in `metric` against a row that has the values `baseline`.

    That is the one that agrees with it on the other axes, or the only one.
    """
    bases = [row for row in rows if baseline and baseline.items() <= row.coordinates.items()]
    by_place = {tuple(base.coordinates.values()): base for base in bases}
    tallies = functools.cache(lambda place: _tallies(by_place[place].done, metric))

    def compare(row: Row) -> Row:
        place = tuple((bases[0].coordinates if len(bases) == 1 else row.coordinates | baseline).values())
        if place not in by_place or by_place[place] is row:
            return row._replace(is_baseline=place in by_place)
        try:
            return row._replace(comparison=_bootstrap(_tallies(row.done, metric), tallies(place)))
        except (UserError, OSError) as error:
            log.warning("No test against the baseline: %s", error)
            return row

    with _quiet_reading():
        return [compare(row) for row in rows]


def _tallies(cells: Sequence[Cell], metric: str) -> dict[tuple[str, ReadConfig], Any]:
    """For each gold, each token's tally, averaged over cells: more seeds do not make more test words."""
    import numpy as np

    by_gold = defaultdict(list)
    for cell in cells:
        assert cell.evaluation
        by_gold[cell.evaluation.gold, cell.evaluation.layout].append(read(cell.predictions))
    golds = {gold: read_analysed(*gold) for gold in by_gold}
    return {g: np.mean([token_scores(golds[g], each, metric) for each in by_gold[g]], axis=0) for g in golds}


def _bootstrap(ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> "Comparison | None":
    from morph.metrics.significance import paired_bootstrap

    first, second = (
        [token for gold in ours if gold in theirs for token in side[gold]] for side in (ours, theirs)
    )
    return paired_bootstrap(first, second) if first else None


@contextlib.contextmanager
def _quiet_reading() -> Iterator[None]:
    """What the readers have to say of these files is in the cells' logs already."""
    loggers = {
        logger: logger.level
        for logger in map(logging.getLogger, ("morph.data", "morph.formats", "morph.metrics"))
    }
    try:
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)

"""One HTML page about a model, which needs no other file and runs no script."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from morph.formats import pages
from morph.output.summary import Summary

_POINTS = 400  # of a curve; a chart is narrower than that


class Tick(NamedTuple):
    at: float  # from 0 to 1 along its axis
    label: str


class Curve(NamedTuple):
    title: str
    last: str
    points: list[tuple[float, float]]  # in the unit square
    steps: list[Tick]
    values: list[Tick]


def page(summary: Summary, records: Iterable[Mapping[str, Any]]) -> str:
    """The HTML for a model's `summary`, with curves of the `records` that `store.read_metrics` gave."""
    return pages.template("morph.output").render(summary._asdict(), curves=curves(records))


def curves(records: Iterable[Mapping[str, Any]]) -> list[Curve]:
    """A curve for each metric that a stage reported in more than one of `records`."""
    series = defaultdict(list)
    for record in records:
        for name, value in record.items():
            if name not in ("stage", "step") and math.isfinite(value):
                series[f"{record['stage']}: {name.replace('_', ' ')}"].append((record["step"], value))
    return [_curve(title, sorted(points)) for title, points in series.items() if len(points) > 1]


def _curve(title: str, points: Sequence[tuple[int, float]]) -> Curve:
    steps, values = zip(*points[:: -math.ceil(len(points) / _POINTS)][::-1], strict=True)
    (xs, x_ticks), (ys, y_ticks) = _axis(steps, finest=1), _axis(values, finest=1e-6)
    return Curve(title, _label(values[-1]), list(zip(xs, ys, strict=True)), x_ticks, y_ticks)


def _axis(values: Sequence[float], finest: float) -> tuple[list[float], list[Tick]]:
    """Places `values` between round numbers that are 1, 2 or 5 times a power of ten apart."""
    rough = max((max(values) - min(values)) / 4 or abs(values[0]) / 10, finest)
    power = 10 ** math.floor(math.log10(rough))
    gap = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(min(values) / gap)
    gaps = max(math.ceil(max(values) / gap) - first, 1)
    ticks = [Tick(index / gaps, _label((first + index) * gap)) for index in range(gaps + 1)]
    return [(value / gap - first) / gaps for value in values], ticks


def _label(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.5g}"

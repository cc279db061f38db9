"""The report's plots. Each function draws one on an empty matplotlib figure, and `save` writes it."""

import itertools
import logging
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph import store
from morph.atomic import whole_file
from morph.errors import UserError
from morph.extras import require
from morph.grid.summary import Coordinates, Row, spread
from morph.grid.tables import heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "pdf")

_MOST_ROWS = 200
_WIDTH, _GAP = 4.8, 0.95  # inches, of a panel and between two
_COLOURS = [f"C{index}" for index in range(10)]
_DASHES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 4)))
_STYLES = [{"linestyle": dash, "color": colour} for dash, colour in itertools.product(_DASHES, _COLOURS)]
_UNNAMED = "default"  # the label of a setting that gives no axis a value
_OTHER_CODE = "†: another version of the code"
_LOGARITHMIC = 10  # an axis whose values span more than this factor
_SETTINGS = {
    "text.parse_math": False,  # a dollar sign in a user's label is a dollar sign
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.alpha": 0.3,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}

log = logging.getLogger(__name__)


def save(draw: Callable[["Figure"], None], stem: Path) -> None:
    """Has `draw` fill a figure, and writes it as `stem` with each format's ending.

    Nothing is written if `draw` found nothing to show.
    """
    with require("matplotlib", "grid").rc_context(_SETTINGS), warnings.catch_warnings(record=True) as said:
        figure = require("matplotlib.figure", "grid").Figure(layout="none")
        draw(figure)
        paths = [stem.with_suffix(f".{ending}") for ending in FORMATS if figure.axes]
        for path in paths:
            with whole_file(path) as file:
                figure.savefig(file, format=path.suffix[1:], dpi=150, bbox_inches="tight")
    if any("missing from" in str(warning.message) for warning in said):
        log.warning("%s: the font lacks some letters; set font.family in a matplotlibrc file.", paths[0])


def scores(figure: "Figure", rows: Sequence[Row], column: str) -> None:
    """Draws the cells of each of `rows` as faint dots, under their mean and deviation in `column`."""
    rows = [row for row in rows if column in row.scores]
    if not 0 < len(rows) <= _MOST_ROWS:
        raise UserError(f"{len(rows)} rows have {column}, and the plot takes 1 to {_MOST_ROWS}.")
    (axes,) = _panels(figure, 1, height=0.4 + 0.25 * len(rows))
    for height, row in enumerate(rows):
        mean, deviation = spread(row.scores[column])
        colour = "tab:orange" if row.is_baseline else "tab:blue"
        axes.plot(row.scores[column], [height] * len(row.scores[column]), ".", color="grey", alpha=0.5)
        axes.errorbar(mean, height, xerr=deviation, fmt="o", color=colour, capsize=3)
    axes.set_yticks(range(len(rows)), [_label(row.coordinates, row.other_code) for row in rows])
    keys = ["orange: baseline"] * any(row.is_baseline for row in rows)
    keys += [_OTHER_CODE] * any(row.other_code for row in rows)
    axes.set_title("; ".join(keys), loc="right", fontsize="small")
    axes.set(xlabel=heading(column), ylim=(len(rows) - 0.5, -0.5))


def lines(figure: "Figure", rows: Sequence[Row], column: str, numeric: Mapping[str, Sequence[str]]) -> None:
    """Draws `column` against each axis of `numeric`, with a line for each setting of the other axes.

    `numeric` maps an axis to the names that change along it: its own, and those zipped with it.
    """
    if not numeric or not (rows := [row for row in rows if column in row.scores]):
        return
    for axes, (name, zipped) in zip(_panels(figure, len(numeric), height=2.8), numeric.items(), strict=True):
        series = defaultdict(list)
        for row in sorted(rows, key=lambda row: float(row.coordinates[name])):
            series[tuple(pair for pair in row.coordinates.items() if pair[0] not in zipped)].append(row)
        legend = []
        for (others, own), style in zip(series.items(), _styles(len(series)), strict=True):
            means, deviations = zip(*(spread(row.scores[column]) for row in own), strict=True)
            places = [float(row.coordinates[name]) for row in own]
            errors = [math.nan if deviation is None else deviation for deviation in deviations]
            line = axes.errorbar(places, means, errors, marker="o", markersize=4, capsize=3, **style)
            legend.append((line[0], _label(dict(others), any(row.other_code for row in own))))
        _mark_values(axes, sorted({float(row.coordinates[name]) for row in rows}))
        axes.set(xlabel=heading(name), ylabel=heading(column))
        _add_legend(axes, legend)


def curves(figure: "Figure", rows: Sequence[Row]) -> None:
    """Draws a panel for each figure that training records, with a line for each cell, styled by its row."""
    recorded = [(row, found) for row in rows if (found := _learning_curves(row))]
    names = list(dict.fromkeys(name for _, found in recorded for name in found))
    if not names:
        return
    panels = dict(zip(names, _panels(figure, len(names), height=2.2), strict=True))
    legend = []
    for (row, found), style in zip(recorded, _styles(len(recorded)), strict=True):
        for name, own in found.items():
            for curve in own:
                (line,) = panels[name].plot(list(curve), list(curve.values()), linewidth=1, **style)
        legend.append((line, _label(row.coordinates, row.other_code)))
    for (stage, metric), axes in panels.items():
        axes.set(title=heading(stage), xlabel="Step", ylabel=heading(metric))
        axes.locator_params("x", integer=True)
    _add_legend(figure.axes[0], legend)


def _learning_curves(row: Row) -> dict[tuple[str, str], list[dict[int, float]]]:
    """By stage and metric, each cell's value at each step. One step alone makes no curve."""
    found = defaultdict(list)
    for folder in dict.fromkeys(cell.folder for cell in row.cells):
        own: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
        for record in store.read_metrics(folder / "run"):
            for metric in (name for name in record if name not in ("stage", "step")):
                own[record["stage"], metric][record["step"]] = record[metric]
        for (stage, metric), curve in own.items():
            if len(curve) > 1:  # refit_after_10 and refit_after_20 share a panel
                found[re.sub(r"_after_\d+$", "", stage), metric].append(dict(sorted(curve.items())))
    return found


def _panels(figure: "Figure", count: int, height: float) -> list["Axes"]:
    """One above another, each `height` inches high, however long the labels around them are."""
    figure.set_size_inches(_WIDTH, count * (height + _GAP) - _GAP)
    edges = {"left": 0, "right": 1, "bottom": 0, "top": 1, "hspace": _GAP / height}
    return list(figure.subplots(count, squeeze=False, gridspec_kw=edges)[:, 0])


def _styles(count: int) -> list[dict[str, Any]]:
    if count > len(_STYLES):
        raise UserError(
            f"{count} settings are over the {len(_STYLES)} it can tell apart; choose with --only."
        )
    return _STYLES[:count]


def _mark_values(axes: "Axes", values: Sequence[float]) -> None:
    if 0 < _LOGARITHMIC * values[0] < values[-1]:
        axes.set_xscale("log")
    axes.minorticks_off()
    marked = values[:: math.ceil(len(values) / 8)]
    axes.set_xticks(marked, [f"{value:,.10g}" for value in marked])


def _add_legend(axes: "Axes", entries: Sequence[tuple[Any, str]]) -> None:
    """Beside the panel, where it hides no line. Saving widens the picture to hold it."""
    handles, labels = zip(*entries, strict=True)
    if labels != (_UNNAMED,):
        placing: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "borderaxespad": 0}
        if any(label.endswith("†") for label in labels):
            placing |= {"title": _OTHER_CODE, "title_fontsize": "small"}
        axes.legend(
            handles, labels, ncols=math.ceil(len(entries) / 15), fontsize="small", handlelength=3, **placing
        )


def _label(coordinates: Coordinates, other_code: bool) -> str:
    given = ", ".join(f"{name}={value}" for name, value in coordinates.items() if value)
    return " ".join((given or _UNNAMED).split())[:100] + " †" * other_code

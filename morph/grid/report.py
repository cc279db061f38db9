"""results.csv, summary.csv, the tables and the plot."""

import csv
import logging
from collections.abc import Sequence
from pathlib import Path

from morph.atomic import whole_text_file
from morph.errors import UserError
from morph.extras import require
from morph.grid import summary, tables
from morph.grid.cells import Cell
from morph.grid.running import Outcome
from morph.grid.spec import Values, names_of, text
from morph.grid.summary import Design, Row, column, flat, spread
from morph.metrics import METRICS

_SUMMARIES = ("summary.csv", "results.md", "results.tex", "results.png")
_MOST_PLOTTED = 200

log = logging.getLogger(__name__)


def write(workdir: Path, cells: Sequence[Cell], outcomes: Sequence[Outcome], design: Design) -> str:
    """Writes the report, and gives its Markdown table: empty if no cell has been scored."""
    _write_results(workdir, cells, outcomes)
    for name in _SUMMARIES:  # of an earlier grid, they would contradict results.csv
        (workdir / name).unlink(missing_ok=True)
    rows = summary.rows(cells, outcomes, design.names)
    if not (scored := names_of(row.scores for row in rows)):
        return ""
    preferred = ("accuracy" if cells[0].verb == "train" else "boundary", *METRICS)
    metric = design.metric or next(name for name in preferred if column(name) in scored)
    rows = summary.compared(rows, design.baseline, metric)
    write_csv(workdir / "summary.csv", [_summary_record(row, scored) for row in rows])
    table = tables.summary_table(rows, design, metric)
    (workdir / "results.md").write_text(tables.markdown(table), "utf-8")
    (workdir / "results.tex").write_text(tables.latex(table), "utf-8")
    try:
        plot(rows, column(metric), workdir / "results.png")
    except UserError as error:
        log.warning("No plot: %s", error)
    return tables.markdown(table)


def _write_results(workdir: Path, cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> None:
    flags = names_of([*(cell.point for cell in cells), *(cell.values for cell in cells)])
    scored = names_of(flat(outcome.scores) for outcome in outcomes)
    records = [
        {name: cell.values.get(name) for name in flags}
        | dict.fromkeys(scored)
        | flat(outcome.scores)
        | {name: getattr(outcome, name) for name in ("status", "error", "seconds", "code", "other_code")}
        | {"folder": cell.folder.relative_to(workdir).as_posix()}
        for cell, outcome in zip(cells, outcomes, strict=True)
    ]
    write_csv(workdir / "results.csv", records)


def _summary_record(row: Row, scored: Sequence[str]) -> Values:
    record: Values = {**row.coordinates, "n": len(row.done), "other_code": row.other_code}
    for name in scored:
        record[name], record[f"{name}_sd"] = spread(row.scores[name]) if name in row.scores else (None, None)
    return record | (row.comparison._asdict() if row.comparison else {})


def write_csv(path: Path, records: Sequence[Values]) -> None:
    def cell(value: object) -> str:
        is_formula = not isinstance(value, int | float) and text(value).startswith(tuple("=+-@\t\r"))
        return "'" * is_formula + text(value)

    with whole_text_file(path) as file:
        writer = csv.DictWriter(file, names_of(records), lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: cell(value) for name, value in record.items()} for record in records)


def plot(rows: Sequence[Row], name: str, path: Path) -> None:
    """Each row's cells as faint dots, under their mean and deviation."""
    rows = [row for row in rows if name in row.scores]
    if not 0 < len(rows) <= _MOST_PLOTTED:
        raise UserError(f"{len(rows)} rows have {name}, and a plot takes 1 to {_MOST_PLOTTED}.")
    figure = require("matplotlib.figure", "grid").Figure(figsize=(6, 0.5 + 0.3 * len(rows)))
    axes = figure.subplots()
    for height, row in enumerate(rows):
        mean, deviation = spread(row.scores[name])
        colour = "tab:orange" if row.is_baseline else "tab:blue"
        axes.plot(row.scores[name], [height] * len(row.scores[name]), ".", color="grey", alpha=0.5)
        axes.errorbar(mean, height, xerr=deviation, fmt="o", color=colour, capsize=3)
    labels = [
        ", ".join(f"{k}={v}" for k, v in r.coordinates.items() if v)[:100] + " †" * r.other_code for r in rows
    ]
    axes.set_yticks(range(len(rows)), labels, parse_math=False)
    keys = ["orange: baseline"] * any(row.is_baseline for row in rows)
    keys += ["†: another version of the code"] * any(row.other_code for row in rows)
    axes.set_title("; ".join(keys), loc="right", fontsize="small")
    axes.set(xlabel=name, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=150, bbox_inches="tight")

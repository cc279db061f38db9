"""results.csv, summary.csv, the tables and the plots."""

import csv
import functools
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from morph.atomic import whole_text_file
from morph.errors import UserError
from morph.grid import plots, summary, tables
from morph.grid.cells import Cell
from morph.grid.running import Outcome
from morph.grid.spec import Values, names_of, text
from morph.grid.summary import Design, Row, column, flat, spread
from morph.metrics import ALL_METRICS

_PLOTS = ("results", "results-lines", "results-curves")
_SUMMARIES = ("summary.csv", "results.md", "results.tex")

log = logging.getLogger(__name__)


def write(workdir: Path, cells: Sequence[Cell], outcomes: Sequence[Outcome], design: Design) -> str:
    """Writes into `workdir` the report on `cells` and their `outcomes`, in the rows that `design` gives.

    Returns the Markdown table, which is empty if no cell has been scored.
    """
    _write_results(workdir, cells, outcomes)
    for name in (*_SUMMARIES, *(f"{plot}.{ending}" for plot in _PLOTS for ending in plots.FORMATS)):
        (workdir / name).unlink(missing_ok=True)  # of an earlier grid, it would contradict results.csv
    rows = summary.rows(cells, outcomes, design.names)
    curves = {"results-curves": functools.partial(plots.curves, rows=rows)}
    if not (scored := names_of(row.scores for row in rows)):
        _write_plots(workdir, curves)
        return ""
    preferred = ("accuracy" if cells[0].verb == "train" else "boundary", *ALL_METRICS)
    metric = design.metric or next(name for name in preferred if column(name) in scored)
    rows = summary.compared(rows, design.baseline, metric)
    write_csv(workdir / "summary.csv", [_summary_record(row, scored) for row in rows])
    table = tables.summary_table(rows, design, metric)
    for name, written in (("results.md", tables.markdown(table)), ("results.tex", tables.latex(table))):
        with whole_text_file(workdir / name) as file:
            file.write(written)
    scores = functools.partial(plots.scores, rows=rows, column=column(metric))
    lines = functools.partial(plots.lines, rows=rows, column=column(metric), numeric=design.numeric)
    _write_plots(workdir, {"results": scores, "results-lines": lines, **curves})
    return tables.markdown(table)


def _write_plots(workdir: Path, drawings: Mapping[str, Callable[..., None]]) -> None:
    missing = defaultdict(list)
    for name, draw in drawings.items():
        try:
            plots.save(draw, workdir / name)
        except UserError as error:
            missing[str(error)].append(f"{name}.png")
    for cause, names in missing.items():
        log.warning("No %s: %s", " or ".join(names), cause)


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
    """Writes a line for each of `records` to `path`. A spreadsheet takes no text in it for a formula."""

    def cell(value: object) -> str:
        is_formula = not isinstance(value, int | float) and text(value).startswith(tuple("=+-@\t\r"))
        return "'" * is_formula + text(value)

    with whole_text_file(path) as file:
        writer = csv.DictWriter(file, names_of(records), lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: cell(value) for name, value in record.items()} for record in records)

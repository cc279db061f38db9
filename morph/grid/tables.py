"""The summary as Markdown and LaTeX. Whatever the user named stays text in both."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from morph.grid.spec import names_of
from morph.grid.summary import Design, Row, column, spread

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # after \\ they would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
}


class Table(NamedTuple):
    lines: list[list[str]]  # the first is the header
    labels: int  # how many columns, from the left, are not figures
    notes: list[str]


def summary_table(rows: Sequence[Row], design: Design, metric: str) -> Table:
    columns = [name for name in names_of(row.scores for row in rows) if name.endswith(("accuracy", "_f"))]
    tested = any(row.comparison for row in rows)
    lines = [[*design.names, "n", *columns, *["difference", "95% interval", "p"] * tested]]
    for row in rows:
        count = f"{len(row.done)}{f' of {row.total}' * (len(row.done) < row.total)}{' †' * row.other_code}"
        figures = [_figure(row.scores.get(name, [])) for name in columns]
        lines.append([*row.coordinates.values(), count, *figures, *_test(row) * tested])
    averaged = any(len(row.done) > 1 for row in rows)
    notes = {
        f"Mean ± standard deviation over {' and '.join(design.over)}.": averaged,
        f"Difference in {column(metric)} from the baseline, by a paired bootstrap over test tokens.": tested,
        "† Made, in whole or part, by another version of the code.": any(row.other_code for row in rows),
    }
    return Table(lines, len(design.names), [note for note, applies in notes.items() if applies])


def _figure(figures: Sequence[float]) -> str:
    if not figures:
        return ""
    mean, deviation = spread(figures)
    return f"{mean:.3f}" if deviation is None else f"{mean:.3f} ± {deviation:.3f}"


def _test(row: Row) -> list[str]:
    if not row.comparison:
        return ["baseline" * row.is_baseline, "", ""]
    difference, low, high, p = row.comparison
    return [f"{difference:+.3f}", f"{low:+.3f} to {high:+.3f}", f"{p:.4f}"]


def markdown(table: Table) -> str:
    def escaped(cell: str) -> str:  # an underscore inside a word is plain already
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell)

    header, *body = _aligned(table, escaped)
    rule = [
        "-" * len(cell) if i < table.labels else ":".rjust(len(cell), "-") for i, cell in enumerate(header)
    ]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
    return "\n\n".join(["\n".join(lines), *map(escaped, table.notes)]) + "\n"


def latex(table: Table) -> str:
    aligned = _aligned(table, lambda cell: cell.translate(str.maketrans(_LATEX)))
    header, *body = (" & ".join(cells) + r" \\" for cells in aligned)
    alignment = ("l" * table.labels).ljust(len(table.lines[0]), "r")
    notes = [f"% {note}" for note in ("Needs \\usepackage{booktabs}.", *table.notes)]
    rules = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*notes, *rules, r"\end{tabular}"]) + "\n"


def _aligned(table: Table, escaped: Callable[[str], str]) -> list[list[str]]:
    lines = [[escaped(" ".join(cell.split())) for cell in line] for line in table.lines]
    widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
    return [
        [cell.ljust(widths[i]) if i < table.labels else cell.rjust(widths[i]) for i, cell in enumerate(line)]
        for line in lines
    ]

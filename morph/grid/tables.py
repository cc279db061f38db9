"""The summary as Markdown and LaTeX. Whatever the user named stays text in both."""

import re
import textwrap
from collections.abc import Sequence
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
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "†": r"\dag{}",
}
_WORDS = {"f": "F", "lm": "LM", "emma": "EMMA"}
_SYMBOLS = ("n", "p")


class Table(NamedTuple):
    """Plain text, which each format escapes in its own way."""

    lines: list[list[str]]  # the first is the header
    labels: int  # how many columns, from the left, are not figures
    notes: list[str]


def summary_table(rows: Sequence[Row], design: Design, metric: str) -> Table:
    """A line for each of `rows`: its place on the axes of `design`, its scores, and its test in `metric`."""
    columns = [name for name in names_of(row.scores for row in rows) if name.endswith(("accuracy", "_f"))]
    tested = any(row.comparison for row in rows)
    lines = [[*design.names, "n", *columns, *["difference", "95% interval", "p"] * tested]]
    for row in rows:
        done, total = len(row.done), len(row.cells)
        count = f"{done}{f' of {total}' * (done < total)}{' †' * row.other_code}"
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


def heading(name: str) -> str:
    """The `name` of a column or flag in words: "lm_order" gives "LM order"."""
    words = " ".join(_WORDS.get(word, word) for word in name.replace("held_out", "held-out").split("_"))
    return words[:1].upper() + words[1:]


def markdown(table: Table) -> str:
    """The text of `table` in Markdown, with the headers that summary.csv has."""

    def escaped(cell: str) -> str:  # an underscore inside a word is plain already
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell)

    header, *body = _aligned(
        [[escaped(_one_line(cell)) for cell in line] for line in table.lines], table.labels
    )
    rule = [
        "-" * len(cell) if i < table.labels else ":".rjust(len(cell), "-") for i, cell in enumerate(header)
    ]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
    return "\n\n".join(["\n".join(lines), *map(escaped, table.notes)]) + "\n"


def latex(table: Table) -> str:
    """The text of `table` as a LaTeX tabular, with headers in words, and its notes as comments."""
    names, *body = table.lines
    alignment = ("l" * table.labels).ljust(len(names), "r")
    lines = [list(map(_latex_heading, names, alignment))]
    for line in body:
        figures = [re.sub(r"[+-](?=\d)", r"$\g<0>$", _latex_text(cell)) for cell in line[table.labels :]]
        lines.append([*map(_latex_text, line[: table.labels]), *figures])
    header, *rows = (" & ".join(cells) + r" \\" for cells in _aligned(lines, table.labels))
    notes = [f"% {_one_line(note)}" for note in ("Needs \\usepackage{booktabs}.", *table.notes)]
    rules = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*notes, *rules, r"\end{tabular}"]) + "\n"


def _latex_heading(name: str, side: str) -> str:
    """A long one takes two lines, or it would be far wider than the figures under it."""
    if name in _SYMBOLS:
        return f"${name}$"
    lines = [_latex_text(line) for line in textwrap.wrap(heading(name), 17, break_long_words=False)]
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}" if len(lines) > 1 else stacked


def _latex_text(cell: str) -> str:
    escaped = _one_line(cell).translate(str.maketrans(_LATEX))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # doubled, they would join into a dash or a quote


def _one_line(cell: str) -> str:
    return " ".join(cell.split())


def _aligned(lines: list[list[str]], labels: int) -> list[list[str]]:
    widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
    return [
        [cell.ljust(widths[i]) if i < labels else cell.rjust(widths[i]) for i, cell in enumerate(line)]
        for line in lines
    ]

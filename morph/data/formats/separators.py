"""What separates the cells of a text file, if anything does."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morph.data.formats.columns import header_row
from morph.data.formats.entries import TextFile
from morph.data.formats.likeness import NUMBER, Row, is_counted, related_columns
from morph.errors import UserError

MAX_COLUMNS = 256  # any further ones are ignored
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_ALIKE_ACROSS_A_SPACE = 0.75  # higher than elsewhere, since any text has spaces


class Separator(NamedTuple):
    mark: str
    quoting: bool = False

    def __str__(self) -> str:
        return {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}[self.mark]


def is_csv(file: TextFile) -> bool:
    return file.name.lower().removesuffix(".gz").endswith(".csv")


def recognise(file: TextFile, *, surely: bool = False) -> Separator | None:
    """The first that reveals a header; or else words beside analyses or counts; or else is in most lines."""
    sample = [line for line in file.head if line.strip()]
    tab = Separator("\t", _all_quoted(sample))
    marks = [tab, Separator(";", True), Separator(",", True), Separator("|")]
    tables = {each: _sample_rows(sample, each) for each in marks if any(each.mark in line for line in sample)}
    headed = (each for each, rows in tables.items() if header_row(rows, file.config) is not None)
    usual = [each for each, rows in tables.items() if 2 * sum(len(row) > 1 for row in rows) > len(rows)]
    likely = [each for each in tables if each == tab or each in usual or is_csv(file)]
    likely = [tab] if tab in usual else likely
    filled = (each for each in likely if related_columns(tables[each]) or is_counted(tables[each]))
    if found := next(itertools.chain(headed, filled), tab if tab in usual else None):
        return found
    spaced = _sample_rows(sample, Separator(" "))
    if related_columns(spaced, _ALIKE_ACROSS_A_SPACE) and 2 * sum(len(row) > 1 for row in spaced) > len(
        spaced
    ):
        return Separator(" ")
    if is_csv(file) or surely:
        return next(iter(usual), Separator(",", True) if is_csv(file) else tab)
    return None


def _all_quoted(sample: list[str]) -> bool:
    """A quote opens no field between tabs, unless a program has quoted all the text."""
    cells = [cell for line in sample for part in line.split("\t") if (cell := part.strip())]
    return len(sample) > 1 and all(_QUOTED.fullmatch(cell) or NUMBER.fullmatch(cell) for cell in cells)


def _sample_rows(sample: list[str], separator: Separator) -> list[Row]:
    rows: list[Row] = []
    try:
        for _, row in numbered_rows(sample, separator, ""):
            rows.append(row)
    except UserError:
        pass  # the sample may end inside quotes; a real fault is met again when the file is read
    return rows


def numbered_rows(lines: Iterable[str], separator: Separator, name: str) -> Iterator[tuple[int, Row]]:
    if separator.quoting:
        yield from _quoted_rows(lines, separator.mark, name)
    elif separator.mark == " ":
        yield from enumerate((line.strip().split(None, 1) for line in lines), 1)
    else:
        cells = (line.split(separator.mark, MAX_COLUMNS)[:MAX_COLUMNS] for line in lines)
        yield from enumerate((list(map(str.strip, row)) for row in cells), 1)


def _quoted_rows(lines: Iterable[str], mark: str, name: str) -> Iterator[tuple[int, Row]]:
    reader, line = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield line, list(map(str.strip, row[:MAX_COLUMNS]))
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = "close the quotation mark, or save the table with tabs"
        raise UserError(f"{name}:{line}: this row is not CSV ({error}); {remedy}.") from error

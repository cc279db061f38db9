"""Small tables with known headings, such as the selector's, however a spreadsheet saved them."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from morph.data import files
from morph.errors import UserError
from morph.formats import workbook
from morph.formats.table.cells import Row, Separator

MAX_ROWS = 10_000

Item = TypeVar("Item")
Table = list[tuple[int, Row]]  # each row with its line number


def read(source: str, headings: Sequence[str], encoding: str | None, flag: str) -> dict[int, dict[str, str]]:
    """The cells under `headings`, by line number. `flag` is named in an encoding error."""

    def lacking(row: Row) -> list[str]:
        present = {cell.casefold() for cell in row}
        return [heading for heading in headings if heading.casefold() not in present]

    tables = _tables(source, headings, encoding, flag)
    rows = ((row, line, table) for table in tables for line, row in table)
    header, top, table = min(rows, key=lambda place: len(lacking(place[0])), default=((), 0, []))
    if lacking(header):
        raise UserError(f"{source} has no column headed {', '.join(lacking(header))}; add that to it.")
    names, records = [cell.casefold() for cell in header], {}
    if twice := [heading for heading in headings if names.count(heading.casefold()) > 1]:
        raise UserError(f"{source}:{top}: two columns are headed {twice[0]}; rename one.")
    for line, row in table:
        if line <= top or row == header:
            continue
        cells = dict(zip(names, row, strict=False))
        record = {heading: cells.get(heading.casefold(), "") for heading in headings}
        if any(record.values()):
            records[line] = record
        elif 2 * len(re.findall(r"\d+", " ".join(row))) >= len(headings):  # and so is no footnote
            raise UserError(f"{source}:{line}: this row is not divided into columns as the header is.")
    return records


def _tables(source: str, headings: Sequence[str], encoding: str | None, flag: str) -> list[Table]:
    """Each sheet of a workbook, or the one table of a text."""
    first, data = files.peek(source)
    if first.startswith(workbook.SIGNATURE):
        with workbook.opened(files.whole(data, source), source) as sheets:
            return [_limited(workbook.rows_of(sheet), source) for sheet in sheets]
    lines = _limited(files.lines_of(data, source, encoding, flag), source)
    header = max(lines, key=lambda line: sum(h.casefold() in line.casefold() for h in headings), default="")
    separator = Separator(max("\t;,|", key=header.count), quoting=True)
    return [list(separator.rows(lines, source))]


def _limited(rows: Iterable[Item], source: str) -> list[Item]:
    if len(kept := list(itertools.islice(rows, MAX_ROWS + 1))) > MAX_ROWS:
        raise UserError(f"{source} has over {MAX_ROWS:,} rows; is it the right file?")
    return kept

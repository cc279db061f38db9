"""Small tables with known headings, such as the selector's, however a spreadsheet saved them."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeVar

from morph.data import files
from morph.data.formats import separators, workbooks
from morph.data.formats.likeness import Row
from morph.errors import UserError

MAX_ROWS = 10_000

Item = TypeVar("Item")
Table = list[tuple[int, Row]]  # each row with its line number


def read(source: str, headings: Sequence[str], encoding: str | None, flag: str) -> dict[int, dict[str, str]]:
    """The cells under `headings`, by line number. `flag` is named in an encoding error."""

    def lacking(row: Row) -> list[str]:
        present = {cell.casefold() for cell in row}
        return [heading for heading in headings if heading.casefold() not in present]

    rows = ((row, line, table) for table in _tables(source, encoding, flag) for line, row in table)
    header, top, table = min(rows, key=lambda place: len(lacking(place[0])), default=((), 0, []))
    if lacking(header):
        raise UserError(f"{source} has no column headed {', '.join(lacking(header))}; add that to it.")
    names = [cell.casefold() for cell in header]
    body = {line: dict(zip(names, row, strict=False)) for line, row in table if line > top and row != header}
    records = {line: {h: cells.get(h.casefold(), "") for h in headings} for line, cells in body.items()}
    return {line: record for line, record in records.items() if any(record.values())}


def _tables(source: str, encoding: str | None, flag: str) -> list[Table]:
    """Each sheet of a workbook, or the one table of a text."""
    first = next(data := files.chunks(source), b"")
    data = itertools.chain([first], data)
    if first.startswith(workbooks.SIGNATURE):
        with workbooks.opened(files.whole(data, source), source) as sheets:
            return [_limited(workbooks.rows_of(sheet), source) for sheet in sheets]
    blocks = map(files.split_lines, files.blocks(data, source, encoding, flag))
    lines = _limited(itertools.chain.from_iterable(blocks), source)
    # The header has a separator for each column; no row has as many decimal commas.
    mark = max("\t;|,", key=lambda mark: max((line.count(mark) for line in lines), default=0))
    return [list(separators.numbered_rows(lines, separators.Separator(mark, quoting=True), source))]


def _limited(rows: Iterable[Item], source: str) -> list[Item]:
    if len(kept := list(itertools.islice(rows, MAX_ROWS + 1))) > MAX_ROWS:
        raise UserError(f"{source} has over {MAX_ROWS:,} rows; is it the right file?")
    return kept

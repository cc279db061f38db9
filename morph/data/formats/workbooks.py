"""Excel workbooks."""

import contextlib
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from morph.config.read import ReadConfig
from morph.data import files
from morph.data.formats import tables
from morph.data.formats.columns import header_row
from morph.data.formats.entries import Gap, Reading, Word
from morph.data.formats.likeness import Row, related_columns
from morph.data.formats.separators import MAX_COLUMNS
from morph.errors import UserError
from morph.extras import require

SIGNATURE = b"PK\x03\x04"
_MAX_ROWS = 2**20  # Excel's own limit


@contextlib.contextmanager
def opened(data: bytes, name: str) -> Iterator[list[Any]]:
    """The sheets, which are parsed as their rows are read."""
    require("defusedxml", "linguist")  # openpyxl uses it if it is there
    openpyxl = require("openpyxl", "linguist")
    try:
        files.check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            yield book.worksheets
    except UserError:
        raise
    except Exception as error:  # openpyxl lets out whatever its parts raise
        raise UserError(f"{name} is damaged, or no Excel workbook; save it as .xlsx or as CSV.") from error


def read(data: bytes, name: str, config: ReadConfig) -> Reading:
    with opened(data, name) as sheets:
        sheet = _choose(sheets, name, config)
        rows = list(rows_of(sheet))
    table = tables.read(rows, name, config, spreadsheet=True)
    entries = (Word(entry.word) if isinstance(entry, Gap) else entry for entry in table.entries)
    place = f'sheet "{sheet.title}"' + (f" of {len(sheets)}" if len(sheets) > 1 else "")
    return Reading("xlsx" if table.format == "table" else table.format, entries, f"{place}, {table.detail}")


def _choose(sheets: list[Any], name: str, config: ReadConfig) -> Any:
    """The one asked for; or else the first with a header or analyses; or else the first with anything."""
    if config.sheet:
        for sheet in sheets:
            if sheet.title.casefold() == config.sheet.casefold():
                return sheet
        raise UserError(
            f'{name} has no sheet "{config.sheet}"; choose from {", ".join(s.title for s in sheets)}.'
        )
    filled = []
    for sheet in sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible"):
        rows = [row for _, row in itertools.islice(rows_of(sheet), tables.SAMPLE_ROWS)]
        if header_row(rows, config) is not None or related_columns(rows):
            return sheet
        filled += [sheet] if rows else []
    return (filled or sheets)[0]


def rows_of(sheet: Any) -> Iterator[tuple[int, Row]]:
    sheet.reset_dimensions()  # some programs write them wrongly
    for number, values in enumerate(itertools.islice(sheet.iter_rows(values_only=True), _MAX_ROWS), 1):
        if any(row := list(map(_text, values[:MAX_COLUMNS]))):
            yield number, row


def _text(value: object) -> str:
    if isinstance(value, bool):  # Excel makes one of the word "true"
        return str(value).lower()
    return "" if value is None else str(value).strip()

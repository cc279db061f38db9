"""Excel workbooks."""

import contextlib
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from morph.data import files
from morph.data.spelling import PLAUSIBLE
from morph.errors import UserError
from morph.extras import require
from morph.formats.config import ReadConfig
from morph.formats.entries import SAMPLE_LINES, File, LeftOut, Reading
from morph.formats.table import columns, headers, rows
from morph.formats.table.cells import MAX_COLUMNS, Row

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


def recognise(file: File) -> bool:
    return file.start.startswith(SIGNATURE)


def read(file: File) -> Reading:
    with opened(files.whole(file.data, file.name), file.name) as sheets:
        sheet = _choose(sheets, file)
        numbered = list(rows_of(sheet))
    table = rows.read(numbered, file, workbook=True)
    place = f'sheet "{sheet.title}"' + (f" of {len(sheets)}" if len(sheets) > 1 else "")
    format = "xlsx" if table.format == "table" else table.format
    others = [LeftOut("other sheets, which --sheet can name", 0, len(sheets) - 1)] * (format != "review")
    return table._replace(
        entries=itertools.chain(table.entries, others), format=format, detail=f"{place}, {table.detail}"
    )


def _choose(sheets: list[Any], file: File) -> Any:
    """The one asked for; or else the first with a header or analyses; or else the first with anything."""
    if asked := file.config.sheet:
        for sheet in sheets:
            if sheet.title.casefold() == asked.casefold():
                return sheet
        raise UserError(
            f'{file.name} has no sheet "{asked}"; choose from {", ".join(s.title for s in sheets)}.'
        )
    filled = []
    for sheet in sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible") if sheets[1:] else ():
        if sample := [row for _, row in itertools.islice(rows_of(sheet), SAMPLE_LINES // 5)]:
            filled.append(sheet)
            if headers.is_known(headers.find_header(sample, file.config, spreadsheet=True)[1], file.config):
                return sheet
            if columns.choose(sample, (), ReadConfig(), file.name).score >= PLAUSIBLE:
                return sheet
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

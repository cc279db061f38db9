"""The workbook in which a person ticks or corrects analyses, and which `morph train` reads back."""

import contextlib
import io
import string
import tempfile
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

import regex

from morph import extras
from morph.errors import UserError

NOT_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_WIDTHS = {
    "word": 24,
    "analysis": 30,
    "gloss": 30,
    "ok": 6,
    "correction": 30,
    "confidence": 13,
    "count": 9,
    "example": 70,
    "translation": 70,
    "alternatives": 70,
    "proposed": 30,  # these two are hidden: by them the reader sees an edit
    "proposed gloss": 30,
}
_HOW_TO = (
    "The words that most need checking come first.",
    "If an analysis is right, type x under ok.",
    "If it is wrong, edit it, or type the right one under correction, with a space between morphemes.",
    "If there is a gloss, edit it where it is wrong, with a hyphen between glosses. That approves the row.",
    "Remarks go in a column of your own.",
    "Other rows serve only as a word list, and you may sort, filter or delete rows.",
    "Save this file, and give it to morph train as one more --data.",
)


class SheetRow(NamedTuple):
    word: str
    analysis: str
    confidence: float
    tokens: int
    example: str
    alternatives: str
    gloss: str | None = None  # only the sheet of a document has these columns
    translation: str | None = None
    ok: str = ""  # a tick that is there already


def write_workbook(table: Sequence[SheetRow], file: BinaryIO, how_to: Sequence[str] = _HOW_TO) -> None:
    """Writes the rows of `table` to `file`, with a second sheet whose lines, `how_to`, say what to do."""
    from lxml import etree

    openpyxl = extras.require("openpyxl", "linguist")
    book, whole = openpyxl.Workbook(write_only=True), io.BytesIO()
    try:
        _fill(openpyxl, book, table, how_to)
        book.save(whole)  # an archive that is left half written complains when it is collected
    except (OSError, etree.SerialisationError) as error:
        for sheet in book:
            with contextlib.suppress(Exception):  # so does a sheet, and closing it fails as writing did
                sheet.close()
        raise UserError(
            f"the sheet could not be put together in {tempfile.gettempdir()}; free some space there."
        ) from error
    file.write(whole.getbuffer())


def _fill(openpyxl: Any, book: Any, table: Sequence[SheetRow], how_to: Sequence[str]) -> None:
    sheet = book.create_sheet("review")
    unused = {name for name in ("gloss", "translation") if all(getattr(row, name) is None for row in table)}
    names = [name for name in _WIDTHS if name.removeprefix("proposed ") not in unused]
    for letter, name in zip(string.ascii_uppercase, names, strict=False):
        sheet.column_dimensions[letter].width = _WIDTHS[name]
        sheet.column_dimensions[letter].hidden = name.startswith("proposed")
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{letter}{len(table) + 1}"

    def text(value: str) -> Any:
        """A cell that stays text, whatever it holds or is typed into it: `=la` and `-ing` are no formulas."""
        cell = openpyxl.cell.WriteOnlyCell(sheet, NOT_XML.sub("\ufffd", value) or None)
        cell.data_type, cell.number_format = "s" if value else "n", "@"
        return cell

    header = list(map(text, names))
    for cell in header:
        cell.font = openpyxl.styles.Font(name="Calibri", size=11, bold=True)
    sheet.append(header)
    for row in table:
        cells = row._asdict() | {"count": row.tokens, "proposed": row.analysis, "proposed gloss": row.gloss}
        values = (cells.get(name, "") for name in names)
        sheet.append([text(value) if isinstance(value, str) else value for value in values])
    notes = book.create_sheet("how to")
    for line in how_to:
        notes.append([line])

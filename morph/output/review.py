"""A workbook of words for a person to tick or correct, which `morph train` reads back."""

import contextlib
import io
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

import regex

from morph import extras
from morph.config.segment import SegmentConfig
from morph.data import leipzig
from morph.data.alphabet import fits
from morph.data.analysis import Analysis
from morph.data.files import split_lines
from morph.data.words import Span, identity
from morph.errors import UserError
from morph.model import Model
from morph.output.styles import Stylist
from morph.output.text import word_finder

MAX_WORDS = 2**20 - 1  # the rows of a sheet, less its header
_BLOCK = 8192  # words
_CONTEXT = 40  # characters of an example on each side of its word
_NOT_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_WIDTHS = {
    "word": 24,
    "analysis": 30,
    "ok": 6,
    "correction": 30,
    "confidence": 13,
    "count": 9,
    "example": 70,
    "alternatives": 70,
    "proposed": 30,  # hidden: by it the reader sees an edit to the analysis
}
_HOW_TO = (
    "The words that the model is least sure of come first.",
    "If an analysis is right, type x under ok.",
    "If it is wrong, edit it, or type the right one under correction, with a space between morphemes.",
    "Remarks go in a column of your own.",
    "Other rows serve only as a word list, and you may sort, filter or delete rows.",
    "Save this file, and give it to morph train as one more --data. Corrections override other files.",
)

log = logging.getLogger(__name__)


class SheetRow(NamedTuple):
    word: str
    analysis: str
    confidence: float
    tokens: int
    example: str
    alternatives: str


def concordance(model: Model, blocks: Iterable[str]) -> tuple[Counter[str], dict[str, str]]:
    """The count of each word of running text, and its first context."""
    find = word_finder(model)
    counts: Counter[str] = Counter()
    examples = {}
    for line in (identity(line.strip()) for block in blocks for line in split_lines(block)):
        for span in find(line):
            counts[span.word] += 1
            if span.word not in examples:
                examples[span.word] = _context(line, span)
        _check_size(counts)
    return counts, examples


def _context(line: str, span: Span) -> str:
    start, end = max(0, span.start - _CONTEXT), span.start + len(span.word) + _CONTEXT
    before, after = line[start : span.start], line[span.start : end]
    if start:
        before = "… " + before.split(" ", 1)[-1]
    if end < len(line):
        after = after.rsplit(" ", 1)[0] + " …"
    return " ".join((before + after).split())


def _check_size(counts: Mapping[str, int]) -> None:
    if len(counts) > MAX_WORDS:
        raise UserError(f"a sheet holds at most {MAX_WORDS:,} words; review a part of the input.")


def rows(
    model: Model, counts: Mapping[str, int], examples: Mapping[str, str], config: SegmentConfig
) -> list[SheetRow]:
    """A row for each word, least sure first. `Walked` and `walked` share one."""
    _check_size(counts)
    usable = {word: count for word, count in counts.items() if fits(word) and not _NOT_XML.search(word)}
    if len(usable) < len(counts):
        log.warning("Left out %d word(s) too long or with control characters.", len(counts) - len(usable))
    totals: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for word, count in usable.items():
        plain = model.orthography.plain(word)
        totals[plain] += count
        if plain not in spelling or word == plain:
            spelling[plain] = word
    stylist = Stylist(model, replace(config, nbest=config.nbest or 4, text=False, style="plain", marker=None))
    analysed = zip(_analyse(stylist, list(spelling.values())), totals.values(), strict=True)
    table = [_row(analyses, count, examples) for analyses, count in analysed]
    return sorted(table, key=lambda row: (row.confidence, -row.tokens))


def _analyse(stylist: Stylist, words: Sequence[str]) -> Iterator[list[Analysis]]:
    for start in range(0, len(words), _BLOCK):
        yield from stylist.analyse(words[start : start + _BLOCK])


def _row(analyses: list[Analysis], count: int, examples: Mapping[str, str]) -> SheetRow:
    best, *others = analyses
    confidence = round(float(best.confidence or 0), 4)
    return SheetRow(
        best.word,
        leipzig.written(best),
        confidence,
        count,
        examples.get(best.word, ""),
        ";  ".join(map(leipzig.written, others)),
    )


def write_workbook(table: Sequence[SheetRow], file: BinaryIO) -> None:
    """Writes the rows of `table` to `file`, with a second sheet that says what to do."""
    from lxml import etree

    openpyxl = extras.require("openpyxl", "linguist")
    book, whole = openpyxl.Workbook(write_only=True), io.BytesIO()
    try:
        _fill(openpyxl, book, table)
        book.save(whole)  # an archive that is left half written complains when it is collected
    except (OSError, etree.SerialisationError) as error:
        for sheet in book:
            with contextlib.suppress(Exception):  # so does a sheet, and closing it fails as writing did
                sheet.close()
        raise UserError(
            f"the sheet could not be put together in {tempfile.gettempdir()}; free some space there."
        ) from error
    file.write(whole.getbuffer())


def _fill(openpyxl: Any, book: Any, table: Sequence[SheetRow]) -> None:
    sheet = book.create_sheet("review")
    for letter, width in zip("ABCDEFGHI", _WIDTHS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.column_dimensions["I"].hidden = True
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:I{len(table) + 1}"

    def text(value: str) -> Any:
        """A cell that stays text, whatever it holds or is typed into it: `=la` and `-ing` are no formulas."""
        cell = openpyxl.cell.WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", value) or None)
        cell.data_type, cell.number_format = "s" if value else "n", "@"
        return cell

    header = list(map(text, _WIDTHS))
    for cell in header:
        cell.font = openpyxl.styles.Font(name="Calibri", size=11, bold=True)
    sheet.append(header)
    for word, analysis, confidence, count, example, alternatives in table:
        left = map(text, (word, analysis, "", ""))
        sheet.append([*left, confidence, count, text(example), text(alternatives), text(analysis)])
    notes = book.create_sheet("how to")
    for line in _HOW_TO:
        notes.append([line])

"""Finds a table's header and titles, and the columns that it names."""

import re
from collections.abc import Sequence

import regex

from morph.data.spelling import PLAUSIBLE, letters_of, similarity
from morph.errors import UserError
from morph.formats.config import ReadConfig
from morph.formats.table.cells import NUMBER, Row, column, is_numeric

WORDS = ("word", "wordform", "form", "token", "primarytext", "surface", "sentence", "text")
ANALYSES = ("segmentation", "analysis", "analyse", "morpheme", "morph", "segment", "segmented",
            "analyzedword", "parse")  # fmt: skip
COUNTS = ("count", "frequency", "freq")
_BREAK = regex.compile(r"[\p{P}\p{S}\s]")
_TAG = re.compile(r"(?<=\w)[\[<{(:/]\w+")
_MOST_TITLE_ROWS = 30


def heading(cell: str) -> str:
    return "".join(filter(str.isalpha, cell.casefold()))


def named(header: Row, names: Sequence[str]) -> list[int]:
    headings = list(map(heading, header))
    return [i for name in names for i, found in enumerate(headings) if found in (name, name + "s")]


def given(flag: str, value: str | None, header: Row, width: int, name: str) -> range:
    """The columns that the user chose with `flag`."""
    found = [i for i, cell in enumerate(header) if value and cell.casefold() == value.casefold()]
    if (numbers := re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", value or "")) and 1 <= int(numbers[1]) <= width:
        return range(int(numbers[1]) - 1, max(int(numbers[1]), int(numbers[2] or 0)))
    if value and not found:
        choices = ", ".join(filter(None, [*header, f"1 to {width}"]))
        raise UserError(f"{name}: --{flag}={value} is not a column; choose from {choices}.")
    return range(found[0], found[0] + 1) if found else range(0)


def is_known(row: Row, config: ReadConfig) -> bool:
    """Whether `row` names two of the columns that we want, or one that the user asked for by name."""
    asked = {name.casefold() for name in (config.word_column, config.analysis_column) if name}
    by_name = any(cell.casefold() in asked and not cell[0].isdigit() for cell in row)
    return by_name or bool(named(row, WORDS) and named(row, ANALYSES + COUNTS))


def find_header(rows: Sequence[Row], config: ReadConfig, *, spreadsheet: bool) -> tuple[int, Row]:
    """The first row of data, and the header above it if there is one."""
    filled = {index: cells for index, row in enumerate(rows) if (cells := list(filter(None, row)))}
    least = min(2, max(map(len, filled.values()), default=0))
    header: Row = ()
    start, title, plain = 0, True, True
    for index, cells in list(filled.items())[:_MOST_TITLE_ROWS]:
        if is_known(cells, config):
            return index + 1, rows[index]
        if _spelling(cells) >= 0.8:
            break
        if len(cells) < least or cells[0] == "sep=":
            title = title and (" " in cells[0] or cells[0].startswith("sep="))
            start = index + 1 if title and plain else start
        elif (
            plain and _stands_out(rows[index], rows[index + 1 :], spreadsheet) and (spreadsheet or least > 1)
        ):
            start, header = index + 1, rows[index]
            plain = not named(cells, WORDS + ANALYSES) and any(
                " " in cell for cell in cells
            )  # may be a title
        else:
            plain = False
    return start, header


def _spelling(cells: Sequence[str]) -> float:
    """How well any cell is spelled by another, or by all that follow it."""
    texts = [letters_of(_TAG.sub("", cell)) or cell for cell in cells[:16] if not NUMBER.fullmatch(cell)]
    pairs = [(a, b) for i, a in enumerate(texts) for b in (*texts[i + 1 :], "".join(texts[i + 1 :]))]
    return max((similarity([a], [b]) for a, b in pairs), default=0.0)


def _stands_out(row: Row, below: Sequence[Row], spreadsheet: bool) -> bool:
    """Whether `row` is a header in a language that we do not know, or knows only one of our names."""
    cells, below = list(filter(None, row)), [each for each in below if any(each)][:20]
    if any(map(NUMBER.fullmatch, cells)):  # only pandas numbers its columns
        return cells == list(map(str, range(len(cells)))) and not is_numeric(column(below, len(row) - 1))
    if named(cells, WORDS + ANALYSES) or any(c and is_numeric(column(below, i)) for i, c in enumerate(row)):
        return True
    titled = [all(c[0].isupper() and c.replace(" ", "").isalnum() for c in r if c) for r in (row, *below)]
    # Or it is like no word with its analysis; in a short table, that may be an irregular one.
    short, long = min(map(len, cells)), max(map(len, cells))
    undivided = not any(map(_BREAK.search, cells)) and (spreadsheet or len(below) > 3 or long > 6)
    undivided = undivided or long >= 2 * short + 4
    analysed = 2 * sum(_spelling(list(filter(None, each))) >= 0.8 for each in below) > len(below)
    return analysed and ((titled[0] and not any(titled[1:])) or (undivided and _spelling(cells) < PLAUSIBLE))

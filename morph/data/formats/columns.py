"""Which columns of a table hold the words, the analyses and the counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from morph.config.read import ReadConfig
from morph.data.formats.likeness import (
    ALIKE,
    NUMBER,
    Row,
    column,
    is_counted,
    likeness,
    mostly,
    related_columns,
    share_divided,
    text_columns,
)
from morph.errors import UserError

_WORD_NAMES = ("word", "wordform", "form", "token", "primarytext", "surface", "sentence", "text")
_ANALYSIS_NAMES = ("segmentation", "analysis", "analyse", "morpheme", "morph", "segment", "segmented",
                   "analyzedword", "parse")  # fmt: skip
_COUNT_NAMES = ("count", "frequency", "freq")
_PROBABILITY = re.compile(r"0[.,]\d+|1[.,]0+|\d(?:[.,]\d+)?[eE]-\d+")
_MOST_TITLE_ROWS = 30


class Columns(NamedTuple):
    start: int  # the first row of data
    word: int | None  # without one, a word is its morphs joined
    analysis: int | None
    tokens: int | None
    confidence: int | None
    header: Row = ()
    doubtful: bool = False


def heading(cell: str) -> str:
    return "".join(filter(str.isalpha, cell.casefold()))


def find_columns(rows: Sequence[Row], name: str, config: ReadConfig, *, spreadsheet: bool) -> Columns:
    at = header_row(rows, config)
    at = _loose_header_row(rows, spreadsheet) if at is None else at
    start, header = (0, ()) if at is None else (at + 1, rows[at])
    body = [row for row in rows[start:] if any(row)]
    width = max(map(len, [header, *body]))
    words = _given(name, "word_column", config.word_column, header, width) or _named(header, _WORD_NAMES)
    analyses = _given(name, "analysis_column", config.analysis_column, header, width)
    analyses = analyses or _named(header, _ANALYSIS_NAMES)
    word, analysis = _choose(body, words, analyses, name, bool(header))
    numbers = [i for i in range(width) if i not in (word, analysis) and mostly(NUMBER, column(body, i))]
    counts = _named(header, _COUNT_NAMES) if header else numbers[::-1]
    confidences = _named(header, ["confidence"]) if header else numbers[:1]
    confidences = [i for i in confidences if header or mostly(_PROBABILITY, column(body, i))]
    doubtful = (
        not analyses and word is not None and analysis is not None and _is_doubtful(body, word, analysis)
    )
    return Columns(
        start, word, analysis, next(iter(counts), None), next(iter(confidences), None), header, doubtful
    )


def header_row(rows: Sequence[Row], config: ReadConfig) -> int | None:
    """The first row that names two of the columns we want, or one that the user asked for by name."""
    asked = {
        name.casefold()
        for name in (config.word_column, config.analysis_column)
        if name and not name.isdigit()
    }
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _named(row, _WORD_NAMES) and _named(row, _ANALYSIS_NAMES + _COUNT_NAMES):
            return index
        if asked & {cell.casefold() for cell in row}:
            return index
        if related_columns([row]):
            break
    return None


def _loose_header_row(rows: Sequence[Row], spreadsheet: bool) -> int | None:
    """The first full row, if it is no word with its analysis, and has a known name or stands out."""
    filled = {index: cells for index, row in enumerate(rows) if (cells := list(filter(None, row)))}
    least = min(2, max(map(len, filled.values()), default=0))
    index = next((index for index, cells in filled.items() if len(cells) >= least), None)
    if index is None or any(map(NUMBER.fullmatch, filled[index])) or related_columns([rows[index]]):
        return None
    cells, rest = filled[index], rows[index + 1 :]
    if _named(cells, _WORD_NAMES + _ANALYSIS_NAMES):
        return index if spreadsheet or least > 1 else None
    undivided = spreadsheet and all(map(str.isalpha, cells))
    stands_out = undivided or (_is_titled(cells) and not any(map(_is_titled, filter(any, rest))))
    return index if stands_out and (related_columns(rest) or is_counted(rest)) else None


def _is_titled(row: Row) -> bool:
    return all(cell[0].isupper() and cell.replace(" ", "").isalpha() for cell in row if cell)


def _named(header: Row, names: Sequence[str]) -> list[int]:
    headings = list(map(heading, header))
    return [i for name in names for i, found in enumerate(headings) if found in (name, name + "s")]


def _given(name: str, flag: str, value: str | None, header: Row, width: int) -> list[int]:
    if not value:
        return []
    if value.isdecimal() and 1 <= int(value) <= width:
        return [int(value) - 1]
    if found := [i for i, cell in enumerate(header) if cell.casefold() == value.casefold()]:
        return found[:1]
    choices = ", ".join(filter(None, [*header, f"1 to {width}"]))
    raise UserError(f"{name}: --{flag}={value} is not a column; choose from {choices}.")


def _choose(
    body: Sequence[Row], words: list[int], analyses: list[int], name: str, has_header: bool
) -> tuple[int | None, int | None]:
    """Content decides whatever the names leave open."""
    texts = text_columns(body)
    words = ([i for i in words if i in texts] or words)[:1]
    related = related_columns(body)
    pairs = [
        (w, a)
        for w, a in [*related, *(pair[::-1] for pair in related)]
        if w in (words or [w]) and a in (analyses or [a])
    ]
    if pairs:
        return _best_pair(body, pairs, name)
    others = [i for i in texts if i not in words + analyses]
    if analyses:
        return next(iter(words if has_header else words + others), None), analyses[0]
    word, *rest = words + others or [0]
    return word, rest[0] if rest and not has_header else None


def _best_pair(body: Sequence[Row], pairs: list[tuple[int, int]], name: str) -> tuple[int, int]:
    divided = [(w, a) for w, a in pairs if share_divided(body, w, a) > (0 if w < a else 0.3)]
    word = min(divided or pairs)[0]
    candidates = sorted((a for w, a in divided or pairs if w == word), key=lambda a: -likeness(body, word, a))
    best, *rivals = [a for a in candidates if share_divided(body, word, a) > 0.2] or candidates[:1]
    for rival in rivals:
        if likeness(body, word, rival) > 0.75 and column(body, rival) != column(body, best):
            low, high = sorted([best + 1, rival + 1])
            raise UserError(
                f"{name}: columns {low} and {high} both hold analyses; choose with --analysis_column."
            )
    return word, best


def _is_doubtful(body: Sequence[Row], word: int, analysis: int) -> bool:
    """Glosses are unlike their words, and lemmas differ from them but are never divided."""
    score = likeness(body, word, analysis)
    return score < ALIKE or (score < 0.8 and not share_divided(body, word, analysis))

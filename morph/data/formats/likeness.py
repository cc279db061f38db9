"""What the contents of a table's columns say about them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence

Row = Sequence[str]

NUMBER = re.compile(r"[-+]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?")
ALIKE = 0.4  # unrelated words score about 0.05, and a word with its canonical analysis about 0.8
_ROWS_COMPARED = 60
_COLUMNS_COMPARED = 16
_LETTERS_COMPARED = 30  # longer texts in one language share most of their letter pairs
_PIECE = re.compile(r"[^-\s=+|~@<>‐‑–—·•_/.#]+")


def column(rows: Iterable[Row], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def mostly(pattern: re.Pattern[str], cells: Iterable[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(map(bool, map(pattern.fullmatch, filled))) > len(filled)


def text_columns(rows: Sequence[Row]) -> list[int]:
    columns = (column(rows, index) for index in range(max(map(len, rows), default=0)))
    return [index for index, cells in enumerate(columns) if any(cells) and not mostly(NUMBER, cells)]


def is_counted(rows: Sequence[Row]) -> bool:
    """Whether most rows are a word and numbers."""
    filled = [cells for row in rows if (cells := list(filter(None, row)))]
    words = ([cell for cell in cells if not NUMBER.fullmatch(cell)] for cells in filled if len(cells) > 1)
    return 2 * sum(len(each) == 1 and " " not in each[0] for each in words) > len(filled)


def related_columns(rows: Sequence[Row], least: float = ALIKE) -> list[tuple[int, int]]:
    """The pairs of columns that spell much the same."""
    texts = text_columns(rows)[:_COLUMNS_COMPARED]
    pairs = [pair for pair in itertools.combinations(texts, 2) if likeness(rows, *pair) >= least]
    return pairs or ([(0, 1)] if likeness(rows, 0, 1) == 1 else [])  # the words may be numbers


def likeness(rows: Sequence[Row], first: int, second: int) -> float:
    """The mean Dice coefficient of the letter pairs in two columns."""
    pairs = [(_letter_pairs(a), _letter_pairs(b)) for a, b in _filled(rows, first, second)[:_ROWS_COMPARED]]
    return sum(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs) / (len(pairs) or 1)


def share_divided(rows: Sequence[Row], word: int, analysis: int) -> float:
    """The share of rows whose analysis is in more pieces than their word."""
    pairs = _filled(rows, word, analysis)
    return sum(len(_PIECE.findall(b)) > len(_PIECE.findall(a)) for a, b in pairs) / (len(pairs) or 1)


def _filled(rows: Sequence[Row], first: int, second: int) -> list[tuple[str, str]]:
    return [(a, b) for a, b in zip(column(rows, first), column(rows, second), strict=True) if a and b]


def _letter_pairs(cell: str) -> frozenset[tuple[str, str]]:
    return _pairs_of(cell[: 4 * _LETTERS_COMPARED])


@functools.lru_cache(maxsize=4096)
def _pairs_of(text: str) -> frozenset[tuple[str, str]]:
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFD", text).casefold()))
    return frozenset(itertools.pairwise(f" {letters[:_LETTERS_COMPARED]} "))

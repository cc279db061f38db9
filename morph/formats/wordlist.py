"""A word on each line, with or without a count."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from morph.data.document import Token
from morph.data.words import APOSTROPHES, identity
from morph.formats import text
from morph.formats.entries import Entry, File, LeftOut, Reading

_WHOLE = re.compile(r"[1-9]\d{0,2}(?:[,.'’ \u00a0\u202f]\d{3}){1,4}|\d{1,15}")
_DECIMAL = re.compile(r"(?:\d{1,15}(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d\d?)?%?")
_COUNT = rf"{_WHOLE.pattern.replace(' ', '')}|{_DECIMAL.pattern}"
_COUNTED = {
    "counts after": re.compile(rf"(?P<word>.*\S)\s+(?P<count>{_COUNT})"),
    "counts before": re.compile(rf"(?P<count>{_COUNT})\s+(?P<word>.+)"),
}
_TOTAL = re.compile(r"(?i)\b(?:total|totale|totaal|sum|summe|gesamt|итого|всего)\b")
_NO_CHANCE = 10  # rows, whose sum is not the last count by chance
_DIVIDER = re.compile(rf"(?<=[^\W\d]) ?([^\w\s{APOSTROPHES}]+|_| ) ?(?=[^\W\d])")


def recognise(file: File) -> bool:
    return True


def read(file: File) -> Reading:
    text.check_is_spaced(file)
    shares = {
        name: list(filter(None, map(pattern.fullmatch, file.sample))) for name, pattern in _COUNTED.items()
    }
    layout = max(shares, key=lambda name: len(shares[name]))
    if 2 * len(shares[layout]) > len(file.sample):
        rows = _rows(file.lines, _COUNTED[layout])
        if layout == "counts before" and are_ids([match["count"] for match in shares[layout]]):
            return Reading("words", (word for _, word, _ in rows), "numbered")
        return Reading("words", counted(rows, [match["count"] for match in shares[layout]]), layout)
    words = (line.strip().partition("\t")[0].rstrip() for line in file.lines)
    return Reading("words", words, lack=_if_analyses(file.sample))


def are_ids(cells: Sequence[str]) -> bool:
    """Whether numbers only ever rise, as ids and ranks do. Counts tie, or fall."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 16]
    return len(numbers) > 2 and all(a < b for a, b in itertools.pairwise(numbers))


def _rows(lines: Iterable[str], pattern: re.Pattern[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        match = pattern.fullmatch(line) or pattern.fullmatch(identity(line).strip())
        yield (number, match["word"], match["count"]) if match else (number, line, "")


def _if_analyses(sample: Sequence[str]) -> str:
    """Many words with one mark in them may be analyses without their words."""
    marks = [found[1] for line in sample if (found := _DIVIDER.search(line))]
    if 4 * len(marks) < len(sample) + 1:
        return ""
    mark = max(set(marks), key=marks.count).strip() or "space"
    remedy = f"If they are analyses, give --divider='{mark}'; if they are words, use \"morph induce\""
    return f"its lines have no word beside them. {remedy}"


def counted(rows: Iterable[tuple[int, str, str]], sample: Sequence[str]) -> Iterator[Entry]:
    """Tokens from rows of a line number, a word and a count. `sample` shows how the counts are written.

    Shares become counts in a billion, and other fractions thousandths. A last row of totals is left out; its
    name is not enough to tell it, since `total` is a word.
    """
    values = [_decimal(cell) for cell in sample if _DECIMAL.fullmatch(cell)]
    decimal = any(
        not _WHOLE.fullmatch(cell) and _DECIMAL.fullmatch(cell) and _decimal(cell) % 1 for cell in sample
    )
    scale = (10**9 if max(values) <= 1 else 1000) if decimal else 0
    held: list[Entry] = []  # the latest word, and whatever has come after it
    last, size, total = Token("", tokens=0), -1, 0
    for line, word, cell in rows:
        token = Token(word, None, (count := count_in(cell, scale)) or 1)
        if word:
            yield from held
            held, last, size, total = [], token, size + 1, total + last.tokens
        held.append(token)
        if count is None:
            held.append(LeftOut("counts that are not numbers", line))
    named = _TOTAL.search(last.word) and last.tokens >= total * (
        1 - 0.001 * bool(scale)
    )  # the list may be cut short
    if (named and size > 1) or (last.tokens == total > size >= _NO_CHANCE):
        held[0] = LeftOut(f'rows of totals ("{last.word}")')
    yield from held


def count_in(cell: str, scale: int = 0) -> int | None:
    """None if `cell` is no count. With a `scale`, a point or a comma in it is a decimal one."""
    if not scale and (not cell or (cell.isdecimal() and len(cell) < 16)):
        return int(cell or 1)
    if _WHOLE.fullmatch(cell := identity(cell)) and not (scale and _DECIMAL.fullmatch(cell)):
        return int(re.sub(r"\D", "", cell)) * (scale or 1)
    return round(_decimal(cell) * (scale or 1)) if _DECIMAL.fullmatch(cell) else None


def _decimal(cell: str) -> float:
    return float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)

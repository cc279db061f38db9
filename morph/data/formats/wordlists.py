"""Words without analyses: lists, Hunspell dictionaries and running text."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from morph.data.formats.entries import Entry, Reading, TextFile, Unused, Word

_WHOLE = r"\d{1,3}(?:[,.'’\u00a0\u202f]\d{3}){1,4}|\d{1,15}"
_COUNT = rf"(?:{_WHOLE}|\d{{1,15}}(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?)"
_COUNTED = {
    "counts after": re.compile(rf"(?P<word>.*\S)\s+(?P<count>{_COUNT})"),
    "counts before": re.compile(rf"(?P<count>{_COUNT})\s+(?P<word>.+)"),
}
_TOTAL = re.compile(r"(?i)\b(?:total|totale|totaal|sum|summe|gesamt|итого|всего)\b")
_NO_CHANCE = 10  # rows, whose sum is not the last count by chance
_TOKEN = re.compile(r"[^\s,;，。、]+")
_HUNSPELL_WORD = re.compile(r"(?:\\/|[^/\t\r\n ]| (?!\w\w:))*+")


def count_in(cell: str) -> int:
    """At least 1, since the word is there."""
    if not cell or (cell.isdecimal() and len(cell) < 16):
        return int(cell or 1) or 1
    if re.fullmatch(_WHOLE, cell := cell.replace(" ", "'")):
        return int(re.sub(r"\D", "", cell)) or 1
    return round(float(cell.replace(",", "."))) or 1 if re.fullmatch(_COUNT, cell) else 1


def without_total(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Leaves out a last row that adds up the counts. Its name is not enough, since `total` is a word."""
    held: list[Entry] = []  # the latest word, and whatever has come after it
    last, rows, total = Word("", 0), -1, 0
    for entry in entries:
        if isinstance(entry, Word) and entry.word:
            yield from held
            held, last, rows, total = [], entry, rows + 1, total + last.tokens
        held.append(entry)
    named = _TOTAL.search(last.word) and last.tokens >= total  # the list may have been cut short
    if (named and rows > 1) or (last.tokens == total > rows >= _NO_CHANCE):
        held[0] = Unused(f'rows of totals ("{last.word}")')
    yield from held


def is_text(sample: list[str]) -> bool:
    """Whether its lines hold more than a word and a half on average."""
    tokens = (token for line in sample for token in _TOKEN.findall(line[:1000]))
    return sum(not token[0].isdigit() for token in tokens) > 1.5 * len(sample)


def read_text(file: TextFile) -> Reading:
    return Reading("text", (Word(" ".join(line.split())) for line in file.lines))


def read_list(file: TextFile) -> Reading:
    sample = file.sample()
    shares = {name: sum(map(bool, map(pattern.fullmatch, sample))) for name, pattern in _COUNTED.items()}
    layout = max(shares, key=shares.__getitem__)
    if 2 * shares[layout] > len(sample):
        return Reading("words", without_total(_counted(file, _COUNTED[layout])), layout)
    return Reading("words", (Word(line.strip().partition("\t")[0].rstrip()) for line in file.lines))


def _counted(file: TextFile, pattern: re.Pattern[str]) -> Iterator[Entry]:
    for line in map(str.strip, file.lines):
        match = pattern.fullmatch(line)
        yield Word(match["word"], count_in(match["count"])) if match else Word(line)


def is_hunspell(file: TextFile) -> bool:
    first, *rest = file.sample()
    flagged = file.name.removesuffix(".gz").endswith(".dic") or 10 * sum("/" in line for line in rest) > len(
        rest
    )
    return first.isdecimal() and flagged


def hunspell_encoding(dictionary: Path) -> str | None:
    """A dictionary's encoding is declared in the affix file beside it."""
    affixes = dictionary.with_suffix(".aff") if dictionary.suffix == ".dic" else None
    declared = (
        re.search(rb"(?m)^SET\s+([\w-]+)", affixes.read_bytes()) if affixes and affixes.is_file() else None
    )
    return declared[1].decode().removeprefix("microsoft-") if declared else None


def read_hunspell(file: TextFile) -> Reading:
    """After the number of entries come words with their flags, and indented comments."""
    lines = (line for line in itertools.islice(file.lines, 1, None) if line[0] not in "\t #/\r\n")
    words = (match[0].replace("\\/", "/").strip() for match in map(_HUNSPELL_WORD.match, lines) if match)
    return Reading("hunspell", map(Word, words))

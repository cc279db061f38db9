"""Sets the words of a sentence beside their analyses."""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import regex

from morph.data.formats.entries import Entry, Sentence, Unused, Word
from morph.data.formats.notation import Example, Notation

_APOSTROPHES = "'’‘"
_MARKS = ("-", "=", "~")
_PUNCTUATION = regex.compile(r"\p{P}")
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda text: len(text.encode()),  # Toolbox counts bytes
    lambda text: len(_decomposed(text).encode()),  # and its file may have been composed since
    len,
    lambda text: sum(not unicodedata.combining(character) for character in text),  # people count letters
)
_FAILED = "*"  # Toolbox puts it before whatever it could not parse


def entries(
    text: str, analysed: str, line: int, notation: Notation, *, columns: bool = False
) -> Iterator[Entry]:
    """With `columns`, the two lines may be lined up with spaces, as Toolbox lines them up."""
    yield Sentence(text)
    pairs = _by_count(text, analysed, notation.divider)
    if columns and ("  " in text or "  " in analysed):  # without padding, tokens line up only by chance
        pairs = _by_columns(text, analysed) or (None if pairs is None or _has_slipped(pairs) else pairs)
    if pairs is None:
        if analysed.strip():
            yield Unused("lines whose tiers do not align", line)
        pairs = [(token, "") for token in text.split()]
    for token, cell in pairs:
        word = _trimmed(token, keep=":" * cell.endswith(":"))
        if _has_letter(word):
            morphs = " ".join(_trimmed(part, keep="-@*:") for part in cell.split())
            analysis = notation.analyse(word, morphs.strip(":") if ":" not in word else morphs)
            failed = any(morph.startswith(_FAILED) for morph in analysis.morphs) or not analysis.morphs
            yield Word(word) if failed else analysis


def _trimmed(token: str, keep: str) -> str:
    """Without the punctuation at its ends."""
    if token[:1].isalpha() and token[-1:].isalpha():
        return token
    return token.strip("".join(set(_PUNCTUATION.findall(token)) - set(_APOSTROPHES + keep)))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _by_count(text: str, analysed: str, divider: str) -> list[Example] | None:
    """Either tier may leave the punctuation out."""
    words, tokens = text.split(), analysed.split()
    marks = ("@@",) if divider == "@@" else (*_MARKS, *divider)
    for cells in (_joined(tokens, marks), tokens):
        for wanted in (_has_letter, bool):
            kept_words, kept_cells = ([token for token in tier if wanted(token)] for tier in (words, cells))
            if len(kept_words) == len(kept_cells):
                return list(zip(kept_words, kept_cells, strict=True))
    return None


def _joined(tokens: Sequence[str], marks: tuple[str, ...]) -> list[str]:
    """Joins each affix to the neighbour that its mark points at."""
    groups: list[list[str]] = []
    for previous, token in itertools.pairwise(["", *tokens]):
        if not previous or not (previous.endswith(marks) or token.startswith(marks)):
            groups.append([])
        groups[-1].append(token)
    return [" ".join(group) for group in groups]


def _has_slipped(pairs: Sequence[Example]) -> bool:
    """Whether two words in a row share no letter with their analyses."""
    apart = [_letters(word).isdisjoint(_letters(cell)) for word, cell in pairs]
    return any(map(all, itertools.pairwise(apart)))


def _letters(text: str) -> set[str]:
    return {letter for letter in _decomposed(text).lower() if letter.isalpha()}


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _by_columns(text: str, analysed: str) -> list[Example] | None:
    for width in _WIDTHS:
        words, morphs = _placed(text, width), _placed(analysed, width)
        starts = list(words)
        cells: dict[int, list[int]] = {}
        for start in morphs:
            cells.setdefault(starts[bisect.bisect(starts, start) - 1] if starts else -1, []).append(start)
        if all(start == under[0] for start, under in cells.items()):
            return [(word, " ".join(morphs[i] for i in cells.get(at, ()))) for at, word in words.items()]
    return None


def _placed(line: str, width: Callable[[str], int]) -> dict[int, str]:
    """Each token, by the column where it starts."""
    parts = re.findall(r"\s+|\S+", line)
    starts = itertools.accumulate(map(width, parts), initial=0)
    return {start: part for start, part in zip(starts, parts, strict=False) if not part.isspace()}

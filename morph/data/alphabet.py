"""Letters and their ids."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

MAX_LETTERS = 128  # a longer word is not trained on, and passes through a model whole
UNKNOWN = 0  # the id of padding, and of any letter that is not in the alphabet

_MARK = r"[\p{M}\u200c\u200d\U0001f3fb-\U0001f3ff]"


def letters(word: str, free_marks: str = "") -> list[str]:
    """Splits a word into characters, each with the combining marks that follow it.

    `free_marks` stand alone: a linguist who starts morphemes with a vowel sign counts it as a letter.
    """
    return list(word) if word.isascii() or word.isalpha() else _letter_pattern(free_marks).findall(word)


@functools.cache
def _letter_pattern(free_marks: str) -> regex.Pattern[str]:
    bound = f"(?![{free_marks}]){_MARK}" if free_marks else _MARK
    return regex.compile(f"(?s).(?:{bound})*")


def fits(word: str) -> bool:
    """Whether a model takes `word`."""
    return len(word) <= MAX_LETTERS or len(letters(word[: 8 * MAX_LETTERS])) <= MAX_LETTERS >= len(word) / 8


def initial_marks(morphs: Iterable[str]) -> str:
    """The combining marks that begin any of `morphs`."""
    return "".join(regex.findall(_MARK, "".join(sorted({morph[:1] for morph in morphs}))))


@dataclass(frozen=True)
class Alphabet:
    symbols: tuple[str, ...]  # the id of a symbol is its place here, plus one

    @classmethod
    def of(cls, spellings: Iterable[Sequence[str]]) -> "Alphabet":
        """The symbols of `spellings`, most frequent first."""
        counts = Counter(symbol for spelling in spellings for symbol in spelling)
        return cls(tuple(sorted(counts, key=lambda symbol: (-counts[symbol], symbol))))

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        return {symbol: index + 1 for index, symbol in enumerate(self.symbols)}

    @property
    def size(self) -> int:
        """The number of ids, UNKNOWN included."""
        return len(self.symbols) + 1

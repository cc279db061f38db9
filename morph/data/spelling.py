"""The measure behind every reading of a file: how much of each word its morphs spell.

Right analyses, even canonical ones, keep most of a word's letters, in order, and add few. Unrelated strings
have a similarity of about .3, and a corpus's words and analyses one of .75 or more.
"""

import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Indel

PLAUSIBLE = 0.6
_LONGEST = 2048  # characters that are compared


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself: no case, and only the wanted Unicode categories."""

    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self.wanted = wanted

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code).casefold())
        self[code] = "".join(part for part in parts if self.wanted(unicodedata.category(part)))
        return self[code]


_PRINTED = _Folding(lambda category: category[0] not in "ZC" and category != "Mn")
_LETTERS = _Folding(lambda category: category[0] in "LN" or category == "Mc")


def folded(text: str) -> str:
    """`text` without case, accents or spaces, in which words and their morphs may differ freely."""
    return text.translate(_PRINTED)[:_LONGEST]


def letters_of(text: str) -> str:
    """Like `folded`, and without punctuation."""
    return text.translate(_LETTERS)[:_LONGEST]


# Of two folded strings: the letters that the second loses, plus those that it adds.
distance: Callable[[str, str], int] = Indel.distance


def similarity(words: Sequence[str], spelled: Sequence[str]) -> float:
    """From 0 to 1: the share of the letters on both sides that are matched. The strings are folded."""
    size = sum(map(len, words)) + sum(map(len, spelled))
    return 1 - sum(map(distance, words, spelled)) / size if size else 0.0


def coverage(words: Sequence[str], spelled: Sequence[str]) -> float:
    """The share of the letters of `words` that `spelled` keeps, whatever it adds."""
    size = sum(map(len, words))
    return similarity(words, spelled) * (size + sum(map(len, spelled))) / (2 * size or 1)

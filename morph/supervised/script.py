"""The letters that a supervised model reads and writes."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from morph.data.alignment import BOUNDARY
from morph.data.alphabet import UNKNOWN, Alphabet, initial_marks, letters
from morph.supervised.training_data import Morphs, Pair

BOUNDARY_ID = 1

Score = TypeVar("Score")


@dataclass(frozen=True)
class Script:
    symbols: Sequence[str]  # BOUNDARY, then the letters, those that analyses seldom change first
    free_marks: str
    shortfall: int  # an analysis is at most this many characters shorter than its word

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> "Script":
        """The script of the (word, morphs) `pairs`: every letter of their words and their morphs."""
        types = set(pairs)
        free_marks = initial_marks(morph for _, morphs in types for morph in morphs)
        seen: Counter[str] = Counter()
        changed: Counter[str] = Counter()
        for word, morphs in types:
            before = letters(word, free_marks)
            seen.update(before)
            if word != "".join(morphs) or not word.isascii():
                balance = Counter(before)
                balance.subtract(letter for morph in morphs for letter in letters(morph, free_marks))
                changed.update({letter: abs(count) for letter, count in balance.items()})
        order = sorted(seen.keys() | changed.keys(), key=lambda x: ((changed[x] + 2) / (seen[x] + 1), x))
        lost = [len(word) - sum(map(len, morphs)) for word, morphs in types]
        # Not the very most: one mistyped row should not let every word be cut short.
        return cls((BOUNDARY, *order), free_marks, max(0, int(np.quantile(lost, 0.999, method="higher"))))

    @functools.cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(tuple(self.symbols))

    def letters(self, text: str) -> list[str]:
        """The letters of `text`. A combining mark stays with its base, unless it is in `free_marks`."""
        return letters(text, self.free_marks)

    def encode(self, text: str) -> list[int]:
        """The id of each letter of `text`, or UNKNOWN for one that training never saw."""
        return list(map(self.alphabet.ids.get, letters(text, self.free_marks), itertools.repeat(UNKNOWN)))

    def unseen(self, text: str) -> list[str]:
        """The letters of `text` that training never saw, in order."""
        if (text.isascii() or text.isalpha()) and self._plain_letters.issuperset(text):
            return []
        return [letter for letter in self.letters(text) if letter not in self.alphabet.ids]

    @functools.cached_property
    def _plain_letters(self) -> frozenset[str]:
        return frozenset(self.symbols)

    def faithful(self, word: str, analyses: dict[Morphs, Score]) -> dict[Morphs, Score]:
        """Those of `analyses` that neither cut `word` short nor lose a letter that training never showed."""
        least, unseen = max(1, len(word) - self.shortfall), self.unseen(word)
        if unseen and len(unseen) == len(self.letters(word)):
            return {}  # a word in another script, of which the model knows nothing
        whole = {morphs: score for morphs, score in analyses.items() if len("".join(morphs)) >= least}
        return {m: whole[m] for m in whole if self.unseen(BOUNDARY.join(m)) == unseen} if unseen else whole

"""An analysis as a label for each letter, and one for the place before them: the string that it becomes."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Int, Shaped

from morph.data.alignment import BOUNDARY, align
from morph.supervised.script import Script
from morph.supervised.training_data import Morphs, Pair

COPY = "\0"  # in a label, the letter itself
COPY_ID = 1
RARE = 0  # the id of a label that was left out; it is never proposed


def labels_of(script: Script, pair: Pair) -> list[str]:
    """The labels that turn the word of `pair` into its morphs, with letters as `script` divides them."""
    word, morphs = script.letters(pair[0]), [script.letters(morph) for morph in pair[1]]
    before, *entries = align(word, morphs)
    for letter, entry in zip(word, entries, strict=True):
        if letter in entry:
            entry[entry.index(letter)] = COPY
    return ["".join(before) + COPY, *map("".join, entries)]


@dataclass(frozen=True)
class Edits:
    labels: Sequence[str]  # the id of a label is its place here, plus one

    @classmethod
    def of(cls, labelled: Iterable[Sequence[str]], most: int | None = None) -> "Edits":
        """The copy, and the `most` commonest other labels in `labelled`, which has a list for each word."""
        counts = Counter(label for labels in labelled for label in labels if label != COPY)
        return cls((COPY, *(label for label, _ in counts.most_common(most))))

    @property
    def size(self) -> int:
        return len(self.labels) + 1

    @property
    def keeps(self) -> Bool[np.ndarray, "labels"]:
        """Whether each label writes its letter."""
        return np.array([False, *(COPY in label for label in self.labels)])

    @property
    def cuts(self) -> Bool[np.ndarray, "labels"]:
        """Whether each label ends a morph."""
        return np.array([False, *(BOUNDARY in label for label in self.labels)])

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {label: place + 1 for place, label in enumerate(self.labels)}

    def encode(self, labels: Sequence[str]) -> list[int]:
        """The id of each of `labels`, or RARE for one that is not known."""
        return [self._ids.get(label, RARE) for label in labels]

    @functools.cached_property
    def _pieces(self) -> Shaped[np.ndarray, "3 labels"]:
        """What each label writes before its letter, how often it writes that, and what it writes after."""
        parts = (label.partition(COPY) for label in ("", *self.labels))
        return np.array([(before, len(copy), after) for before, copy, after in parts], object).T

    def apply(self, ids: Sequence[int], letters: Sequence[str]) -> Morphs:
        """Edits a word into its morphs.

        Args:
            ids: A label's id for the start of the word, then one for each letter, as `decode` gives them.
            letters: The word, as `Script.letters` splits it.

        Returns:
            The morphs that those labels write.
        """
        own = np.array([ids[place] for place in range(len(letters) + 1)])
        return self.apply_all(own, np.array(["", *letters], object), np.array([len(own)]))[0]

    def apply_all(
        self,
        ids: Int[np.ndarray, "places"],
        letters: Shaped[np.ndarray, "places"],
        lengths: Int[np.ndarray, "words"],
    ) -> list[Morphs]:
        """Like `apply`, for the label `ids` and `letters` of words in a row, which have these `lengths`.

        The letter at the start of a word is the empty string.
        """
        written, edited = letters.copy(), np.flatnonzero(ids != COPY_ID)
        before, copies, after = self._pieces[:, ids[edited]]
        written[edited] = before + copies * letters[edited] + after
        written[np.cumsum(lengths) - 1] += "\n"
        return list(map(tuple, map(str.split, "".join(written.tolist()).split("\n")[:-1])))

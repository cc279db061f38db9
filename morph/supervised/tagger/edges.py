"""How often the letters after a cut begin the list's words, and those before it end them, as in compounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.data.hashing import Strings, Table

_LENGTHS = (3, 5)
_MOST_WORDS = 100_000  # the tables are made whenever a model is loaded
_USUAL, _SMOOTHING = 0.1, 2.0  # the share of a string's uses that are at an edge, and its worth in uses


class _Counts(NamedTuple):
    """Of the strings of one length."""

    anywhere: Table
    starts: Table
    ends: Table


class WordEdges:
    def __init__(self, words: Sequence[str]) -> None:
        """Counts the strings in the sorted `words`, or in an even part of a long list."""
        some = Strings.of(words[:: len(words) // _MOST_WORDS + 1])
        self._counted = Table.of(some.whole())
        self._counts = {length: _counts(some, length) for length in _LENGTHS}

    def at(self, words: Strings, cut: Int[np.ndarray, "cuts"]) -> dict[str, Float[np.ndarray, "cuts"]]:
        """By name, how much likelier than usual the strings beside each cut are to lie at a word's edge.

        Each `cut` is the number of characters before it in its one of `words`, which is not counted itself.
        """
        own, rest = self._counted.get(words.whole()), words.lengths - cut
        head, tail = words._replace(lengths=cut), words._replace(starts=words.starts + cut, lengths=rest)
        found = {}
        for length, (anywhere, starts, ends) in self._counts.items():
            sides = {"starts": (starts, tail.first(length), rest), "ends": (ends, head.last(length), cut)}
            for name, (at_edge, string, room) in sides.items():
                uses = (anywhere.get(string) - own).clip(0)
                ratio = (at_edge.get(string) / _USUAL + _SMOOTHING) / (uses + _SMOOTHING)
                found[f"{name}{length}"] = np.log(ratio) * (room >= length)
        return found


def _counts(words: Strings, length: int) -> _Counts:
    words = words.take(np.flatnonzero(words.lengths >= length))
    return _Counts(*map(Table.of, (words.parts(length).whole(), words.first(length), words.last(length))))

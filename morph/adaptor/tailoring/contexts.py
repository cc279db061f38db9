"""The letters around each place where a word could be cut, as hashes, and tables that are keyed by those."""

import dataclasses
import functools

import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.sampler.spans import Text
from morph.data.alphabet import MAX_LETTERS
from morph.data.batches import ranges
from morph.data.hashing import PAST_ALL, Index

Window = tuple[int, int]  # how many symbols a context has before its place, and after; an edge is one
WHOLE = MAX_LETTERS + 1  # as far as the word's edge

_BASE = 0x9E3779B97F4A7C15  # odd, and so it has an inverse modulo 2**64


class Places:
    """The places between the letters of the words in `text`, which lie end to end with their edges.

    A place is known by the position of the symbol after it.
    """

    def __init__(self, text: Text) -> None:
        self.text, self.count = text, text.length - 3  # of each word
        self.first = np.cumsum(self.count) - self.count
        self.word = np.repeat(np.arange(len(self.count)), self.count)
        self.position = ranges(text.start + 2, self.count)
        self.start, self.stop = text.start[self.word], (text.start + text.length)[self.word]
        powers, self._inverses = (
            np.cumprod(np.full(len(text.letters) + 1, base, np.uint64))
            for base in (_BASE, pow(_BASE, -1, 2**64))
        )
        self._sums = np.cumsum(np.append(0, text.letters + 1).astype(np.uint64) * powers)

    def keys(self, window: Window) -> Int[np.ndarray, "places"]:
        """The hash of each place's context."""
        before, after = window
        # A place has a letter and an edge on either side, so a narrow window cannot leave its word.
        start = np.maximum(self.position - before, self.start) if before > 2 else self.position - before
        stop = np.minimum(self.position + after, self.stop) if after > 2 else self.position + after
        return self.hashes(start, stop)

    def hashes(self, start: Int[np.ndarray, "n"], stop: Int[np.ndarray, "n"]) -> Int[np.ndarray, "n"]:
        """The hash of the symbols from each `start` to its `stop`. None is negative."""
        hashes = (self._sums.take(stop) - self._sums.take(start)) * self._inverses.take(start)
        return (hashes * np.uint64(_BASE) >> np.uint64(1)).view(np.int64)

    def neighbours(
        self, values: Float[np.ndarray, "places"], step: int, beyond: Float[np.ndarray, "words"] | float = 0
    ) -> Float[np.ndarray, "places"]:
        """The value at the next place (`step` 1) or the one before (-1); past the word's edge, `beyond`."""
        moved, has_places = np.roll(values, -step), self.count > 0
        outermost = self.first + (self.count - 1) * (step > 0)
        moved[outermost[has_places]] = np.broadcast_to(beyond, has_places.shape)[has_places]
        return moved


@dataclasses.dataclass(frozen=True)
class Table:
    keys: Int[np.ndarray, "rows"]  # sorted; the last stands for all that are not here
    values: Float[np.ndarray, "rows columns"]  # zeros, in that row

    @classmethod
    def of(cls, keys: Int[np.ndarray, "n"], columns: Float[np.ndarray, "columns n"]) -> "Table":
        """The sums of `columns` for each distinct one of `keys`."""
        distinct, row = np.unique(keys, return_inverse=True)
        sums = [np.bincount(row, column, len(distinct) + 1).astype(np.float32) for column in columns]
        return cls(np.append(distinct, PAST_ALL), np.stack(sums, 1))

    @functools.cached_property
    def _index(self) -> Index:
        return Index(self.keys)

    @functools.cached_property
    def _columns(self) -> Float[np.ndarray, "columns rows"]:
        return np.ascontiguousarray(self.values.T)

    def look_up(self, keys: Int[np.ndarray, "n"]) -> Float[np.ndarray, "columns n"]:
        """The values of each of `keys`."""
        return self._columns.take(self._index.rows(keys), 1, mode="clip")  # which checks no bounds

"""Many strings at once, as arrays of hashes, so that no loop over letters or substrings runs in Python."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from morph.data.batches import ranges

Hashes = Int[np.ndarray, "*shape"]  # of strings; the empty string's is zero
Keys = Int[np.ndarray, "keys"]  # spread evenly from zero up to PAST_ALL

PAST_ALL = np.iinfo(np.int64).max
_BASE = np.int64(0x2545F4914F6CDD1D)
_INVERSE = np.array(pow(int(_BASE), -1, 2**64), np.uint64).astype(np.int64)


class Strings(NamedTuple):
    """Strings laid end to end. Their hash is a polynomial, so any substring's takes a subtraction."""

    sums: Int[np.ndarray, "characters+1"]
    unshift: Int[np.ndarray, "characters+1"]
    starts: Int[np.ndarray, "strings"]
    lengths: Int[np.ndarray, "strings"]

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        """Lays `strings` end to end, and hashes every prefix of the whole."""
        codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4")
        shift, unshift = (np.cumprod(np.full(len(codes) + 1, base)) for base in (_BASE, _INVERSE))
        lengths = np.fromiter(map(len, strings), int, len(strings))
        return cls(
            np.append(0, np.cumsum((codes + 1) * shift[:-1])), unshift, np.cumsum(lengths) - lengths, lengths
        )

    @classmethod
    def of_morphs(cls, analyses: Iterable[Sequence[str]]) -> "Strings":
        """The morphs of all the `analyses`, with an empty string for the start and the end of each word."""
        return cls.of(["", *(morph for morphs in analyses for morph in (*morphs, ""))])

    def take(self, rows: Int[np.ndarray, "*shape"]) -> "Strings":
        """The strings at `rows`."""
        return self._replace(starts=self.starts[rows], lengths=self.lengths[rows])

    def first(self, count: Int[np.ndarray, "*more strings"] | int) -> Hashes:
        """Of the first `count` characters of each string, or all that it has."""
        return self._between(self.starts, self.starts + np.clip(count, 0, self.lengths))

    def last(self, count: Int[np.ndarray, "*more strings"] | int) -> Hashes:
        """Hashes of the last `count` characters of each string, or of all that it has."""
        ends = self.starts + self.lengths
        return self._between(ends - np.clip(count, 0, self.lengths), ends)

    def whole(self) -> Hashes:
        return self.first(self.lengths)

    def parts(self, length: int) -> "Strings":
        """Every substring of that `length`, of each string in turn."""
        starts = ranges(self.starts, np.maximum(self.lengths - length + 1, 0))
        return self._replace(starts=starts, lengths=np.full(len(starts), length))

    def remnants(self) -> Hashes:
        """Of each string in turn: whole, and then without each of its characters, from last to first."""
        each = self.take(np.repeat(np.arange(len(self.starts)), self.lengths + 1))
        kept = each.lengths - ranges(0 * self.lengths, self.lengths + 1)
        start, end = each.starts, each.starts + each.lengths
        rest = (self.sums[end] - self.sums[np.minimum(start + kept + 1, end)]) * _INVERSE
        return (self.sums[start + kept] - self.sums[start] + rest) * self.unshift[start]

    def _between(self, start: np.ndarray, end: np.ndarray) -> Hashes:
        return (self.sums[end] - self.sums[start]) * self.unshift[start]


class Index:
    """Finds keys among sorted ones. They are spread evenly, so their high bits lead almost straight there."""

    def __init__(self, keys: Keys) -> None:
        """`keys` are sorted, and the last is PAST_ALL."""
        self._keys, self._shift = keys, 61 - len(keys).bit_length()
        sizes = np.bincount(keys >> self._shift)
        self._first = (np.cumsum(sizes) - sizes).astype(np.int32)

    def rows(self, keys: Keys) -> Int[np.ndarray, "keys"]:
        """The place of each of `keys`; for one that is not there, the last."""
        rows = self._first.take(keys >> self._shift).astype(np.intp)
        behind = np.flatnonzero(self._keys.take(rows) < keys)
        while len(behind):
            rows[behind] += 1
            behind = behind[self._keys.take(rows.take(behind)) < keys.take(behind)]
        return np.maximum(rows, (self._keys.take(rows) != keys) * (len(self._keys) - 1), out=rows)


class Table(NamedTuple):
    """A number for each of some strings, and zero for the rest."""

    index_of: Index
    values: Int[np.ndarray, "entries+1"]

    @classmethod
    def of(cls, hashes: Hashes, values: Int[np.ndarray, "*shape"] | None = None) -> "Table":
        """Without `values`, counts the hashes."""
        if values is None:
            keys, kept = np.unique(_keys(hashes), return_counts=True)
        else:
            keys, first = np.unique(_keys(hashes), return_index=True)
            kept = np.ravel(values)[first].astype(np.int64)
        return cls(Index(np.append(keys, PAST_ALL)), np.append(kept, 0))

    def get(self, hashes: Hashes) -> Int[np.ndarray, "*shape"]:
        """The number of the string with each of `hashes`."""
        return self.values.take(self.index_of.rows(_keys(hashes))).reshape(hashes.shape)


def paired(one: Hashes, other: Hashes) -> Hashes:
    """A hash of `one` followed by `other`, which are hashes or small numbers."""
    mixed = (one ^ (one >> 29)) * _BASE
    return (mixed ^ (mixed >> 32) ^ other) * _INVERSE


def _keys(hashes: Hashes) -> Keys:
    return np.ravel(hashes) * _BASE & PAST_ALL

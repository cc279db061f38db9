"""Many strings at once, as arrays of hashes, so that no loop over letters or substrings runs in Python."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int, UInt64

from morph.data.batches import ranges

Hashes = Int[np.ndarray, "*shape"]  # of strings; the empty string's is zero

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


class Table(NamedTuple):
    """A number for each of some strings, and zero for the rest."""

    keys: UInt64[np.ndarray, "entries+1"]  # the hashes, mixed and sorted
    values: Int[np.ndarray, "entries+1"]
    first: Int[np.ndarray, "buckets"]  # where the keys with each run of leading bits begin

    @classmethod
    def of(cls, hashes: Hashes, values: Int[np.ndarray, "*shape"] | None = None) -> "Table":
        """Without `values`, counts the hashes."""
        if values is None:
            keys, kept = np.unique(_mixed(hashes), return_counts=True)
        else:
            keys, first = np.unique(_mixed(hashes), return_index=True)
            kept = np.ravel(values)[first].astype(np.int64)
        buckets = 4 << len(keys).bit_length()
        sizes = np.bincount(_bucket(keys, buckets), minlength=buckets).astype(np.int32)
        return cls(np.append(keys, ~np.uint64(0)), np.append(kept, 0), sizes.cumsum(dtype=np.int32) - sizes)

    def get(self, hashes: Hashes) -> Int[np.ndarray, "*shape"]:
        """The number of the string with each of `hashes`."""
        wanted = _mixed(hashes)
        places = self.first.take(_bucket(wanted, len(self.first))).astype(np.intp)
        found = self.keys.take(places)
        behind = np.flatnonzero(found < wanted)
        while len(behind):  # few buckets have several keys
            places[behind] += 1
            found[behind] = self.keys[places[behind]]
            behind = behind[found[behind] < wanted[behind]]
        return (self.values.take(places) * (found == wanted)).reshape(hashes.shape)


def paired(one: Hashes, other: Hashes) -> Hashes:
    """A hash of `one` followed by `other`, which are hashes or small numbers."""
    mixed = (one ^ (one >> 29)) * _BASE
    return (mixed ^ (mixed >> 32) ^ other) * _INVERSE


def _mixed(hashes: Hashes) -> UInt64[np.ndarray, "hashes"]:
    return (np.ravel(hashes) * _BASE).view(np.uint64)


def _bucket(keys: UInt64[np.ndarray, "keys"], buckets: int) -> Int[np.ndarray, "keys"]:
    return (keys >> np.uint64(65 - buckets.bit_length())).view(np.int64)

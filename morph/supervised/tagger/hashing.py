"""Many strings at once, as arrays of hashes, so that no loop over letters or substrings runs in Python."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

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

    def _between(self, start: np.ndarray, end: np.ndarray) -> Hashes:
        return (self.sums[end] - self.sums[start]) * self.unshift[start]


class Table(NamedTuple):
    """A number for each of some strings, and zero for the rest."""

    keys: Int[np.ndarray, "entries+1"]  # sorted
    values: Int[np.ndarray, "entries+1"]
    maybe: Bool[np.ndarray, "buckets"]  # most look-ups are of absent strings, and end here

    @classmethod
    def of(cls, hashes: Hashes, values: Int[np.ndarray, "*shape"] | None = None) -> "Table":
        """Without `values`, counts the hashes."""
        keys, first, counts = np.unique(hashes, return_index=True, return_counts=True)
        maybe = np.zeros(8 << len(keys).bit_length(), bool)
        maybe[_bucket(keys, len(maybe))] = True
        kept = counts if values is None else np.ravel(values)[first].astype(np.int64)
        return cls(np.append(keys, np.iinfo(np.int64).max), np.append(kept, 0), maybe)

    def get(self, hashes: Hashes) -> Int[np.ndarray, "*shape"]:
        """The number of the string with each of `hashes`."""
        found, maybe = np.zeros(hashes.shape, np.int64), self.maybe[_bucket(hashes, len(self.maybe))]
        places = np.searchsorted(self.keys, hashes[maybe])
        found[maybe] = self.values[places] * (self.keys[places] == hashes[maybe])
        return found


def paired(one: Hashes, other: Hashes) -> Hashes:
    """A hash of `one` followed by `other`, which are hashes or small numbers."""
    mixed = (one ^ (one >> 29)) * _BASE
    return (mixed ^ (mixed >> 32) ^ other) * _INVERSE


def _bucket(hashes: Hashes, buckets: int) -> Int[np.ndarray, "*shape"]:
    return (hashes * _BASE >> 32) & (buckets - 1)

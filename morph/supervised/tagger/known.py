"""Which morphemes training showed, and which of them side by side, in a Bloom filter: it can list neither."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

from morph.data.hashing import Hashes, Strings, paired
from morph.supervised.training_data import Morphs

FEATURES = ("morphs", "new_morphs", "new_letters", "new_pairs", "new_pairs_of_known")
_BYTES, _PLACES = 1.5, 4  # for each entry. Under 1% of new strings then pass for known.
_SMALLEST = 2**14  # bytes, which leaves a small model room to go on learning


class KnownMorphemes(NamedTuple):
    bits: UInt8[np.ndarray, "bytes"]

    @classmethod
    def of(cls, analyses: Collection[Morphs]) -> "KnownMorphemes":
        """Knows the morphs of `analyses`, and each pair of neighbours, the ends of a word among them."""
        entries = _entries(analyses)
        return cls(np.zeros(max(round(_BYTES * len(entries)), _SMALLEST), np.uint8))._with(entries)

    def also(self, analyses: Collection[Morphs]) -> "KnownMorphemes":
        """A copy that knows `analyses` too."""
        return self._with(_entries(analyses))

    def features(self, analyses: Sequence[Morphs]) -> Float[np.ndarray, "analyses features"]:
        """The FEATURES of each of `analyses`: counts of what it has, and of what in it is not known."""
        stream = Strings.of_morphs(analyses)
        hashes, letters = stream.whole(), stream.lengths[1:]
        new, new_pair = ~self._has(hashes), ~self._has(paired(hashes[:-1], hashes[1:]))
        columns = letters > 0, new[1:], new[1:] * letters, new_pair, new_pair & ~new[:-1] & ~new[1:]
        owners = np.repeat(np.arange(len(analyses)), [len(morphs) + 1 for morphs in analyses])
        return np.column_stack([np.bincount(owners, column, len(analyses)) for column in columns])

    def _with(self, entries: Hashes) -> "KnownMorphemes":
        bits = np.unpackbits(self.bits, bitorder="little")
        bits[self._places(entries)] = 1
        return KnownMorphemes(np.packbits(bits, bitorder="little"))

    def _has(self, entries: Hashes) -> Bool[np.ndarray, "entries"]:
        byte, bit = np.divmod(self._places(entries), 8)
        return np.all(self.bits[byte] >> bit & 1, axis=0)

    def _places(self, entries: Hashes) -> Int[np.ndarray, "places entries"]:
        return (paired(entries, np.arange(_PLACES)[:, None]) >> 16) % (8 * len(self.bits))


def _entries(analyses: Collection[Morphs]) -> Hashes:
    hashes = Strings.of_morphs(analyses).whole()
    return np.union1d(hashes, paired(hashes[:-1], hashes[1:]))

"""Words and their targets as padded arrays of ids, which is what a network learns from."""

from collections.abc import Sequence
from typing import NamedTuple

from jaxtyping import Array, Int

from morph.data.batches import padded
from morph.ngram.trie import AnyArray


class Examples(NamedTuple):
    source: Int[AnyArray, "words source"]
    source_length: Int[AnyArray, "words"]
    target: Int[AnyArray, "words target"]
    target_length: Int[AnyArray, "words"]

    @classmethod
    def of(cls, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> "Examples":
        """Pads `sources` and `targets`, which have the ids of each word, to the longest of each."""
        source, target = (padded(rows, (len(rows), max(map(len, rows)))) for rows in (sources, targets))
        return cls(*source, *target)

    def take(self, rows: Int[Array, "batch"], source_width: int, target_width: int) -> "Examples":
        """The `rows`, cut to `source_width` and `target_width`. Row -1 is padding, and counts for nothing."""
        source, target = self.source[rows, :source_width], self.target[rows, :target_width]
        return Examples(source, self.source_length[rows], target, self.target_length[rows] * (rows >= 0))

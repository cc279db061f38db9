"""Groups words of like length, in few enough shapes that compiling them stays cheap."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Int

from morph.data.alphabet import MAX_LETTERS

_WIDTHS = np.array([16, 32, MAX_LETTERS])


def length_buckets(lengths: Int[np.ndarray, "words"], most: int) -> Int[np.ndarray, "words"]:
    """The bucket of each word, out of at most `most`, chosen for the least padding."""
    distinct, counts = np.unique(lengths, return_counts=True)
    below = np.cumsum([0, *counts]).tolist()
    # For each number of distinct lengths covered: the least padded size, and its buckets' longest lengths.
    best: dict[int, tuple[int, list[int]]] = {0: (0, [])}
    for _ in range(most):
        best |= {
            end: min(
                (size + (below[end] - below[start]) * top, [*tops, top])
                for start, (size, tops) in best.items()
                if start < end
            )
            for end, top in enumerate(distinct.tolist(), 1)
        }
    return np.searchsorted(best[len(distinct)][1], lengths)


def decoding_batches(lengths: Sequence[int], size: int) -> Iterator[tuple[list[int], int]]:
    """Up to `size` indices of words of like length, with the width to pad them to.

    A word's width follows from its own length, so its arithmetic is the same in any company.
    """
    widths = _WIDTHS[np.searchsorted(_WIDTHS, lengths)].tolist()
    for width, group in itertools.groupby(np.argsort(lengths, kind="stable").tolist(), widths.__getitem__):
        indices = list(group)
        for start in range(0, len(indices), size):
            yield indices[start : start + size], width

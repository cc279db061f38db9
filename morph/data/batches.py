"""Groups words of like length, in few enough shapes that compiling them stays cheap."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

# The last two hold a word within the limit and a start symbol: as letters, and with its marks set free.
_WIDTHS = np.array([12, 16, 24, 48, 144, 1040])
_SHORT = 16  # a batch of wider words has fewer
_PACKED = 144  # the width of a row of many words


def length_buckets(lengths: Int[np.ndarray, "words"], most: int, price: int) -> Int[np.ndarray, "words"]:
    """The bucket of each word, out of `most`, for the least padding. A bucket costs `price` padded places."""
    distinct, counts = np.unique(lengths, return_counts=True)
    below = np.cumsum([0, *counts]).tolist()
    # For each number of distinct lengths covered: the least padded size, and its buckets' longest lengths.
    best: dict[int, tuple[int, list[int]]] = {0: (0, [])}
    for _ in range(most):
        best |= {
            end: min(
                (size + price + (below[end] - below[start]) * top, [*tops, top])
                for start, (size, tops) in best.items()
                if start < end
            )
            for end, top in enumerate(distinct.tolist(), 1)
        }
    return np.searchsorted(best[len(distinct)][1], lengths)


def decoding_batches(
    lengths: Sequence[int], size: int, narrowest: int = 0
) -> Iterator[tuple[list[int], tuple[int, int]]]:
    """Indices of words of like length, with the shape to pad them to: `size` short words, or fewer long.

    A word's shape follows from its own length, so its arithmetic is the same in any company. It has at
    least the width `narrowest`.
    """
    for width, indices in _by_width(lengths, narrowest):
        rows = max(1, size * _SHORT**2 // max(width, _SHORT) ** 2)
        for start in range(0, len(indices), rows):
            yield indices[start : start + rows], (rows, width)


class PackedBatch(NamedTuple):
    """Words laid end to end in rows. None straddles two."""

    words: list[int]  # their indices, shortest first
    starts: Int[np.ndarray, "words"]  # in the flattened rows
    lengths: Int[np.ndarray, "words"]
    shape: tuple[int, int]


def packed_batches(lengths: Int[np.ndarray, "words"], places: int) -> Iterator[PackedBatch]:
    """Packs words of these `lengths` into batches of about so many `places`.

    As in `decoding_batches`, a word's shape follows from its own length.
    """
    sizes = lengths.tolist()
    for width, indices in _by_width(sizes, _PACKED):
        waiting, rows = deque(indices), max(1, places // width)
        while waiting:
            words, starts = list[int](), []
            for row in range(rows):
                start, end = row * width, (row + 1) * width
                while waiting and start + sizes[waiting[0]] <= end:
                    words.append(waiting.popleft())
                    starts.append(start)
                    start += sizes[words[-1]]
            yield PackedBatch(words, np.array(starts), lengths[words], (rows, width))


def single_batches(lengths: Int[np.ndarray, "words"], places: int) -> Iterator[PackedBatch]:
    """Like `packed_batches`, with a row for each word."""
    for words, shape in decoding_batches(lengths.tolist(), places // _SHORT):
        yield PackedBatch(words, shape[1] * np.arange(len(words)), lengths[words], shape)


def ranges(
    starts: Int[np.ndarray, "ranges"], lengths: Int[np.ndarray, "ranges"]
) -> Int[np.ndarray, "places"]:
    """The numbers of all the ranges with these `starts` and `lengths`, in a row."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _by_width(lengths: Sequence[int], narrowest: int) -> Iterator[tuple[int, list[int]]]:
    """Each width that some words need, with their indices, shortest first."""
    widths = _WIDTHS[np.searchsorted(_WIDTHS, np.maximum(lengths, narrowest))].tolist()
    for width, group in itertools.groupby(np.argsort(lengths, kind="stable").tolist(), widths.__getitem__):
        yield width, list(group)


def padded(
    rows: Sequence[Sequence[int]], shape: tuple[int, int]
) -> tuple[Int[np.ndarray, "rows width"], Int[np.ndarray, "rows"]]:
    """With the length of each. The last row is repeated to fill the shape."""
    rows = [*rows, *[rows[-1]] * (shape[0] - len(rows))]
    lengths, array = np.array([len(row) for row in rows], np.int32), np.zeros(shape, np.int32)
    array[np.arange(shape[1]) < lengths[:, None]] = np.fromiter(itertools.chain(*rows), np.int32)
    return array, lengths

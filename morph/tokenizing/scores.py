"""Fits the scores of a Unigram model's pieces, so that its best path through a word has the given cuts.

The loss is a conditional random field's: the log of the sum over all paths, less that over paths which are
discounted for each cut that they get wrong. So it serves too where the pieces cannot spell the right path.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

_LONGEST = 32  # characters of a word that is fitted
_BATCH, _EPOCHS, _RATE = 128, 4, 0.5
_MISSED, _SPURIOUS = 3.0, 3.0  # the discount for a cut, in nats
_BYTES = -30.0  # the score of a character that is no piece
_IMPOSSIBLE = -1e4

Arcs = Float[np.ndarray, "words start end"]


class Lattices(NamedTuple):
    """Of words of one length."""

    pieces: Int[np.ndarray, "words start end"]  # the index of each substring among the pieces, or -1
    discounts: Arcs


def fit(initial: Mapping[str, float], segmentations: Sequence[Sequence[str]]) -> dict[str, float]:
    """A negative score for each piece in `initial`, by AdaGrad from the score there.

    `segmentations` are words, each as the sequence of its morphs.
    """
    batches = list(_batches({piece: index for index, piece in enumerate(initial)}, segmentations))
    scores = np.array([*initial.values(), _IMPOSSIBLE])
    squares, rng = np.full_like(scores, 0.1), np.random.default_rng(0)
    for index in itertools.chain(*(rng.permutation(len(batches)) for _ in range(_EPOCHS))):
        gradient = _gradient(scores, batches[index])
        squares += gradient**2
        scores -= _RATE * gradient / np.sqrt(squares)
    # All paths through a word have the same characters, so a toll on each changes no choice.
    lengths = np.array([len(piece) for piece in initial])
    toll = np.max((scores[:-1] + 1) / lengths, initial=0)
    return dict(zip(initial, (scores[:-1] - toll * lengths).tolist(), strict=True))


def marginals(arcs: Arcs) -> Arcs:
    """The probability that a path from the first position to the last takes each arc: forward-backward."""
    before, after = _forward(arcs), _forward(arcs[:, ::-1, ::-1].swapaxes(1, 2))[:, ::-1]
    return np.exp(before[:, :, None] + arcs + after[:, None, :] - before[:, -1, None, None])


def _forward(arcs: Arcs) -> Float[np.ndarray, "words position"]:
    totals = np.zeros(arcs.shape[:2], arcs.dtype)
    for end in range(1, arcs.shape[1]):
        totals[:, end] = np.logaddexp.reduce(totals[:, :end] + arcs[:, :end, end], axis=1)
    return totals


def _gradient(scores: Float[np.ndarray, " pieces"], batch: Lattices) -> Float[np.ndarray, " pieces"]:
    is_piece, arcs = batch.pieces >= 0, scores[batch.pieces]
    arcs[~is_piece & np.eye(arcs.shape[1], k=1, dtype=bool)] = _BYTES
    excess = marginals(arcs) - marginals(arcs - batch.discounts)
    return np.bincount(batch.pieces[is_piece], excess[is_piece], len(scores))


def _batches(indices: Mapping[str, int], segmentations: Sequence[Sequence[str]]) -> Iterator[Lattices]:
    by_length = defaultdict(list)
    for morphs in segmentations:
        by_length[sum(map(len, morphs))].append(morphs)
    for length, words in by_length.items():
        for start in range(0, len(words), _BATCH) if length <= _LONGEST else ():
            yield _lattices(indices, words[start : start + _BATCH], length)


def _lattices(indices: Mapping[str, int], segmentations: Sequence[Sequence[str]], length: int) -> Lattices:
    starts, ends = np.triu_indices(length + 1, 1)
    spans = list(map(slice, starts.tolist(), ends.tolist()))
    pieces = np.full((len(segmentations), length + 1, length + 1), -1, np.int32)
    is_cut = np.zeros(pieces.shape[:2], np.float32)
    for row, morphs in enumerate(segmentations):
        word = "".join(morphs)
        pieces[row, starts, ends] = [indices.get(word[span], -1) for span in spans]
        is_cut[row, list(itertools.accumulate(map(len, morphs)))] = 1
    # A path that ends a piece at a true cut is spared the discount for missing it.
    discounts = _SPURIOUS * (1 - is_cut) - _MISSED * is_cut
    discounts[:, -2] = _SPURIOUS / 2  # before the mark of the word's end: a token is wasted, but no cut made
    return Lattices(pieces, discounts[:, None, :])

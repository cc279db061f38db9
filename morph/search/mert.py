"""Minimum error rate training with exact line search (Och, 2003), for word accuracy."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

ROUNDS = 8

Weights = Float[np.ndarray, "features"]
Hypotheses = Mapping[Any, Weights]  # each with its unweighted scores


class Pool(NamedTuple):
    """Every hypothesis seen so far, padded to a common number a word."""

    components: Float[np.ndarray, "words hypotheses features"]
    present: Bool[np.ndarray, "words hypotheses"]
    worth: Float[np.ndarray, "words hypotheses"]  # the tokens that it gets right


def tune(
    rng: np.random.Generator,
    decode: Callable[[Weights], Sequence[Hypotheses]],
    worth: Sequence[Mapping[Any, float]],
    weights: Weights,
    lowest: Weights,
) -> Weights:
    """Decodes, merges the n-best lists and optimises, until they settle.

    Args:
        rng: Draws the directions of the line searches.
        decode: Gives each word's hypotheses under some weights.
        worth: For each word, its right hypotheses, with the number of tokens that each gets right.
        weights: Where to start. The first sets the scale, and stays as it is.
        lowest: The least value of each weight.

    Returns:
        The weights whose own decoding was the most accurate.
    """
    merged: list[dict[tuple[Hashable, bytes], Weights]] = [{} for _ in worth]
    tried: list[tuple[float, int, Weights]] = []
    for _ in range(ROUNDS):
        lists, known = decode(weights), sum(map(len, merged))
        if not any(lists):
            return weights
        tried.append(
            (accuracy(_pool(_merge([{} for _ in worth], lists), worth), weights), len(tried), weights)
        )
        if sum(map(len, _merge(merged, lists))) == known or len(weights) == 1:
            break
        better = optimise(rng, _pool(merged, worth), weights, lowest)
        if np.array_equal(better, weights):
            break
        weights = better
    return max(tried)[-1]


def _merge(merged: list[dict], lists: Sequence[Hypotheses]) -> list[dict]:
    for known, new in zip(merged, lists, strict=True):
        # Two derivations of one output are two hypotheses.
        known.update({(output, scores.round(2).tobytes()): scores for output, scores in new.items()})
    return merged


def _pool(merged: Sequence[dict], worth: Sequence[Mapping[Any, float]]) -> Pool:
    sizes = np.array([len(known) for known in merged])
    present = np.arange(sizes.max()) < sizes[:, None]
    rows = np.array([scores for known in merged for scores in known.values()])
    pool = Pool(np.zeros((*present.shape, rows.shape[1])), present, np.zeros(present.shape))
    pool.components[present] = rows
    pool.worth[present] = [
        right.get(key, 0) for known, right in zip(merged, worth, strict=True) for key, _ in known
    ]
    return pool


def accuracy(pool: Pool, weights: Weights) -> float:
    """The tokens that are right, if each word in `pool` takes its best hypothesis under `weights`."""
    best = np.where(pool.present, pool.components @ weights, -np.inf).argmax(axis=1)
    return float(pool.worth[np.arange(len(best)), best].sum())


def optimise(rng: np.random.Generator, pool: Pool, weights: Weights, lowest: Weights) -> Weights:
    """Improves `weights` on `pool` while any line search gains, keeping them above `lowest`.

    The searches go along each axis but the first, and along directions drawn by `rng`.
    """
    best, free = accuracy(pool, weights), np.eye(len(weights))[1:]
    while True:
        before = best
        for direction in [*free, *rng.normal(size=(8 * len(free), len(free))) @ free]:
            limits = (lowest - weights) / np.where(direction == 0, 1, direction)
            least, most = (
                limits[direction > 0].max(initial=-np.inf),
                limits[direction < 0].min(initial=np.inf),
            )
            moved = weights + line_search(pool, weights, direction, least, most) * direction
            if (reached := accuracy(pool, moved)) > best:
                best, weights = reached, moved
        if best == before:
            return weights


def line_search(
    pool: Pool, weights: Weights, direction: Weights, least: float = -np.inf, most: float = np.inf
) -> float:
    """The step from `weights` along `direction`, from `least` to `most`, that is most accurate on `pool`.

    Scores are lines in the step, so a right hypothesis tops its list on one interval. The best step lies
    where the most intervals overlap; of several such places, the nearest.
    """
    words, right = np.nonzero(pool.worth)
    rivals = pool.components[words] - pool.components[words, right][:, None]
    lead, slope, present = rivals @ weights, rivals @ direction, pool.present[words]
    crossing = -lead / np.where(slope == 0, 1, slope)
    low = np.where(present & (slope < 0), crossing, least).max(axis=1, initial=least)
    high = np.where(present & (slope > 0), crossing, most).min(axis=1, initial=most)
    wins = (low < high) & ~(present & (slope == 0) & (lead > 0)).any(axis=1)
    if not wins.any():
        return 0.0
    worth = pool.worth[words, right][wins]
    edges, place = np.unique(np.concatenate([low[wins], high[wins]]), return_inverse=True)
    gain = np.cumsum(np.bincount(place, np.concatenate([worth, -worth])))[:-1]
    finite = np.append(edges[np.isfinite(edges)], 0)
    edges = edges.clip(finite.min() - 1, finite.max() + 1)
    middles = ((edges[:-1] + edges[1:]) / 2)[gain == gain.max()]
    return float(middles[np.abs(middles).argmin()])

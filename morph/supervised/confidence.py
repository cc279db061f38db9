"""Turns scores into the probability that an analysis is right.

A word's candidates share a softmax with one more outcome, that none of them is right. It grows as the
model's own log-probability of the best candidate falls, and as its entropy over the candidates rises.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.search import loglinear
from morph.supervised.candidates import Candidates

ENOUGH = 200  # held-out words; with fewer, the confidences are rough
_MIN_ENTROPY = 0.05  # nats


class Calibration(NamedTuple):
    sharpness: float = 1.0
    none: float = -2.0
    none_by_log_prob: float = 0.0
    none_by_entropy: float = 0.0


def fit(
    candidates: Candidates, scores: Float[np.ndarray, "candidates"], right: Bool[np.ndarray, "candidates"]
) -> Calibration:
    """The calibration under which the `scores` of held-out `candidates` best predict the `right` ones."""
    if not len(scores):
        return Calibration()
    features, owners, real = _outcomes(candidates, scores)
    happened = ~real & ~np.isin(owners, candidates.owners[right])
    happened[real] = right
    sharpness, *rest = loglinear.fit(
        features, owners, happened, np.array(Calibration()), np.array([4, 0.5, 4, 4])
    )
    return Calibration(max(float(sharpness), 0.05), *map(float, rest))


def confidences(
    calibration: Calibration, candidates: Candidates, scores: Float[np.ndarray, "candidates"]
) -> Float[np.ndarray, "candidates"]:
    """The probability that each of `candidates` is right, given their `scores` and a `calibration`."""
    if not len(scores):
        return scores
    features, owners, real = _outcomes(candidates, scores)
    return np.exp(loglinear.log_softmax(features @ np.array(calibration), owners))[real]


def best(candidates: Candidates, scores: Float[np.ndarray, "candidates"]) -> Int[np.ndarray, "words"]:
    """For each word that has any `candidates`, the index of the one with the highest of `scores`."""
    return np.lexsort((-scores, candidates.owners))[np.diff(candidates.owners, prepend=-1) != 0]


def _outcomes(
    candidates: Candidates, scores: Float[np.ndarray, "candidates"]
) -> tuple[Float[np.ndarray, "outcomes 4"], Int[np.ndarray, "outcomes"], Bool[np.ndarray, "outcomes"]]:
    """Their features, their words, and whether each is a candidate."""
    top = best(candidates, scores)
    word = np.searchsorted(candidates.owners[top], candidates.owners)
    log_shares = loglinear.log_softmax(scores, candidates.owners)
    entropy = np.bincount(word, -np.exp(log_shares) * log_shares)
    features = np.zeros((len(scores) + len(top), len(Calibration._fields)))
    features[: len(scores), 0] = scores - scores[top][word]
    features[len(scores) :, 1] = 1
    features[len(scores) :, 2] = -np.log1p(np.abs(candidates.components[top, 0]))
    features[len(scores) :, 3] = np.log(entropy + _MIN_ENTROPY)
    owners = np.concatenate([candidates.owners, candidates.owners[top]])
    order = np.argsort(owners, kind="stable")
    return features[order], owners[order], order < len(scores)

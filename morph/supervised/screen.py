"""Lets a compact tagger's greedy guess stand where it is sure, so that only doubtful words are searched."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from morph.data.analysis import Analysis
from morph.search import loglinear

_SUREST = 1e-4  # nats; rounding decides what is closer to certainty


class Screen(NamedTuple):
    least: float  # the probability that a guess must have to stand
    slope: float = 1.0  # of the log-odds that a guess is right, on the network's own
    bias: float = 0.0

    def confidences(self, log_probs: Float[np.ndarray, "guesses"]) -> Float[np.ndarray, "guesses"]:
        """The chance that guesses with these `log_probs` are right."""
        return np.exp(-np.logaddexp(0, -self.slope * _log_odds(log_probs) - self.bias))


def fit(least: float, log_probs: Float[np.ndarray, "guesses"], right: Bool[np.ndarray, "guesses"]) -> Screen:
    """The screen at `least` whose confidences best predict, from `log_probs`, the `right` guesses."""
    stands = np.exp(log_probs) >= least
    features = np.zeros((stands.sum(), 2, 2))  # two outcomes for each guess: it is right, or it is not
    features[:, 0] = np.column_stack([_log_odds(log_probs[stands]), np.ones(len(features))])
    happened, owners = np.column_stack([right, ~right])[stands].ravel(), np.arange(len(features)).repeat(2)
    slope, bias = loglinear.fit(
        features.reshape(-1, 2), owners, happened, np.array([1.0, 0]), np.array([4, 1])
    )
    return Screen(least, max(float(slope), 0.05), float(bias))


def after(guess: Analysis, searched: Sequence[Analysis]) -> list[Analysis]:
    """An n-best list: a `guess` that stands, then the other `searched` analyses in what chance it leaves."""
    others, sure = [each for each in searched if each.morphs != guess.morphs], guess.confidence or 0.0
    missing = 1 - sum(each.confidence or 0 for each in searched if each.morphs == guess.morphs)
    scale = (1 - sure) / max(missing, 1e-12)
    return [guess, *(each._replace(confidence=min(sure, scale * (each.confidence or 0))) for each in others)]


def _log_odds(log_probs: Float[np.ndarray, "guesses"]) -> Float[np.ndarray, "guesses"]:
    log_probs = np.minimum(log_probs, -_SUREST)
    return log_probs - np.log(-np.expm1(log_probs))

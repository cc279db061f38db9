"""Makes confidence a chance of being right, and says what boundary F to expect.

A *margin* is the log-odds of a cut less those of the threshold, so a place is cut where it is positive.
"""

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.adaptor.tailoring.regression import sigmoid

_SHARPNESS = np.exp(np.linspace(-1.5, 1.5, 121))  # the values that are tried
_USUAL, _SPREAD = 1.0, 0.2  # the median of its log-normal prior, and the deviation of its log


def sharpness(
    margin: Float[np.ndarray, "places"], cut: Bool[np.ndarray, "places"], count: Int[np.ndarray, "words"]
) -> float:
    """The factor on margins with which the confidence in held-out words best foretells which are right.

    The words have `count` places each, which are truly `cut` or not.
    """
    is_right = _sums((margin > 0) != cut, count) == 0
    log_confidence = np.array([-_sums(np.log1p(np.exp(-each * abs(margin))), count) for each in _SHARPNESS])
    log_doubt = np.log(-np.expm1(log_confidence) + 1e-9)
    log_likelihood = np.where(is_right, log_confidence, log_doubt).sum(1)
    return float(_SHARPNESS[np.argmax(log_likelihood - np.log(_SHARPNESS / _USUAL) ** 2 / 2 / _SPREAD**2)])


def expected_f(margin: Float[np.ndarray, "places"], count: Int[np.ndarray, "words"]) -> float:
    """The boundary F on words of `count` places each, if their true cuts are drawn as `margin` says."""
    true, made = np.random.default_rng(0).random(len(margin)) < sigmoid(margin), margin > 0
    hits, shares = _sums(true & made, count), []
    for total in (_sums(made, count), _sums(true, count)):
        shares.append(np.where(total > 0, hits / total.clip(1), 1)[count > 0].sum())
    return float(2 * np.prod(shares) / max(sum(shares) * np.sum(count > 0), 1e-9))


def _sums(values: np.ndarray, count: Int[np.ndarray, "words"]) -> Float[np.ndarray, "words"]:
    return np.bincount(np.repeat(np.arange(len(count)), count), values, len(count))

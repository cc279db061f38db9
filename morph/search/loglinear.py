"""Conditional log-linear models: a softmax over the hypotheses of each word."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

Matrix = Any  # hypotheses by features: numpy's, or one of SciPy's sparse arrays
Owners = Int[np.ndarray, "hypotheses"]  # the word of each; a word's hypotheses are adjacent


def log_softmax(scores: Float[np.ndarray, "hypotheses"], owners: Owners) -> Float[np.ndarray, "hypotheses"]:
    """Normalises `scores` among the hypotheses of each word, which `owners` names."""
    opens = np.diff(owners, prepend=-1) != 0
    starts, group = np.flatnonzero(opens), np.cumsum(opens) - 1
    shifted = scores - np.maximum.reduceat(scores, starts)[group]
    return shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[group]


def fit(
    features: Matrix,
    owners: Owners,
    right: Bool[np.ndarray, "hypotheses"],
    prior: Float[np.ndarray, "features"],
    precision: Float[np.ndarray, "features"] | float,
) -> Float[np.ndarray, "features"]:
    """The weights of `features` under which a `right` hypothesis of each word is likeliest.

    `owners` gives each hypothesis's word; one with no right hypothesis teaches nothing. The weights have a
    Gaussian prior, with mean `prior` and inverse variance `precision`.
    """
    from scipy import optimize

    if not right.any():
        return prior
    rows = np.flatnonzero(np.isin(owners, owners[right]))
    features, owners, right = features[rows], owners[rows], right[rows]
    # Common features are steep and rare ones flat. In these units they are alike, and L-BFGS is quick.
    unit = 1 / np.sqrt(precision + (features * features).T @ right * 0.02)

    def objective(moves: np.ndarray) -> tuple[float, np.ndarray]:
        away = moves * unit
        log_probs = log_softmax(features @ (prior + away), owners)
        among_right = log_softmax(log_probs[right], owners[right])
        excess = np.exp(log_probs)
        excess[right] -= np.exp(among_right)
        loss = np.exp(among_right) @ (among_right - log_probs[right]) + (precision * away) @ away / 2
        return loss, (features.T @ excess + precision * away) * unit

    options = {"maxiter": 200, "ftol": 1e-6}
    return (
        prior + unit * optimize.minimize(objective, 0 * prior, jac=True, method="L-BFGS-B", options=options).x
    )

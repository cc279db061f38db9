"""Logistic regression under a standard normal prior, on the host: the fits are small, and differ in shape."""

from typing import Any

import numpy as np
from jaxtyping import Float

Design = Any  # a matrix of places by weights, dense or sparse

_STEPS, _TOLERANCE = 80, 1e-5


def sigmoid(log_odds: Float[np.ndarray, "*shape"]) -> Float[np.ndarray, "*shape"]:
    """The probabilities that have these `log_odds`."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def most_probable(
    designs: list[Design], offset: Float[np.ndarray, "places"], cut: Float[np.ndarray, "places"]
) -> list[Float[np.ndarray, "weights"]]:
    """The weights, for each of `designs`, that are likeliest given that places are `cut` as they are.

    The log-odds of a cut are `offset` plus the product of each design with its weights.
    """
    from scipy.optimize import minimize  # here, since segmenting has no need of it

    edges = np.cumsum([design.shape[1] for design in designs])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.split(flat.astype(np.float32), edges[:-1])
        log_odds = offset + sum(design @ own for design, own in zip(designs, weights, strict=True))
        error = (sigmoid(log_odds) - cut).astype(np.float32)
        nats = np.sum(np.logaddexp(0, log_odds) - cut * log_odds, dtype=np.float64)
        return nats + flat @ flat / 2, np.concatenate([design.T @ error for design in designs]) + flat

    options = {"maxiter": _STEPS, "ftol": _TOLERANCE}
    found = minimize(loss, np.zeros(edges[-1]), jac=True, method="L-BFGS-B", options=options).x
    return np.split(found.astype(np.float32), edges[:-1])

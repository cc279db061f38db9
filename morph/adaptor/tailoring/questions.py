"""Chooses the words whose analyses would teach most, by greedy A-optimal design.

The weights of `examples.fit` are taken to be normal. Each word in turn is the one whose places would most
shrink the variance of the log-odds over all the candidates, where those are in doubt.
"""

import numpy as np
from jaxtyping import Bool, Float

from morph.adaptor.tailoring.examples import Rows
from morph.adaptor.tailoring.prior import Prior
from morph.adaptor.tailoring.regression import sigmoid

_STRINGS = 150  # the commonest; a rarer one bears on few other words


def most_telling(
    prior: Prior,
    rows: Rows,
    log_odds: Float[np.ndarray, "places"],
    is_known: Bool[np.ndarray, "words"],
    size: int,
) -> list[int]:
    """The indices of up to `size` of the words of `rows`, best first, given that some of them are known.

    `log_odds` are those of the judge that has been fitted to the known ones.
    """
    strings, chance = rows.strings(), sigmoid(log_odds)
    information = np.sqrt(chance * (1 - chance))
    common = np.argsort(-(strings.T @ information**2), kind="stable")[:_STRINGS]
    design = np.hstack([rows.terms @ prior.spread(), strings[:, common].toarray()]) * information[:, None]
    word = np.repeat(np.arange(len(rows.sizes)), rows.sizes)
    known, is_open = design[is_known[word]], ~is_known & (rows.sizes > 0)
    covariance = np.linalg.inv(np.eye(design.shape[1]) + known.T @ known).astype(np.float32)
    moved = design @ covariance  # how an answer at each place moves the weights
    felt = moved @ (design.T @ design)
    chosen: list[int] = []
    while len(chosen) < size and is_open.any():
        gain = np.einsum("pw,pw->p", moved, felt) / (1 + np.einsum("pw,pw->p", moved, design))
        chosen.append(int(np.argmax(np.where(is_open, np.bincount(word, gain, len(is_open)), -np.inf))))
        is_open[chosen[-1]], own = False, word == chosen[-1]
        shared = design @ moved[own].T
        share = shared @ np.linalg.inv(np.eye(own.sum(), dtype=np.float32) + shared[own])
        moved, felt = moved - share @ moved[own], felt - share @ felt[own]
    return chosen

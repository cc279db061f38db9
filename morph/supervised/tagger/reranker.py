"""Fits the weights of the features."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from morph.search import loglinear
from morph.supervised.tagger.features import MEASURES, SLOTS, CandidateFeatures

_PRECISION = 12.0  # of the prior on an indicator's weight
_MEASURE_PRECISION = 20.0


def fit(
    features: Sequence[CandidateFeatures],
    owners: loglinear.Owners,
    right: Bool[np.ndarray, "candidates"],
    taught: Sequence[Bool[np.ndarray, "candidates"]],
) -> list[Float[np.ndarray, "measures+slots"]]:
    """Weights for each choice of candidates in `taught`. With nothing to go by, they trust the networks."""
    from scipy import sparse

    used = np.zeros(SLOTS, bool)
    for part in features:
        used[part.of_morphs] = used[part.of_wholes] = True
    column, free = np.cumsum(used, dtype=np.int32) - 1, np.append(np.ones(len(MEASURES), bool), used)

    def matrix(part: CandidateFeatures, own: loglinear.Owners) -> sparse.csr_array:
        rows, slots = part.indicators()
        entries = np.ones(len(rows), np.float32), (rows, column[slots])
        indicators = sparse.csr_array(entries, shape=(len(part.measures), used.sum()))
        whole = sparse.hstack([sparse.csr_array(part.measures), indicators], format="csr")
        # A softmax sees only differences, and a word's candidates share many of their features.
        return whole - whole[np.searchsorted(own, own)]

    ends = np.cumsum([len(part.measures) for part in features])
    features = sparse.vstack(list(map(matrix, features, np.split(owners, ends[:-1]))), format="csr")
    prior = np.eye(1, features.shape[1])[0]
    precision = np.where(np.arange(len(prior)) < len(MEASURES), _MEASURE_PRECISION, _PRECISION)
    weights = np.zeros((len(taught), len(free)), np.float32)
    weights[:, free] = [loglinear.fit(features, owners, right & rows, prior, precision) for rows in taught]
    return list(weights)

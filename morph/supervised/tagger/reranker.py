"""The log-linear model that weighs a candidate's features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from morph.checkpointer import Tree
from morph.search import loglinear
from morph.supervised.tagger.features import SLOTS, CandidateFeatures, Group, Groups

_PRECISION = 12.0  # of the prior on an indicator's weight
_MEASURE_PRECISION = 20.0


class Reranker(NamedTuple):
    groups: Groups
    weights: Float[np.ndarray, "measures+slots"]

    def state(self) -> Tree:
        measures, hashed = np.split(self.weights, [-SLOTS])
        slots = np.flatnonzero(hashed).astype(np.int32)
        groups = {name: group._asdict() for name, group in self.groups.items()}
        return {"groups": groups, "measure_weights": measures, "slots": slots, "slot_weights": hashed[slots]}

    @classmethod
    def from_state(cls, state: Tree) -> "Reranker":
        """The reranker that was stored as `state`."""
        hashed = np.zeros(SLOTS, np.float32)
        hashed[state["slots"]] = state["slot_weights"]
        groups = {name: Group(**group) for name, group in state["groups"].items()}
        return cls(groups, np.append(state["measure_weights"], hashed))


def fit(
    parts: Sequence[CandidateFeatures],
    owners: loglinear.Owners,
    right: Bool[np.ndarray, "candidates"],
    taught: Sequence[Bool[np.ndarray, "candidates"]],
) -> list[Float[np.ndarray, "measures+slots"]]:
    """Fits weights under which the `right` candidates of each word (its `owners`) are likeliest.

    `parts` are the candidates' features, in order. Each mask in `taught` picks candidates to learn from, and
    gets its own weights. With nothing to go by, they trust the first measure, which is the networks'.
    """
    from scipy import sparse

    measures, used = parts[0].measures.shape[1], np.zeros(SLOTS, bool)
    for part in parts:
        used[part.of_morphs] = used[part.of_wholes] = True
    column, free = np.cumsum(used, dtype=np.int32) - 1, np.append(np.ones(measures, bool), used)

    def matrix(part: CandidateFeatures, own: loglinear.Owners) -> sparse.csr_array:
        rows, slots = part.indicators()
        entries = np.ones(len(rows), np.float32), (rows, column[slots])
        indicators = sparse.csr_array(entries, shape=(len(part.measures), used.sum()))
        whole = sparse.hstack([sparse.csr_array(part.measures), indicators], format="csr")
        # A softmax sees only differences, and a word's candidates share many of their features.
        return whole - whole[np.searchsorted(own, own)]

    ends = np.cumsum([len(part.measures) for part in parts])
    features = sparse.vstack(list(map(matrix, parts, np.split(owners, ends[:-1]))), format="csr")
    prior = np.eye(1, features.shape[1])[0]
    precision = np.where(np.arange(len(prior)) < measures, _MEASURE_PRECISION, _PRECISION)
    weights = np.zeros((len(taught), len(free)), np.float32)
    weights[:, free] = [loglinear.fit(features, owners, right & rows, prior, precision) for rows in taught]
    return list(weights)

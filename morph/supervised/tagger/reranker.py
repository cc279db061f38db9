"""The log-linear model that weighs a candidate's features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from morph.checkpointer import Tree
from morph.search import loglinear
from morph.supervised.tagger.features import SLOTS, CandidateFeatures, Group, Groups, measures_of


class _Prior(NamedTuple):
    trust: Mapping[str, float]  # the mean of a measure's weight, where that is not zero
    of_measures: float  # the precision of their weights
    of_indicators: float


_ALONE = _Prior({"network": 1.0}, 20.0, 12.0)
_WITH_INDUCTION = _Prior({"network": 0.2, "cuts": 0.8}, 20.0, 30.0)
# Whatever the reranker learns from ten words does more harm than good, and from fifty it helps.
_FEW, _INDUCTION_FIRST = 30, _Prior({"cuts": 1.0}, 2000.0, 3000.0)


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
    groups: Groups,
    parts: Sequence[CandidateFeatures],
    owners: loglinear.Owners,
    right: Bool[np.ndarray, "candidates"],
    taught: Sequence[Bool[np.ndarray, "candidates"]],
) -> list[Float[np.ndarray, "measures+slots"]]:
    """Fits weights under which the `right` candidates of each word (its `owners`) are likeliest.

    `parts` are the candidates' features in `groups`, in order. Each mask in `taught` picks candidates to
    learn from, and gets its own weights. With nothing to go by, they trust the networks and any induction.
    """
    from scipy import sparse

    names = measures_of(groups)
    measures, used = len(names), np.zeros(SLOTS, bool)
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
    with_induction = _INDUCTION_FIRST if len(np.unique(owners)) < _FEW else _WITH_INDUCTION
    trust, of_measures, of_indicators = with_induction if "cuts" in names else _ALONE
    prior = np.pad([trust.get(name, 0.0) for name in names], (0, used.sum()))
    precision = np.where(np.arange(len(prior)) < measures, of_measures, of_indicators)
    weights = np.zeros((len(taught), len(free)), np.float32)
    weights[:, free] = [loglinear.fit(features, owners, right & rows, prior, precision) for rows in taught]
    return list(weights)

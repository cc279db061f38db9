"""Fits the prior to a language's analysed words, and finds how far the result can be trusted.

Two things are learned: a change to the network's output weights, along the ways in which languages are known
to differ, and a weight for each string of letters that the examples have around a place.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.adaptor.tailoring.contexts import WHOLE, Table
from morph.adaptor.tailoring.describing import Described
from morph.adaptor.tailoring.features import stacked
from morph.adaptor.tailoring.prior import Network, Prior
from morph.adaptor.tailoring.regression import Design, most_probable
from morph.adaptor.tailoring.statistics import SIDES, WINDOWS
from morph.data.batches import ranges

STRINGS = (*WINDOWS, *SIDES.values(), (0, 4), (4, 0), (1, 2), (2, 1), (3, 3), (1, WHOLE), (WHOLE, 1))
# Added to the log-odds. By boundary F, a missed cut costs a little more than a wrong one.
_LEANING = 0.25
_FOLDS = 5


class Judge(NamedTuple):
    network: Network
    strings: list[Table]  # for each of STRINGS, the weights of those that the examples had; or empty

    def log_odds(self, described: Described) -> Float[np.ndarray, "places"]:
        """Of a cut at each of the `described` places."""
        total = self.network.output @ terms_of(self.network, described)
        for window, table in zip(STRINGS, self.strings, strict=False):
            total += table.look_up(described.places.keys(window))[0]
        return total


class Rows(NamedTuple):
    """The places of some words, as a regression sees them."""

    sizes: Int[np.ndarray, "words"]  # the places of each
    terms: Float[np.ndarray, "places terms"]
    keys: Int[np.ndarray, "places strings"]

    @classmethod
    def of(cls, network: Network, parts: Sequence[Described]) -> "Rows":
        """Those of each of `parts` in turn, with the terms of `network`."""
        return cls(
            np.concatenate([part.places.count for part in parts]),
            np.concatenate([terms_of(network, part).T for part in parts]),
            np.concatenate([np.stack([part.places.keys(w) for w in STRINGS], 1) for part in parts]),
        )

    def places(self, words: Int[np.ndarray, "some"]) -> Int[np.ndarray, "their_places"]:
        """The rows of the words with these indices."""
        return ranges((np.cumsum(self.sizes) - self.sizes)[words], self.sizes[words])

    def strings(self) -> Design:
        """A sparse matrix that has 1 wherever a place has a string; by STRINGS, then by key."""
        from scipy.sparse import csr_matrix

        ids = np.stack([np.unique(keys, return_inverse=True)[1] for keys in self.keys.T], 1)
        sizes = ids.max(0, initial=-1) + 1
        ids += np.cumsum(sizes) - sizes
        values, first = np.ones(ids.size, np.float32), np.arange(len(ids) + 1) * len(STRINGS)
        return csr_matrix((values, ids.ravel(), first), (len(ids), sizes.sum()))


def terms_of(network: Network, described: Described) -> Float[np.ndarray, "terms places"]:
    """The terms of `network` at the `described` places."""
    return network.terms(stacked(described.features, network.features, len(described.places.word)))


def fit(prior: Prior, rows: Rows, cut: Bool[np.ndarray, "places"]) -> Judge:
    """The likeliest judge under `prior`, given that the examples' `rows` are `cut` as they are."""
    output, strings = prior.network.output.copy(), []
    if len(cut):
        spread = prior.spread()
        change, weights = most_probable([rows.terms @ spread, rows.strings()], rows.terms @ output, cut)
        output += spread @ change
        for keys in map(np.unique, rows.keys.T):
            own, weights = np.split(weights, [len(keys)])
            strings.append(Table.of(keys, own[None]))
    output[0] += _LEANING
    return Judge(prior.network._replace(output=output), strings)


def held_out(prior: Prior, rows: Rows, cut: Bool[np.ndarray, "places"]) -> Float[np.ndarray, "places"]:
    """The log-odds at each of the examples' `rows`, by a judge that was fitted without its word."""
    fold = np.repeat(np.arange(len(rows.sizes)) % _FOLDS, rows.sizes)
    designs, log_odds = [rows.terms @ prior.spread(), rows.strings()], rows.terms @ prior.network.output
    found = log_odds + _LEANING
    for out in (fold == number for number in np.unique(fold)):
        weights = most_probable([design[~out] for design in designs], log_odds[~out], cut[~out])
        found[out] += sum(design[out] @ own for design, own in zip(designs, weights, strict=True))
    return found

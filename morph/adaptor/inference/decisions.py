"""From the probability of a cut before each letter to ranked analyses.

Cuts are taken to be independent. A threshold below one half multiplies the odds of each by one factor, so
that the likeliest analysis is the one that has the cuts above the threshold.
"""

import heapq
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.adaptor.sampler.readout import EVIDENCE
from morph.data.analysis import Analysis

_SUREST = 0.998  # a finite run of samples cannot rule anything out
_ROLES = np.array(EVIDENCE[1:], object)
_STEM = EVIDENCE[1:].index("stem")


def decide(
    spellings: Sequence[Sequence[str]],
    evidence: Float[np.ndarray, "evidence letters"],
    threshold: float,
    nbest: int,
    sharpness: float = 1.0,
) -> list[list[Analysis]]:
    """Up to `nbest` analyses of each word, best first; the best has the cuts likelier than `threshold`.

    `spellings` are the words' letters. `evidence` has their posteriors, with the words end to end.
    `sharpness` multiplies the log-odds from which confidence is computed, and moves no cut.
    """
    length = np.fromiter(map(len, spellings), np.int64, len(spellings))
    start, chance = np.cumsum(length) - length, evidence[0].astype(np.float64)
    log_odds = logit(chance.clip(1 - _SUREST, _SUREST)) - logit(threshold)
    log_odds[start] = np.inf
    cuts, costs = log_odds > 0, sharpness * np.abs(log_odds)
    confidence = np.exp(-np.add.reduceat(np.log1p(np.exp(-costs)), start))
    confidence *= np.add.reduceat(evidence.any(axis=0), start) > 0  # a word with no tree has no morph at all
    best = _analyses(spellings, evidence, cuts, confidence)
    if nbest == 1:
        return [[analysis] for analysis in best]
    ranked = []
    for spelling, first, sure in zip(spellings, start, confidence, strict=True):
        own = slice(first, first + len(spelling))
        penalties, changes = zip(*itertools.islice(cheapest_subsets(costs[own].tolist()), nbest), strict=True)
        others = np.tile(cuts[own], (len(changes), 1))
        for row, changed in zip(others, changes, strict=True):
            row[changed] ^= True
        repeated = [spelling] * len(changes), np.tile(evidence[:, own], len(changes))
        ranked.append(_analyses(*repeated, others.ravel(), sure * np.exp(-np.array(penalties))))
    return ranked


def logit(chance: Float[np.ndarray, "..."] | float) -> Float[np.ndarray, "..."]:
    """The log-odds of `chance`."""
    return np.log(chance) - np.log1p(-chance)


def cheapest_subsets(costs: list[float]) -> Iterator[tuple[float, list[int]]]:
    """The subsets of the places whose `costs` are finite, each after its total, cheapest first."""
    order = sorted((place for place, cost in enumerate(costs) if cost < np.inf), key=costs.__getitem__)
    waiting: list[tuple[float, list[int], int]] = [(0.0, [], 0)]
    while waiting:
        total, places, following = heapq.heappop(waiting)
        yield total, places
        if following < len(order):
            for kept in (places, places[:-1]) if places else (places,):
                subset = [*kept, order[following]]
                heapq.heappush(waiting, (sum(costs[place] for place in subset), subset, following + 1))


def _analyses(
    spellings: Sequence[Sequence[str]],
    evidence: Float[np.ndarray, "evidence letters"],
    cuts: Bool[np.ndarray, "letters"],
    confidence: Float[np.ndarray, "words"],
) -> list[Analysis]:
    """`cuts` is true of each word's first letter too."""
    words = [each if isinstance(each, str) else "".join(each) for each in spellings]
    word_edges = np.append(0, np.fromiter(map(len, spellings), np.int64).cumsum())
    text, morph_edges = "".join(words), np.append(np.flatnonzero(cuts), len(cuts))
    offsets = morph_edges
    if len(text) > len(cuts):  # some letters have several characters
        offsets = np.cumsum([0, *map(len, itertools.chain.from_iterable(spellings))])[morph_edges]
    morphs = tuple(map(text.__getitem__, _slices(offsets)))
    first = np.searchsorted(morph_edges, word_edges)
    roles, known = _roles(np.add.reduceat(evidence[1:], morph_edges[:-1], 1), first[:-1])
    chances = tuple(evidence[0].tolist())
    own, empty = list(_slices(first)), itertools.repeat(())
    # Field by field, so that no Python runs for a word.
    fields: list[Iterable[object]] = [words, map(morphs.__getitem__, own), confidence.tolist()]
    fields += [map(operator.mul, map(roles.__getitem__, own), known), empty, itertools.repeat(None)]
    fields += [map(chances.__getitem__, _slices(word_edges, skipped=1))]
    fields += [empty] * (len(Analysis._fields) - len(fields))
    return list(map(tuple.__new__, itertools.repeat(Analysis), zip(*fields, strict=False)))


def _slices(edges: Int[np.ndarray, "parts+1"], skipped: int = 0) -> Iterator[slice]:
    return map(slice, (edges[:-1] + skipped).tolist(), edges[1:].tolist())


def _roles(votes: Float[np.ndarray, "roles morphs"], first: np.ndarray) -> tuple[tuple[str, ...], list[bool]]:
    """Each morph's role, with at least one stem in a word; and whether anything is known of each word's."""
    stem, counts = votes[_STEM], np.diff(first, append=votes.shape[1])
    most_stem = (stem > 0) & (stem == np.repeat(np.maximum.reduceat(stem, first), counts))
    roles = np.where(most_stem | (votes.sum(0) == 0), _STEM, votes.argmax(0))
    return tuple(_ROLES[roles].tolist()), (np.add.reduceat(votes.sum(0), first) > 0).tolist()

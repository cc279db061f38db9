"""What an induced model of the word list adds to the tagger: analyses, and the odds of each cut."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from morph.data.alphabet import letters
from morph.supervised.tagger.repairs import INDUCED, PROPOSED
from morph.supervised.training_data import Morphs

if TYPE_CHECKING:
    from morph.adaptor.inference.segmenter import AdaptorSegmenter

# The log-odds of each cut in a word, by the number of characters before it. They are positive where the
# induced model cuts, and it has no opinion of a cut inside a letter.
CutOdds = Mapping[int, float]

_SUREST = 0.999  # a listed word's chances are stored in float16
_SMOOTHING = 0.02  # added to the networks' chances for and against a cut, as few words make them too sure
_OFFERED, _FARTHEST = 12, 6.0  # analyses of a word, and nats behind its best
_UNPROPOSED = 7.0  # nats behind the networks' best: about where their search drops an analysis


def odds_of(model: "AdaptorSegmenter", words: Sequence[str]) -> dict[str, CutOdds]:
    """Those that `model` gives each of `words` in which it knows a letter."""
    known = [word for word in words if not model.alphabet.ids.keys().isdisjoint(letters(word))]
    return {a.word: cut_odds(a.word, a.boundaries, model.threshold) for [a] in model.analyse(known, 1)}


def cut_odds(word: str, chances: Sequence[float], threshold: float) -> CutOdds:
    """From the `chances` of a cut between the letters of `word`, for a model that cuts at `threshold`."""
    from morph.adaptor.inference.decisions import logit

    log_odds = logit(np.clip(chances, 1 - _SUREST, _SUREST)) - logit(threshold)
    return dict(zip(itertools.accumulate(map(len, letters(word)[:-1])), log_odds.tolist(), strict=True))


def joined(
    word: str, found: Mapping[Morphs, tuple[float, int]], odds: CutOdds | None, *, stand_in: bool = True
) -> dict[Morphs, tuple[float, int, float]]:
    """The analyses that were `found` for `word`, and the likeliest under its `odds`, if it has any.

    Each has its log-probability, its origin, and the sum of the log-odds of its cuts. With `stand_in`,
    the networks' odds count for a cut that induction has no opinion of.
    """
    every = (_networks_odds(word, found) if stand_in else {}) | dict(odds or {})
    unproposed = max((log_prob for log_prob, _ in found.values()), default=0.0) - _UNPROPOSED, INDUCED
    return {
        morphs: (*found.get(morphs, unproposed), sum(every.get(cut, 0.0) for cut in cuts_in(morphs)))
        for morphs in (*found, *(() if odds is None else _likeliest(word, every)))
    }


def _networks_odds(word: str, found: Mapping[Morphs, tuple[float, int]]) -> dict[int, float]:
    """Of each cut in `word` that some of the `found` analyses have."""
    proposed = {
        morphs: math.exp(log_prob) for morphs, (log_prob, origin) in found.items() if origin == PROPOSED
    }
    total, chances = sum(proposed.values()), defaultdict[int, float](float)
    for morphs, chance in proposed.items():
        for cut in cuts_in(morphs):
            chances[cut] += chance
    return {
        cut: math.log((chance + _SMOOTHING) / (total - chance + _SMOOTHING))
        for cut, chance in chances.items()
        if cut < len(word)
    }


def cuts_in(morphs: Morphs) -> Iterator[int]:
    """The number of characters before each cut between `morphs`."""
    return itertools.accumulate(map(len, morphs[:-1]))


def cut_at(word: str, cuts: Sequence[int]) -> Morphs:
    """The morphs of `word`, given its `cuts` in ascending order."""
    return tuple(word[start:end] for start, end in itertools.pairwise([0, *cuts, len(word)]))


def _likeliest(word: str, odds: CutOdds) -> Iterator[Morphs]:
    from morph.adaptor.inference.decisions import cheapest_subsets  # other taggers never import the sampler

    places, best = list(odds), {cut for cut in odds if odds[cut] > 0}
    for cost, changed in itertools.islice(cheapest_subsets([abs(x) for x in odds.values()]), _OFFERED):
        if cost <= _FARTHEST:
            yield cut_at(word, sorted(best ^ {places[index] for index in changed}))

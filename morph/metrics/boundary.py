"""Boundary precision and recall, BPR (Virpioja et al. 2011)."""

import itertools
import unicodedata
from collections.abc import Iterable

from morph.data.words import identity
from morph.metrics.pairs import Morphs, Pair
from morph.metrics.tallies import Tally, averaged


def boundary_tally(pair: Pair) -> Tally:
    """Empty for a word that is left out: it has one letter, or no analysis on some side spells it."""
    spelling = _spelling(pair.word)
    gold, predicted = _cuts(spelling, pair.gold), _cuts(spelling, pair.predicted)
    if len(pair.word) < 2 or not gold or (pair.predicted and not predicted):
        return Tally()
    return averaged(_best_share(predicted, gold), _best_share(gold, predicted))


def _spelling(text: str) -> str:
    """Decomposed, so that a cut is at the same place however the letters around it compose."""
    return unicodedata.normalize("NFD", "".join(identity(text).split()).casefold())


def _cuts(spelling: str, analyses: Iterable[Morphs]) -> list[set[int]]:
    spelled = ([_spelling(morph) for morph in morphs] for morphs in analyses)
    return [
        set(itertools.accumulate(map(len, morphs))) - {0, len(spelling)}
        for morphs in spelled
        if "".join(morphs) == spelling
    ]


def _best_share(these: list[set[int]], those: list[set[int]]) -> float:
    return max((len(a & b) / len(a) if a else 1.0 for a in these for b in those), default=0.0)

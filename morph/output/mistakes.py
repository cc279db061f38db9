"""A model's errors on gold words, sorted by kind."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis
from morph.data.orthography import Orthography
from morph.metrics.pairs import Morphs, options
from morph.output.styles import on_surface

MISSED, EXTRA, MOVED, SPELLING = "too few morphemes", "too many morphemes", "misplaced cut", "wrong spelling"


class Mistake(NamedTuple):
    word: str
    gold: Morphs
    predicted: Morphs
    confidence: float


class Kind(NamedTuple):
    name: str
    tokens: int
    share: float  # of all errors
    mistakes: list[Mistake]  # distinct; those that the model was surest of first


def by_kind(orthography: Orthography, gold: Sequence[Analysis], predicted: Sequence[Analysis]) -> list[Kind]:
    """The commonest kind first. Of a word's right analyses, the one nearest the prediction counts."""
    kinds: dict[str, Counter[Mistake]] = defaultdict(Counter)
    for right, guess in zip(gold, predicted, strict=True):
        if (morphs := options(guess)[0]) not in options(right):
            nearest = min(options(right), key=lambda option: len(set(option) ^ set(morphs)))
            mistake = Mistake(right.word, nearest, morphs, guess.confidence or 0.0)
            kinds[_kind(orthography, mistake)][mistake] += 1
    total = sum(found.total() for found in kinds.values())
    return [
        Kind(name, found.total(), found.total() / total, sorted(found, key=lambda m: -m.confidence))
        for name, found in sorted(kinds.items(), key=lambda item: -item[1].total())
    ]


def _kind(orthography: Orthography, mistake: Mistake) -> str:
    if len(mistake.predicted) != len(mistake.gold):
        return MISSED if len(mistake.predicted) < len(mistake.gold) else EXTRA

    def cuts(morphs: Morphs) -> list[int]:
        return list(
            itertools.accumulate(map(len, on_surface(orthography, Analysis(mistake.word, morphs)).morphs))
        )

    return SPELLING if cuts(mistake.gold) == cuts(mistake.predicted) else MOVED

"""EMMA (Spiegler and Monson 2010): rename the predicted labels to gold ones, then count the overlap."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from morph.metrics.matching import best_matching
from morph.metrics.pairs import Morphs, Pair
from morph.metrics.tallies import Tally, averaged

_TIE = 1e-9  # alternatives are paired for precision; recall only settles ties


def emma_tallies(pairs: Sequence[Pair]) -> list[Tally]:
    return renamed_tallies(pairs, renaming(cooccurrence(pairs)))


def cooccurrence(pairs: Sequence[Pair]) -> dict[tuple[str, str], int]:
    """Of each predicted label with each gold one; in whole numbers, so that ties are exact."""
    pairs = [pair for pair in pairs if pair.predicted]
    unit = math.lcm(*{len(pair.gold) * len(pair.predicted) for pair in pairs})
    weights: dict[tuple[str, str], int] = defaultdict(int)
    for _, gold, predicted in pairs:
        share = unit // (len(gold) * len(predicted))
        for edge in itertools.product(itertools.chain(*predicted), itertools.chain(*gold)):
            weights[edge] += share
    return weights


def renaming(weights: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """The heaviest matching. Of those that tie, the one that renames least wins."""
    scale = len({label for label, _ in weights}) + 1
    return best_matching({edge: scale * weight + (edge[0] == edge[1]) for edge, weight in weights.items()})


def renamed_tallies(pairs: Sequence[Pair], names: Mapping[str, str]) -> list[Tally]:
    return [
        _word_tally(pair.gold, [tuple(names.get(label, label) for label in each) for each in pair.predicted])
        for pair in pairs
    ]


def _word_tally(gold: Sequence[Morphs], predicted: Sequence[Morphs]) -> Tally:
    if len(gold) == 1 and gold[0] and list(predicted) == [gold[0]]:  # as most words are
        return averaged(1, 1)
    overlap = {
        (p, g): (Counter(labels) & Counter(gold_labels)).total()
        for p, labels in enumerate(predicted)
        for g, gold_labels in enumerate(gold)
    }
    shares = {
        (p, g): (count / len(predicted[p]), count / len(gold[g]))
        for (p, g), count in overlap.items()
        if count
    }
    worth = {edge: precision + _TIE * recall for edge, (precision, recall) in shares.items()}
    paired = [shares[edge] for edge in (worth if len(worth) < 2 else best_matching(worth).items())]
    precision, recall = sum(p for p, _ in paired), sum(r for _, r in paired)
    return averaged(precision / (len(predicted) or 1), recall / len(gold))

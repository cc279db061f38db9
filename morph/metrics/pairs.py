"""Sets each gold token beside its prediction."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis
from morph.data.words import identity

log = logging.getLogger(__name__)

Morphs = tuple[str, ...]


class Pair(NamedTuple):
    word: str
    gold: tuple[Morphs, ...]  # the alternatives
    predicted: tuple[Morphs, ...]  # best first; none if the word was not predicted


def pair_up(gold: Sequence[Analysis], predictions: Iterable[Analysis]) -> list[Pair]:
    """Each gold token's analyses, with those that were `matched` to it."""
    found = zip(gold, matched(gold, predictions), strict=True)
    return [Pair(identity(own.word), options(own), options(other) if other else ()) for own, other in found]


def matched(gold: Iterable[Analysis], predictions: Iterable[Analysis]) -> list[Analysis | None]:
    """A word's nth gold token gets its nth prediction, or its first if there are fewer."""
    offered = defaultdict[str, list[Analysis]](list)
    for prediction in predictions:
        offered[identity(prediction.word)].append(prediction)
    pairs, missing, met = list[Analysis | None](), [], defaultdict[str, int](int)
    for analysis in gold:
        found = offered.get(word := identity(analysis.word))
        pairs.append(found[met[word] if met[word] < len(found) else 0] if found else None)
        missing += [word] * (not found)
        met[word] += 1
    if missing:
        message = 'The predictions lack %d of %d gold words, such as "%s"; those score 0.'
        log.warning(message, len(missing), len(pairs), missing[0])
    if repeats := sum(max(0, len(offered.get(word, ())) - count) for word, count in met.items()):
        log.warning("%d prediction(s) repeat a gold word; the first counts.", repeats)
    if others := len(offered.keys() - met.keys()):
        log.info("%d predicted word(s) are not in the gold, and are ignored.", others)
    return pairs


def options(analysis: Analysis) -> tuple[Morphs, ...]:
    """The distinct analyses that `analysis` allows."""
    if not analysis.alternatives:
        return (tuple(map(identity, analysis.morphs)),)
    every = (analysis.morphs, *analysis.alternatives)
    return tuple(dict.fromkeys(tuple(map(identity, morphs)) for morphs in every))

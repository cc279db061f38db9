"""Candidates that the lexicon suggests. They may need an edit that training never showed."""

import itertools
import math
from collections.abc import Iterator

from morph.supervised.tagger.lexicon import Lexicon
from morph.supervised.training_data import Morphs

PROPOSED, RESPELLED, EXPANDED, INDUCED = range(4)  # where a candidate comes from
_REPAIRED = 3  # a word's best candidates
_WORTH_REPAIRING = math.log(0.02)
_SHORTEST, _MOST_NEAR = 4, 3  # a shorter morph is near too many others


def repaired(
    lexicon: Lexicon, proposed: dict[Morphs, float], *, surface: bool
) -> dict[Morphs, tuple[float, int]]:
    """The `proposed` analyses, which are best first, and variants of them with morphs from `lexicon`.

    Each has its log-probability, or that of the one that it was made from, and its origin. With `surface`, no
    letter is changed.
    """
    found = {morphs: (log_prob, PROPOSED) for morphs, log_prob in proposed.items()}
    for morphs, log_prob in itertools.islice(proposed.items(), _REPAIRED):
        for place, morph in enumerate(morphs if log_prob > _WORTH_REPAIRING else ()):
            for replacement, origin in _replacements(lexicon, morph, surface):
                found.setdefault(morphs[:place] + replacement + morphs[place + 1 :], (log_prob, origin))
    return found


def _replacements(lexicon: Lexicon, morph: str, surface: bool) -> Iterator[tuple[Morphs, int]]:
    if len(parts := lexicon.analyses.get(morph, ())) > 1:
        yield parts, EXPANDED
    if not surface and len(morph) >= _SHORTEST and morph not in lexicon.counts:
        for other in sorted(lexicon.near(morph), key=lexicon.counts.__getitem__, reverse=True)[:_MOST_NEAR]:
            yield (other,), RESPELLED

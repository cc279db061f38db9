"""Candidates that the lexicon suggests. They may need an edit that training never showed."""

import itertools
import math
from collections.abc import Iterator

from morph.supervised.tagger.lexicon import Lexicon
from morph.supervised.tagger.networks import Proposals
from morph.supervised.training_data import Morphs

PROPOSED, RESPELLED, EXPANDED, INDUCED = range(4)  # where a candidate comes from
_REPAIRED = 3  # a word's best candidates
_WORTH_REPAIRING = math.log(0.02)
_SHORTEST, _MOST_NEAR = 4, 3  # a shorter morph is near too many others


def repaired(
    lexicon: Lexicon, proposed: Proposals, *, surface: bool
) -> Iterator[dict[Morphs, tuple[float, int]]]:
    """The analyses that were `proposed` for each word, and variants of them with morphs from `lexicon`.

    Each has its log-probability, or that of the one that it was made from, and its origin. With `surface`, no
    letter is changed.
    """
    best = [
        [each for each in itertools.islice(own.items(), _REPAIRED) if each[1] > _WORTH_REPAIRING]
        for own in proposed.values()
    ]
    replacements = _replacements(lexicon, {m for own in best for morphs, _ in own for m in morphs}, surface)
    for own, worth in zip(proposed.values(), best, strict=True):
        found = {morphs: (log_prob, PROPOSED) for morphs, log_prob in own.items()}
        for morphs, log_prob in worth:
            for place, morph in enumerate(morphs):
                for replacement, origin in replacements.get(morph, ()):
                    found.setdefault(morphs[:place] + replacement + morphs[place + 1 :], (log_prob, origin))
        yield found


def _replacements(lexicon: Lexicon, morphs: set[str], surface: bool) -> dict[str, list[tuple[Morphs, int]]]:
    found = {m: [(parts, EXPANDED)] for m in morphs if len(parts := lexicon.analyses.get(m, ())) > 1}
    new = [morph for morph in morphs if len(morph) >= _SHORTEST and morph not in lexicon.counts]
    for morph, near in ({} if surface else lexicon.near(new)).items():
        found.setdefault(morph, []).extend(((other,), RESPELLED) for other in near[:_MOST_NEAR])
    return found

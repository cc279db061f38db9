"""Tells stems from prefixes and suffixes in analyses that do not mark them."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from morph.data.analysis import Analysis
from morph.supervised.derivations.paradigms import common_prefixes, inflections, split, unprefixed
from morph.supervised.training_data import Morphs

_SHORTEST_STEM = 4  # letters, for a later morph of which nothing is known


def tagger(
    gold: Mapping[str, Morphs], derivations: Sequence[Analysis]
) -> Callable[[Morphs], tuple[str, ...]]:
    """A function from morphs to their roles.

    It counts the roles in `derivations`. In `gold`, inflections are suffixes and one-morph lemmas stems.
    """
    endings, prefixes = inflections(gold, derivations), common_prefixes(derivations)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for derivation in derivations:
        for morph, role in zip(derivation.morphs, derivation.roles, strict=False):
            counts[role][morph] += 1
    for morphs in gold.values():
        head, ending = split(unprefixed(morphs, prefixes), endings)
        counts["suffix"].update(ending)
        if len(head) == 1:
            counts["stem"][head[0]] += 1
    of_lemma = functools.cache(functools.partial(_roles, counts))

    def tag(morphs: Morphs) -> tuple[str, ...]:
        size = len(split(unprefixed(morphs, prefixes), endings)[1])
        return of_lemma(morphs[: len(morphs) - size]) + ("suffix",) * size

    return tag


def _roles(counts: Mapping[str, Counter[str]], morphs: Morphs) -> tuple[str, ...]:
    """The morph that is least like an affix is a stem; a compound has others."""
    last = len(morphs) - 1
    prefix = [counts["prefix"][morph] * (place < last) for place, morph in enumerate(morphs)]
    suffix = [counts["suffix"][morph] * (place > 0) for place, morph in enumerate(morphs)]
    stem = [counts["stem"][morph] + 0.5 for morph in morphs]
    main = min(range(last + 1), key=lambda at: ((prefix[at] + suffix[at]) / stem[at], -len(morphs[at])))
    roles: list[str] = []
    for place, morph in enumerate(morphs):
        rare = len(morph) < _SHORTEST_STEM and morph not in counts["stem"]
        if place == main:
            roles.append("stem")
        elif roles and roles[-1] != "prefix" and (suffix[place] > stem[place] or rare):
            roles.append("prefix" if place == main - 1 and prefix[place] > suffix[place] else "suffix")
        else:
            roles.append("prefix" if place < main and prefix[place] > stem[place] else "stem")
    return tuple(roles)

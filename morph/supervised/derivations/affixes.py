"""Tells stems from prefixes and suffixes in analyses that do not mark them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis
from morph.supervised.derivations.paradigms import common_prefixes, split, unprefixed
from morph.supervised.training_data import Morphs

_SHORTEST_STEM = 4  # letters, for a later morph of which nothing is known


class Affixes(NamedTuple):
    """How often each morph was seen in each role."""

    stem: Counter[str]
    prefix: Counter[str]
    suffix: Counter[str]

    @classmethod
    def of(
        cls, gold: Mapping[str, Morphs], derivations: Sequence[Analysis], endings: Collection[Morphs]
    ) -> "Affixes":
        """Counts the roles in `derivations`. In `gold`, `endings` are suffixes, and a lemma of one morph a stem."""
        counts = {role: Counter[str]() for role in cls._fields}
        for derivation in derivations:
            for morph, role in zip(derivation.morphs, derivation.roles, strict=False):
                if role in counts:
                    counts[role][morph] += 1
        prefixes = common_prefixes(derivations)
        for morphs in gold.values():
            head, ending = split(unprefixed(morphs, prefixes), endings)
            counts["suffix"].update(ending)
            if len(head) == 1:
                counts["stem"][head[0]] += 1
        return cls(**counts)

    def tag(self, morphs: Morphs) -> tuple[str, ...]:
        """The role of each of `morphs`. The one least like an affix is a stem; a compound has others."""
        last = len(morphs) - 1
        prefix = [self.prefix.get(morph, 0) * (place < last) for place, morph in enumerate(morphs)]
        suffix = [self.suffix.get(morph, 0) * (place > 0) for place, morph in enumerate(morphs)]
        stem = [self.stem.get(morph, 0) + 0.5 for morph in morphs]
        main = min(range(last + 1), key=lambda at: ((prefix[at] + suffix[at]) / stem[at], -len(morphs[at])))
        roles: list[str] = []
        for place, morph in enumerate(morphs):
            rare = place > 0 and len(morph) < _SHORTEST_STEM and morph not in self.stem
            if place == main:
                roles.append("stem")
            elif roles and roles[-1] != "prefix" and (suffix[place] > stem[place] or rare):
                roles.append("prefix" if place == main - 1 and prefix[place] > suffix[place] else "suffix")
            else:
                roles.append("prefix" if place < main and prefix[place] > stem[place] else "stem")
        return tuple(roles)

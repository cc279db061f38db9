"""Tells `la-` from `-la` and `la`: a hidden Markov model of roles, counted from analyses that mark them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis
from morph.supervised.training_data import Morphs

_EDGE = ""  # the role before the first morph and after the last


class Roles(NamedTuple):
    follows: Mapping[str, Mapping[str, float]]  # the log-probability of a role after another
    spells: Mapping[str, Mapping[str, float]]  # of a role's morph; "" stands for any that it never had
    of_word: Mapping[str, str]  # the commonest roles of each training analysis, both with spaces between

    @classmethod
    def of(cls, analyses: Sequence[Analysis]) -> "Roles":
        """Estimates the model from those of the training `analyses` that have roles."""
        tokens = Counter((a.morphs, a.roles) for a in analyses if a.roles)
        of_word = {" ".join(morphs): " ".join(roles) for (morphs, roles), _ in reversed(tokens.most_common())}
        marked = [" ".join(morphs) in of_word for morphs in {a.morphs for a in analyses} if len(morphs) > 1]
        if 2 * sum(marked) <= len(marked):  # a few marked corrections say little of the other words
            return cls({}, {}, of_word)
        steps: Counter[tuple[str, str]] = Counter()
        morphs_of: dict[str, Counter[str]] = defaultdict(Counter)
        for morphs, roles in tokens:
            steps.update(zip((_EDGE, *roles), (*roles, _EDGE), strict=True))
            for morph, role in zip(morphs, roles, strict=True):
                morphs_of[role][morph] += 1
        states = [_EDGE, *sorted(morphs_of)]
        follows = {old: _logs({new: steps[old, new] + 0.01 for new in states}) for old in states}
        # The morphs seen once say how open a class is; a new one is one of many.
        new = {role: (0.1 + list(seen.values()).count(1)) / 1000 for role, seen in morphs_of.items()}
        spells = {role: _logs({**seen, "": new[role]}) for role, seen in morphs_of.items()}
        return cls(follows, spells, of_word)

    def tag(self, morphs: Morphs) -> tuple[str, ...]:
        """The likeliest role of each of `morphs`, or none if training showed none."""
        if not (self.spells or self.of_word):
            return ()
        if (seen := self.of_word.get(" ".join(morphs), "")) or not self.spells:
            return tuple(seen.split())
        paths: list[tuple[float, tuple[str, ...]]] = [(0.0, (_EDGE,))]
        for morph in morphs:
            paths = [
                self._best(paths, role, spelt.get(morph, spelt[""])) for role, spelt in self.spells.items()
            ]
        return self._best(paths, _EDGE, 0.0)[1][1:-1]

    def _best(
        self, paths: list[tuple[float, tuple[str, ...]]], role: str, emitted: float
    ) -> tuple[float, tuple[str, ...]]:
        return max((score + self.follows[path[-1]][role] + emitted, (*path, role)) for score, path in paths)


def _logs(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {key: math.log(count / total) for key, count in counts.items()}

"""Tells `la-` from `-la` and `la`: a hidden Markov model of roles, counted from analyses that mark them."""

import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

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

    def of_commonest(self, most: int) -> "Roles":
        """A copy that knows no analysis, and only the `most` likeliest morphs. It takes the rest for new."""
        share = {role: sum(math.exp(row[role]) for row in self.follows.values()) for role in self.spells}
        likelihood: dict[str, float] = defaultdict(float)
        for role, spelt in self.spells.items():
            for morph, log_prob in spelt.items():
                likelihood[morph] += share[role] * math.exp(log_prob)
        kept = set(heapq.nlargest(most, likelihood, likelihood.__getitem__)) - {""}

        def pruned(spelt: Mapping[str, float]) -> dict[str, float]:
            rest = sum(math.exp(log_prob) for morph, log_prob in spelt.items() if morph not in kept)
            own = {morph: round(log_prob, 2) for morph, log_prob in spelt.items() if morph in kept}
            return own | {"": math.log(rest / (len(likelihood) - len(kept)))}

        return Roles(self.follows, {role: pruned(spelt) for role, spelt in self.spells.items()}, {})

    def tag(self, analyses: Sequence[Morphs]) -> list[tuple[str, ...]]:
        """For each of `analyses`, the likeliest role of each morph, or none if training showed none."""
        found: dict[Morphs, tuple[str, ...]] = {}
        if self.of_word:
            found = {m: tuple(seen.split()) for m in analyses if (seen := self.of_word.get(" ".join(m)))}
        new = sorted({morphs for morphs in analyses if morphs not in found} if self.spells else (), key=len)
        for _, group in itertools.groupby(new, len):
            alike = list(group)
            found.update(zip(alike, self._viterbi(alike), strict=True))
        return [found.get(morphs, ()) for morphs in analyses]

    def _viterbi(self, analyses: Sequence[Morphs]) -> Iterator[tuple[str, ...]]:
        """The `analyses` have equally many morphs."""
        roles, uses = list(self.spells), list(itertools.chain.from_iterable(analyses))
        steps = np.array([[self.follows[old][new] for new in (_EDGE, *roles)] for old in (_EDGE, *roles)])
        spelt = [list(map(own.get, uses, itertools.repeat(own[""]))) for own in self.spells.values()]
        first, *others = np.reshape(spelt, (len(roles), len(analyses), -1)).T
        scores, before = steps[0, 1:] + first, []
        for emitted in others:
            through = scores[:, :, None] + steps[1:, 1:]
            before.append(through.argmax(axis=1))
            scores = through.max(axis=1) + emitted
        path = [(scores + steps[1:, 0]).argmax(axis=1)]
        for best in reversed(before):
            path.append(best[np.arange(len(best)), path[-1]])
        return map(tuple, np.array(roles, object)[path[::-1],].T.tolist())


def _logs(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {key: math.log(count / total) for key, count in counts.items()}

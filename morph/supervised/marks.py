"""Tells `-` from `=`, `~` and `<>`, where the training data has marks between its morphs and no roles."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.data.analysis import Analysis
from morph.data.leipzig import marks_of
from morph.supervised.training_data import Morphs

_ANY = ""  # the feature of every boundary


class Marks(NamedTuple):
    """Naive Bayes over each boundary."""

    counts: Mapping[str, Mapping[str, int]]  # of each mark, by a feature of its boundary
    of_word: Mapping[str, str]  # the commonest marks of each training analysis, both with spaces between

    @classmethod
    def of(cls, analyses: Sequence[Analysis]) -> "Marks":
        """Empty if the roles of `analyses` say it all, or every mark is a hyphen."""
        divided = [analysis for analysis in analyses if len(analysis.morphs) > 1]
        if all(a.roles for a in divided) or not any(a.roles or a.marks for a in divided):
            return cls({}, {})
        tokens = Counter((a.morphs, marks_of(a)) for a in divided)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for morphs, marks in tokens:
            for left, right, mark in zip(morphs, morphs[1:], marks, strict=False):
                for feature in (_ANY, *_features(left, right)):
                    counts[feature][mark] += 1
        of_word = {" ".join(morphs): " ".join(marks) for (morphs, marks), _ in reversed(tokens.most_common())}
        return (
            cls({f: dict(n) for f, n in counts.items()}, of_word)
            if counts[_ANY].keys() != {"-"}
            else cls({}, {})
        )

    def between(self, morphs: Morphs) -> tuple[str, ...]:
        """The likeliest mark between each two `morphs`, or none if training showed none."""
        if not self.counts:
            return ()
        if seen := self.of_word.get(" ".join(morphs)):
            return tuple(seen.split())
        return tuple(map(self._likeliest, morphs, morphs[1:]))

    def _likeliest(self, left: str, right: str) -> str:
        seen = [self.counts[feature] for feature in _features(left, right) if feature in self.counts]
        total = sum(self.counts[_ANY].values())

        def score(mark: str) -> float:
            prior = self.counts[_ANY][mark] / total
            shares = ((counts.get(mark, 0) + prior) / (sum(counts.values()) + 1) for counts in seen)
            return math.log(prior) + sum(math.log(share / prior) for share in shares)

        return max(self.counts[_ANY], key=score)


def _features(left: str, right: str) -> tuple[str, ...]:
    """The two morphs, and whether one copies a part of the other, as a reduplicant does."""
    copies = len(left) > 1 < len(right) and (right.startswith(left[:3]) or left.endswith(right[-3:]))
    return f"{left} ", f" {right}", "copy" if copies else "no copy"

"""The analyses that words had in training: strong evidence when they come again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from morph.data.analysis import Analysis


class SeenAnalyses(NamedTuple):
    counts: Mapping[str, Mapping[str, int]] = {}  # by word, then by its morphs with spaces between
    model_weight: float = 1.0  # what the model's opinion is worth, in tokens

    @classmethod
    def of(cls, analyses: Iterable[Analysis]) -> "SeenAnalyses":
        """Counts the training `analyses` of each word.

        The model weighs more where two tokens of a word often differ, but never as much as a token.
        """
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for analysis in analyses:
            counts[analysis.word][" ".join(analysis.morphs)] += 1
        differ = [
            1 - sum(n * (n - 1) for n in seen.values()) / (total * (total - 1))
            for seen in counts.values()
            if (total := seen.total()) > 1
        ]
        rate = min((sum(differ) + 0.4) / (len(differ) + 20), 0.45)
        return cls({word: dict(seen) for word, seen in counts.items()}, rate / (1 - rate))

    def recall(self, word: str, proposed: list[Analysis]) -> list[Analysis]:
        """`proposed` with the word's training analyses, best first."""
        if not (seen := self.counts.get(word)):
            return proposed
        analyses = {morphs: Analysis(word, tuple(morphs.split(" ")), 0.0) for morphs in seen}
        analyses |= {" ".join(analysis.morphs): analysis for analysis in proposed}
        total = sum(seen.values()) + self.model_weight
        mixed = [
            a._replace(confidence=(seen.get(morphs, 0) + self.model_weight * (a.confidence or 0)) / total)
            for morphs, a in analyses.items()
        ]
        return sorted(mixed, key=lambda analysis: -(analysis.confidence or 0))

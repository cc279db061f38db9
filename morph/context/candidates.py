"""The ways to analyse and gloss one word, whatever its sentence."""

import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.context.lexicon import UNKNOWN, Lexicon, Morphs, glosses_of

# Stand-ins for the gloss of a new morph: the words of the translation that nothing else accounts for.
BORROWED = ("\0a", "\0b", "\0c")
MEASURES = {  # each with the weight that it has until the texts say otherwise
    "segmenter": 1.0,  # the log of its confidence, for a new word
    "morphs_of_word": 1.0,  # the rest are log-probabilities by the lexicon
    "glosses_of_word": 0.7,
    "gloss_of_morph": 0.5,
    "gloss_after_gloss": 0.3,
    "morph_after_morph": 0.3,
}
_GLOSSES = 10  # tried for a morph
_BEAM = 20  # candidates of a word
_MARGIN = 8.0  # nats behind the best, past which a candidate is dropped


class Candidate(NamedTuple):
    morphs: Morphs
    glosses: tuple[str, ...]
    measures: tuple[float, ...]  # as MEASURES names them
    tokens: int  # that had it in training


class Proposer:
    """Lists a word's candidates by one lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self._total = lexicon, lexicon.singles.total() + 1
        self._options = functools.cache(self._glosses_of)

    def of(
        self, word: str, segmentations: Mapping[Morphs, float], given: Sequence[str] = ()
    ) -> list[Candidate]:
        """The likeliest, best first. `segmentations` have their confidences, and `given` glosses are kept."""
        readings: Counter[tuple[Morphs, tuple[str, ...]]] = Counter()
        by_morphs: Counter[Morphs] = Counter()
        for analysis, tokens in self.lexicon.by_word.get(word, {}).items():
            readings[analysis.morphs, tuple(glosses_of(analysis))] += tokens
            by_morphs[analysis.morphs] += tokens
        found = []
        for morphs, confidence in segmentations.items():
            seen = {glosses: n for (own, glosses), n in readings.items() if own == morphs}
            of_word = math.log((by_morphs[morphs] + 0.1) / (by_morphs.total() + 0.1)) if by_morphs else 0.0
            for glosses, sums in self._glossed(morphs, given, [g for g in seen if all(g)]).items():
                share = math.log((seen.get(glosses, 0) + 0.2) / (by_morphs[morphs] + 0.2)) if seen else 0.0
                measures = (math.log(max(confidence, 1e-4)), of_word, share, *sums)
                found.append((_weighed(measures), Candidate(morphs, glosses, measures, seen.get(glosses, 0))))
        found.sort(key=lambda each: -each[0])
        best_of = {candidate.morphs: candidate for _, candidate in reversed(found)}
        return [
            candidate
            for place, (score, candidate) in enumerate(found)
            if (place < _BEAM and score > found[0][0] - _MARGIN)
            or candidate.tokens
            or best_of[candidate.morphs] is candidate
        ]

    def _glossed(
        self, morphs: Morphs, given: Sequence[str], seen: Sequence[tuple[str, ...]]
    ) -> dict[tuple[str, ...], tuple[float, float, float]]:
        """A beam search over the morphs' glosses, which keeps those that were `seen` with this word."""
        pairs, singles = self.lexicon.pairs, self.lexicon.singles
        paths: dict[tuple[str, ...], tuple[float, float, float]] = {(): (0.0, 0.0, 0.0)}
        for index, morph in enumerate(morphs):
            options = self._options(morph) | {g[index]: self._log_share(morph, g[index]) for g in seen}
            options = {given[index]: 0.0} if given and given[index] else options
            longer = {}
            for glosses, (own, follows, pairing) in paths.items():
                before = (glosses[-1] or morphs[index - 1]) if index else ""
                both = f"{morphs[index - 1]} {glosses[-1]}" if index else ""
                for gloss, log_share in options.items():
                    label = gloss or morph
                    lift = self._lift(
                        pairs.get((before, label), 0), singles.get(before, 0), singles.get(label, 0)
                    )
                    if index == len(morphs) - 1:
                        lift += self._lift(pairs.get((label, ""), 0), singles.get(label, 0), singles[""])
                    together = math.log1p(pairs.get((both, f"{morph} {gloss}"), 0)) * bool(index and gloss)
                    longer[(*glosses, gloss)] = (own + log_share, follows + lift, pairing + together)
            kept = sorted(longer, key=lambda glosses: -_weighed((0, 0, 0, *longer[glosses])))[:_BEAM]
            kept += [start for glosses in seen if (start := glosses[: index + 1]) in longer]
            paths = {glosses: longer[glosses] for glosses in kept}
        return paths

    def _lift(self, together: int, first: int, second: int) -> float:
        """The log of how much more often two labels meet than chance has it, drawn towards zero."""
        return math.log((together + 0.5) / (first * second / self._total + 0.5))

    def _glosses_of(self, morph: str) -> dict[str, float]:
        if counts := self.lexicon.glosses.get(morph):
            return {gloss: self._log_share(morph, gloss) for gloss, _ in counts.most_common(_GLOSSES)}
        if not self.lexicon.is_glossed:
            return {"": 0.0}
        return {UNKNOWN: 0.0} | dict.fromkeys(BORROWED if self.lexicon.translated else (), -2.0)

    def _log_share(self, morph: str, gloss: str) -> float:
        return math.log(self.lexicon.glosses[morph][gloss] / self.lexicon.glosses[morph].total())


def _weighed(measures: Sequence[float]) -> float:
    return sum(map(float.__mul__, MEASURES.values(), measures))

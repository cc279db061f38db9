"""The ways to analyse and gloss one word, whatever its sentence."""

import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.context.lexicon import Lexicon, Morphs, glosses_of
from morph.data.analysis import UNKNOWN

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

_Path = tuple[float, tuple[str, ...], float, float, float]  # its cost, its glosses, and three measures


class Candidate(NamedTuple):
    morphs: Morphs
    glosses: tuple[str, ...]
    measures: tuple[float, ...]  # as MEASURES names them
    tokens: int  # that had it in training
    borrows: int  # how many spare words a translation must have for it


class Proposer:
    """Lists a word's candidates by one lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self._total = lexicon, lexicon.singles.total() + 1
        self._options = functools.cache(self._glosses_of)
        self._steps = functools.lru_cache(2**16)(self._steps_after)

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
                borrows = max((n for n, stand_in in enumerate(BORROWED, 1) if stand_in in glosses), default=0)
                found.append(
                    (_weighed(measures), Candidate(morphs, glosses, measures, seen.get(glosses, 0), borrows))
                )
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
    ) -> dict[tuple[str, ...], tuple[float, ...]]:
        """A beam search over the morphs' glosses, which keeps those that were `seen` with this word."""
        paths: list[_Path] = [(0.0, (), 0.0, 0.0, 0.0)]
        for index, morph in enumerate(morphs):
            before, is_last = morphs[index - 1] if index else "", index == len(morphs) - 1
            fixed, starts = given[index] if given else "", {glosses[: index + 1] for glosses in seen}
            others = tuple(
                {glosses[index]: 0 for glosses in seen if glosses[index] not in self._options(morph)}
            )
            longer = [
                (cost + more, (*glosses, gloss), own + a, follows + b, pairing + c)
                for cost, glosses, own, follows, pairing in paths
                for more, gloss, a, b, c in self._steps(
                    before, glosses[-1] if index else "", morph, is_last, fixed, others
                )
            ]
            longer.sort()
            worst = min(longer[0][0] + _MARGIN, longer[:_BEAM][-1][0])
            paths = [
                path for n, path in enumerate(longer) if (path[0] <= worst and n < _BEAM) or path[1] in starts
            ]
        return {path[1]: path[2:] for path in paths}

    def _steps_after(
        self, before: str, its_gloss: str, morph: str, is_last: bool, fixed: str, others: Sequence[str]
    ) -> list[tuple[float, str, float, float, float]]:
        """Each gloss of `morph`, with its cost and what it adds to the last three measures."""
        pairs, singles, previous = self.lexicon.pairs, self.lexicon.singles, its_gloss or before
        options = self._options(morph) | {gloss: self._log_share(morph, gloss) for gloss in others}
        steps = []
        for gloss, log_share in ({fixed: 0.0} if fixed else options).items():
            label = gloss or morph
            lift = self._lift(
                pairs.get((previous, label), 0), singles.get(previous, 0), singles.get(label, 0)
            )
            if is_last:
                lift += self._lift(pairs.get((label, ""), 0), singles.get(label, 0), singles[""])
            together = pairs.get((f"{before} {its_gloss}", f"{morph} {gloss}"), 0) if before and gloss else 0
            added = (log_share, lift, math.log1p(together))
            steps.append((-_weighed((0, 0, 0, *added)), gloss, *added))
        return steps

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

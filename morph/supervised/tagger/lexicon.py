"""What is known of a language's words and morphemes, apart from the networks."""

import bisect
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from morph.ngram import kneser_ney, lookup
from morph.supervised.lessons import Morphs

_SPELLING_ORDER = 4
_LAST = chr(0x10FFFF)


@dataclass(frozen=True, eq=False)
class WordList:
    words: Sequence[str]  # sorted
    standings: Int[np.ndarray, "words"]

    def standing(self, word: str) -> int:
        """Zero for a word that is not listed."""
        place = bisect.bisect_left(self.words, word)
        return int(self.standings[place]) if place < len(self.words) and self.words[place] == word else 0

    def family(self, start: str) -> int:
        """The number of words that begin so."""
        return bisect.bisect_left(self.words, start + _LAST) - bisect.bisect_left(self.words, start)


class LanguageModel:
    def __init__(self, sentences: Sequence[Sequence[str]], order: int) -> None:
        model = kneser_ney.estimate(sentences, order)
        self._tables, self._ids = lookup.tables(model), model.token_ids()

    def score(self, sentences: Sequence[Sequence[str]]) -> Float[np.ndarray, "sentences"]:
        return lookup.score(self._tables, self._ids, sentences)


class Lexicon:
    """Counts and indexes of some analysed words."""

    def __init__(self, analyses: Mapping[str, Morphs], lm_order: int) -> None:
        self.analyses = analyses
        self.counts = Counter(morph for morphs in analyses.values() for morph in morphs)
        self.bigrams = Counter(
            pair for morphs in analyses.values() for pair in itertools.pairwise(("", *morphs, ""))
        )
        self.lm = LanguageModel(list(analyses.values()), lm_order) if lm_order else None
        self.spelling = LanguageModel(list(self.counts), _SPELLING_ORDER)
        self.forwards = Relatives({word: " ".join(morphs) for word, morphs in analyses.items()})
        self.backwards = Relatives({word[::-1]: " ".join(morphs)[::-1] for word, morphs in analyses.items()})

    def near(self, morph: str) -> Iterator[str]:
        """Known morphemes that differ from `morph` by a letter more, a letter less or a letter changed."""
        for place in range(len(morph) + 1):
            before, after = morph[:place], morph[place + 1 :]
            yield from self._by_gap.get((before, morph[place:]), ())
            if place < len(morph):
                yield from self._by_gap.get((before, after), ())
                if before + after in self.counts:
                    yield before + after

    @functools.cached_property
    def _by_gap(self) -> dict[tuple[str, str], list[str]]:
        index = defaultdict(list)
        for morph in self.counts:
            for place in range(len(morph)):
                index[morph[:place], morph[place + 1 :]].append(morph)
        return index


class Relatives:
    """Finds the analysed word that begins most like another."""

    def __init__(self, analyses: Mapping[str, str]) -> None:
        self._analyses, self._words = analyses, sorted(analyses)

    def nearest(self, word: str) -> tuple[int, str]:
        """The length of what they share, and its analysis."""
        place = bisect.bisect_left(self._words, word)
        shared, other = max(
            (shared_start(word, other), other) for other in self._words[max(place - 1, 0) : place + 1]
        )
        return shared, self._analyses[other]


def shared_start(one: str, other: str) -> int:
    for place, (left, right) in enumerate(zip(one, other, strict=False)):
        if left != right:
            return place
    return min(len(one), len(other))

"""What is known of a language's words and morphemes, apart from the networks."""

import bisect
import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, combinations
from operator import ne

import numpy as np
from jaxtyping import Float, Int

from morph.ngram import kneser_ney, lookup
from morph.supervised.tagger.edges import WordEdges
from morph.supervised.tagger.hashing import Hashes, Strings, Table, paired
from morph.supervised.training_data import IN_DATA, Morphs

SHARED = np.arange(1, 13)[:, None]  # the lengths of the starts and ends that are compared
_SPELLING_ORDER = 4
_LAST = chr(0x10FFFF)


class RankedWords:
    """The word list, in which the reranker looks up the frequency band of a word or a morph."""

    def __init__(
        self, words: Sequence[str], ranks: Int[np.ndarray, "words"], trained: Collection[str]
    ) -> None:
        """`words` are sorted; `trained` are the analysed words."""
        self.words, self.ranks = words, ranks
        self.rank = Table.of(Strings.of(words).whole(), ranks)
        # A list with all the training words, or none, cannot teach what it means for a word to be on it.
        share = np.mean(self.rank.get(Strings.of(list(trained)).whole()) % IN_DATA > 0)
        self.hides_own_entry = bool(words) and not 0.005 < share < 0.995

    @functools.cached_property
    def edges(self) -> WordEdges:
        return WordEdges(self.words)

    def own_entry(self, words: Hashes) -> Int[np.ndarray, "words"]:
        """The rank of words that are to be analysed. That one was in the data says nothing of it."""
        return np.full(len(words), -1) if self.hides_own_entry else self.rank.get(words) % IN_DATA

    def families(self, starts: Sequence[str]) -> Int[np.ndarray, "starts"]:
        """The number of words that begin with each of `starts`."""
        place = functools.partial(bisect.bisect_left, self.words)
        sizes = [place(start + _LAST) - place(start) for start in starts] if self.words else [0] * len(starts)
        return np.array(sizes, int)


class LanguageModel:
    def __init__(self, sentences: Sequence[Sequence[str]], order: int) -> None:
        model = kneser_ney.estimate(sentences, order)
        self._tables, self._ids = lookup.tables(model), model.token_ids()

    def score(self, sentences: Sequence[Sequence[str]]) -> Float[np.ndarray, "sentences"]:
        """The log-probability of each of `sentences`, which are sequences of tokens."""
        return lookup.score(self._tables, self._ids, sentences)


class Lexicon:
    """Counts and indexes of some analysed words."""

    def __init__(self, analyses: Mapping[str, Morphs], lm_order: int) -> None:
        self.analyses = analyses
        self.counts = Counter(morph for morphs in analyses.values() for morph in morphs)
        self.lm = LanguageModel(list(analyses.values()), lm_order) if lm_order else None
        self.spelling = LanguageModel(list(self.counts), _SPELLING_ORDER)
        words, morphs = Strings.of(list(analyses)), Strings.of(list(self.counts))
        written = Strings.of([" ".join(morphs) for morphs in analyses.values()])
        stream = Strings.of_morphs(analyses.values()).whole()
        self.count = Table.of(stream[stream != 0])
        self.pairs = Table.of(paired(stream[:-1], stream[1:]))
        self.morphs_in = Table.of(words.whole(), np.array([len(morphs) for morphs in analyses.values()]))
        self.analysis_of = Table.of(words.whole(), written.whole())
        self.morph_starts, self.morph_ends = Table.of(morphs.first(SHARED)), Table.of(morphs.last(SHARED))
        self.word_starts, self.word_ends = Table.of(words.first(SHARED)), Table.of(words.last(SHARED))
        self.analysis_starts = Table.of(paired(words.first(SHARED), written.first(SHARED)))
        self.analysis_ends = Table.of(paired(words.last(SHARED), written.last(SHARED)))

    def near(self, morph: str) -> list[str]:
        """Known morphemes that differ from `morph` by a letter more, a letter less or a letter changed."""
        alike = chain.from_iterable(filter(None, map(self._by_remnant.get, _remnants(morph))))
        return [x for x in dict.fromkeys(alike) if len(x) != len(morph) or sum(map(ne, x, morph)) == 1]

    @functools.cached_property
    def _by_remnant(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for morph in self.counts:
            for remnant in _remnants(morph):
                index[remnant].append(morph)
        return index


def _remnants(morph: str) -> tuple[str, ...]:
    """It, whole and without each of its letters."""
    return morph, *map("".join, combinations(morph, len(morph) - 1))

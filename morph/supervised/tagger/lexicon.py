"""What is known of a language's words and morphemes, apart from the networks."""

import bisect
import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import ne

import numpy as np
from jaxtyping import Int, Shaped

from morph.data.batches import ranges
from morph.data.hashing import Hashes, Strings, Table, paired
from morph.ngram import kneser_ney
from morph.ngram.sentences import LanguageModel
from morph.supervised.tagger.edges import WordEdges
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


class Lexicon:
    """Counts and indexes of some analysed words."""

    def __init__(self, analyses: Mapping[str, Morphs], lm_order: int) -> None:
        self.analyses = analyses
        self.counts = Counter(morph for morphs in analyses.values() for morph in morphs)
        self.lm = LanguageModel(kneser_ney.estimate(analyses.values(), lm_order)) if lm_order else None
        self.spelling = LanguageModel(kneser_ney.estimate(self.counts, _SPELLING_ORDER))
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

    def near(self, morphs: Sequence[str]) -> dict[str, list[str]]:
        """For those of `morphs` that have any, the known morphemes that are a letter away, commonest first.

        They have a letter more, a letter less or a letter changed.
        """
        known, first, size = self._by_remnant
        strings = Strings.of(morphs)
        remnants = strings.remnants()
        sizes = size.get(remnants)
        owners = np.repeat(np.arange(len(morphs)), strings.lengths + 1).repeat(sizes)
        others = known[ranges(first.get(remnants[sizes > 0]), sizes[sizes > 0])]
        found = defaultdict(list)
        for owner, other in dict.fromkeys(zip(owners.tolist(), others.tolist(), strict=True)):
            if len(other) != len(morph := morphs[owner]) or sum(map(ne, other, morph)) == 1:
                found[morph].append(other)
        return {morph: sorted(own, key=self.counts.__getitem__, reverse=True) for morph, own in found.items()}

    @functools.cached_property
    def _by_remnant(self) -> tuple[Shaped[np.ndarray, "remnants"], Table, Table]:
        """The morphemes in the order of their remnants; where each remnant's begin, and how many it has."""
        strings = Strings.of(list(self.counts))
        order = np.argsort(remnants := strings.remnants(), kind="stable")
        known = np.array(list(self.counts), object).repeat(strings.lengths + 1)[order]
        return known, Table.of(remnants[order], np.arange(len(order))), Table.of(remnants)

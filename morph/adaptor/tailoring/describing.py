"""From words to the features of their places, whether or not the grammars were sampled on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.grammar.rules import BEGIN, END
from morph.adaptor.sampler.readout import EVIDENCE
from morph.adaptor.sampler.spans import Text
from morph.adaptor.tailoring.contexts import Places
from morph.adaptor.tailoring.features import Features, grammar_features, list_features, stacked
from morph.adaptor.tailoring.regression import most_probable, sigmoid
from morph.adaptor.tailoring.statistics import Listed, Statistics, commonness, gather
from morph.data.alphabet import Alphabet, letters
from morph.data.batches import ranges

_CUT, _PREFIX, _STEM, _SUFFIX = map(EVIDENCE.index, ("cut", "prefix", "stem", "suffix"))
_IMITATED = 5000  # words, at most, from which the stand-in learns


class Sampled(NamedTuple):
    """A word list, and what the grammars made of it."""

    words: Sequence[str]
    counts: Float[np.ndarray, "words"]
    alphabet: Alphabet
    text: Text  # the words with their edges, end to end
    evidence: Float[np.ndarray, "evidence positions"]


class Described(NamedTuple):
    places: Places
    features: Features
    evidence: Float[np.ndarray, "evidence positions"]  # the grammars', or what stands in for it


class Describer(NamedTuple):
    statistics: Statistics
    # A regression that stands in for the grammars on new words: the weight of each feature of the list.
    stand_in: dict[str, float]
    stand_in_bias: float

    def new(self, text: Text) -> Described:
        """Of the words in `text`, which are not in the list."""
        places = Places(text)
        features, (prefix, suffix) = list_features(self.statistics, places, None)
        log_odds = np.full(len(places.word), self.stand_in_bias, np.float32)
        for name, weight in self.stand_in.items():
            log_odds += weight * features[name]
        evidence, cut = np.zeros((len(EVIDENCE), len(text.letters)), np.float32), sigmoid(log_odds)
        evidence[_CUT, places.position], evidence[_SUFFIX, places.position] = cut, suffix
        evidence[_PREFIX, places.position - 1] = prefix
        evidence[_STEM] = np.maximum(1 - evidence[_PREFIX] - evidence[_SUFFIX], 0.01)
        return Described(places, features | grammar_features(places, cut), evidence)


class DescribedList:
    """Describes any words, by the `sampled` list."""

    def __init__(self, sampled: Sampled) -> None:
        self.sampled, self._commonness = sampled, commonness(sampled.counts)
        self.index = {word: index for index, word in enumerate(sampled.words)}
        places = Places(sampled.text)
        listed = _listed(places, sampled.evidence, self._commonness)
        self._statistics = gather(places, listed, _letter_nats(sampled))
        self.describer = Describer(self._statistics, *self._stand_in())

    def some(self, size: int) -> Int[np.ndarray, "size"]:
        """The indices of at most `size` words, from all over the list; always the same."""
        return np.random.default_rng(0).permutation(len(self.sampled.words))[:size]

    def listed(self, indices: Int[np.ndarray, "words"]) -> Described:
        """Of the list's words with these `indices`."""
        whole = self.sampled.text
        length = whole.length[indices]
        positions = ranges(whole.start[indices], length)
        places = Places(Text(whole.letters[positions], np.cumsum(length) - length, length))
        evidence = self.sampled.evidence[:, positions].astype(np.float32)
        listed = _listed(places, evidence, self._commonness[indices])
        features, _ = list_features(self._statistics, places, listed)
        return Described(places, features | grammar_features(places, listed.cut), evidence)

    def any(self, words: Sequence[str]) -> tuple[list[str], list[Described]]:
        """The `words` with the listed ones first; and the description of those, and then of the others."""
        known = [word for word in words if word in self.index]
        new = [word for word in words if word not in self.index]
        text = Text.of([letters(word) for word in new], self.sampled.alphabet, edges=True)
        indices = np.array([self.index[word] for word in known], np.intp)
        return known + new, [self.listed(indices), self.describer.new(text)]

    def _stand_in(self) -> tuple[dict[str, float], float]:
        places, features, evidence = self.listed(self.some(_IMITATED))
        cut = evidence[_CUT, places.position]
        own = grammar_features(places, cut)
        names = [name for name, values in features.items() if np.ndim(values) and name not in own]
        rows = stacked(features, names, len(cut))
        centre = rows.sum(1) / max(len(cut), 1)
        rows -= centre[:, None]
        # Made uncorrelated, the features take a few steps to fit.
        variance, axes = np.linalg.eigh((rows @ rows.T).astype(np.float64) / max(len(cut), 1))
        whitening = (axes / np.sqrt(variance.clip(0) + 0.01)).astype(np.float32)
        ones = np.ones((len(cut), 1), np.float32)
        weights, [bias] = most_probable([rows.T @ whitening, ones], np.zeros_like(cut), cut)
        weights = whitening @ weights
        return dict(zip(names, weights.tolist(), strict=True)), float(bias - weights @ centre)


def _listed(places: Places, evidence: Float[np.ndarray, "evidence positions"], common: np.ndarray) -> Listed:
    after = evidence[:, places.position].astype(np.float32).clip(0, 1)
    prefix = evidence[_PREFIX, places.position - 1].astype(np.float32)
    return Listed(after[_CUT], prefix, after[_SUFFIX], common)


def _letter_nats(sampled: Sampled) -> Float[np.ndarray, "symbols"]:
    """Of each id of the alphabet, by its share of the words' letters. An unknown one counts as seen once."""
    edges = [sampled.alphabet.ids[BEGIN], sampled.alphabet.ids[END]]
    counts = np.bincount(sampled.text.letters, minlength=sampled.alphabet.size)
    counts[edges] = 0
    nats = np.log(counts.sum() / counts.clip(1))
    nats[edges] = 0
    return nats.astype(np.float32)

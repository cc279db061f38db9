"""Scores many whole sentences with an n-gram model, in numpy: one look-up for each order, not each token."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int

from morph.data.hashing import Hashes, Strings, Table
from morph.ngram import lookup
from morph.ngram.kneser_ney import FIRST_TOKEN, START, STOP, NgramModel
from morph.ngram.trie import MISSING, ROOT


class LanguageModel:
    def __init__(self, model: NgramModel) -> None:
        self._order, self._size = model.order, FIRST_TOKEN + len(model.vocabulary)
        self._tokens = Table.of(Strings.of(model.vocabulary).whole(), np.arange(FIRST_TOKEN, self._size))
        edges = model.parent[1:].astype(int) * self._size + model.token[1:]
        self._children = Table.of(edges, np.arange(1, len(model.parent)) - MISSING)
        self._logs = lookup.logs(model)

    def score(self, sentences: Sequence[Sequence[str]]) -> Float[np.ndarray, "sentences"]:
        """The log-probability of each of `sentences`, which are sequences of tokens, its end included."""
        tokens = Strings.of([token for sentence in sentences for token in sentence])
        return self.score_hashed(tokens.whole(), np.fromiter(map(len, sentences), int))

    def score_hashed(
        self, tokens: Hashes, lengths: Int[np.ndarray, "sentences"]
    ) -> Float[np.ndarray, "sentences"]:
        """Like `score`, for the hashes of all the `tokens` in a row, and the `lengths` of the sentences."""
        owners = np.repeat(np.arange(len(lengths)), lengths + 2)
        stream, starts = np.full(len(owners), STOP), np.cumsum(lengths + 2) - lengths - 2
        stream[starts] = START
        inner = np.arange(len(tokens)) + np.repeat(2 * np.arange(len(lengths)) + 1, lengths)
        stream[inner] = self._tokens.get(tokens)
        # No n-gram goes on from STOP, so none reaches into the next sentence.
        contexts, ngrams = np.full((2, self._order, len(stream)), ROOT)
        for length in range(self._order):
            ngrams[length] = self._children.get(contexts[length] * self._size + stream) + MISSING
            contexts[length + 1 : length + 2] = np.roll(ngrams[length], 1)
        log_probs = lookup.backed_off(self._logs, contexts.T, ngrams.T)
        return np.bincount(owners, np.where(stream == START, 0, log_probs), len(lengths))

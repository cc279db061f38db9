"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998), of any order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.ngram.trie import MISSING, ROOT

# The tokens that have no spelling come first, so that a morpheme may even be spelled `<s>`.
UNSEEN, START, STOP, FIRST_TOKEN = range(4)


class NgramModel(NamedTuple):
    """A trie of n-grams in backoff form, shortest first. Logarithms are natural."""

    order: int
    vocabulary: Sequence[str]  # token FIRST_TOKEN and up
    parent: Int[np.ndarray, "ngrams"]  # the n-gram less its last token
    token: Int[np.ndarray, "ngrams"]
    log_prob: Float[np.ndarray, "ngrams"]
    log_backoff: Float[np.ndarray, "ngrams"]

    def token_ids(self) -> dict[str, int]:
        return {spelling: token for token, spelling in enumerate(self.vocabulary, FIRST_TOKEN)}


class _Level(NamedTuple):
    """The n-grams of one length. Indices are into the level below."""

    parent: Int[np.ndarray, "ngrams"]
    suffix: Int[np.ndarray, "ngrams"]  # the n-gram less its first token
    token: Int[np.ndarray, "ngrams"]
    uses: Int[np.ndarray, "ngrams"]
    opens: Bool[np.ndarray, "ngrams"]  # begins with START


def estimate(sentences: Iterable[Sequence[str]], order: int) -> NgramModel:
    """A model of n-grams up to length `order`, from `sentences` of tokens.

    An unseen token gets its share of the uniform distribution beneath the unigrams, as in KenLM.
    """
    ids: dict[str, int] = {}
    stream = []
    for sentence in sentences:
        stream += [START, *(ids.setdefault(token, len(ids) + FIRST_TOKEN) for token in sentence), STOP]
    size = len(ids) + FIRST_TOKEN
    levels = _count(np.array(stream, np.int64), size, order)
    probs, backoffs = [np.array([1 / (size - 1)])], []
    for level, above in zip(levels, [*levels[1:], None], strict=True):
        prob, backoff = _interpolate(level, _adjusted_counts(level, above), probs[-1])
        probs.append(prob)
        backoffs.append(backoff)
    starts = np.cumsum([ROOT, *map(len, probs)])
    parents = [[MISSING], *(level.parent + start for level, start in zip(levels, starts, strict=False))]
    return NgramModel(
        order,
        list(ids),
        np.concatenate(parents).astype(np.int32),
        np.concatenate([[MISSING], *(level.token for level in levels)]).astype(np.int32),
        np.log(np.concatenate(probs)).astype(np.float32),
        np.log(np.concatenate([*backoffs, np.ones_like(probs[-1])])).astype(np.float32),
    )


def _count(stream: Int[np.ndarray, "tokens"], size: int, order: int) -> list[_Level]:
    tokens, roots = np.arange(size), np.zeros(size, int)
    levels = [_Level(roots, roots, tokens, np.bincount(stream, minlength=size), tokens == START)]
    ngram_at, starts = stream.copy(), np.arange(len(stream))
    for length in range(1, order):
        starts = starts[stream[starts + length - 1] != STOP]
        keys = ngram_at[starts] * size + stream[starts + length]
        keys, first, ngrams, counts = np.unique(keys, True, True, True)
        example = starts[first]
        levels.append(
            _Level(keys // size, ngram_at[example + 1], keys % size, counts, stream[example] == START)
        )
        ngram_at[starts] = ngrams
    return levels


def _adjusted_counts(level: _Level, above: _Level | None) -> Int[np.ndarray, "ngrams"]:
    """Below the highest order, an n-gram counts the distinct tokens that precede it, if any can."""
    preceded = level.uses if above is None else np.bincount(above.suffix, minlength=len(level.uses))
    return np.where(level.opens, level.uses, preceded) * (level.token != START)


def _interpolate(
    level: _Level, counts: Int[np.ndarray, "ngrams"], lower: Float[np.ndarray, "contexts"]
) -> tuple[Float[np.ndarray, "ngrams"], Float[np.ndarray, "contexts"]]:
    """The probability of each n-gram, and the weight that each context leaves to the order below."""
    discount = discounts(counts)[np.minimum(counts, 3)]
    total = np.bincount(level.parent, counts, len(lower))
    backoff = np.where(total, np.bincount(level.parent, discount, len(lower)) / np.maximum(total, 1), 1.0)
    own = (counts - discount) / np.maximum(total, 1)[level.parent]
    return own + backoff[level.parent] * lower[level.suffix], backoff


def discounts(counts: Int[np.ndarray, "ngrams"]) -> Float[np.ndarray, "4"]:
    """For counts of 0, 1, 2 and more. One discount serves all where the counts cannot give three."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    single = n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5
    if n[1:5].all():
        modified = np.arange(1, 4) - np.arange(2, 5) * single * n[2:5] / n[1:4]
        if (modified > 0).all():
            return np.array([0, *modified])
    return np.array([0, single, single, single])

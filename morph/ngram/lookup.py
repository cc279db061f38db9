"""Scores tokens with an n-gram model. The same functions run in numpy and under `jit`."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.ngram import trie
from morph.ngram.kneser_ney import START, STOP, UNSEEN, NgramModel
from morph.ngram.trie import MISSING, ROOT, AnyArray, Trie

Context = Int[AnyArray, "*batch order"]  # the nodes of the last 0, 1, 2... tokens


class BackoffTables(NamedTuple):
    ngrams: Trie
    log_prob: Float[AnyArray, "ngrams+1"]  # the extra entry, a zero, is MISSING's
    log_backoff: Float[AnyArray, "ngrams+1"]
    start: Int[AnyArray, "order"]  # the context of a first token


def tables(model: NgramModel) -> BackoffTables:
    """`model` as the arrays that `advance` and `score` read."""
    zero = np.float32(0)
    empty = np.array([ROOT] + [MISSING] * (model.order - 1), np.int32)
    ngrams = trie.from_edges(model.parent, model.token)
    lm = BackoffTables(ngrams, np.append(model.log_prob, zero), np.append(model.log_backoff, zero), empty)
    return lm._replace(start=advance(lm, empty, np.array(START))[0])


def advance(
    lm: BackoffTables, context: Context, token: Int[AnyArray, "*batch"]
) -> tuple[Context, Float[AnyArray, "*batch"]]:
    """The context after `token` follows `context`, and that token's log-probability under `lm`."""
    xp = context.__array_namespace__()
    ngrams = trie.child(lm.ngrams, context, token[..., None])
    lengths = xp.arange(context.shape[-1])
    longest = xp.where(ngrams == MISSING, 0, lengths).max(axis=-1, keepdims=True)
    matched = xp.where(lengths == longest, xp.asarray(lm.log_prob)[ngrams], 0)
    backed_off = xp.where(lengths > longest, xp.asarray(lm.log_backoff)[context], 0)
    return xp.concatenate([context[..., :1], ngrams[..., :-1]], axis=-1), (matched + backed_off).sum(axis=-1)


def score(
    lm: BackoffTables, ids: dict[str, int], sentences: Sequence[Sequence[str]]
) -> Float[np.ndarray, "sentences"]:
    """The log-probability under `lm` of each of `sentences`, its end included. `ids` numbers the tokens."""
    inner = np.fromiter(map(ids.get, chain.from_iterable(sentences), repeat(UNSEEN)), int)
    lengths = np.fromiter(map(len, sentences), int) + 1
    tokens, starts = np.insert(inner, np.cumsum(lengths - 1), STOP), np.cumsum(lengths) - lengths
    contexts, totals = np.tile(lm.start, (len(sentences), 1)), np.zeros(len(sentences))
    for place in range(lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > place)
        contexts[rows], log_probs = advance(lm, contexts[rows], tokens[starts[rows] + place])
        totals[rows] += log_probs
    return totals

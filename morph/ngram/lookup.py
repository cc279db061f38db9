"""Scores tokens with an n-gram model. The same functions run in numpy and under `jit`."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.ngram import trie
from morph.ngram.kneser_ney import START, NgramModel
from morph.ngram.trie import MISSING, ROOT, AnyArray, Trie

Context = Int[AnyArray, "*batch order"]  # the nodes of the last 0, 1, 2... tokens


class Logs(NamedTuple):
    prob: Float[AnyArray, "ngrams+1"]  # the extra entry, a zero, is MISSING's
    backoff: Float[AnyArray, "ngrams+1"]


class BackoffTables(NamedTuple):
    ngrams: Trie
    logs: Logs
    start: Int[AnyArray, "order"]  # the context of a first token


def logs(model: NgramModel) -> Logs:
    """The log-probability and the log of the back-off weight of each n-gram of `model`."""
    return Logs(*(np.append(each, np.float32(0)) for each in (model.log_prob, model.log_backoff)))


def tables(model: NgramModel) -> BackoffTables:
    """`model` as the arrays that `advance` reads."""
    empty = np.array([ROOT] + [MISSING] * (model.order - 1), np.int32)
    lm = BackoffTables(trie.from_edges(model.parent, model.token), logs(model), empty)
    return lm._replace(start=advance(lm, empty, np.array(START))[0])


def advance(
    lm: BackoffTables, context: Context, token: Int[AnyArray, "*batch"]
) -> tuple[Context, Float[AnyArray, "*batch"]]:
    """The context after `token` follows `context`, and that token's log-probability under `lm`."""
    xp = context.__array_namespace__()
    ngrams = trie.child(lm.ngrams, context, token[..., None])
    after = xp.concatenate([context[..., :1], ngrams[..., :-1]], axis=-1)
    return after, backed_off(lm.logs, context, ngrams)


def backed_off(
    logs: Logs, context: Context, ngrams: Int[AnyArray, "*batch order"]
) -> Float[AnyArray, "*batch"]:
    """The log-probability of a token after `context`, given the `ngrams` that it makes with each part."""
    xp = context.__array_namespace__()
    lengths = xp.arange(context.shape[-1])
    longest = xp.where(ngrams == MISSING, 0, lengths).max(axis=-1, keepdims=True)
    matched = xp.where(lengths == longest, xp.asarray(logs.prob)[ngrams], 0)
    return (matched + xp.where(lengths > longest, xp.asarray(logs.backoff)[context], 0)).sum(axis=-1)

"""cSMT under `jit`.

A hypothesis is a sequence of links, and carries its own best division into phrases. So all hypotheses
cover the same letters, and none repeats another: there is no future cost to guess and nothing to recombine.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from morph.ngram import lookup, trie
from morph.ngram.kneser_ney import STOP
from morph.ngram.trie import MISSING, ROOT, AnyArray
from morph.search.beam import END, Features, NBest, Scorer, beam_search
from morph.supervised.smt.phrases import LONGEST, SCORES

COMPONENTS = ("lm", "length", *SCORES, "phrases")
_BY_PHRASE = len(SCORES) + 1


class TranslationModel(NamedTuple):
    options: Int[AnyArray, "letters options"]  # each letter's links, or MISSING; option END is always that
    tokens: Int[AnyArray, "links+1 written"]  # what a link writes, padded with MISSING
    phrases: trie.Trie  # over links
    scores: Float[AnyArray, "phrases+1 5"]  # SCORES, and a one that counts the phrase
    lm: lookup.BackoffTables


@jax.tree_util.register_static
@dataclass(frozen=True)
class PhraseSearch:
    """The static arguments of `decode`."""

    width: int = 12


class _Path(NamedTuple):
    place: Int[Array, ""]
    context: Int[Array, "order"]
    open: Int[Array, "LONGEST"]  # the phrases of the last 0, 1, 2... links
    before: Float[Array, "LONGEST 5"]  # the scores of the best division of what precedes each


def decode(
    words: tuple[Int[Array, "words source"], Int[Array, "words"]],
    tables: TranslationModel,
    weights: Float[Array, "7"],
    search: PhraseSearch,
) -> NBest:
    """Finds the best analyses of a batch of words by cSMT.

    Args:
        words: Their padded sources, and the length of each.
        tables: The phrase table and the language model.
        weights: One for each of COMPONENTS.
        search: The beam's width.

    Returns:
        An n-best list of each word's options, stacked on axis 0. Its components are the total and COMPONENTS.
    """

    def one(source: Int[Array, "source"], length: Int[Array, ""]) -> NBest:
        extend = functools.partial(_extend, tables, weights, source, length)
        closed = jnp.full(LONGEST, MISSING, jnp.int32).at[0].set(ROOT)
        start = _Path(
            jnp.int32(0), jnp.asarray(tables.lm.start), closed, jnp.zeros((LONGEST, _BY_PHRASE), jnp.float32)
        )
        options = jnp.arange(tables.options.shape[1])

        def step(path: _Path, previous: Int[Array, ""]) -> tuple[_Path, Float[Array, "options"]]:
            path = jax.tree.map(
                functools.partial(jnp.where, previous == END), path, extend(path, previous)[0]
            )
            gains = (jax.vmap(extend, (None, 0))(path, options)[1] * weights).sum(axis=1)
            offered = jnp.asarray(tables.options)[source[path.place]] != MISSING
            return path, jnp.where(jnp.where(path.place < length, offered, options == END), gains, -jnp.inf)

        recorded = Features(start, extend, jnp.zeros(len(COMPONENTS)))
        return beam_search(Scorer(start, step), recorded, width=search.width, max_length=len(source))

    return jax.vmap(one)(*words)


def _extend(
    tables: TranslationModel,
    weights: Float[Array, "7"],
    source: Int[Array, "source"],
    length: Int[Array, ""],
    path: _Path,
    option: Int[Array, ""],
) -> tuple[_Path, Float[Array, "7"]]:
    """The path with one more link, and what that adds to each component."""
    link, ended = jnp.asarray(tables.options)[source[path.place], option], path.place >= length
    tokens = jnp.asarray(tables.tokens)[link]
    tokens = tokens.at[0].set(jnp.where(ended, STOP, tokens[0]))
    context, log_prob = path.context, jnp.float32(0)
    for token in tokens:
        advanced, token_log_prob = lookup.advance(tables.lm, context, token)
        context = jnp.where(token == MISSING, context, advanced)
        log_prob += jnp.where(token == MISSING, 0, token_log_prob)
    phrases = trie.child(tables.phrases, path.open, link)
    totals = path.before + jnp.asarray(tables.scores)[phrases]
    score = jnp.where(phrases == MISSING, -jnp.inf, (totals * weights[-_BY_PHRASE:]).sum(axis=1))
    best = jnp.where(ended, path.before[0], totals[score.argmax()])
    extended = _Path(
        path.place + 1, context, jnp.append(ROOT, phrases[:-1]), jnp.vstack([best, path.before[:-1]])
    )
    return extended, jnp.hstack([log_prob, (tokens > STOP).sum(), best - path.before[0]])

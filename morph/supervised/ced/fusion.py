"""cED+LM under `jit`: the ensemble as a scorer, and the language model and the length term as features."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PyTree

from morph.ngram import kneser_ney, lookup, trie
from morph.ngram.kneser_ney import FIRST_TOKEN, STOP, UNSEEN, NgramModel
from morph.ngram.trie import AnyArray
from morph.search.beam import END, Features, NBest, Scorer, packed_search
from morph.supervised.ced.network import EncodedWord, EncoderDecoder
from morph.supervised.script import BOUNDARY_ID, Script

_GROWTH = 3  # an output has at most this many symbols for each of the input's letters
_SPELLING_ORDER = 3
_MARGIN = 12.0  # a hypothesis this far behind is not worth waiting for


class MorphemeLM(NamedTuple):
    spellings: trie.Trie
    token: Int[AnyArray, "nodes+1"]  # the morpheme spelled at each node, or UNSEEN
    tables: lookup.BackoffTables
    # An unseen morpheme has the probability of UNSEEN, times that of its letters under this model.
    letter_token: Int[AnyArray, "symbols"]
    letter_tables: lookup.BackoffTables


@jax.tree_util.register_static
@dataclass(frozen=True)
class FusionSearch:
    """The static arguments of `decode`."""

    network: EncoderDecoder
    width: int = 12
    length_term: str = "morpheme"
    synchronised: bool = True
    tile: int = 0  # the hypotheses that are scored at once, or 0 for all; it changes only the speed


def morpheme_lm(model: NgramModel, script: Script) -> MorphemeLM:
    """The n-gram `model` over morphemes, as arrays that follow a hypothesis in the letters of `script`."""
    spellings, ends = trie.from_sequences(map(script.encode, model.vocabulary))
    token = np.full(len(spellings.edges) + 1, UNSEEN, np.int32)
    token[ends] = FIRST_TOKEN + np.arange(len(ends))
    letters = kneser_ney.estimate(map(script.letters, model.vocabulary), _SPELLING_ORDER)
    ids = letters.token_ids()
    letter_token = np.array([STOP, STOP, *(ids.get(x, UNSEEN) for x in script.symbols[1:])], np.int32)
    return MorphemeLM(spellings, token, lookup.tables(model), letter_token, lookup.tables(letters))


def decode(
    words: tuple[Int[Array, "words source"], Int[Array, "words"]],
    members: PyTree,
    lm: MorphemeLM,
    weights: Float[Array, "2"],
    search: FusionSearch,
) -> NBest:
    """Finds the best analyses of a batch of words by cED+LM.

    Args:
        words: Their padded letter ids, and the length of each.
        members: The parameters of `search.network`, stacked on axis 0.
        lm: What `morpheme_lm` gave.
        weights: Those of the language model and the length term. The networks have weight 1.
        search: The network, the beam's width and the kind of fusion.

    Returns:
        An n-best list for each word, stacked on axis 0.
    """

    sources, lengths = words

    def batch(params: PyTree) -> NBest:
        encode = functools.partial(search.network.apply, params, method="encode")
        return packed_search(
            lambda word: _scorer(search.network, params, word[0], word[1], members="members"),
            lambda word: fused_features(lm, word[1], weights, search.length_term),
            (jax.vmap(encode)(sources, lengths), lengths),
            BOUNDARY_ID if search.synchronised else END,
            width=search.width,
            max_length=_GROWTH * sources.shape[1],
            margin=_MARGIN,
            tile=search.tile,
        )

    # With the members outermost no step transposes anything. They share one beam, as they share its scores.
    return jax.vmap(batch, out_axes=None, axis_name="members")(members)


def network_scorer(
    network: EncoderDecoder,
    params: PyTree,
    source: Int[Array, "source"],
    length: Int[Array, ""],
    members: str | tuple[()] = (),
) -> Scorer:
    """A scorer by `network` with `params`, for one padded `source` of `length` ids. No morph is empty.

    If `members` names a mapped axis, the log-probabilities are averaged over it.
    """
    encoded: Any = network.apply(params, source, length, method="encode")
    return _scorer(network, params, encoded, length, members)


def _scorer(
    network: EncoderDecoder,
    params: PyTree,
    encoded: EncodedWord,
    length: Int[Array, ""],
    members: str | tuple[()],
) -> Scorer:
    symbols = jnp.arange(network.symbols)

    def step(state: tuple[Array, Array], previous: Int[Array, ""]) -> tuple[tuple[Array, Array], Array]:
        hidden, written = state
        hidden, log_probs = network.apply(params, encoded, hidden, previous, method="step")
        room = _GROWTH * length - written
        closing = jnp.where(symbols == END, True, room > 1) & (previous > BOUNDARY_ID)
        allowed = jnp.where(symbols > BOUNDARY_ID, room > 0, closing)
        return (hidden, written + 1), jnp.where(allowed, jax.lax.pmean(log_probs, members), -jnp.inf)

    return Scorer((encoded.start, jnp.int32(0)), step)


class _Open(NamedTuple):
    """The morpheme that a hypothesis is writing."""

    node: Int[Array, ""]  # in the trie of spellings
    context: Int[Array, "letter_order"]
    log_prob: Float[Array, ""]  # of its letters


class _Written(NamedTuple):
    open: _Open
    context: Int[Array, "order"]
    letters: Int[Array, ""]  # those that the length term has yet to count


def fused_features(
    lm: MorphemeLM, length: Int[Array, ""], weights: Float[Array, "2"], length_term: str = "morpheme"
) -> Features:
    """The two features of cED+LM, with these `weights`, for a word of `length` letters.

    One is each morpheme's log-probability under `lm`. The other penalises a length unlike the word's, as
    `length_term` says: for each "morpheme", once a "word", or "none".
    """
    empty = _Open(jnp.int32(trie.ROOT), jnp.asarray(lm.letter_tables.start), jnp.float32(0))

    def step(state: _Written, symbol: Int[Array, ""]) -> tuple[_Written, Float[Array, "2"]]:
        closes, token, spelled = (
            symbol <= BOUNDARY_ID,
            jnp.asarray(lm.token)[state.open.node],
            _spell(lm, state.open, symbol),
        )
        context, log_prob = lookup.advance(lm.tables, state.context, token)
        log_prob += (token == UNSEEN) * spelled.log_prob
        log_prob += (symbol == END) * lookup.advance(lm.tables, context, jnp.int32(STOP))[1]
        measured = {"word": symbol == END, "morpheme": closes, "none": jnp.bool_(False)}[length_term]
        scores = jnp.stack([closes * log_prob, measured * -jnp.abs(state.letters - length) / length])
        after = jax.tree.map(functools.partial(jnp.where, closes), (empty, context), (spelled, state.context))
        return _Written(after[0], after[1], jnp.where(measured, 0, state.letters + ~closes)), scores

    return Features(_Written(empty, jnp.asarray(lm.tables.start), jnp.int32(0)), step, weights)


def _spell(lm: MorphemeLM, morph: _Open, symbol: Int[Array, ""]) -> _Open:
    context, log_prob = lookup.advance(lm.letter_tables, morph.context, jnp.asarray(lm.letter_token)[symbol])
    return _Open(trie.child(lm.spellings, morph.node, symbol), context, morph.log_prob + log_prob)

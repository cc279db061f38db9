"""The edit tagger: a convolution, a bidirectional GRU, and a label scorer that sees the last edit.

A source is a start symbol and a word's letters. Every function but `decode` is for one word.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from morph.data.alphabet import UNKNOWN
from morph.errors import UserError
from morph.search.beam import END, NBest, Scorer, beam_search, greedy_search
from morph.supervised import gru
from morph.supervised.edits import COPY_ID
from morph.supervised.layers import Extent, bias, dropout, initializer, matrix, windows

_HIDDEN_LETTERS = 0.2  # times the dropout rate; this also teaches what to do with a letter never seen
MARGIN = 7.0  # an analysis this far behind is all but never chosen


class Encoded(NamedTuple):
    here: Float[Array, "source hidden"]  # what a place gives the scorer of its own label
    earlier: Float[Array, "source hidden"]  # and of later labels, while it holds the last edit


class LastEdit(NamedTuple):
    """The last label other than a copy."""

    after: Int[Array, "*shape"]  # the place that follows it
    label: Int[Array, "*shape"]

    @classmethod
    def none(cls, start: Int[Array, "*shape"]) -> "LastEdit":
        """At the `start` of a word."""
        return cls(start, jnp.full_like(start, COPY_ID))

    def then(self, place: Int[Array, ""], label: Int[Array, "*shape"]) -> "LastEdit":
        """Once `place` has taken `label`."""
        edited = label > COPY_ID
        return LastEdit(jnp.where(edited, place + 1, self.after), jnp.where(edited, label, self.label))


class LabelScorer(NamedTuple):
    last_edit: Float[Array, "labels hidden"]
    output: Float[Array, "hidden labels"]
    bias: Float[Array, "labels"]

    def logits(
        self, encoded: Encoded, place: Int[Array, "*places"], last: LastEdit
    ) -> Float[Array, "*places labels"]:
        """The score of each label at `place` of the `encoded` word, after the `last` edit."""
        hidden = nn.relu(encoded.here[place] + encoded.earlier[last.after] + self.last_edit[last.label])
        return hidden @ self.output + self.bias

    def log_probs(
        self,
        encoded: Encoded,
        place: Int[Array, ""],
        last: LastEdit,
        keeps: Bool[Array, "labels"],
        letter: Int[Array, ""],
    ) -> Float[Array, "*hypotheses labels"]:
        """The `logits`, normalised. A `letter` that was never seen takes only a label that `keeps` it."""
        allowed = (jnp.arange(len(keeps)) != END) & (keeps | (letter != UNKNOWN))
        return nn.log_softmax(self.logits(encoded, place, last) + jnp.where(allowed, 0, -jnp.inf))


class EditTagger(nn.Module):
    """Scores `labels` edits for each letter of a word, whose ids are below `symbols`."""

    symbols: int
    labels: int
    embedding: int = 48
    hidden: int = 96
    start_from: str = "glorot"
    dropout: float = 0.0

    reads_rows = True  # of many words

    def setup(self) -> None:
        self.letters = self.param("letters", nn.initializers.normal(1.0), (self.symbols, self.embedding))
        self._set_up_encoder()
        self.last_edit = matrix(self, "last_edit", self.labels, 1)
        self.output = self.param("output", initializer(self.start_from), (self.hidden, self.labels))
        self.output_bias = bias(self, "output_bias", self.labels)

    def _set_up_encoder(self) -> None:
        self.convolution = matrix(self, "convolution", 3 * self.embedding, 1)
        self.convolution_bias = bias(self, "convolution_bias", self.hidden)
        self.to_gates = matrix(self, "to_gates", self.hidden, 6)
        self.gate_bias = bias(self, "gate_bias", 6 * self.hidden)
        self.forward = matrix(self, "forward", self.hidden, 3)
        self.backward = matrix(self, "backward", self.hidden, 3)
        self.to_scorer = matrix(self, "to_scorer", 2 * self.hidden, 2)

    def __call__(
        self,
        source: Int[Array, "source"],
        length: Int[Array, ""],
        target: Int[Array, "source"],
        key: PRNGKeyArray | None = None,
    ) -> Float[Array, "source labels"]:
        """Log-probabilities at each place of `target`, given what precedes it. A `key` turns dropout on."""
        encoded, previous = self.encode(source, length, key), jnp.append(COPY_ID, target[:-1])
        after_edit = jax.lax.cummax(jnp.where(previous == COPY_ID, 0, jnp.arange(len(target))))
        last = LastEdit(after_edit, previous[after_edit])
        return nn.log_softmax(self.scorer().logits(encoded, jnp.arange(len(target)), last))

    def encode(
        self, source: Int[Array, "source"], length: Int[Array, ""], key: PRNGKeyArray | None = None
    ) -> Encoded:
        """What each place of `source` gives the label scorer.

        Places from `length` on are padding. A `key` turns dropout on.
        """
        mask, keys = (
            jnp.arange(len(source)) < length,
            (None,) * 3 if key is None else jax.random.split(key, 3),
        )
        shown = source
        if keys[0] is not None:
            hidden = jax.random.bernoulli(keys[0], _HIDDEN_LETTERS * self.dropout, source.shape)
            shown = jnp.where(hidden, UNKNOWN, source)
        letters = jnp.asarray(self.letters)[shown] * mask[:, None]
        return Encoded(*jnp.split(self._in_context(source, letters, mask, keys[1:]), 2, axis=1))

    def encode_row(self, source: Int[Array, "source"], extent: Extent) -> Encoded:
        """Like `encode`, for a `source` of many words, each place of which has its word's `extent`."""
        letters, mask = jnp.asarray(self.letters)[source], extent.after >= 0
        return Encoded(*jnp.split(self._in_context(source, letters, mask, (None, None), extent), 2, axis=1))

    def _in_context(
        self,
        source: Int[Array, "source"],
        letters: Float[Array, "source embedding"],
        mask: Bool[Array, "source"],
        keys: Any,
        extent: Extent | None = None,
    ) -> Float[Array, "source 2*hidden"]:
        convolved = windows(letters, 1, extent) @ self.convolution + self.convolution_bias
        local = dropout(keys[0], nn.relu(convolved), self.dropout)
        ahead, behind = jnp.split(local @ self.to_gates + self.gate_bias, 2, axis=1)
        before, after = (None, None) if extent is None else (room > 0 for room in extent)
        states = [
            gru.run(self.forward, ahead, mask, goes_on=after),
            gru.run(self.backward, behind, mask, reverse=True, goes_on=before),
        ]
        return dropout(keys[1], jnp.hstack(states), self.dropout) @ self.to_scorer

    def scorer(self) -> LabelScorer:
        return LabelScorer(jnp.asarray(self.last_edit), self.output, self.output_bias)


class TaggerWithEncoder(EditTagger):
    """The tagger with a user's `encoder` in place of its convolution and GRU."""

    encoder: nn.Module = dataclasses.field(kw_only=True)

    reads_rows = False

    def _set_up_encoder(self) -> None:
        self.to_scorer = nn.Dense(2 * self.hidden, use_bias=False)  # type: ignore[assignment]

    def encode_row(self, source: Int[Array, "source"], extent: Extent) -> Encoded:
        """Like `encode`, for a `source` of one word with that `extent`."""
        return self.encode(source, extent.after[0] + 1)

    def _in_context(
        self,
        source: Int[Array, "source"],
        letters: Float[Array, "source embedding"],
        mask: Bool[Array, "source"],
        keys: Any,
        extent: Extent | None = None,
    ) -> Float[Array, "source 2*hidden"]:
        name = type(self.encoder).__name__
        try:
            inspect.signature(self.encoder.__call__).bind(letters, mask, True)
        except TypeError as error:
            raise UserError(f"{name} must define __call__(self, x, mask, train).") from error
        states = self.encoder(letters, mask, keys[0] is not None)
        if other := [kind for kind, held in self.encoder.variables.items() if held and kind != "params"]:
            raise UserError(
                f'{name} has "{other[0]}" variables, and only parameters are trained; '
                "use LayerNorm in place of BatchNorm."
            )
        if getattr(states, "shape", ())[:-1] != mask.shape:
            raise UserError(f"{name} must return one array, with a vector for each letter.")
        return self.to_scorer(dropout(keys[1], states, self.dropout))  # type: ignore[operator]


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class Search:
    """The static arguments of `decode`: the network, and the number of hypotheses kept."""

    network: EditTagger
    width: int = 12


def decode(
    words: tuple[Int[Array, "words source"], Int[Array, "words"]],
    members: PyTree,
    keeps: Bool[Array, "labels"],
    search: Search,
) -> NBest:
    """Finds the best label sequences of a batch of words.

    Args:
        words: Their padded sources, and the length of each.
        members: The parameters of `search.network`, stacked on axis 0.
        keeps: Whether each label writes its letter, as `Edits.keeps` says.
        search: The network and the beam's width.

    Returns:
        An n-best list for each word, stacked on axis 0.
    """

    def one(source: Int[Array, "source"], length: Int[Array, ""]) -> NBest:
        scorer = ensemble_scorer(search.network, members, keeps, source, length)
        if search.width == 1:
            return greedy_search(scorer, len(source))
        return beam_search(scorer, width=search.width, max_length=len(source), margin=MARGIN)

    return jax.vmap(one)(*words)


def ensemble_scorer(
    network: EditTagger,
    members: PyTree,
    keeps: Bool[Array, "labels"],
    source: Int[Array, "source"],
    length: Int[Array, ""],
) -> Scorer:
    """A scorer of labels for one padded `source` of `length` ids: the softmax of the members' mean logits.

    `members` are parameters of `network`, stacked. A letter never seen takes only a label that `keeps` it.
    """
    encode = functools.partial(network.apply, source=source, length=length, method="encode")
    encoded, scorer = side_by_side(network, members, encode)
    ends = jnp.where(jnp.arange(len(keeps)) == END, 0, -jnp.inf)

    def step(state: tuple[Array, LastEdit], previous: Int[Array, ""]) -> tuple[tuple[Array, LastEdit], Array]:
        place, last = state[0], state[1].then(state[0] - 1, previous)
        log_probs = scorer.log_probs(encoded, place, last, keeps, source[place])
        return (place + 1, last), jnp.where(place < length, log_probs, ends)

    return Scorer((jnp.int32(0), LastEdit.none(jnp.int32(0))), step)


def side_by_side(
    network: EditTagger, members: PyTree, encode: Callable[[PyTree], Any]
) -> tuple[Encoded, LabelScorer]:
    """What `encode` gives for each of the `members` of `network`, and their scorers, as one wide layer.

    A step of a search is then one matrix product.
    """
    if len(jax.tree.leaves(members)[0]) == 1:  # a loop would take long to trace, and copy the parameters
        encoded = encode(jax.tree.map(lambda leaf: leaf[0], members))
    else:
        encoded = jax.tree.map(jnp.hstack, jax.lax.map(encode, members))
    each: Any = jax.vmap(lambda params: network.apply(params, method="scorer"))(members)
    last_edit, output, biases = each
    return encoded, LabelScorer(jnp.hstack(last_edit), jnp.vstack(output) / len(biases), biases.mean(axis=0))

"""cED: a bidirectional GRU encoder, additive attention and a GRU decoder, over letters.

Every method is for one word; `jax.vmap` makes a batch.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from morph.search.beam import END
from morph.supervised import gru
from morph.supervised.layers import bias, dropout, initializer, matrix


class EncodedWord(NamedTuple):
    """An encoded word."""

    keys: Float[Array, "source hidden"]  # each as its `_factor`
    # Each state times the weights that a context vector meets in the gates and the readout. The weighted sum
    # commutes with that product, which is then made once a letter and not once a hypothesis and step.
    values: Float[Array, "source 4*hidden"]
    mask: Bool[Array, "source"]
    start: Float[Array, "hidden"]


class EncoderDecoder(nn.Module):
    symbols: int
    embedding: int = 300
    hidden: int = 100
    start_from: str = "identity"
    dropout: float = 0.0

    def setup(self) -> None:
        def projected_embedding(name: str, blocks: int) -> Array:
            """There are far fewer symbols than letters in a batch, so multiply first and look up after."""
            table = self.param(name, initializer(self.start_from), (self.symbols, self.embedding))
            offset = bias(self, f"{name}_bias", blocks * self.hidden)
            return jnp.dot(table, matrix(self, f"{name}_weights", self.embedding, blocks)) + offset

        self.source_inputs = projected_embedding("source", 6)  # three gates, two directions
        self.target_inputs = projected_embedding("target", 4)  # three gates and the readout
        self.forward = matrix(self, "forward", self.hidden, 3)
        self.backward = matrix(self, "backward", self.hidden, 3)
        self.to_memory = matrix(self, "to_memory", 2 * self.hidden, 5)  # a key, three gates and the readout
        self.to_start = matrix(self, "to_start", self.hidden, 1)
        self.recurrent = matrix(self, "recurrent", self.hidden, 4)  # a query and three gates
        self.to_readout = matrix(self, "to_readout", self.hidden, 1)
        self.energy = self.param("energy", initializer(self.start_from), (self.hidden, 1))[:, 0]
        self.output = self.param("output", initializer(self.start_from), (self.hidden, self.symbols))
        self.output_bias = bias(self, "output_bias", self.symbols)

    def __call__(
        self,
        source: Int[Array, "source"],
        length: Int[Array, ""],
        target: Int[Array, "target"],
        key: PRNGKeyArray | None = None,
    ) -> Float[Array, "target symbols"]:
        """Log-probabilities at each place of `target`, given what precedes it. A `key` turns dropout on."""
        encoded = self.encode(source, length)

        def step(state: Array, inputs: Array) -> tuple[Array, tuple[Array, Array]]:
            state, context = self._attend(encoded, state, inputs)
            return state, (state, context)

        previous = jnp.concatenate([jnp.array([END]), target[:-1]])
        inputs: Array = self.target_inputs[previous]
        return self._read_out(*jax.lax.scan(step, encoded.start, inputs)[1], key)

    def encode(self, source: Int[Array, "source"], length: Int[Array, ""]) -> EncodedWord:
        """What the decoder attends to in `source`, whose ids from `length` on are padding."""
        source = jnp.append(source, END)
        mask = jnp.arange(len(source)) <= length
        ahead, behind = jnp.split(self.source_inputs[source], 2, axis=1)
        forward = gru.run(self.forward, ahead, mask)
        backward = gru.run(self.backward, behind, mask, reverse=True)
        keys, values = jnp.split(jnp.hstack([forward, backward]) @ self.to_memory, [self.hidden], axis=1)
        return EncodedWord(_factor(keys), values, mask, jnp.tanh(backward[0] @ self.to_start))

    def step(
        self, encoded: EncodedWord, state: Float[Array, "hidden"], previous: Int[Array, ""]
    ) -> tuple[Float[Array, "hidden"], Float[Array, "symbols"]]:
        """The decoder's next `state` after the symbol `previous`, and log-probabilities for `encoded`."""
        state, context = self._attend(encoded, state, self.target_inputs[previous])
        return state, self._read_out(state, context, None)

    def _attend(
        self, encoded: EncodedWord, state: Float[Array, "hidden"], inputs: Float[Array, "4*hidden"]
    ) -> tuple[Float[Array, "hidden"], Float[Array, "hidden"]]:
        """The next state, and what the context and the last symbol give the readout."""
        query, recurrent = jnp.split(state @ self.recurrent, [self.hidden])
        # This is tanh(key + query), less a one that the softmax ignores, with no tanh for each pair.
        attention = nn.softmax(-2 / (1 + encoded.keys * _factor(query)) @ self.energy, where=encoded.mask)
        gates, context = jnp.split(inputs + attention @ encoded.values, [3 * self.hidden])
        return gru.cell(state, gates, recurrent), context

    def _read_out(
        self,
        state: Float[Array, "*target hidden"],
        context: Float[Array, "*target hidden"],
        key: PRNGKeyArray | None,
    ) -> Float[Array, "*target symbols"]:
        hidden = dropout(key, jnp.tanh(state @ self.to_readout + context), self.dropout)
        return nn.log_softmax(hidden @ self.output + self.output_bias)


def _factor(term: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """exp(2 * term), bounded so that a product of two is finite."""
    return jnp.exp(2 * jnp.clip(term, -21, 21))

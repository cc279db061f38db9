"""Gated recurrent units. Inputs arrive already multiplied by their weights, outside the loop."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float


def cell(
    state: Float[Array, "hidden"], inputs: Float[Array, "3*hidden"], recurrent: Float[Array, "3*hidden"]
) -> Float[Array, "hidden"]:
    """The next `state`, given what the input (`inputs`) and the state (`recurrent`) add to the gates."""
    gated = 2 * len(state)
    # One sigmoid for both gates: XLA vectorises that on a CPU, and it is three times as fast as two.
    reset, update = jnp.split(nn.sigmoid(inputs[:gated] + recurrent[:gated]), 2)
    return state + update * (jnp.tanh(inputs[gated:] + reset * recurrent[gated:]) - state)


def run(
    weights: Float[Array, "hidden 3*hidden"],
    inputs: Float[Array, "length 3*hidden"],
    mask: Bool[Array, "length"],
    *,
    reverse: bool = False,
    goes_on: Bool[Array, "length"] | None = None,
) -> Float[Array, "length hidden"]:
    """The state at each place of `inputs`, under the recurrent `weights`; zero where `mask` is false.

    With `reverse`, it reads from the last place to the first. Where `goes_on` is false, the next place
    starts afresh.
    """

    def step(state: Array, place: tuple[Array, Array, Array | None]) -> tuple[Array, Array]:
        state = cell(state, place[0], state @ weights) * place[1]
        return state if place[2] is None else state * place[2], state

    start = jnp.zeros(len(weights), inputs.dtype)
    return jax.lax.scan(step, start, (inputs, mask, goes_on), reverse=reverse)[1]

"""The log-linear model over the candidates of many sentences' tokens at once."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from morph.context.candidates import MEASURES
from morph.context.features import Features, Indicators

_STEP = 0.12
_PRECISION = 2.0  # of the prior on an indicator's weight
_MEASURE_PRECISION = 10.0
# The share of sentences that hide each at a step, so that the model learns to do without.
_NO_NEIGHBOURS, _NO_TRANSLATION = 0.15, 0.25


class Weights(NamedTuple):
    measures: Float[Array, "measures"]
    indicators: Float[Array, "keys+1"]  # the last, for conjunctions that training never showed, is zero

    @classmethod
    def prior(cls, keys: int) -> "Weights":
        return cls(jnp.array(list(MEASURES.values())), jnp.zeros(keys + 1))


def scores(
    weights: Weights,
    features: Features,
    neighbours: Float[Array, "#options"],
    translation: Float[Array, "#options"],
) -> Float[Array, "choices"]:
    """The score of each choice. `neighbours` and `translation` are 1 where that group counts, and else 0."""

    def summed(values: Array, indicators: Indicators, rows: int) -> Array:
        return jax.ops.segment_sum(values[indicators.keys], indicators.rows, rows)

    alone = features.measures @ weights.measures + summed(
        weights.indicators, features.word, len(features.measures)
    )
    options = neighbours * summed(weights.indicators, features.neighbours, len(features.line))
    options += translation * summed(weights.indicators, features.translation, len(features.line))
    return alone[features.candidate] + summed(jnp.append(options, 0), features.takes, len(features.token))


def log_totals(
    values: Float[Array, "choices"], among: Bool[Array, "choices"], token: Array, tokens: int
) -> Float[Array, "tokens"]:
    """For each token, the log of the summed exponents of its `values` that are `among` those meant."""
    values = jnp.where(among, values, -1e4)
    top = jax.lax.stop_gradient(jax.ops.segment_max(values, token, tokens))
    return top + jnp.log(jax.ops.segment_sum(jnp.exp(values - top[token]), token, tokens))


@jax.jit
def _padded_scores(
    weights: Weights, features: Features, context: Float[Array, ""]
) -> Float[Array, "choices"]:
    return scores(weights, features, context, context)


def scored(weights: Weights, features: Features, *, context: bool) -> Float[np.ndarray, "choices"]:
    """`scores`, with or without `context`. Arrays grow to one of a few sizes, so that they compile once."""
    size = 4 ** int(np.ceil(np.log2(max(len(leaf) for leaf in jax.tree.leaves(features)) + 2**14) / 2))

    def padded(array: np.ndarray) -> np.ndarray:
        # An index past the end is one that a sum over segments drops.
        room = [(0, size - len(array)), *[(0, 0)] * (array.ndim - 1)]
        return (
            np.pad(array, room)
            if array.ndim > 1
            else np.pad(array.astype(np.int32), room, constant_values=size)
        )

    return np.asarray(_padded_scores(weights, jax.tree.map(padded, features), float(context)))[
        : len(features.token)
    ]


@functools.partial(jax.jit, static_argnames="lines")
def fit(
    key: PRNGKeyArray,
    start: Weights,
    features: Features,
    allowed: Bool[Array, "choices"],
    right: Bool[Array, "choices"],
    importance: Float[Array, "tokens"],
    steps: int,
    lines: int,
) -> Weights:
    """Takes `steps` from `start` towards weights under which the `right` choices are the likeliest `allowed`.

    Each token counts by its `importance`. The tokens lie in so many `lines`.
    """
    import optax

    prior, optimiser = Weights.prior(0).measures, optax.adam(1.0, b1=0.8, b2=0.95, eps=0.3)

    def loss(weights: Weights, key: PRNGKeyArray) -> Float[Array, ""]:
        draws = jax.random.uniform(key, (lines,))[features.line]
        values = scores(weights, features, draws > _NO_NEIGHBOURS, draws > _NO_TRANSLATION)
        every, wanted = (
            log_totals(values, among, features.token, len(importance)) for among in (allowed, right)
        )
        penalty = (
            _PRECISION * (weights.indicators**2).sum()
            + _MEASURE_PRECISION * ((weights.measures - prior) ** 2).sum()
        )
        return importance @ (every - wanted) + penalty / 2

    def step(index: Array, carry: tuple[Weights, optax.OptState]) -> tuple[Weights, optax.OptState]:
        weights, state = carry
        updates, state = optimiser.update(jax.grad(loss)(weights, jax.random.fold_in(key, index)), state)
        size = _STEP * (1 - index / steps)
        return jax.tree.map(lambda weight, update: weight + size * update, weights, updates), state

    return jax.lax.fori_loop(0, steps, step, (start, optimiser.init(start)))[0]

"""The exact posterior of each cut and each arc of a block, by letting probability flow through its chart."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from morph.adaptor.automaton import Automaton
from morph.adaptor.chart import IMPOSSIBLE, Block, Chart, Weights, edge_weights, scaled
from morph.adaptor.loops import greatest, put, read_row, take, where_or_nowhere, write_row


class Marginals(NamedTuple):
    cuts: Float[Array, "positions lanes"]  # between arcs; those inside an existing table are in its label
    arcs: Float[Array, "spans nodes"]  # in the order of `block.spans.ids`


def marginals(automaton: Automaton, weights: Weights, block: Block, chart: Chart) -> Marginals:
    edges, hides = edge_weights(automaton, weights, block)[0], jnp.asarray(automaton.hides_cuts)
    cutting = take(automaton.cuts, take(automaton.between, block.kind)) | (hides | hides[:, None])[..., None]
    transitions, cutting_transitions = edges.sum(-1), (edges * cutting).sum(-1)

    def step(position: Array, state: tuple[Array, Marginals]) -> tuple[Array, Marginals]:
        arriving, (cuts, arcs) = state
        starting = read_row(chart.starting, position)
        _, onward = scaled(starting)
        total = _dot(onward, transitions.T)
        share = jnp.where(total > 0, read_row(arriving, position) / total, 0.0)
        leaving = _dot(share, transitions) * onward
        cut = _dot(_dot(share, cutting_transitions) * onward, jnp.ones(len(transitions), jnp.float32))
        first, reach = block.spans_from(position)

        def arc(shorter: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            (arriving, arcs), end = state, position + 1 + shorter
            span = where_or_nowhere(shorter < reach, first + shorter)
            emission = take(weights.emission, take(block.spans.ids, span, 0))
            flow = leaving * emission * jnp.exp(jnp.minimum(read_row(chart.ending, end) - starting, 80.0))
            return write_row(arriving, end, read_row(arriving, end) + flow), put(arcs, span, flow)

        arriving, arcs = lax.fori_loop(0, greatest(reach), arc, (arriving, arcs))
        return arriving, Marginals(write_row(cuts, position, cut), arcs)

    arriving = jnp.zeros_like(chart.ending).at[0, :, 0].set(chart.total > IMPOSSIBLE / 2)
    arcs = jnp.zeros((jnp.size(block.spans.ids), len(transitions)), jnp.float32)
    return lax.fori_loop(0, greatest(block.length), step, (arriving, Marginals(0 * arriving[..., 1], arcs)))[
        1
    ]


def _dot(left: Array, right: Array) -> Array:
    return jnp.dot(left, right, precision=lax.Precision.HIGHEST)  # a GPU or TPU would round the inputs

"""The exact posterior of each cut and each role in a block, by letting probability flow through its chart."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from morph.adaptor.grammar.automaton import ROLES, Automaton
from morph.adaptor.sampler.chart import Block, Chart, Weights, edge_weights
from morph.adaptor.sampler.loops import dot, greatest, put, read_row, take, where_or_nowhere, write_row
from morph.adaptor.sampler.readout import EVIDENCE


class Marginals(NamedTuple):
    evidence: Float[Array, "positions batch evidence"]  # all but what lies inside the arcs of opaque nodes
    arcs: Float[Array, "spans opaque"]  # in the order of `block.spans.ids`


class _Flow(NamedTuple):
    arriving: Float[Array, "positions batch nodes"]  # by the arcs that end there
    arrived: Float[Array, "batch nodes"]  # its row for this position; read in the step, XLA would copy it all
    under_way: Float[Array, "batch nodes"]  # in the arcs over this position
    found: Marginals


def marginals(
    automaton: Automaton, weights: Weights, block: Block, chart: Chart, opaque: Int[Array, "opaque"]
) -> Marginals:
    """The posterior of a cut and of each role, at each letter of the words in `block`.

    `chart` holds their inside probabilities under `automaton` and `weights`. `opaque` are the nodes that emit
    several morphs at once; for those, the posterior of each arc is given instead.
    """
    edges, hides = edge_weights(automaton, weights, block)[0], jnp.asarray(automaton.hides_cuts)
    cutting = take(automaton.cuts, take(automaton.between, block.kind)) | (hides | hides[:, None])[..., None]
    transitions, cutting_transitions = edges.sum(-1), (edges * cutting).sum(-1)
    roles = jnp.array([-1, *map(ROLES.index, EVIDENCE[1:])])
    has_role = (jnp.asarray(automaton.around)[:, None] >> 1 == roles).astype(jnp.float32)
    is_cut = jnp.ones_like(has_role) * (roles < 0)

    def step(position: Array, state: _Flow) -> _Flow:
        (arriving, arrived, under_way, (evidence, arcs)), onward = state, chart.onward(position)
        share = _ratio(arrived, read_row(chart.ending, position))
        leaving = dot(share, transitions) * onward
        under_way += leaving - arrived
        seen = dot(under_way, has_role) + dot(dot(share, cutting_transitions) * onward, is_cut)
        first, reach = block.spans_from(position)
        rate, scale = (
            _ratio(leaving, read_row(chart.starting, position)),
            read_row(chart.log_scale, position + 1),
        )

        def look_up(shorter: Array | int) -> Array:
            return jnp.where(shorter < reach, take(block.spans.ids, first + shorter), 0)

        def arc(shorter: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            (arriving, arcs, ids), stop = state, position + 1 + shorter
            rest = read_row(chart.ending, stop) * chart.gain(scale, stop)[:, None]
            flow = rate * (take(weights.emission, ids) * rest)
            arcs = put(arcs, where_or_nowhere(shorter < reach, first + shorter), take(flow.T, opaque).T)
            return write_row(arriving, stop, read_row(arriving, stop) + flow), arcs, look_up(shorter + 1)

        arriving, arcs, _ = lax.fori_loop(0, greatest(reach), arc, (arriving, arcs, look_up(0)))
        found = Marginals(write_row(evidence, position, seen), arcs)
        return _Flow(arriving, read_row(arriving, position + 1), under_way, found)

    arriving = jnp.zeros_like(chart.ending).at[0, :, 0].set(chart.total > -jnp.inf)
    nothing = Marginals(
        jnp.zeros((*arriving.shape[:2], len(EVIDENCE)), jnp.float32),
        jnp.zeros((jnp.size(block.spans.ids), len(opaque)), jnp.float32),
    )
    start = _Flow(arriving, arriving[0], jnp.zeros_like(arriving[0]), nothing)
    return lax.fori_loop(0, greatest(block.length), step, start).found


def _ratio(part: Array, whole: Array) -> Array:
    return jnp.where(whole > 0, part / whole, 0.0)

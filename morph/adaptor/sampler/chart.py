"""Inside probabilities for a block of strings, in the automata of their kinds.

An arc is a node emitting a span. A string of n letters has n²/2 spans, so its chart costs n² times the
number of nodes, not the n³ of a general parser. Each position has its own scale, so that nothing
underflows and the inner loop is a sum of products, which XLA fuses with its look-ups.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int, Shaped

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.sampler.loops import ceil_div, dot, greatest, in_tiles, read_row, repeat, take, write_row
from morph.adaptor.sampler.problem import CUT, FREE, UNCUT, Annotations
from morph.adaptor.sampler.spans import Spans
from morph.adaptor.sampler.tiling import Tiling

_SMALL_STEPS = Tiling()
GRAIN = 256  # a seating's weights are whole numbers of this part of a customer, so that their sums are exact
# Together these keep the products of weights within float32.
_FAINTEST = 1e-13  # a floor on an edge's weight, and on a node's share of its position
_STEEPEST = 50.0  # in nats: a cap on what an arc gains by skipping the letters under it


class Weights(NamedTuple):
    """A path's probability is the product of its edges' and its arcs' weights."""

    emission: Shaped[Array, "substrings nodes"]  # floats, or a seating's integers: see `emitted`
    log_edge: Float[Array, "edges"]


class Block(NamedTuple):
    """Strings whose kinds are of one level, by their places in the text. One of length 0 is idle."""

    kind: Int[Array, "#batch"]
    start: Int[Array, "batch"]
    length: Int[Array, "batch"]
    spans: Spans
    annotations: Annotations | None = None

    def spans_from(self, position: Array) -> tuple[Int[Array, "batch"], Int[Array, "batch"]]:
        """Where the ids of the known substrings that start at `position` begin, and how many there are."""
        first, last = (take(self.spans.first, self.start + position + step) for step in (0, 1))
        return first, jnp.minimum(last - first, self.length - position)


class Chart(NamedTuple):
    """The probability of the letters from each position on, given the node that starts or ends there."""

    starting: Float[Array, "positions batch nodes"]  # in the scale of the next position
    ending: Float[Array, "positions batch nodes"]
    log_scale: Float[Array, "positions batch"]

    @property
    def total(self) -> Float[Array, "batch"]:
        """The log-probability of each string."""
        return self.log_scale[0] + jnp.log(self.ending[0, :, 0])

    def onward(self, position: Array) -> Float[Array, "batch nodes"]:
        """`starting` at `position`, in that position's own scale."""
        shrink = jnp.exp(read_row(self.log_scale, position + 1) - read_row(self.log_scale, position))
        return _floored(read_row(self.starting, position), shrink)

    def gain(self, since: Float[Array, "batch"], stop: Array) -> Float[Array, "batch"]:
        """The factor that brings `ending` at `stop` into the scale whose log is `since`."""
        return _gain(read_row(self.log_scale, stop), since)


def substring_id(spans: Spans, start: Array, length: Array) -> Array:
    """The id among `spans` of the `length` letters at `start` in the text, or 0 if they occur only once."""
    index = take(spans.first, start) + length - 1
    return jnp.where(index < take(spans.first, start + 1), take(spans.ids, index), 0)


def emitted(entries: Array, joins: Int[ArrayLike, "..."]) -> Float[Array, "..."]:
    """The weights that `entries` of an emission matrix stand for, at nodes that join the kinds `joins`.

    A seating's matrix is of integers: grains where a node joins tables, and elsewhere the bits of a float.
    """
    if jnp.issubdtype(entries.dtype, jnp.floating):
        return entries
    grains = entries.astype(jnp.float32) / GRAIN
    return jnp.where(jnp.asarray(joins) > 0, grains, lax.bitcast_convert_type(entries, jnp.float32))


def empty_chart(strings: int, nodes: int, width: int, tiling: Tiling) -> Chart:
    """A chart of zeros for `inside`: of `strings` strings of up to `width` letters, and `nodes` nodes."""
    empty = jnp.zeros((width + tiling.stride + 1, strings, nodes), jnp.float32)
    return Chart(empty, empty, empty[..., 0])


def inside(
    automaton: Automaton,
    weights: Weights,
    block: Block,
    width: int,
    tiling: Tiling = _SMALL_STEPS,
    used: Chart | None = None,
) -> Chart:
    """The chart of the strings of `block`, none longer than `width`, under `automaton` and its `weights`.

    `tiling` changes only the speed. So does a `used` chart, which is written over in place of a new one.
    """
    transitions = edge_weights(automaton, weights, block).sum(-1)
    # A string keeps to the nodes of its own kind's automaton.
    own = take(jnp.any(jnp.asarray(automaton.between) > 0, (1, 3)), block.kind)
    nodes, count = transitions.shape[-1], ceil_div(greatest(block.length) + 1, tiling.stride) * tiling.stride

    def step(done: Array, chart: Chart) -> Chart:
        position = count - 1 - done
        starting = _arcs_from(position, chart, automaton, weights, block, width, tiling)
        mass = dot(starting, jnp.ones(nodes, jnp.float32))
        mass = jnp.where(mass > 0, mass, 1.0)
        onward = _floored(starting, 1 / mass)
        ending = dot(onward, transitions[FREE].T)
        for mark in range(1, len(transitions)):
            marked = (marks(block, position) == mark)[:, None]
            ending = jnp.where(marked, dot(onward, transitions[mark].T), ending)
        row = starting, jnp.where(own, ending, 0.0), read_row(chart.log_scale, position + 1) + jnp.log(mass)
        return Chart(*(write_row(rows, position, new) for rows, new in zip(chart, row, strict=True)))

    chart = used or empty_chart(len(block.start), nodes, width, tiling)
    return repeat(count, tiling.stride, step, chart._replace(log_scale=jnp.zeros_like(chart.log_scale)))


def _arcs_from(
    position: Array,
    chart: Chart,
    automaton: Automaton,
    weights: Weights,
    block: Block,
    width: int,
    tiling: Tiling,
) -> Float[Array, "batch nodes"]:
    """The sum over the arcs that start at `position`."""
    (first, reach), scale = block.spans_from(position), read_row(chart.log_scale, position + 1)
    if block.annotations is not None:
        room = take(block.annotations.room, block.start + position)
        reach = jnp.where(room > 0, jnp.minimum(reach, room), reach)

    def look_up(least: Array | int) -> tuple[Int[Array, "lengths batch"], Float[Array, "lengths batch"]]:
        shorter = least + jnp.arange(tiling.lengths)
        ids = jnp.where(shorter[:, None] < reach, take(block.spans.ids, first + shorter[:, None]), 0)
        return ids, _gain(take(chart.log_scale, position + 1 + shorter), scale)

    def tile(least: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        """Look-ups run a step ahead: fused with the sum, they would keep it from being vectorised."""
        mass, ids, gain = state
        for offset in range(tiling.lengths):
            rest = read_row(chart.ending, position + 1 + least + offset) * gain[offset, :, None]
            mass += emitted(take(weights.emission, ids[offset]), automaton.joins) * rest
        return mass, *look_up(least + tiling.lengths)

    finished = (position == block.length)[:, None] & (jnp.arange(chart.ending.shape[-1]) == 0)
    mass, _, _ = in_tiles(reach, width, tiling.lengths, tile, (finished.astype(jnp.float32), *look_up(0)))
    if block.annotations is not None:  # The cuts inside an existing table cannot be held.
        return jnp.where((room > 0)[:, None] & automaton.hides_cuts, 0.0, mass)
    return mass


def edges_between(automaton: Automaton, block: Block) -> Int[Array, "nodes nodes parallel"]:
    """The edges from each node to each other, in the automata of all the kinds in `block`."""
    between = jnp.asarray(automaton.between)
    present = (jnp.arange(len(between))[:, None] == block.kind).any(1)
    return jnp.where(present[:, None, None, None], between, 0).max(0)


def edge_weights(
    automaton: Automaton, weights: Weights, block: Block
) -> Float[Array, "marks nodes nodes parallel"]:
    """The weight of each of `edges_between`, under each mark that an annotation can put at a position."""
    between = edges_between(automaton, block)
    allowed = (between > 0)[None]
    if block.annotations is not None:
        cuts = take(automaton.cuts, between)
        allowed &= jnp.stack([{FREE: cuts | True, CUT: cuts, UNCUT: ~cuts}[mark] for mark in range(3)])
    return jnp.where(allowed, jnp.maximum(jnp.exp(take(weights.log_edge, between)), _FAINTEST), 0.0)


def marks(block: Block, position: Array) -> Int[Array, "#batch"]:
    """FREE, CUT or UNCUT: what the annotations say of `position` in each string of `block`."""
    if block.annotations is None:
        return jnp.zeros(1, jnp.int32)
    within = (position > 0) & (position < block.length)
    return jnp.where(within, take(block.annotations.mark, block.start + position), FREE)


def _gain(log_scale: Array, since: Array) -> Array:
    return jnp.exp(jnp.minimum(log_scale - since, _STEEPEST))


def _floored(weights: Float[Array, "batch nodes"], factor: Float[Array, "batch"]) -> Array:
    return jnp.where(weights > 0, jnp.maximum(weights * factor[:, None], _FAINTEST), 0.0)

"""Inside probabilities and posterior draws for a block of strings, in the automaton of one kind.

An arc is a node emitting a span. A string of n letters has n²/2 spans, so its chart costs n² times the
number of nodes, not the n³ of a general parser. Each position has its own scale, so that nothing
underflows and the inner loop is a sum of products, which XLA fuses with its look-ups.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    choose,
    columns,
    dot,
    fold,
    greatest,
    read_row,
    take,
    uniform,
    write_row,
)
from morph.adaptor.sampler.problem import CUT, FREE, UNCUT, Annotations
from morph.adaptor.sampler.spans import Spans

_TILE = 4  # span lengths that are scored at once
# Together these keep the products of weights within float32.
_FAINTEST = 1e-13  # a floor on an edge's weight, and on a node's share of its position
_STEEPEST = 50.0  # in nats: a cap on what an arc gains by skipping the letters under it


class Weights(NamedTuple):
    """A path's probability is the product of its edges' and its arcs' weights."""

    emission: Float[Array, "substrings nodes"]
    log_edge: Float[Array, "edges"]


class Block(NamedTuple):
    """Strings of one kind, by their places in the text. A lane of length 0 is idle."""

    kind: Int[Array, ""]
    start: Int[Array, "lanes"]
    length: Int[Array, "lanes"]
    spans: Spans
    annotations: Annotations | None = None

    def spans_from(self, position: Array) -> tuple[Int[Array, "lanes"], Int[Array, "lanes"]]:
        """Where the ids of the known substrings that start at `position` begin, and how many there are."""
        first, last = (take(self.spans.first, self.start + position + step) for step in (0, 1))
        return first, jnp.minimum(last - first, self.length - position)


class Chart(NamedTuple):
    """The probability of the letters from each position on, given the node that starts or ends there."""

    starting: Float[Array, "positions lanes nodes"]  # in the scale of the next position
    ending: Float[Array, "positions lanes nodes"]
    log_scale: Float[Array, "positions lanes"]

    @property
    def total(self) -> Float[Array, "lanes"]:
        """The log-probability of each string."""
        return self.log_scale[0] + jnp.log(self.ending[0, :, 0])

    def onward(self, position: Array) -> Float[Array, "lanes nodes"]:
        """`starting` in its own position's scale."""
        shrink = jnp.exp(read_row(self.log_scale, position + 1) - read_row(self.log_scale, position))
        return _floored(read_row(self.starting, position), shrink)

    def gain(self, since: Float[Array, "lanes"], stop: Array) -> Float[Array, "lanes"]:
        """The factor that brings `ending` at `stop` into the scale whose log is `since`."""
        return jnp.exp(jnp.minimum(read_row(self.log_scale, stop) - since, _STEEPEST))


def substring_id(spans: Spans, start: Array, length: Array) -> Array:
    index = take(spans.first, start) + length - 1
    return jnp.where(index < take(spans.first, start + 1), take(spans.ids, index), 0)


def inside(automaton: Automaton, weights: Weights, block: Block, width: int) -> Chart:
    transitions = edge_weights(automaton, weights, block).sum(-1)
    nodes, longest = transitions.shape[-1], greatest(block.length)

    def step(done: Array, chart: Chart) -> Chart:
        position = longest - done
        starting = _arcs_from(position, chart, automaton, weights, block)
        mass = dot(starting, jnp.ones(nodes, jnp.float32))
        mass = jnp.where(mass > 0, mass, 1.0)
        onward = _floored(starting, 1 / mass)
        ending = dot(onward, transitions[FREE].T)
        for mark in range(1, len(transitions)):
            marked = (_marks(block, position) == mark)[:, None]
            ending = jnp.where(marked, dot(onward, transitions[mark].T), ending)
        row = starting, ending, read_row(chart.log_scale, position + 1) + jnp.log(mass)
        return Chart(*(write_row(rows, position, own) for rows, own in zip(chart, row, strict=True)))

    empty = jnp.zeros((width + _TILE + 1, len(block.start), nodes), jnp.float32)
    return lax.fori_loop(0, longest + 1, step, Chart(empty, empty, empty[..., 0]))


def _arcs_from(position: Array, chart: Chart, automaton: Automaton, weights: Weights, block: Block) -> Array:
    """The sum over the arcs that start at `position`, for each lane and node."""
    (first, reach), scale = block.spans_from(position), read_row(chart.log_scale, position + 1)
    if block.annotations is not None:
        room = take(block.annotations.room, block.start + position)
        reach = jnp.where(room > 0, jnp.minimum(reach, room), reach)

    def ids_of(number: Array | int) -> list[Array]:
        shorter = (number * _TILE + offset for offset in range(_TILE))
        return [jnp.where(each < reach, take(block.spans.ids, first + each), 0) for each in shorter]

    def tile(number: Array, state: tuple[Array, list[Array]]) -> tuple[Array, list[Array]]:
        """Ids are looked up a step ahead: fused with the sum, they would keep it from being vectorised."""
        mass, ids = state
        for offset, own in enumerate(ids):
            stop = position + 1 + number * _TILE + offset
            rest = read_row(chart.ending, stop) * chart.gain(scale, stop)[:, None]
            mass += take(weights.emission, own) * rest
        return mass, ids_of(number + 1)

    finished = (position == block.length)[:, None] & (jnp.arange(chart.ending.shape[-1]) == 0)
    start = finished.astype(jnp.float32), ids_of(0)
    mass, _ = lax.fori_loop(0, (greatest(reach) + _TILE - 1) // _TILE, tile, start)
    if block.annotations is not None:  # The cuts inside an existing table cannot be held.
        return jnp.where((room > 0)[:, None] & automaton.hides_cuts, 0.0, mass)
    return mass


class _Walker(NamedTuple):
    node: Int[Array, "lanes"]
    since: Int[Array, "lanes"]  # where its arc began; NOWHERE after the finish
    log_scale: Float[Array, "lanes"]  # of the position after that
    left: Float[Array, "lanes"]  # the weight of the arcs still to pass before its own ends
    path: Int[Array, "positions lanes"]


def sample_paths(
    seed: Seed, automaton: Automaton, weights: Weights, block: Block, chart: Chart
) -> Int[Array, "positions lanes"]:
    """The edge that is taken at each position, or 0 inside an arc. `seed` has an entry for each lane."""
    edges, lanes = edge_weights(automaton, weights, block), jnp.arange(len(block.start))
    transitions, between = edges.sum(-1), take(automaton.between, block.kind)

    def step(position: Array, at: _Walker) -> _Walker:
        ids = substring_id(block.spans, block.start + at.since, position - at.since)
        rest = take(chart.ending, (position, lanes, at.node)) * chart.gain(at.log_scale, position)
        left = at.left - take(weights.emission, (ids, at.node)) * rest
        turns, here, mark = (at.since < NOWHERE) & (left < 0), fold(seed, position), _marks(block, position)
        node = choose(fold(here, 0), columns(take(transitions, (mark, at.node)) * chart.onward(position)))
        # Indexed by axis: XLA would fuse a flat look-up into each column, and draw `node` again for each.
        parallel = choose(fold(here, 1), columns(edges[mark, at.node, node]))
        edge = take(between, (at.node, node, parallel))
        # Rounding must not carry the draw past the last possible arc.
        draw = uniform(fold(here, 2)) * (1 - 2e-5) * take(chart.starting, (position, lanes, node))
        turned = node, jnp.where(node > 0, position, NOWHERE), read_row(chart.log_scale, position + 1), draw
        onward = (jnp.where(turns, *pair) for pair in zip(turned, (*at[:3], left), strict=True))
        return _Walker._make([*onward, write_row(at.path, position, jnp.where(turns, edge, 0))])

    since = jnp.where((block.length > 0) & (chart.total > -jnp.inf), 0, NOWHERE)
    none = jnp.zeros(len(lanes), jnp.float32)
    start = _Walker(0 * lanes, since, none, none - jnp.inf, jnp.zeros(chart.log_scale.shape, jnp.int32))
    return lax.fori_loop(0, greatest(block.length) + 1, step, start).path


def edge_weights(
    automaton: Automaton, weights: Weights, block: Block
) -> Float[Array, "marks nodes nodes parallel"]:
    between = take(automaton.between, block.kind)
    allowed = (between > 0)[None]
    if block.annotations is not None:
        cuts = take(automaton.cuts, between)
        allowed &= jnp.stack([{FREE: cuts | True, CUT: cuts, UNCUT: ~cuts}[mark] for mark in range(3)])
    return jnp.where(allowed, jnp.maximum(jnp.exp(take(weights.log_edge, between)), _FAINTEST), 0.0)


def _marks(block: Block, position: Array) -> Array:
    if block.annotations is None:
        return jnp.zeros(1, jnp.int32)
    within = (position > 0) & (position < block.length)
    return jnp.where(within, take(block.annotations.mark, block.start + position), FREE)


def _floored(weights: Float[Array, "lanes nodes"], factor: Float[Array, "lanes"]) -> Array:
    return jnp.where(weights > 0, jnp.maximum(weights * factor[:, None], _FAINTEST), 0.0)

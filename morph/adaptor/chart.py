"""Inside probabilities and posterior draws for a block of strings, in the automaton of one kind.

An arc is a node emitting a span. A string of n letters has n²/2 spans, so its chart costs n² times the
number of nodes, not the n³ of a general parser. All of it is in logs, so nothing underflows.
"""

import functools
from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from morph.adaptor.automaton import Automaton
from morph.adaptor.loops import (
    NOWHERE,
    Seed,
    choose,
    columns,
    fold,
    greatest,
    read_row,
    take,
    uniform,
    write_row,
)
from morph.adaptor.problem import CUT, FREE, UNCUT, Annotations
from morph.adaptor.spans import Spans

_TILE = 4  # span lengths that are scored at once
IMPOSSIBLE = -1e30  # stands for log 0, whose differences would be NaN
_FAINTEST = -40.0  # a floor on relative log-weights: the product of two is still above 0 in float32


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
    """The log-probability of the letters from each position on, given the node that starts or ends there."""

    starting: Float[Array, "positions lanes nodes"]
    ending: Float[Array, "positions lanes nodes"]

    @property
    def total(self) -> Float[Array, "lanes"]:
        return self.ending[0, :, 0]


def substring_id(spans: Spans, start: Array, length: Array) -> Array:
    index = take(spans.first, start) + length - 1
    return jnp.where(index < take(spans.first, start + 1), take(spans.ids, index), 0)


def inside(automaton: Automaton, weights: Weights, block: Block, width: int) -> Chart:
    transitions = edge_weights(automaton, weights, block).sum(-1)
    nodes, longest = transitions.shape[-1], greatest(block.length)

    def step(done: Array, chart: Chart) -> Chart:
        position = longest - done
        starting = _arcs_from(position, chart.ending, automaton, weights, block)
        finished = jnp.where(position == block.length, 0.0, IMPOSSIBLE)
        starting = jnp.where(jnp.arange(nodes) == 0, finished[:, None], starting)
        shift, onward = scaled(starting)
        into = take(transitions, _marks(block, position))
        ending = sum(into[..., node] * weight[:, None] for node, weight in enumerate(columns(onward)))
        ending = jnp.maximum(shift + jnp.log(ending), IMPOSSIBLE)
        return Chart(
            *(write_row(rows, position, row) for rows, row in zip(chart, (starting, ending), strict=True))
        )

    empty = jnp.full((width + _TILE + 1, len(block.start), nodes), IMPOSSIBLE, jnp.float32)
    return lax.fori_loop(0, longest + 1, step, Chart(empty, empty))


def _arcs_from(position: Array, ending: Array, automaton: Automaton, weights: Weights, block: Block) -> Array:
    """The log-sum over the arcs that start at `position`, for each lane and node."""
    first, reach = block.spans_from(position)
    if block.annotations is not None:
        room = take(block.annotations.room, block.start + position)
        reach = jnp.where(room > 0, jnp.minimum(reach, room), reach)

    def tile(number: Array, sums: tuple[Array, Array]) -> tuple[Array, Array]:
        emissions, rests = [], []
        for shorter in (number * _TILE + offset for offset in range(_TILE)):
            ids = jnp.where(shorter < reach, take(block.spans.ids, first + shorter), 0)
            emissions.append(take(weights.emission, ids))
            rests.append(jnp.where(emissions[-1] > 0, read_row(ending, position + 1 + shorter), IMPOSSIBLE))
        shift = functools.reduce(jnp.maximum, rests, sums[0])
        terms = zip((sums[1], *emissions), (sums[0], *rests), strict=True)
        return shift, functools.reduce(jnp.add, (weight * jnp.exp(rest - shift) for weight, rest in terms))

    nothing = jnp.full_like(ending[0], IMPOSSIBLE), jnp.zeros_like(ending[0])
    shift, mass = lax.fori_loop(0, (greatest(reach) + _TILE - 1) // _TILE, tile, nothing)
    allowed = mass > 0
    if block.annotations is not None:  # The cuts inside an existing table cannot be held.
        allowed &= ~((room > 0)[:, None] & automaton.hides_cuts)
    return jnp.where(allowed, shift + jnp.log(mass), IMPOSSIBLE)


class _Walker(NamedTuple):
    node: Int[Array, "lanes"]
    since: Int[Array, "lanes"]  # where its arc began; NOWHERE after the finish
    total: Float[Array, "lanes"]  # the log-sum of the arcs that it could take
    left: Float[Array, "lanes"]  # the share of that sum still to pass before the arc ends
    path: Int[Array, "positions lanes"]


def sample_paths(
    seed: Seed, automaton: Automaton, weights: Weights, block: Block, chart: Chart
) -> Int[Array, "positions lanes"]:
    """The edge that is taken at each position, or 0 inside an arc. `seed` has an entry for each lane."""
    edges, lanes = edge_weights(automaton, weights, block), jnp.arange(len(block.start))
    transitions, between = edges.sum(-1), take(automaton.between, block.kind)

    def step(position: Array, at: _Walker) -> _Walker:
        going = at.since < NOWHERE
        ids = substring_id(block.spans, block.start + at.since, position - at.since)
        emission = take(weights.emission, (ids, at.node))
        rest = take(chart.ending, (position, lanes, at.node))
        left = at.left - jnp.where(emission > 0, emission * jnp.exp(rest - at.total), 0.0)
        turns, here, mark = going & (left < 0), fold(seed, position), _marks(block, position)
        starting = read_row(chart.starting, position)
        node = choose(fold(here, 0), columns(take(transitions, (mark, at.node)) * scaled(starting)[1]))
        edge = take(
            between, (at.node, node, choose(fold(here, 1), columns(take(edges, (mark, at.node, node)))))
        )
        total = take(starting, (lanes, node))
        # Rounding must not carry the draw past the last possible arc.
        draw = uniform(fold(here, 2)) * (1 - 1e-6 * (16 + jnp.abs(total)))
        turned = node, jnp.where(node > 0, position, NOWHERE), total, draw
        onward = (jnp.where(turns, *pair) for pair in zip(turned, (*at[:3], left), strict=True))
        return _Walker._make([*onward, write_row(at.path, position, jnp.where(turns, edge, 0))])

    since = jnp.where((block.length > 0) & (chart.total > IMPOSSIBLE / 2), 0, NOWHERE)
    none = jnp.zeros(len(lanes), jnp.float32)
    start = _Walker(0 * lanes, since, none, none - jnp.inf, jnp.zeros(chart.ending.shape[:2], jnp.int32))
    return lax.fori_loop(0, greatest(block.length) + 1, step, start).path


def edge_weights(
    automaton: Automaton, weights: Weights, block: Block
) -> Float[Array, "marks nodes nodes parallel"]:
    between = take(automaton.between, block.kind)
    allowed = (between > 0)[None]
    if block.annotations is not None:
        cuts = take(automaton.cuts, between)
        allowed &= jnp.stack([{FREE: cuts | True, CUT: cuts, UNCUT: ~cuts}[mark] for mark in range(3)])
    return jnp.where(allowed, jnp.exp(jnp.maximum(take(weights.log_edge, between), _FAINTEST)), 0.0)


def _marks(block: Block, position: Array) -> Array:
    if block.annotations is None:
        return jnp.zeros(1, jnp.int32)
    within = (position > 0) & (position < block.length)
    return jnp.where(within, take(block.annotations.mark, block.start + position), FREE)


def scaled(
    scores: Float[Array, "lanes nodes"],
) -> tuple[Float[Array, "lanes 1"], Float[Array, "lanes nodes"]]:
    """Each lane's best score, and its probabilities relative to that."""
    shift = functools.reduce(jnp.maximum, columns(scores))[:, None]
    return shift, jnp.where(scores > IMPOSSIBLE / 2, jnp.exp(jnp.maximum(scores - shift, _FAINTEST)), 0.0)

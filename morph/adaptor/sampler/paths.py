"""Draws a path through the automaton for each string of a block, from the posterior that its chart holds."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.sampler.chart import Block, Chart, Weights, edge_weights, edges_between, emitted, marks
from morph.adaptor.sampler.loops import (
    Seed,
    choose,
    columns,
    fold,
    in_tiles,
    read_row,
    read_rows,
    repeat,
    take,
    uniform,
    write_row,
    write_rows,
)
from morph.adaptor.sampler.tiling import Tiling


class _Walker(NamedTuple):
    node: Int[Array, "batch"]
    first: Int[Array, "batch"]  # plus a position, the place of the id of the span from its arc's start
    last: Int[Array, "batch"]  # the last position at which the arc can end; -1 after the finish
    log_scale: Float[Array, "batch"]  # of the position after the arc's start
    left: Float[Array, "batch"]  # the weight of the arcs still to pass before its own ends


def sample_paths(
    seed: Seed, automaton: Automaton, weights: Weights, block: Block, chart: Chart, width: int, tiling: Tiling
) -> Int[Array, "positions batch"]:
    """The edge that each string takes at each position up to `width`, or 0 inside an arc.

    `seed` has an entry for each string of `block`. `chart` is from `inside`, given the other arguments.
    """
    edges = edge_weights(automaton, weights, block)
    moves = _sample_moves(fold(seed, 0), automaton, weights, block, chart, edges.sum(-1), tiling)
    between, running = edges_between(automaton, block), jnp.cumsum(edges, -1).reshape(-1, edges.shape[-1])

    def step(start: Array, paths: Array) -> Array:
        """Chooses among the parallel edges of each move."""
        move, position = (
            read_rows(moves, start, tiling.positions),
            start + jnp.arange(tiling.positions)[:, None],
        )
        *others, total = columns(take(running, move))
        target = uniform(fold(fold(seed, 1), position)) * total
        parallel = sum((so_far < target).astype(jnp.int32) for so_far in others)
        edge = take(jnp.tile(between.ravel(), len(edges)), move * edges.shape[-1] + parallel)
        return write_rows(paths, start, jnp.where(move >= 0, edge, 0))

    paths = jnp.zeros((width + 1, len(seed)), jnp.int32)
    return in_tiles(block.length + 1, width + 1, tiling.positions, step, paths)


def _sample_moves(
    seed: Seed,
    automaton: Automaton,
    weights: Weights,
    block: Block,
    chart: Chart,
    transitions: Float[Array, "marks nodes nodes"],
    tiling: Tiling,
) -> Int[Array, "positions batch"]:
    """Where an arc ends, the flat index of the transition to the next; elsewhere -1."""
    strings, nodes = jnp.arange(len(block.start)), transitions.shape[-1]

    def step(position: Array, state: tuple[_Walker, Array]) -> tuple[_Walker, Array]:
        at, moves = state
        ids = take(block.spans.ids, at.first + position)
        rest = take(chart.ending, (position, strings, at.node)) * chart.gain(at.log_scale, position)
        weight = emitted(take(weights.emission, (ids, at.node)), take(automaton.joins, at.node))
        left = at.left - weight * rest
        turns, here = (position <= at.last) & (left < 0), fold(seed, position)
        source = marks(block, position) * nodes + at.node
        node = choose(
            fold(here, 0), columns(take(transitions.reshape(-1, nodes), source) * chart.onward(position))
        )
        # Rounding must not carry the draw past the last possible arc.
        draw = uniform(fold(here, 1)) * (1 - 2e-5) * take(chart.starting, (position, strings, node))
        first, reach = block.spans_from(position)
        last = jnp.where(node > 0, position + reach, -1)
        turned = _Walker(node, first - position - 1, last, read_row(chart.log_scale, position + 1), draw)
        onward = (jnp.where(turns, *pair) for pair in zip(turned, at._replace(left=left), strict=True))
        return _Walker._make(onward), write_row(moves, position, jnp.where(turns, source * nodes + node, -1))

    last = jnp.where((block.length > 0) & (chart.total > -jnp.inf), 0, -1)
    none = jnp.zeros(len(strings), jnp.float32)
    start = _Walker(0 * strings, 0 * strings, last, none, none - jnp.inf), jnp.full(chart.log_scale.shape, -1)
    return repeat(block.length + 1, tiling.stride, step, start)[1]

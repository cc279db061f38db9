"""Turns paths through the automaton into trees: which tables are opened, and who their children are."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Int

from morph.adaptor.grammar.automaton import NO_TAG, Automaton
from morph.adaptor.sampler.chart import Block
from morph.adaptor.sampler.loops import NOWHERE, greatest, put, read_row, take, where_or_nowhere, write_row


class Constituent(NamedTuple):
    edge: Int[Array, "n"]  # the one that starts it
    depth: Int[Array, "n"]
    start: Int[Array, "n"]
    length: Int[Array, "n"]
    first: Int[Array, "n"]  # its first child; NOWHERE if it is an arc, not a new table
    sibling: Int[Array, "n"]  # the next child of its parent, or NOWHERE


class Trees(NamedTuple):
    """Each position, depth and lane is a place where a constituent may start."""

    paths: Int[Array, "positions lanes"]
    start: Int[Array, "lanes"]
    place: Int[Array, "constituents"]
    length: Int[Array, "positions depths lanes"]
    sibling: Int[Array, "positions depths lanes"]
    total: Int[Array, ""]
    first: Int[Array, "depths lanes"]  # the leftmost constituent so far at each depth
    stop: Int[Array, "depths lanes"]  # where the next to its left ends

    def constituents(self, automaton: Automaton, index: Int[Array, "n"]) -> Constituent:
        place, (depths, lanes) = take(self.place, index), self.first.shape
        row, lane = lax.div(place, lanes), lax.rem(place, lanes)
        position, depth = lax.div(row, depths), lax.rem(row, depths)
        edge = take(self.paths, (position, lane))
        opens = (index != NOWHERE) & (take(automaton.tags, (edge, depth + 1), NO_TAG) != NO_TAG)
        length, sibling = (take(field.ravel(), place) for field in (self.length, self.sibling))
        first = where_or_nowhere(opens, index + 1)
        return Constituent(edge, depth, take(self.start, lane) + position, length, first, sibling)


def trees_of(automaton: Automaton, block: Block, paths: Int[Array, "positions lanes"]) -> Trees:
    """Reads from right to left, so that a table's children are all known by the edge that opens it."""
    longest, depths = greatest(block.length), jnp.shape(automaton.tags)[1]
    depth = jnp.arange(depths)[:, None]
    begins = jnp.asarray(automaton.tags) != NO_TAG
    counts = begins.sum(1)
    highest = jnp.where(begins.any(1), begins.argmax(1), depths)

    def step(done: Array, trees: Trees) -> Trees:
        position = longest - 1 - done
        edge = read_row(paths, position)
        top, made = take(highest, edge), take(counts, edge)
        ends = trees.total + jnp.cumsum(made)
        index = where_or_nowhere((depth >= top) & (depth < top + made), ends - made + depth - top)
        return trees._replace(
            place=put(trees.place, index.ravel(), position * index.size + jnp.arange(index.size)),
            length=write_row(trees.length, position, trees.stop - position),
            sibling=write_row(trees.sibling, position, trees.first),
            total=ends[-1],
            first=jnp.where(depth == top, index, where_or_nowhere(depth < top, trees.first)),
            stop=jnp.where(depth >= top, position, trees.stop),
        )

    stop = jnp.broadcast_to(block.length, (depths, len(block.length)))
    empty = jnp.zeros((len(paths), *stop.shape), jnp.int32)
    first = jnp.full_like(stop, NOWHERE)
    start = Trees(paths, block.start, empty.ravel(), empty, empty, jnp.int32(0), first, stop)
    return lax.fori_loop(0, longest, step, start)

"""Turns paths through the automaton into trees: which tables are opened, and who their children are."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Int

from morph.adaptor.automaton import NO_TAG, Automaton
from morph.adaptor.chart import Block
from morph.adaptor.loops import NOWHERE, greatest, put, take, where_or_nowhere


class Constituent(NamedTuple):
    edge: Int[Array, "n"]  # the one that starts it
    depth: Int[Array, "n"]
    start: Int[Array, "n"]
    length: Int[Array, "n"]
    first: Int[Array, "n"]  # its first child; NOWHERE if it is an arc, not a new table
    sibling: Int[Array, "n"]  # the next child of its parent, or NOWHERE


class Trees(NamedTuple):
    rows: Int[Array, "constituents fields"]  # packed, as one scatter of rows costs less than six of numbers
    total: Int[Array, ""]
    first: Int[Array, "depths lanes"]  # the leftmost constituent so far at each depth
    stop: Int[Array, "depths lanes"]  # where the next to its left ends

    def constituents(self, index: Int[Array, "n"]) -> Constituent:
        return Constituent(*take(self.rows, index, NOWHERE).T)


def trees_of(automaton: Automaton, block: Block, paths: Int[Array, "positions lanes"]) -> Trees:
    """Reads from right to left, so that a table's children are all known by the edge that opens it."""
    longest, depths = greatest(block.length), jnp.shape(automaton.tags)[1]
    depth = jnp.arange(depths)[:, None]
    begins = jnp.asarray(automaton.tags) != NO_TAG
    counts = begins.sum(1)
    highest = jnp.where(begins.any(1), begins.argmax(1), depths)

    def step(done: Array, trees: Trees) -> Trees:
        position = longest - 1 - done
        edge = take(paths, position)
        top, made = take(highest, edge), take(counts, edge)
        ends = trees.total + jnp.cumsum(made)
        begun = (depth >= top) & (depth < top + made)
        index = where_or_nowhere(begun, ends - made + depth - top)
        child = where_or_nowhere(depth < top + made - 1, index + 1)
        row = Constituent(edge, depth, block.start + position, trees.stop - position, child, trees.first)
        rows = put(trees.rows, index, jnp.stack(jnp.broadcast_arrays(*row), -1))
        first = jnp.where(depth == top, index, where_or_nowhere(depth < top, trees.first))
        return Trees(rows, ends[-1], first, jnp.where(depth >= top, position, trees.stop))

    rows = jnp.zeros((paths.size * depths, len(Constituent._fields)), jnp.int32)
    stop = jnp.broadcast_to(block.length, (depths, len(block.length)))
    return lax.fori_loop(0, longest, step, Trees(rows, jnp.int32(0), jnp.full_like(stop, NOWHERE), stop))

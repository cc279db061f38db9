"""Turns paths through the automaton into trees: which tables are opened, and who their children are."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Int

from morph.adaptor.grammar.automaton import NO_TAG, Automaton
from morph.adaptor.sampler.chart import Block
from morph.adaptor.sampler.loops import (
    NOWHERE,
    bisect,
    in_tiles,
    read_rows,
    take,
    where_or_nowhere,
    write_rows,
)
from morph.adaptor.sampler.tiling import Tiling


class Constituent(NamedTuple):
    edge: Int[Array, "n"]  # the one that starts it
    depth: Int[Array, "n"]
    start: Int[Array, "n"]
    length: Int[Array, "n"]
    first: Int[Array, "n"]  # its first child; NOWHERE if it is an arc, not a new table
    sibling: Int[Array, "n"]  # the next child of its parent, or NOWHERE


class Trees(NamedTuple):
    """A tree for each string. Their constituents are numbered string by string, each before its children."""

    paths: Int[Array, "positions batch"]
    begun: Int[Array, "positions batch depths"]  # constituents, up to this position and this depth
    start: Int[Array, "batch"]
    length: Int[Array, "batch"]
    bounds: Int[Array, "batch+1"]  # where the numbers of each string begin

    @property
    def total(self) -> Int[Array, ""]:
        """The number of constituents."""
        return self.bounds[-1]

    @property
    def first(self) -> Int[Array, "batch"]:
        """The first constituent of each string, or NOWHERE if it has no tree."""
        return where_or_nowhere(self.bounds[1:] > self.bounds[:-1], self.bounds[:-1])

    def constituents(self, automaton: Automaton, index: Int[Array, "n"]) -> Constituent:
        """The constituents with the numbers `index`. Those at NOWHERE are meaningless, and have no child."""
        positions, strings, depths = self.begun.shape
        string = bisect(lambda string: take(self.bounds, string + 1) <= index, strings - 1)
        offset, length = take(self.bounds, string), take(self.length, string)

        def begun(position: Array, depth: Array | int = depths - 1) -> Array:
            return offset + take(self.begun.ravel(), (position * strings + string) * depths + depth)

        def first_beyond(count: Array, depth: Array | int = depths - 1) -> Array:
            return bisect(
                lambda position: (position < length) & (begun(position, depth) <= count), positions - 1
            )

        position = first_beyond(index)
        edge, tagged = take(self.paths, (position, string)), jnp.asarray(automaton.tags) != NO_TAG
        deeper = begun(position) - 1 - index  # constituents that the same edge starts
        depth = take(depths - 1 - tagged[:, ::-1].argmax(1), edge) - deeper
        stop = first_beyond(begun(position, depth), depth)
        beside = (stop < length) & (take(tagged.argmax(1), take(self.paths, (stop, string))) == depth)
        first = where_or_nowhere((index != NOWHERE) & (deeper > 0), index + 1)
        start = take(self.start, string) + position
        return Constituent(
            edge, depth, start, stop - position, first, where_or_nowhere(beside, begun(stop - 1))
        )


def trees_of(
    automaton: Automaton, block: Block, paths: Int[Array, "positions batch"], tiling: Tiling
) -> Trees:
    """The trees of the strings of `block`, given the edge that each takes at each position."""
    begins = jnp.cumsum(jnp.asarray(automaton.tags) != NO_TAG, 1, jnp.int32)

    def step(start: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        begun, before = state
        new = before + jnp.cumsum(take(begins, read_rows(paths, start, tiling.positions)), 0)
        return write_rows(begun, start, new.astype(begun.dtype)), new[-1]

    empty = jnp.zeros((*paths.shape, begins.shape[1]), jnp.int16)
    begun, counts = in_tiles(
        block.length, len(paths), tiling.positions, step, (empty, empty[0].astype(jnp.int32))
    )
    return Trees(paths, begun, block.start, block.length, jnp.cumsum(jnp.pad(counts[:, -1], (1, 0))))

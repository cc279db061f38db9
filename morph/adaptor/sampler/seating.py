"""The Chinese restaurants: tables, their labels, and how a block leaves and sits down again.

A word is a table of kind 0 with one customer. A table's label is a linked list of children. A child either
is a customer at a table of a lower kind or spells a string of the lexicon.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from morph.adaptor.sampler import urns
from morph.adaptor.sampler.chart import substring_id
from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    add,
    fold,
    in_chunks,
    indices_of,
    put,
    ranks,
    take,
    where_or_nowhere,
    while_any,
)
from morph.adaptor.sampler.problem import Problem
from morph.adaptor.sampler.trees import Trees

_CHUNK = 512


class Tables(NamedTuple):
    size: Int[Array, "tables"]  # its customers; the slot is free at 0
    first: Int[Array, "tables"]  # the first child of its label, or NOWHERE
    kind: Int[Array, "tables"]
    start: Int[Array, "tables"]  # a place in the text where its yield stands
    length: Int[Array, "tables"]
    substring: Int[Array, "tables"]


class Children(NamedTuple):
    length: Int[Array, "children"]  # the slot is free at 0
    sibling: Int[Array, "children"]  # the next in the label, or NOWHERE
    table: Int[Array, "children"]  # where it sits, or NOWHERE
    tag: Int[Array, "children"]
    spells: Int[Array, "children"]  # substring * nodes + node if it is of the lexicon, or NOWHERE


class Vacancies(NamedTuple):
    """The slots that were free when the sweep began."""

    slots: Int[Array, "slots"]
    used: Int[Array, ""]

    def ahead(self, rank: Array) -> Array:
        return take(self.slots, self.used + rank, NOWHERE)


class Seating(NamedTuple):
    """Tables and children, with the indexes that a sweep keeps over them."""

    tables: Tables
    children: Children
    discount: Float[Array, "kinds"]
    totals: Int[Array, "kinds 2"]  # customers and tables
    emission: Float[Array, "substrings nodes"]  # customers less discounted tables, or a rule's probability
    urns: urns.Urns
    free_tables: Vacancies
    free_children: Vacancies


def index_seating(
    problem: Problem, tables: Tables, children: Children, discount: Array, log_rule: Array
) -> Seating:
    lexicon, kinds, substrings = problem.lexicon, len(discount), problem.sizes.substrings
    emission = jnp.zeros((substrings, jnp.size(problem.automaton.joins)), jnp.float32)
    entries = where_or_nowhere(jnp.asarray(lexicon.node) > 0, lexicon.substring), lexicon.node
    seating = Seating(
        tables,
        children,
        discount,
        jnp.zeros((kinds, 2), jnp.int32),
        put(emission, entries, jnp.exp(take(log_rule, lexicon.rule))),
        urns.empty_urns(len(tables.size), substrings * kinds),
        Vacancies(indices_of(tables.size == 0), jnp.int32(0)),
        Vacancies(indices_of(children.length == 0), jnp.int32(0)),
    )
    occupied = (tables.size > 0) & (tables.kind > 0)
    listed = indices_of(occupied)

    def enter(index: Array, seating: Seating) -> Seating:
        slots = take(listed, index, NOWHERE)
        return _count(problem, _hang(seating, slots), slots, take(tables.size, slots), jnp.ones_like(slots))

    return in_chunks(occupied.sum(), 4 * _CHUNK, enter, seating)


def unseat(problem: Problem, seating: Seating, slots: Int[Array, "lanes"]) -> Seating:
    """Takes away the labels of the tables in `slots`, and those of any tables that this empties."""
    lanes = jnp.arange(len(slots))

    def push(stack: Array, height: Array, children: Array) -> tuple[Array, Array]:
        some = children != NOWHERE
        return put(stack, height + ranks(some), children), height + some.sum(dtype=jnp.int32)

    def leave(state: tuple[Seating, Array, Array]) -> tuple[Seating, Array, Array]:
        seating, stack, height = state
        tables, children = seating.tables, seating.children
        child = take(stack, where_or_nowhere(lanes < height, height - 1 - lanes), NOWHERE)
        table = take(children.table, child, NOWHERE)
        size = add(tables.size, table, -1)
        # Several customers may empty a table together. One of them wins a race to close it.
        empty = where_or_nowhere(take(size, table, 1) == 0, table)
        size = size.at[empty].min(-1 - lanes, mode="drop", wrap_negative_indices=False)
        closes = take(size, empty, 0) == -1 - lanes
        closed = where_or_nowhere(closes, table)
        seating = seating._replace(
            tables=tables._replace(size=add(size, closed, 1 + lanes)),
            children=children._replace(length=put(children.length, child, 0)),
        )
        onward = jnp.concatenate(
            [take(children.sibling, child, NOWHERE), take(tables.first, closed, NOWHERE)]
        )
        seating = _count(problem, seating, table, -jnp.ones_like(table), -closes.astype(jnp.int32))
        return seating, *push(stack, jnp.maximum(height - len(lanes), 0), onward)

    stack = jnp.zeros(len(slots) * problem.sizes.width, jnp.int32)
    start = seating, *push(stack, jnp.int32(0), take(seating.tables.first, slots, NOWHERE))
    return while_any(lambda state: state[-1], leave, start)[0]


def seat(seed: Seed, problem: Problem, seating: Seating, slots: Int[Array, "lanes"], trees: Trees) -> Seating:
    """Makes `trees` the labels of the tables in `slots`. With too few vacancies, leaves them without."""
    automaton, free = problem.automaton, seating.free_children
    fits = (free.ahead(trees.total) != NOWHERE) & (seating.free_tables.ahead(trees.total) != NOWHERE)

    def sit(index: Array, seating: Seating) -> Seating:
        new = trees.constituents(automaton, index)
        node, opens = take(automaton.target, new.edge), new.first != NOWHERE
        kind = jnp.where(opens, take(automaton.opens, (new.edge, new.depth)), take(automaton.joins, node))
        substring = substring_id(problem.spans, new.start, new.length)
        dish = where_or_nowhere((kind > 0) & ~opens & (index != NOWHERE), _dish(seating, kind, substring))
        joined = urns.draw(fold(seed, index), seating.urns, dish, lambda table: _weight(seating, table))
        table = jnp.where(opens, seating.free_tables.ahead(ranks(opens)), joined)
        # By way of the draw, or XLA copies the urns to overlap the two.
        opened = where_or_nowhere(opens, table)
        fields = Tables(0 * kind, free.ahead(new.first), kind, new.start, new.length, substring)
        tables = Tables(
            *(put(old, opened, values) for old, values in zip(seating.tables, fields, strict=True))
        )
        spells = where_or_nowhere(kind == 0, substring * jnp.size(automaton.joins) + node)
        tag = take(automaton.tags, (new.edge, new.depth))
        child = Children(new.length, free.ahead(new.sibling), table, tag, spells)
        seating = seating._replace(
            tables=tables._replace(size=add(tables.size, table, 1)),
            children=Children(
                *(put(a, free.ahead(index), b) for a, b in zip(seating.children, child, strict=True))
            ),
            free_tables=seating.free_tables._replace(used=seating.free_tables.used + opens.sum()),
        )
        return _count(problem, _hang(seating, opened), table, jnp.ones_like(table), opens.astype(jnp.int32))

    seating = in_chunks(trees.total * fits, min(_CHUNK, 4 * len(slots)), sit, seating)
    first = put(seating.tables.first, slots, where_or_nowhere(fits, free.ahead(trees.first[0])))
    used = jnp.where(fits, free.used + trees.total, len(free.slots))
    return seating._replace(
        tables=seating.tables._replace(first=first), free_children=free._replace(used=used)
    )


def _dish(seating: Seating, kind: Array, substring: Array) -> Array:
    return substring * len(seating.discount) + kind


def _weight(seating: Seating, slots: Array) -> Array:
    size = take(seating.tables.size, slots)
    return jnp.maximum(size - take(seating.discount, take(seating.tables.kind, slots)), 0.0)


def _hang(seating: Seating, slots: Array) -> Seating:
    kind, substring = take(seating.tables.kind, slots), take(seating.tables.substring, slots)
    shared = where_or_nowhere(substring > 0, slots)
    return seating._replace(urns=urns.hang(seating.urns, shared, _dish(seating, kind, substring)))


def _count(problem: Problem, seating: Seating, slots: Array, customers: Array, tables: Array) -> Seating:
    """Updates the indexes for a change in the customers at `slots`, and in whether they are open."""
    kind, substring = take(seating.tables.kind, slots, NOWHERE), take(seating.tables.substring, slots, 0)
    change = customers - tables * take(seating.discount, kind)
    at_nodes = jnp.where(kind[:, None] == problem.automaton.joins, change[:, None], 0.0)
    return seating._replace(
        totals=add(seating.totals, kind, jnp.stack([customers, tables], -1)),
        emission=add(seating.emission, where_or_nowhere(substring > 0, substring), at_nodes),
        urns=urns.reweigh(seating.urns, slots, change),
    )

"""The Chinese restaurants: tables, their labels, and how a block leaves and sits down again.

A word is a table of kind 0 with one customer. A table's label is a linked list of children. A child either
is a customer at a table of a lower kind or spells a string of the lexicon.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Int

from morph.adaptor.sampler import urns
from morph.adaptor.sampler.chart import GRAIN, substring_id
from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    add,
    drain,
    fold,
    in_chunks,
    indices_of,
    put,
    ranks,
    take,
    where_or_nowhere,
)
from morph.adaptor.sampler.problem import Problem
from morph.adaptor.sampler.trees import Trees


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


class Seating(NamedTuple):
    """Tables and children, with the indexes that a sweep keeps over them.

    A sweep redraws every label, so it writes new children from slot 0 on. The old ones are numbered after
    the last slot until it ends.
    """

    tables: Tables
    children: Children
    old_children: Children
    discount: Int[Array, "kinds"]  # in grains
    totals: Int[Array, "kinds 2"]  # customers and tables
    emission: Int[Array, "substrings nodes"]  # customers less discounted tables, or a rule's probability
    urns: urns.Urns
    vacancies: Int[Array, "tables"]  # the slots that were free when the sweep began
    opened: Int[Array, ""]  # tables, since then
    written: Int[Array, ""]  # children, likewise; all the slots, if there were too few of either


def index_seating(
    problem: Problem, tables: Tables, children: Children, discount: Array, log_rule: Array
) -> Seating:
    """Indexes `tables` and their `children`, under each kind's `discount` and each rule's `log_rule`."""
    lexicon, kinds, substrings = problem.lexicon, len(discount), problem.sizes.substrings
    emission = jnp.zeros((substrings, jnp.size(problem.automaton.joins)), jnp.int32)
    entries = where_or_nowhere(jnp.asarray(lexicon.node) > 0, lexicon.substring), lexicon.node
    seating = Seating(
        tables._replace(first=where_or_nowhere(tables.size > 0, _after(len(children.length), tables.first))),
        jax.tree.map(jnp.zeros_like, children),
        children,
        jnp.round(discount * GRAIN).astype(jnp.int32),
        jnp.zeros((kinds, 2), jnp.int32),
        put(emission, entries, lax.bitcast_convert_type(jnp.exp(take(log_rule, lexicon.rule)), jnp.int32)),
        urns.empty_urns(len(tables.size), substrings * kinds),
        indices_of(tables.size == 0),
        jnp.int32(0),
        jnp.int32(0),
    )
    occupied = (tables.size > 0) & (tables.kind > 0)
    listed = indices_of(occupied)

    def enter(index: Array, seating: Seating) -> Seating:
        slots = take(listed, index, NOWHERE)
        seating = _hang(problem, seating, slots)
        return _count(problem, seating, slots, take(tables.size, slots), jnp.ones_like(slots))

    return in_chunks(occupied.sum(), problem.sizes.tiling.children, enter, seating)


def following(
    sibling: Callable[[Array], Array], child: Int[Array, "n"], count: int
) -> tuple[Int[Array, "count n"], Int[Array, "n"]]:
    """The `count` children from each `child` on, by their `sibling`s, and the one after those."""
    run = [child]
    for _ in range(count):
        run.append(sibling(run[-1]))
    return jnp.stack(run[:-1]), run[-1]


def unseat(problem: Problem, seating: Seating, slots: Int[Array, "block"]) -> Seating:
    """`seating` without the labels of the tables in `slots`, or those of any tables that this empties."""
    old, new, tiling = seating.old_children, seating.children, problem.sizes.tiling
    room = len(new.length)

    def sibling(child: Array) -> Array:
        earlier = _after(room, take(old.sibling, child - room, NOWHERE))
        return jnp.where(child < room, take(new.sibling, child), earlier)

    def leave(tasks: list[Array], seating: Seating) -> tuple[list[Array], Seating]:
        run, rest = following(sibling, tasks[0], tiling.siblings)
        tables, children, child, ticket = (
            seating.tables,
            seating.children,
            run.ravel(),
            -1 - jnp.arange(run.size),
        )
        table = jnp.where(child < room, take(new.table, child), take(old.table, child - room, NOWHERE))
        size = add(tables.size, table, -1)
        # Several customers may empty a table together. One of them wins a race to close it.
        empty = where_or_nowhere(take(size, table, 1) == 0, table)
        size = size.at[empty].min(ticket, mode="drop", wrap_negative_indices=False)
        closes = take(size, empty, 0) == ticket
        closed = where_or_nowhere(closes, table)
        seating = seating._replace(
            tables=tables._replace(size=add(size, closed, -ticket)),
            children=children._replace(length=put(children.length, child, 0)),
        )
        seating = _count(problem, seating, table, -jnp.ones_like(table), -closes.astype(jnp.int32))
        return [jnp.concatenate([take(tables.first, closed, NOWHERE), rest])], seating

    first = take(seating.tables.first, slots, NOWHERE)
    return drain([first], len(slots) * problem.sizes.width, tiling.labels, leave, seating)


def label(
    seed: Seed, problem: Problem, seating: Seating, slots: Int[Array, "batch"], trees: Trees
) -> Seating:
    """`seating` with `trees` as the labels of the tables in `slots`; with too few vacancies, with none.

    `seed` draws a table for each child that opens none. Nobody sees a child until `seat` has counted it.
    """
    automaton, tiling, room = problem.automaton, problem.sizes.tiling, len(seating.children.length)
    fits = (seating.written + trees.total < room) & (_vacancy(seating, trees.total) != NOWHERE)

    def write(index: Array, so_far: Seating) -> Seating:
        new, slot = trees.constituents(automaton, index), _after(seating.written, index)
        node, opens = take(automaton.target, new.edge), new.first != NOWHERE
        kind = jnp.where(opens, take(automaton.opens, (new.edge, new.depth)), take(automaton.joins, node))
        substring = substring_id(problem.spans, new.start, new.length)
        dish = where_or_nowhere((kind > 0) & ~opens & (index != NOWHERE), _dish(seating, kind, substring))

        def weight(table: Array) -> Array:
            return jnp.maximum(take(seating.tables.size, table) * GRAIN - take(seating.discount, kind), 0)

        joined = urns.draw(fold(seed, slot), seating.urns, dish, weight, tiling.levels)
        opened = _vacancy(so_far, ranks(opens))
        fields = _after(seating.written, new.first), kind, new.start, new.length, substring
        tables = (put(old, opened, values) for old, values in zip(so_far.tables[1:], fields, strict=True))
        spells = where_or_nowhere(kind == 0, substring * jnp.size(automaton.joins) + node)
        tag, sibling = take(automaton.tags, (new.edge, new.depth)), _after(seating.written, new.sibling)
        child = Children(new.length, sibling, jnp.where(opens, opened, joined), tag, spells)
        return so_far._replace(
            tables=Tables(so_far.tables.size, *tables),
            children=Children(
                *(put(old, slot, values) for old, values in zip(so_far.children, child, strict=True))
            ),
            opened=so_far.opened + opens.sum(),
        )

    labelled = in_chunks(trees.total * fits, tiling.children, write, seating)
    first = put(labelled.tables.first, slots, where_or_nowhere(fits, _after(seating.written, trees.first)))
    written = jnp.where(fits, seating.written + trees.total, room)
    return labelled._replace(tables=labelled.tables._replace(first=first), written=written)


def seat(problem: Problem, seating: Seating, before: Seating) -> Seating:
    """`seating`, with the tables and the customers counted that `label` has added since `before`."""
    size = problem.sizes.tiling.children

    def open_table(index: Array, seating: Seating) -> Seating:
        return _hang(problem, seating, _vacancy(before, index))

    def sit(index: Array, seating: Seating) -> Seating:
        table = take(seating.children.table, before.written + index, NOWHERE)
        size = add(seating.tables.size, table, 1)
        opens = take(size, table) == 1  # a new table has one customer, and an old one had some
        seating = seating._replace(tables=seating.tables._replace(size=size))
        return _count(problem, seating, table, jnp.ones_like(table), opens.astype(jnp.int32))

    seating = in_chunks(seating.opened - before.opened, size, open_table, seating)
    fitted = seating.written < len(seating.children.length)
    return in_chunks((seating.written - before.written) * fitted, size, sit, seating)


def _after(count: Array | int, index: Array) -> Array:
    return jnp.minimum(count + index, NOWHERE)


def _vacancy(seating: Seating, rank: Array) -> Array:
    return take(seating.vacancies, seating.opened + rank, NOWHERE)


def _dish(seating: Seating, kind: Array, substring: Array) -> Array:
    return substring * len(seating.discount) + kind


def _hang(problem: Problem, seating: Seating, slots: Array) -> Seating:
    kind, substring = take(seating.tables.kind, slots), take(seating.tables.substring, slots)
    shared, dish = where_or_nowhere(substring > 0, slots), _dish(seating, kind, substring)
    return seating._replace(urns=urns.hang(seating.urns, shared, dish, problem.sizes.tiling.levels))


def _count(problem: Problem, seating: Seating, slots: Array, customers: Array, tables: Array) -> Seating:
    """Updates the indexes for a change in the customers at `slots`, and in whether they are open."""
    kind, substring = take(seating.tables.kind, slots, NOWHERE), take(seating.tables.substring, slots, 0)
    change = customers * GRAIN - tables * take(seating.discount, kind)
    at_nodes = jnp.where(kind[:, None] == problem.automaton.joins, change[:, None], 0)
    return seating._replace(
        totals=add(seating.totals, kind, jnp.stack([customers, tables], -1)),
        emission=add(seating.emission, where_or_nowhere(substring > 0, substring), at_nodes),
        urns=urns.reweigh(seating.urns, slots, change, problem.sizes.tiling.levels),
    )

"""Draws one of the tables that serve a dish, in proportion to its weight, whatever their number.

A dish is a kind with a yield. Its tables form a digital search tree: a table hangs on the first free hook
that the digits of its slot number lead to, so no tree is deeper than those numbers are long. Each hook knows
the weight below it, as an integer, so that sums are exact in any order. Tables that empty stay in place,
weightless, until the trees are planted again.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import jax.numpy as jnp
from jaxtyping import Array, Int

from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    add,
    choose,
    columns,
    fold,
    put,
    take,
    where_or_nowhere,
    while_any,
)

State = TypeVar("State", bound=tuple)

_FAN_BITS = 3
_FAN = 2**_FAN_BITS


class Urns(NamedTuple):
    """Each table has _FAN hooks; after all of those comes a hook for each dish."""

    table: Int[Array, "hooks"]  # what hangs on each hook, or NOWHERE
    below: Int[Array, "tables*fan"]
    path: Int[Array, "tables levels"]  # the hooks above each table, then NOWHERE


def empty_urns(tables: int, dishes: int) -> Urns:
    """Urns with nothing in them, for `tables` slots and `dishes` dishes."""
    hooks = jnp.full(tables * _FAN + dishes, NOWHERE, jnp.int32)
    paths = jnp.full((tables, math.ceil(math.log(tables, _FAN))), NOWHERE, jnp.int32)
    return Urns(hooks, jnp.zeros(tables * _FAN, jnp.int32), paths)


def hang(urns: Urns, tables: Int[Array, "n"], dishes: Int[Array, "n"], stride: int = 1) -> Urns:
    """`urns` with `tables` added under their `dishes`, weightless. `stride` levels are tried at a time."""
    levels = jnp.arange(urns.path.shape[1])

    def descend(state: tuple[Array, ...]) -> tuple[Array, ...]:
        hanging, path, level, free, hook = state
        # Of the tables that reach a free hook together, the least takes it.
        hanging = hanging.at[free].min(tables, mode="drop", wrap_negative_indices=False)
        holder = take(hanging, hook)
        digit = tables >> level * _FAN_BITS & _FAN - 1
        hook = where_or_nowhere((hook != NOWHERE) & (holder != tables), holder * _FAN + digit)
        path = jnp.where(levels == level, hook[:, None], path)
        return hanging, path, level + 1, if_free(hanging, hook), hook

    def if_free(hanging: Array, hook: Array) -> Array:
        return where_or_nowhere(take(hanging, hook) == NOWHERE, hook)

    top = where_or_nowhere(tables != NOWHERE, len(urns.below) + dishes)
    start: tuple[Array, ...] = (
        urns.table,
        jnp.full((len(tables), len(levels)), NOWHERE),
        jnp.int32(0),
        if_free(urns.table, top),
        top,
    )
    hanging, path, *_ = _downwards(
        len(levels) + 1, stride, lambda state: state[-1] != NOWHERE, descend, start
    )
    return Urns(hanging, urns.below, put(urns.path, tables, path))


def reweigh(urns: Urns, tables: Int[Array, "n"], change: Int[Array, "n"], stride: int = 1) -> Urns:
    """`urns` with `change` added to the weights of `tables`, on `stride` levels at a time."""
    change, path, below = jnp.where(tables != NOWHERE, change, 0), take(urns.path, tables), urns.below
    for level in range(0, path.shape[1], stride):
        below = add(below, path[:, level : level + stride], change[:, None])
    return urns._replace(below=below)


def draw(
    seed: Seed, urns: Urns, dishes: Int[Array, "n"], weight: Callable[[Array], Array], stride: int = 1
) -> Int[Array, "n"]:
    """A table of `urns` for each of `dishes`, or NOWHERE if none serves it, each drawn by its own `seed`.

    `weight` gives the own weight of a table of each dish. `stride` levels are descended at a time.
    """

    def descend(state: tuple[Array, ...]) -> tuple[Array, ...]:
        seed, table, going = state
        weights = *columns(take(urns.below.reshape(-1, _FAN), table)), weight(table)
        option = choose(seed, [each.astype(jnp.float32) for each in weights])
        child = take(urns.table, where_or_nowhere(going & (option < _FAN), table * _FAN + option), NOWHERE)
        return fold(seed, 0), jnp.where(child != NOWHERE, child, table), child != NOWHERE

    top = take(urns.table, len(urns.below) + dishes, NOWHERE)
    start: tuple[Array, ...] = seed, top, top != NOWHERE
    return _downwards(urns.path.shape[1], stride, lambda state: state[-1], descend, start)[1]


def _downwards(
    levels: int, stride: int, going: Callable[[State], Array], descend: Callable[[State], State], state: State
) -> State:
    """Descends at most `levels` times. A `stride` that covers them all needs no check, and so no loop."""

    def turn(state: State) -> State:
        for _ in range(min(stride, levels)):
            state = descend(state)
        return state

    return turn(state) if stride >= levels else while_any(going, turn, state)

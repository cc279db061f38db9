"""Divides the tables of a level into blocks. This changes the draws, so it is the same on every device."""

from collections.abc import Callable

import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    State,
    ceil_div,
    fold,
    indices_of,
    repeat,
    take,
    where_or_nowhere,
)

_GROUP = 2**15  # strings that are sorted by length together, though never under 8 blocks or over 32


def in_blocks(
    seed: Seed,
    wanted: Bool[Array, "tables"],
    length: Int[Array, "tables"],
    block: int,
    most: Int[Array, ""],
    hands: Int[Array, ""],
    step: Callable[[Seed, Int[Array, "block"], State], State],
    state: State,
) -> State:
    """Folds `step` over blocks of the `wanted` tables, giving it a seed and their slots, padded with NOWHERE.

    A block has room for `block` tables, and holds no more than `most`. The tables are dealt like cards into
    `hands` hands, 15 at most, and each hand is sorted by `length` and cut into one block or more.
    """
    listed, room = indices_of(wanted), block * min(max(_GROUP // block, 8), 32)
    groups = ceil_div(wanted.sum(), room)

    def group(number: Array, state: State) -> State:
        # Neighbours in the list, which are often related words, go to different groups.
        index = number + groups * jnp.arange(room)
        slots = jnp.where(number < groups, take(listed, index, NOWHERE), NOWHERE)
        own_hands = jnp.maximum(ceil_div(hands, groups), 1)
        slots = _by_length(fold(fold(seed, 0), index), slots, length, own_hands)
        members = (slots != NOWHERE).sum()
        size = ceil_div(members, jnp.maximum(ceil_div(members, most), own_hands))

        def one(row: Array, state: State) -> State:
            places = where_or_nowhere(jnp.arange(block) < size, row * size + jnp.arange(block))
            return step(fold(fold(seed, 1 + number), row), take(slots, places, NOWHERE), state)

        return repeat(ceil_div(members, size), 1, one, state)

    return repeat(groups, 1, group, state)


def _by_length(seed: Seed, slots: Array, length: Array, hands: Array) -> Array:
    """Hand by hand, short to long, as a tile costs what its longest string does; ties in random order."""
    bits, index = (len(slots) - 1).bit_length(), jnp.arange(len(slots))
    hand = jnp.where(slots != NOWHERE, index % hands, 15)
    keys = (hand << 8 | take(length, slots)).astype(jnp.uint32) << 20 | seed >> 12
    keys = keys >> bits << bits | index.astype(jnp.uint32)
    return take(slots, (jnp.sort(keys, stable=False) % 2**bits).astype(jnp.int32))

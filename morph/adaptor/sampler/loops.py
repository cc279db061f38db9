"""Loops whose length depends on the data, and the cheap random numbers that are drawn inside them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, UInt32

State = TypeVar("State")
Seed = UInt32[Array, "..."]

NOWHERE = 2**30  # an index past every array: writes to it are dropped


@jax.custom_batching.custom_vmap
def greatest(values: Int[Array, "..."]) -> Int[Array, ""]:
    """The maximum, taken over any `vmap` axis too.

    A loop whose length differs along that axis would copy its whole state at each step. Every loop here
    does nothing for a lane that has finished, so they can all run as long as the longest.
    """
    return jnp.max(values)


@greatest.def_vmap
def _greatest_of_batch(size: int, batched: Any, values: Array) -> tuple[Array, bool]:
    return greatest(values), False


def while_any(going: Callable[[State], Array], step: Callable[[State], State], state: State) -> State:
    return lax.while_loop(lambda state: greatest(going(state).astype(jnp.int32)) > 0, step, state)


def in_chunks(
    count: Int[Array, ""], size: int, step: Callable[[Int[Array, "size"], State], State], state: State
) -> State:
    """Folds `step` over the indices below `count`, `size` at a time. The last are padded with NOWHERE."""

    def chunk(number: Array, state: State) -> State:
        indices = number * size + jnp.arange(size)
        return step(where_or_nowhere(indices < count, indices), state)

    return lax.fori_loop(0, greatest((count + size - 1) // size), chunk, state)


def where_or_nowhere(wanted: Bool[Array, "*n"], index: Int[ArrayLike, "*n"]) -> Int[Array, "*n"]:
    return jnp.where(wanted, index, NOWHERE)


def take(array: Any, index: Any, fill: Any = None) -> Array:
    """`array[index]` without the arithmetic for negative indices; `fill` is what lies out of bounds."""
    array = jnp.asarray(array)
    if isinstance(index, tuple) and fill is None:  # one index is far cheaper than several
        sizes, rest = array.shape[: len(index)], array.shape[len(index) :]
        array, index = array.reshape(-1, *rest), jnp.ravel_multi_index(index, sizes, mode="clip")
    at = array.at[index]
    if fill is None:
        return at.get(mode="clip", wrap_negative_indices=False)
    return at.get(mode="fill", fill_value=fill, wrap_negative_indices=False)


def put(array: Array, index: Any, values: Any) -> Array:
    return array.at[index].set(values, mode="drop", wrap_negative_indices=False)


def add(array: Array, index: Any, values: Any) -> Array:
    return array.at[index].add(values, mode="drop", wrap_negative_indices=False)


def read_row(rows: Array, index: Array) -> Array:
    return lax.dynamic_index_in_dim(rows, index, keepdims=False, allow_negative_indices=False)


def write_row(rows: Array, index: Array, row: Array) -> Array:
    return lax.dynamic_update_index_in_dim(rows, row, index, 0, allow_negative_indices=False)


def ranks(wanted: Bool[Array, "n"]) -> Int[Array, "n"]:
    """0, 1, 2, ... where `wanted`, and NOWHERE elsewhere."""
    return where_or_nowhere(wanted, jnp.cumsum(wanted, dtype=jnp.int32) - 1)


def indices_of(wanted: Bool[Array, "n"]) -> Int[Array, "n"]:
    """The indices where `wanted`, then NOWHERE."""
    return put(jnp.full(len(wanted), NOWHERE, jnp.int32), ranks(wanted), jnp.arange(len(wanted)))


def fold(seed: Seed, data: Any) -> Seed:
    """Like `jax.random.fold_in`, by MurmurHash3's finaliser: on a CPU, threefry compiles and runs slowly."""
    bits = seed + (jnp.asarray(data).astype(jnp.uint32) + 1) * jnp.uint32(0x9E3779B9)
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


def uniform(seed: Seed) -> Float[Array, "..."]:
    """In the open interval from 0 to 1."""
    return ((seed >> 9).astype(jnp.float32) + 0.5) / 2**23


def choose(seed: UInt32[Array, "lanes"], weights: Sequence[Float[Array, "lanes"]]) -> Int[Array, "lanes"]:
    """An index into `weights`, in proportion to them."""
    *running, total = itertools.accumulate(weights)
    target = uniform(seed) * total
    return sum(((so_far < target).astype(jnp.int32) for so_far in running), jnp.int32(0))


def columns(rows: Float[Array, "lanes n"]) -> list[Float[Array, "lanes"]]:
    """XLA fuses and vectorises arithmetic on these; on a CPU, a reduction over a short axis is far slower."""
    return [rows[..., column] for column in range(rows.shape[-1])]


def dot(left: ArrayLike, right: ArrayLike) -> Array:
    return jnp.dot(left, right, precision=lax.Precision.HIGHEST)  # a GPU or TPU would round the inputs

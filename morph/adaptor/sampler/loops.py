"""Loops whose length depends on the data, and the cheap random numbers that are drawn inside them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, UInt32

from morph.search.murmur import mixed

State = TypeVar("State")
Seed = UInt32[Array, "..."]

NOWHERE = 2**30  # an index past every array: writes to it are dropped


@jax.custom_batching.custom_vmap
def greatest(values: Int[Array, "..."]) -> Int[Array, ""]:
    """The maximum of `values`, taken over any `vmap` axis too.

    A loop whose length differs along that axis would copy its whole state at each step. Every loop here
    does nothing for an element that has finished, so they can all run as long as the longest.
    """
    return jnp.max(values)


@greatest.def_vmap
def _greatest_of_batch(size: int, batched: Any, values: Array) -> tuple[Array, bool]:
    return greatest(values), False


def repeat(
    count: Int[ArrayLike, ""], stride: int, step: Callable[[Array, State], State], state: State
) -> State:
    """Folds `step` over 0, 1, ... below the greatest `count`, from `state`, and gives the last state.

    Each turn of the loop takes `stride` steps, so the count is rounded up to a multiple of that.
    """

    def turn(number: Array, state: State) -> State:
        for offset in range(stride):
            state = step(number * stride + offset, state)
        return state

    return lax.fori_loop(0, greatest(ceil_div(count, stride)), turn, state)


def while_any(going: Callable[[State], Array], step: Callable[[State], State], state: State) -> State:
    """Applies `step` to `state` for as long as any element of `going(state)` is not 0, and gives the last."""
    return lax.while_loop(lambda state: greatest(going(state).astype(jnp.int32)) > 0, step, state)


def in_chunks(
    count: Int[Array, ""], size: int, step: Callable[[Int[Array, "size"], State], State], state: State
) -> State:
    """Folds `step` over the indices below `count`, `size` at a time. The last are padded with NOWHERE."""

    def chunk(number: Array, state: State) -> State:
        indices = number * size + jnp.arange(size)
        return step(where_or_nowhere(indices < count, indices), state)

    return repeat(ceil_div(count, size), 1, chunk, state)


def in_tiles(
    count: Int[Array, ""], most: int, size: int, step: Callable[[Array, State], State], state: State
) -> State:
    """Folds `step` over the multiples of `size` below the greatest `count`, from `state`.

    If one tile holds the `most` that a count can be, there is no loop: `step` runs once, whatever the count.
    """
    if size >= most:
        return step(jnp.int32(0), state)
    return repeat(ceil_div(count, size), 1, lambda number, state: step(number * size, state), state)


def drain(
    pending: Sequence[Int[Array, "n"]],
    room: int,
    batch: int,
    step: Callable[[list[Array], State], tuple[Sequence[Array], State]],
    state: State,
) -> State:
    """Works through a stack of tasks, `batch` at a time, until it is empty, and gives the last `state`.

    A task is an element of each array of `pending`, and is none if the first is NOWHERE. `step` takes tasks
    and the state, and gives further tasks and the next state. At most `room` tasks may wait at once.
    """

    def push(stacks: list[Array], height: Array, tasks: Sequence[Array]) -> tuple[list[Array], Array]:
        some = tasks[0] != NOWHERE
        places = height + ranks(some)
        pushed = [put(stack, places, field) for stack, field in zip(stacks, tasks, strict=True)]
        return pushed, height + some.sum(dtype=jnp.int32)

    def turn(carry: tuple[State, list[Array], Array]) -> tuple[State, list[Array], Array]:
        state, stacks, height = carry
        top = where_or_nowhere(jnp.arange(batch) < height, height - 1 - jnp.arange(batch))
        further, state = step([take(stack, top, NOWHERE) for stack in stacks], state)
        return state, *push(stacks, jnp.maximum(height - batch, 0), further)

    start = state, *push([jnp.zeros(room, jnp.int32)] * len(pending), jnp.int32(0), pending)
    return while_any(lambda carry: carry[-1], turn, start)[0]


def ceil_div(count: Any, size: Any) -> Array:
    """The number of parts of `size` that hold `count`, which is not negative. A `size` of 0 counts as 1."""
    size = jnp.maximum(size, 1)
    return lax.div(count + size - 1, size)


def bisect(holds: Callable[[Array], Bool[Array, "n"]], most: int) -> Int[Array, "n"]:
    """The first of 0, 1, ... `most` of which `holds` is false. It must be false of all greater numbers."""
    count = jnp.int32(0)
    for bit in reversed(range(most.bit_length())):
        count += jnp.where(holds(count + (1 << bit) - 1), 1 << bit, 0)
    return count


def where_or_nowhere(wanted: Bool[Array, "*n"], index: Int[ArrayLike, "*n"]) -> Int[Array, "*n"]:
    """`index` where `wanted`, and NOWHERE elsewhere."""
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
    """`array` with `values` at `index`. Those out of bounds are dropped."""
    return array.at[index].set(values, mode="drop", wrap_negative_indices=False)


def add(array: Array, index: Any, values: Any) -> Array:
    """`array` with `values` added at `index`. Those out of bounds are dropped."""
    return array.at[index].add(values, mode="drop", wrap_negative_indices=False)


def read_row(rows: Array, index: Array) -> Array:
    """`rows[index]`, or the last row if `index` is beyond it."""
    return lax.dynamic_index_in_dim(rows, index, keepdims=False, allow_negative_indices=False)


def write_row(rows: Array, index: Array, row: Array) -> Array:
    """`rows` with `row` at `index`."""
    return lax.dynamic_update_index_in_dim(rows, row, index, 0, allow_negative_indices=False)


def read_rows(rows: Array, start: Array, count: int) -> Array:
    """`rows[start : start + count]`, which must be within bounds."""
    return lax.dynamic_slice_in_dim(rows, start, count, allow_negative_indices=False)


def write_rows(rows: Array, start: Array, new: Array) -> Array:
    """`rows` with `new` in place from `start` on, which must be within bounds."""
    return lax.dynamic_update_slice_in_dim(rows, new, start, 0, allow_negative_indices=False)


def ranks(wanted: Bool[Array, "n"]) -> Int[Array, "n"]:
    """0, 1, 2, ... where `wanted`, and NOWHERE elsewhere.

    It counts the bits of 32-bit words, as on a CPU `cumsum` is several times slower.
    """
    rows, bit = (
        jnp.pad(wanted, (0, -len(wanted) % 32)).reshape(-1, 32),
        np.uint32(1) << np.arange(32, dtype=np.uint32),
    )
    words = jnp.where(rows, bit, 0).sum(1, dtype=jnp.uint32)
    counts = lax.population_count(words)
    before = (jnp.cumsum(counts) - counts)[:, None] + lax.population_count(words[:, None] & (bit - 1))
    return where_or_nowhere(rows, before.astype(jnp.int32)).ravel()[: len(wanted)]


def indices_of(wanted: Bool[Array, "n"]) -> Int[Array, "n"]:
    """The indices where `wanted`, then NOWHERE."""
    return put(jnp.full(len(wanted), NOWHERE, jnp.int32), ranks(wanted), jnp.arange(len(wanted)))


def fold(seed: Seed, data: Any) -> Seed:
    """A new seed from `seed` and the integers `data`, like `jax.random.fold_in`.

    It is MurmurHash3's finaliser: on a CPU, threefry compiles and runs slowly.
    """
    return mixed(seed + (jnp.asarray(data).astype(jnp.uint32) + 1) * jnp.uint32(0x9E3779B9))


def uniform(seed: Seed) -> Float[Array, "..."]:
    """A number in the open interval from 0 to 1 for each element of `seed`."""
    return ((seed >> 9).astype(jnp.float32) + 0.5) / 2**23


def choose(seed: UInt32[Array, "batch"], weights: Sequence[Float[Array, "batch"]]) -> Int[Array, "batch"]:
    """For each element of `seed`, an index into `weights`, drawn in proportion to them."""
    *running, total = itertools.accumulate(weights)
    target = uniform(seed) * total
    return sum(((so_far < target).astype(jnp.int32) for so_far in running), jnp.int32(0))


def columns(rows: Float[Array, "batch n"]) -> list[Float[Array, "batch"]]:
    """The columns of `rows`. On a CPU, arithmetic on these is far faster than reducing a short axis."""
    return [rows[..., column] for column in range(rows.shape[-1])]


def dot(left: ArrayLike, right: ArrayLike) -> Array:
    """The product of `left` and `right` in full float32, where a GPU or TPU would round them."""
    return jnp.dot(left, right, precision=lax.Precision.HIGHEST)

"""Runs independent pieces of work (members, chains, batches of words) on whatever hardware there is."""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from morph import programs

Item = TypeVar("Item")
Result = TypeVar("Result")

IDLE_PLACES = 8192  # on an accelerator


def host_index() -> int:
    """Which process this is in a run on several hosts. Asking starts no backend in any other run."""
    return jax.process_index() if jax.distributed.is_initialized() else 0


def describe() -> str:
    """The devices, hosts and cores of this run, in a line for the log."""
    kinds = Counter(device.device_kind for device in jax.devices())
    names = ", ".join(f"{count} x {kind}" for kind, count in kinds.items())
    return f"{names} on {jax.process_count()} host(s), {cores()} core(s) here"


def cores() -> int:
    """The number of CPU cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_one_cpu() -> bool:
    return jax.device_count() == 1 and jax.default_backend() == "cpu"


def tile() -> int:
    """Strings that the sampler parses at once, to suit a core's cache. 0 is all, and no loop is tiled."""
    return 512 if jax.default_backend() == "cpu" else 0


def idle_places() -> int:
    """The letters in a batch that cost no more time than one: none on a CPU."""
    return 0 if jax.default_backend() == "cpu" else IDLE_PLACES


def decoding_rows() -> int:
    """Hypotheses in a decoding batch: what a core's cache holds, or what an accelerator's memory allows."""
    memory = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", 0)
    return int(np.clip(2 ** (memory.bit_length() - 21), 768, 65536))


def spread(function: Callable[..., Result], items: Sequence[Item], *shared: Any) -> list[Result]:
    """`[function(item, *shared) for item in items]`, compiled and in parallel, with numpy results.

    On a CPU each item gets a thread, since XLA leaves a loop of small operations to one core. Elsewhere
    items of like shape are stacked and sharded over a mesh, and every host gets every result. `function`
    is pure and long-lived (its compilation is cached); keys travel as `jax.random.key_data`, and static
    arguments as pytrees without leaves (`jax.tree_util.register_static`).
    """
    if _is_one_cpu():
        return list(_on_threads(function, items, shared, _threads(len(items)), jax.device_get))
    return _by_shape(_on_mesh, function, items, shared)


def spread_resident(function: Callable[..., Result], items: Sequence[Item], *shared: Any) -> list[Result]:
    """Like `spread`, but the results stay on the devices, and what is there already is not sent again.

    Each device holds each result whole, so one host can read it without the others' help.
    """
    if _is_one_cpu():
        return list(_on_threads(function, items, shared, _threads(len(items)), jax.block_until_ready))
    return _by_shape(_within_mesh, function, resident(items), resident(shared))


def resident(tree: Item) -> Item:
    """`tree`, with its arrays where `spread_resident` wants them. Every host must give the same values."""
    if _is_one_cpu():
        return jax.device_put(tree)
    whole = NamedSharding(_mesh(), PartitionSpec())
    return jax.tree.map(
        lambda leaf: leaf if getattr(leaf, "sharding", None) == whole else _placed(leaf), tree
    )


def stream(function: Callable[..., Result], items: Sequence[Item], *shared: Any) -> Iterator[Result]:
    """Like `spread`, for more items than the devices can hold at once. The caller works meanwhile."""
    if _is_one_cpu():
        return _on_threads(_kept(function), items, shared, cores(), jax.device_get)
    size = jax.device_count()
    rounds = (items[start : start + size] for start in range(0, len(items), size))
    return (result for some in rounds for result in spread(function, some, *shared))


def _threads(items: int) -> int:
    """Five items on two cores end sooner sharing them than taking turns."""
    return items if 0 < items < 4 * cores() and items % cores() else cores()


def _on_threads(
    function: Callable[..., Result],
    items: Sequence[Item],
    shared: Any,
    threads: int,
    finish: Callable[[Any], Any],
) -> Iterator[Result]:
    compiled, shared = _jit(function), jax.device_put(shared)
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(lambda item: finish(compiled(item, *shared)), items)


def _by_shape(
    run: Callable[..., list[Result]], function: Callable[..., Result], items: Sequence[Item], shared: Any
) -> list[Result]:
    alike = defaultdict(list)
    for index, item in enumerate(items):
        alike[tuple(np.shape(leaf) for leaf in jax.tree.leaves(item))].append(index)
    results: dict[int, Result] = {}
    for indices in alike.values():
        results.update(zip(indices, run(function, [items[i] for i in indices], shared), strict=True))
    return [results[index] for index in range(len(items))]


def _on_mesh(function: Callable[..., Result], items: list[Item], shared: Any) -> list[Result]:
    stacked = jax.tree.map(lambda *leaves: _placed(np.stack(leaves), "items"), *_filled(items))
    results = _sharded(function, _mesh())(stacked, jax.tree.map(_placed, shared))
    return _unstacked(jax.device_get(results), len(items))


@functools.partial(jax.jit, static_argnums=0)
def _within_mesh(function: Callable[..., Result], items: list[Item], shared: Any) -> list[Result]:
    stacked = jax.tree.map(lambda *leaves: jnp.stack(leaves), *_filled(items))
    results = _unstacked(_sharded(function, _mesh())(stacked, shared), len(items))
    return jax.lax.with_sharding_constraint(results, NamedSharding(_mesh(), PartitionSpec()))


def _mesh() -> Mesh:
    return Mesh(np.array(jax.devices()), ("items",))


def _placed(array: Any, *axes: str) -> jax.Array:
    whole, sharding = np.asarray(array), NamedSharding(_mesh(), PartitionSpec(*axes))
    return jax.make_array_from_callback(whole.shape, sharding, whole.__getitem__)


def _filled(items: list[Item]) -> list[Item]:
    return items + items[-1:] * (-len(items) % jax.device_count())


def _unstacked(stacked: Result, count: int) -> list[Result]:
    return [jax.tree.map(lambda leaf, i=index: leaf[i], stacked) for index in range(count)]


_jit, _kept = functools.cache(jax.jit), functools.cache(programs.kept)


@functools.cache
def _sharded(function: Callable[..., Any], mesh: Mesh) -> Callable[..., Any]:
    each = jax.vmap(lambda item, shared: function(item, *shared), in_axes=(0, None))
    split, whole = PartitionSpec("items"), PartitionSpec()
    mapped = jax.shard_map(each, mesh=mesh, in_specs=(split, whole), out_specs=split, check_vma=False)
    return jax.jit(mapped, out_shardings=NamedSharding(mesh, whole))

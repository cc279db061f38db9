"""Runs independent pieces of work (members, chains, batches of words) on whatever hardware there is."""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

Item = TypeVar("Item")
Result = TypeVar("Result")


def host_index() -> int:
    """Which process this is in a run on several hosts. Asking starts no backend in any other run."""
    return jax.process_index() if jax.distributed.is_initialized() else 0


def describe() -> str:
    kinds = Counter(device.device_kind for device in jax.devices())
    names = ", ".join(f"{count} x {kind}" for kind, count in kinds.items())
    return f"{names} on {jax.process_count()} host(s), {cores()} core(s) here"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_one_cpu() -> bool:
    return jax.device_count() == 1 and jax.default_backend() == "cpu"


def lanes() -> int:
    """How many items `spread` runs side by side at full speed."""
    return cores() if _is_one_cpu() else jax.device_count()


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
        # Five items on two cores end sooner sharing them than taking turns.
        threads = len(items) if 0 < len(items) < 4 * cores() and len(items) % cores() else cores()
        return list(_on_threads(function, items, shared, threads))
    alike = defaultdict(list)
    for index, item in enumerate(items):
        alike[tuple(np.shape(leaf) for leaf in jax.tree.leaves(item))].append(index)
    results: dict[int, Result] = {}
    for indices in alike.values():
        results.update(zip(indices, _on_mesh(function, [items[i] for i in indices], shared), strict=True))
    return [results[index] for index in range(len(items))]


def stream(function: Callable[..., Result], items: Sequence[Item], *shared: Any) -> Iterator[Result]:
    """Like `spread`, for more items than the devices can hold at once. The caller works meanwhile."""
    if _is_one_cpu():
        return _on_threads(function, items, shared, cores())
    rounds = (items[start : start + lanes()] for start in range(0, len(items), lanes()))
    return (result for some in rounds for result in spread(function, some, *shared))


def _on_threads(
    function: Callable[..., Result], items: Sequence[Item], shared: Any, threads: int
) -> Iterator[Result]:
    compiled, shared = _jit(function), jax.device_put(shared)
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(lambda item: jax.device_get(compiled(item, *shared)), items)


def _on_mesh(function: Callable[..., Result], items: list[Item], shared: Any) -> list[Result]:
    mesh = Mesh(np.array(jax.devices()), ("items",))
    padded = items + items[-1:] * (-len(items) % mesh.size)

    def place(array: Any, *axes: str) -> jax.Array:
        whole, sharding = np.asarray(array), NamedSharding(mesh, PartitionSpec(*axes))
        return jax.make_array_from_callback(whole.shape, sharding, whole.__getitem__)

    stacked = jax.tree.map(lambda *leaves: place(np.stack(leaves), "items"), *padded)
    results = jax.device_get(_sharded(function, mesh)(stacked, jax.tree.map(place, shared)))
    return [jax.tree.map(lambda leaf, i=index: leaf[i], results) for index in range(len(items))]


_jit = functools.cache(jax.jit)


@functools.cache
def _sharded(function: Callable[..., Any], mesh: Mesh) -> Callable[..., Any]:
    each = jax.vmap(lambda item, shared: function(item, *shared), in_axes=(0, None))
    split, whole = PartitionSpec("items"), PartitionSpec()
    mapped = jax.shard_map(each, mesh=mesh, in_specs=(split, whole), out_specs=split, check_vma=False)
    return jax.jit(mapped, out_shardings=NamedSharding(mesh, whole))

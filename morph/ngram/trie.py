"""A trie held in one array. Looking a child up is a single gather, in numpy or under `jit`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

ROOT = 0
MISSING = -1  # the child that is not there; it has no children itself

AnyArray = Any  # numpy's or JAX's


class Trie(NamedTuple):
    edges: Int[AnyArray, "buckets slots 3"]  # (parent, label, child), hashed by parent and label


def from_edges(parents: Int[np.ndarray, "nodes"], labels: Int[np.ndarray, "nodes"]) -> Trie:
    """The trie in which each node i but the root hangs from `parents[i]` by `labels[i]`."""
    children = np.arange(1, len(parents))
    buckets = _bucket(parents[1:], labels[1:], len(parents))
    order = np.argsort(buckets, kind="stable")
    slots = np.arange(len(order)) - np.searchsorted(buckets[order], buckets[order])
    edges = np.full((len(parents), slots.max(initial=0) + 1, 3), MISSING, np.int32)
    edges[buckets[order], slots] = np.stack([parents[1:], labels[1:], children], axis=-1)[order]
    return Trie(edges)


def from_sequences(sequences: Iterable[Sequence[int]]) -> tuple[Trie, list[int]]:
    """The trie of `sequences`, and the node at which each ends."""
    nodes, ends = {(MISSING, MISSING): ROOT}, []
    for sequence in sequences:
        node = ROOT
        for label in sequence:
            node = nodes.setdefault((node, label), len(nodes))
        ends.append(node)
    return from_edges(*np.array(list(nodes)).T), ends


def child(
    trie: Trie, node: Int[AnyArray, "*shape"], label: Int[AnyArray, "*shape"]
) -> Int[AnyArray, "*shape"]:
    """The node that hangs from each `node` of `trie` by its `label`, or MISSING."""
    xp = node.__array_namespace__()
    slots = xp.asarray(trie.edges)[_bucket(node, label, len(trie.edges))]
    found = (slots[..., 0] == node[..., None]) & (slots[..., 1] == label[..., None])
    return xp.where(found, slots[..., 2], MISSING).max(axis=-1)


def _bucket(node: AnyArray, label: AnyArray, buckets: int) -> AnyArray:
    mixed = node.astype("uint32") * np.uint32(0x9E3779B1) + label.astype("uint32") * np.uint32(0x85EBCA6B)
    return (mixed ^ (mixed >> 15)) % buckets

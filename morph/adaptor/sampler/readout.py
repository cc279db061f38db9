"""Reads morphs off a seating: of all the words on the device, or of any tables on the host."""

import itertools
from collections.abc import Sequence
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Int

from morph.adaptor.grammar.automaton import ROLES
from morph.adaptor.sampler.gibbs import State
from morph.adaptor.sampler.loops import NOWHERE, drain, put, take, where_or_nowhere
from morph.adaptor.sampler.problem import Problem
from morph.adaptor.sampler.seating import following
from morph.data.alphabet import letters

Letters = TypeVar("Letters", np.ndarray, Array)

EVIDENCE = ("cut", "prefix", "stem", "suffix")  # of a letter: a morph starts with it; the role of its morph


def segmentations(state: State, words: Sequence[str]) -> list[tuple[str, ...]]:
    """The morphs that `state` gives each of the `words` that it was prepared with."""
    cuts = iter(evidence(letter_tags(state, np.arange(len(words))))[0].tolist())
    found = []
    for spelling in map(letters, words):
        _, _, *within, _ = itertools.islice(cuts, len(spelling) + 2)
        edges = [0, *(place for place, cut in enumerate(within, 1) if cut), len(spelling)]
        found.append(tuple("".join(spelling[start:stop]) for start, stop in itertools.pairwise(edges)))
    return found


def text_tags(state: State, problem: Problem) -> Int[Array, "positions"]:
    """`letter_tags` of all the words of `problem`, and then padding. It can be compiled."""
    tables, children, sizes = state.tables, state.children, problem.sizes

    def visit(tasks: list[Array], tags: Array) -> tuple[list[Array], Array]:
        run, rest = following(
            lambda child: take(children.sibling, child, NOWHERE), tasks[0], sizes.tiling.siblings
        )
        length, tag, table = (
            take(field, run, 0) for field in (children.length, children.tag, children.table)
        )
        stop = tasks[1] + jnp.cumsum(length, 0)
        start = where_or_nowhere(run != NOWHERE, stop - length)
        below = take(tables.first, where_or_nowhere((run != NOWHERE) & (tag == 0), table), NOWHERE)
        further = [jnp.append(below, rest), jnp.append(start, stop[-1])]
        return further, put(tags, start, tag.astype(jnp.int8))

    start = where_or_nowhere(jnp.asarray(problem.length) > 0, problem.start)
    tags = put(jnp.full(jnp.size(problem.spans.first) - 1, -1, jnp.int8), start, 0)
    room = len(start) + sizes.tiling.labels * sizes.width
    first = where_or_nowhere(start != NOWHERE, tables.first[: len(start)])
    tags = drain([first, start], room, sizes.tiling.labels, visit, tags)

    def continue_(doublings: Array, tags: Array) -> Array:
        return jnp.where(tags >= 0, tags, jnp.roll(tags, 1 << doublings) & ~1)

    return lax.fori_loop(0, sizes.width.bit_length(), continue_, tags)


def letter_tags(state: State, slots: Int[np.ndarray, "strings"]) -> Int[np.ndarray, "letters"]:
    """The tag of each letter of the tables in `slots`, end to end, by the outermost morph around it."""
    tables, children = jax.device_get((state.tables, state.children))
    length = tables.length[slots]
    child, position = tables.first[slots], np.cumsum(length) - length
    tags = np.full(length.sum(), -1, np.int8)
    tags[position] = 0
    while (going := child != NOWHERE).any():
        child, position = child[going], position[going]
        tag, table = children.tag[child], children.table[child]
        tags[position] = tag
        opaque = (tag == 0) & (table != NOWHERE)
        position = np.concatenate([position + children.length[child], position[opaque]])
        child = np.concatenate([children.sibling[child], tables.first[table[opaque]]])
    return _continued(tags)


def _continued(tags: Int[np.ndarray, "letters"]) -> Int[np.ndarray, "letters"]:
    """Puts each letter tagged -1 in the morph of the letter before it."""
    tagged = np.flatnonzero(tags >= 0)
    filled = np.repeat(tags[tagged] & ~1, np.diff(tagged, append=len(tags)))
    filled[tagged] = tags[tagged]
    return filled


def evidence(tags: Letters) -> Letters:
    """For each of EVIDENCE, a row that says of which of the letters with these `tags` it is true."""
    arrays: Any = np if isinstance(tags, np.ndarray) else jnp
    role: Letters = tags >> 1
    cut = (tags & 1 == 1) | (role != arrays.roll(role, 1))
    return arrays.stack([cut, *(role == ROLES.index(name) for name in EVIDENCE[1:])])

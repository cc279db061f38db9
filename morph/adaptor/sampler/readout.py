"""Reads morphs off a seating, on the host."""

import itertools
from collections.abc import Sequence

import jax
import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.grammar.automaton import ROLES
from morph.adaptor.sampler.gibbs import State
from morph.adaptor.sampler.loops import NOWHERE
from morph.data.alphabet import letters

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


def evidence(tags: Int[np.ndarray, "letters"]) -> Float[np.ndarray, "evidence letters"]:
    role = tags >> 1
    cut = (tags & 1 == 1) | (role != np.roll(role, 1))
    return np.stack([cut, *(role == ROLES.index(name) for name in EVIDENCE[1:])])

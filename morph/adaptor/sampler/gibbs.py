"""A blocked Gibbs sampler for Pitman-Yor adaptor grammars (Johnson, Griffiths and Goldwater, 2007)."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from morph.adaptor.sampler import parameters as params
from morph.adaptor.sampler.chart import Block, Weights, inside, sample_paths
from morph.adaptor.sampler.loops import NOWHERE, Seed, add, fold, greatest, indices_of, put, take
from morph.adaptor.sampler.parameters import Parameters
from morph.adaptor.sampler.problem import Problem
from morph.adaptor.sampler.seating import Children, Seating, Tables, index_seating, seat, unseat
from morph.adaptor.sampler.trees import trees_of

_GROUP = 32  # blocks that are sorted by length together


class State(NamedTuple):
    tables: Tables  # the words come first, in order
    children: Children
    parameters: Parameters


class Info(NamedTuple):
    log_probability: Float[Array, ""]
    tables: Int[Array, "kinds"]
    full: Bool[Array, ""]  # the state ran out of slots and is not a sample: `grow` the last one, and repeat


class _Pass(NamedTuple):
    seating: Seating
    edge_counts: Int[Array, "edges"]


def init(problem: Problem) -> State:
    """Nobody is seated: the first sweep adds the words, block by block."""
    words, positions = jnp.size(problem.start), jnp.size(problem.spans.first) - 1
    length = jnp.asarray(problem.length)
    none = jnp.zeros_like(length)
    tables = Tables(jnp.minimum(length, 1), none + NOWHERE, none, jnp.asarray(problem.start), length, none)
    children = Children(*[none[:0]] * len(Children._fields))
    state = State(tables, children, params.initial(problem.automaton))
    return _extended(state, positions // 4 + 2**14 - words, positions * 3 // 4 + 2**16)


def grow(state: State) -> State:
    """The same state with twice the slots."""
    return _extended(state, len(state.tables.size), len(state.children.length))


def _extended(state: State, tables: int, children: int) -> State:
    return state._replace(
        tables=jax.tree.map(lambda field: jnp.pad(field, (0, tables)), state.tables),
        children=jax.tree.map(lambda field: jnp.pad(field, (0, children)), state.children),
    )


def sweep(key: PRNGKeyArray, state: State, problem: Problem, *, learn: bool = True) -> tuple[State, Info]:
    """Resamples each word, each table's label from the top down, and then (if `learn`) the parameters."""
    automaton = problem.automaton
    parameters = state.parameters._replace(discount=params.on_grid(state.parameters.discount))
    seed = functools.reduce(fold, jax.random.key_data(key), jnp.uint32(0))
    seating = index_seating(problem, state.tables, state.children, parameters.discount, parameters.log_rule)
    seating, edge_counts = lax.fori_loop(
        0,
        greatest(jnp.asarray(automaton.joins)) + 1,
        lambda kind, so_far: _resample_kind(fold(seed, kind), problem, parameters, so_far, kind),
        _Pass(seating, jnp.zeros_like(automaton.target)),
    )
    counts, census = (
        _rule_counts(problem, seating, edge_counts),
        params.census(seating.tables, seating.totals),
    )
    full = seating.free_children.used >= len(seating.children.length)
    info = Info(params.log_probability(automaton, parameters, census, counts), seating.totals[:, 1], full)
    if learn:
        parameters = params.resample_adaptors(fold(seed, -3), census, parameters)
        parameters = parameters._replace(log_rule=params.resample_rules(fold(seed, -2), automaton, counts))
    return State(seating.tables, seating.children, parameters), info


def _resample_kind(seed: Seed, problem: Problem, parameters: Parameters, so_far: _Pass, kind: Array) -> _Pass:
    tables, lanes = so_far.seating.tables, problem.sizes.block
    wanted = (tables.size > 0) & (tables.kind == kind)
    listed, count = indices_of(wanted), wanted.sum()
    groups = (count + _GROUP * lanes - 1) // (_GROUP * lanes)

    def group(number: Array, so_far: _Pass) -> _Pass:
        # Neighbours in the list, which are often related words, go to different groups.
        index = number + groups * jnp.arange(_GROUP * lanes)
        slots = jnp.where(number < groups, take(listed, index, NOWHERE), NOWHERE)
        slots = _by_length(fold(fold(seed, 0), index), slots, so_far.seating.tables).reshape(_GROUP, lanes)

        def block(row: Array, so_far: _Pass) -> _Pass:
            own = fold(fold(seed, 1 + number), row)
            return _resample_block(own, problem, parameters, so_far, kind, slots[row])

        return lax.fori_loop(0, greatest((slots[:, 0] != NOWHERE).sum()), block, so_far)

    return lax.fori_loop(0, greatest(groups), group, so_far)


def _by_length(seed: Seed, slots: Array, tables: Tables) -> Array:
    """Short to long, as a block costs what its longest string does; ties in random order."""
    bits = (len(slots) - 1).bit_length()
    length = take(tables.length, slots, 255).astype(jnp.uint32)
    keys = (length << 24 | seed >> 8) >> bits << bits | jnp.arange(len(slots), dtype=jnp.uint32)
    return take(slots, (jnp.sort(keys, stable=False) % 2**bits).astype(jnp.int32))


def _resample_block(
    seed: Seed, problem: Problem, parameters: Parameters, so_far: _Pass, kind: Array, slots: Array
) -> _Pass:
    """Draws a new label for each table of `slots`, given all the others."""
    automaton, seating = problem.automaton, unseat(problem, so_far.seating, slots)
    start, length = take(seating.tables.start, slots, 0), take(seating.tables.length, slots, 0)
    block = Block(kind, start, length, problem.spans, problem.annotations)
    weights = Weights(seating.emission, params.log_edges(automaton, parameters, seating.totals))
    chart = inside(automaton, weights, block, problem.sizes.width)
    paths = sample_paths(fold(fold(seed, 0), jnp.arange(len(slots))), automaton, weights, block, chart)
    seating = seat(fold(seed, 1), problem, seating, slots, trees_of(automaton, block, paths))
    return _Pass(seating, add(so_far.edge_counts, paths, 1))


def _rule_counts(problem: Problem, seating: Seating, edge_counts: Array) -> Float[Array, "rules"]:
    """Every label has just been redrawn, once, so the edges that were drawn hold all the rules in use."""
    automaton, lexicon, children = problem.automaton, problem.lexicon, seating.children
    counts = add(jnp.zeros_like(automaton.parent), automaton.own_rules, edge_counts[:, None])
    entries = lexicon.substring * seating.emission.shape[1] + lexicon.node
    spelt = put(seating.emission.ravel(), entries, 0.0)  # its memory is used again, as it is large
    spelt = add(spelt, children.spells, jnp.sign(children.length).astype(jnp.float32))
    return add(counts.astype(jnp.float32), lexicon.rule, take(spelt, entries)).at[0].set(0)

"""A blocked Gibbs sampler for Pitman-Yor adaptor grammars (Johnson, Griffiths and Goldwater, 2007)."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from morph.adaptor.sampler import parameters as params
from morph.adaptor.sampler.chart import Block, Chart, Weights, empty_chart, inside
from morph.adaptor.sampler.loops import (
    NOWHERE,
    Seed,
    add,
    fold,
    in_tiles,
    put,
    repeat,
    take,
    where_or_nowhere,
)
from morph.adaptor.sampler.parameters import Parameters
from morph.adaptor.sampler.paths import sample_paths
from morph.adaptor.sampler.problem import Problem
from morph.adaptor.sampler.schedule import in_blocks
from morph.adaptor.sampler.seating import Children, Seating, Tables, index_seating, label, seat, unseat
from morph.adaptor.sampler.trees import trees_of

# The first words are cut at random, for want of tables. Many at once would leave a mark on the whole chain.
_FIRST_BLOCK = 512  # at most, in the first sweep
# Were all labels of one kind or length taken away at once, the level below would have no tables to offer.
_LABEL_BLOCKS = 6  # at least, each with its share of every kind and length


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
    chart: Chart  # the last, to be written over


def init(problem: Problem) -> State:
    """The state of `problem` in which nobody is seated: the first sweep adds the words, block by block."""
    words, positions = jnp.size(problem.start), jnp.size(problem.spans.first) - 1
    length = jnp.asarray(problem.length)
    none = jnp.zeros_like(length)
    tables = Tables(jnp.minimum(length, 1), none + NOWHERE, none, jnp.asarray(problem.start), length, none)
    children = Children(*[none[:0]] * len(Children._fields))
    state = State(tables, children, params.initial(problem.automaton))
    return _extended(state, positions // 4 + 2**14 - words, positions * 3 // 4 + 2**16)


def grow(state: State) -> State:
    """`state` with twice the slots, for when a sweep from it says that it is `full`."""
    return _extended(state, len(state.tables.size), len(state.children.length))


def _extended(state: State, tables: int, children: int) -> State:
    return state._replace(
        tables=jax.tree.map(lambda field: jnp.pad(field, (0, tables)), state.tables),
        children=jax.tree.map(lambda field: jnp.pad(field, (0, children)), state.children),
    )


def sweep(key: PRNGKeyArray, state: State, problem: Problem, *, learn: bool = True) -> tuple[State, Info]:
    """Resamples each word, each table's label from the top down, and then (if `learn`) the parameters.

    `key` decides the draws, and `state` is from `init(problem)` or an earlier sweep. Gives the next state,
    and what there is to know about it.
    """
    automaton, sizes = problem.automaton, problem.sizes
    parameters = state.parameters._replace(discount=params.on_grid(state.parameters.discount))
    seed = functools.reduce(fold, jax.random.key_data(key), jnp.uint32(0))
    seating = index_seating(problem, state.tables, state.children, parameters.discount, parameters.log_rule)
    most = jnp.where(seating.totals.any(), sizes.block, min(sizes.block, _FIRST_BLOCK))

    def resample_level(level: Array, so_far: _Pass) -> _Pass:
        tables = so_far.seating.tables
        wanted = (tables.size > 0) & (take(problem.level, tables.kind) == level)
        hands = jnp.where((level > 0) & (level < jnp.max(problem.level)), _LABEL_BLOCKS, 1)
        step = functools.partial(_resample_block, problem, parameters)
        return in_blocks(fold(seed, level), wanted, tables.length, sizes.block, most, hands, step, so_far)

    chart = empty_chart(sizes.tiling.strings, jnp.size(automaton.joins), sizes.width, sizes.tiling)
    start = _Pass(seating, jnp.zeros_like(automaton.target), chart)
    seating, edge_counts, _ = repeat(jnp.max(problem.level) + 1, 1, resample_level, start)
    counts = _rule_counts(problem, seating, edge_counts)
    census = params.census(seating.tables, seating.totals)
    full = seating.written >= len(seating.children.length)
    info = Info(params.log_probability(automaton, parameters, census, counts), seating.totals[:, 1], full)
    if learn:
        parameters = params.resample_adaptors(fold(seed, -3), census, parameters)
        parameters = parameters._replace(log_rule=params.resample_rules(fold(seed, -2), automaton, counts))
    return State(seating.tables, seating.children, parameters), info


def _resample_block(
    problem: Problem, parameters: Parameters, seed: Seed, slots: Array, so_far: _Pass
) -> _Pass:
    """Draws a new label for each table of `slots`, given all the others."""
    automaton, width, tiling = problem.automaton, problem.sizes.width, problem.sizes.tiling
    unseated = unseat(problem, so_far.seating, slots)
    weights = Weights(unseated.emission, params.log_edges(automaton, parameters, unseated.totals))

    def tile(start: Array, so_far: _Pass) -> _Pass:
        index, tables = start + jnp.arange(tiling.strings), so_far.seating.tables
        own = take(slots, index, NOWHERE)
        places = take(tables.start, own, 0), take(tables.length, own, 0)
        block = Block(take(tables.kind, own, NOWHERE), *places, problem.spans, problem.annotations)
        chart = inside(automaton, weights, block, width, tiling, so_far.chart)
        paths = sample_paths(fold(fold(seed, 0), index), automaton, weights, block, chart, width, tiling)
        seating = label(
            fold(seed, 1), problem, so_far.seating, own, trees_of(automaton, block, paths, tiling)
        )
        return _Pass(seating, add(so_far.edge_counts, where_or_nowhere(paths > 0, paths), 1), chart)

    count = (slots != NOWHERE).sum()
    so_far = in_tiles(count, len(slots), tiling.strings, tile, so_far._replace(seating=unseated))
    return so_far._replace(seating=seat(problem, so_far.seating, unseated))


def _rule_counts(problem: Problem, seating: Seating, edge_counts: Array) -> Float[Array, "rules"]:
    """Every label has just been redrawn, once, so the edges that were drawn hold all the rules in use."""
    automaton, lexicon, children = problem.automaton, problem.lexicon, seating.children
    counts = add(jnp.zeros_like(automaton.parent), automaton.own_rules, edge_counts[:, None])
    entries = lexicon.substring * seating.emission.shape[1] + lexicon.node
    spelt = put(seating.emission.ravel(), entries, 0)  # its memory is used again, as it is large
    spelt = add(spelt, children.spells, jnp.sign(children.length))
    return add(counts, lexicon.rule, take(spelt, entries)).at[0].set(0).astype(jnp.float32)

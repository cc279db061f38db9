"""Runs chains side by side, and averages what they say of each letter."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Int, UInt32

from morph import devices
from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.sampler import readout
from morph.adaptor.sampler.gibbs import Info, State, grow, init, sweep
from morph.adaptor.sampler.parameters import Parameters
from morph.adaptor.sampler.problem import Lexicon, Problem
from morph.adaptor.sampler.seating import Children, Tables
from morph.checkpointer import Checkpointer, Tree

# Sweep t counts as t to this power, less one. Nine tenths of the weight then lie on the later half, however
# long the run, so that an extended run equals one that was long from the start.
_LATENESS = 3.5
# An affix that pays a toll from the start never forms. Once formed, only a spurious one is driven out by it.
_TOLL_FREE = 10  # sweeps


class Chain(NamedTuple):
    name: str  # with the seed, it decides the chain's draws
    problem: Problem


class Samples(NamedTuple):
    sweeps: int
    states: list[State]
    evidence: Any  # by EVIDENCE and position, the mean over chains and late sweeps
    log_probability: float  # the mean over chains, at the last sweep


class _Own(NamedTuple):
    """What a chain does not share with the others."""

    seed: UInt32[ArrayLike, ""]
    automaton: Automaton
    lexicon: Lexicon
    level: Int[ArrayLike, "kinds"]


def sample(
    chains: Sequence[Chain], sweeps: int, seed: int, checkpointer: Checkpointer, stage: str
) -> Samples:
    """Runs `chains`, which share a word list, to `sweeps` sweeps, and gives their samples as numpy arrays.

    They go on from the last checkpoint of `stage`, if `checkpointer` has one. `seed` decides the draws.
    """
    checkpoint = checkpointer.restore(stage)
    samples = _from_tree(checkpoint.step, checkpoint.tree) if checkpoint else start(chains)
    steps = advance(chains, samples, seed)
    while samples.sweeps < sweeps:
        samples = next(steps)
        checkpointer.report(stage, samples.sweeps, sweeps, log_probability=samples.log_probability)
        checkpointer.save(stage, samples.sweeps, _to_tree(samples), last=samples.sweeps == sweeps)
    return samples._replace(states=jax.device_get(samples.states), evidence=np.asarray(samples.evidence))


def start(chains: Sequence[Chain]) -> Samples:
    """The samples of `chains` before any sweep."""
    evidence = np.zeros((len(readout.EVIDENCE), int(np.sum(chains[0].problem.length))), np.float32)
    return Samples(0, [_init(chain.problem) for chain in chains], evidence, 0.0)


def advance(chains: Sequence[Chain], samples: Samples, seed: int) -> Iterator[Samples]:
    """The samples of `chains` after each sweep beyond `samples`, without end, as `seed` decides them.

    The states and the evidence stay on the devices: only each sweep's `Info` comes to the host.
    """
    owns = [
        _Own(np.uint32(seed ^ zlib.crc32(name.encode())), problem.automaton, problem.lexicon, problem.level)
        for name, problem in chains
    ]
    owns, shared, states, evidence = devices.resident(
        (owns, chains[0].problem, samples.states, samples.evidence)
    )
    number = samples.sweeps + 1
    while True:
        swept = devices.spread_resident(
            _sweep, list(zip(owns, states, strict=True)), shared, np.uint32(number)
        )
        infos = jax.device_get([info for _, info, _ in swept])
        if any(info.full for info in infos):
            states = [grow(state) for state in states]
            continue
        states, kept = [state for state, _, _ in swept], np.float32((1 - 1 / number) ** _LATENESS)
        evidence = _averaged(evidence, [tags for _, _, tags in swept], kept)
        yield Samples(number, states, evidence, float(np.mean([info.log_probability for info in infos])))
        number += 1


_init = jax.jit(init)


def _sweep(item: tuple[_Own, State], shared: Problem, number: Array) -> tuple[State, Info, Array]:
    own, state = item
    # A sweep draws the rule probabilities of the next.
    automaton = own.automaton._replace(toll=own.automaton.toll * (number >= _TOLL_FREE))
    problem = shared._replace(automaton=automaton, lexicon=own.lexicon, level=own.level)
    key = jax.random.wrap_key_data(jnp.array([own.seed, number]), impl="threefry2x32")
    state, info = sweep(key, state, problem)
    return state, info, readout.text_tags(state, problem)


@jax.jit
def _averaged(evidence: Array, tags: list[Array], kept: Array) -> Array:
    seen = sum(readout.evidence(each[: evidence.shape[1]]).astype(jnp.float32) for each in tags)
    return kept * evidence + (1 - kept) / len(tags) * seen


def _to_tree(samples: Samples) -> Tree:
    states = [[list(part) for part in state] for state in samples.states]
    return {"states": states, "evidence": samples.evidence, "log_probability": samples.log_probability}


def _from_tree(sweeps: int, tree: Tree) -> Samples:
    states = [State(Tables(*a), Children(*b), Parameters(*c)) for a, b, c in tree["states"]]
    return Samples(sweeps, states, tree["evidence"], tree["log_probability"])

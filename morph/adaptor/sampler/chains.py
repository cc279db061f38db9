"""Runs chains side by side, and averages what they say of each letter."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, UInt32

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
    evidence: Float[np.ndarray, "evidence positions"]  # the mean over chains and late sweeps
    log_probability: float  # the mean over chains, at the last sweep


def sample(
    chains: Sequence[Chain], sweeps: int, seed: int, checkpointer: Checkpointer, stage: str
) -> Samples:
    """Runs `chains`, which share a word list, to `sweeps` sweeps, from their last checkpoint."""
    checkpoint = checkpointer.restore(stage)
    samples = _from_tree(checkpoint.step, checkpoint.tree) if checkpoint else start(chains)
    steps = advance(chains, samples, seed)
    while samples.sweeps < sweeps:
        samples = next(steps)
        checkpointer.report(stage, samples.sweeps, sweeps, log_probability=samples.log_probability)
        checkpointer.save(stage, samples.sweeps, _to_tree(samples), last=samples.sweeps == sweeps)
    return samples


def start(chains: Sequence[Chain]) -> Samples:
    evidence = np.zeros((len(readout.EVIDENCE), int(np.sum(chains[0].problem.length))), np.float32)
    return Samples(0, [jax.device_get(_init(chain.problem)) for chain in chains], evidence, 0.0)


def advance(chains: Sequence[Chain], samples: Samples, seed: int) -> Iterator[Samples]:
    """The samples after each further sweep, without end."""
    shared, words = jax.device_put(chains[0].problem), np.flatnonzero(chains[0].problem.length)
    while True:
        number = samples.sweeps + 1
        items = [
            (_key_data(seed, name, number), state, _at_sweep(problem.automaton, number), problem.lexicon)
            for (name, problem), state in zip(chains, samples.states, strict=True)
        ]
        states, infos = zip(*devices.spread(_sweep, items, shared), strict=True)
        if any(info.full for info in infos):
            samples = samples._replace(states=[jax.device_get(grow(state)) for state in samples.states])
            continue
        seen = np.zeros_like(samples.evidence)
        for state in states:
            seen += readout.evidence(readout.letter_tags(state, words))
        kept = (1 - 1 / number) ** _LATENESS
        evidence = kept * samples.evidence + (1 - kept) / len(chains) * seen
        samples = Samples(number, list(states), evidence, float(np.mean([i.log_probability for i in infos])))
        yield samples


def _at_sweep(automaton: Automaton, number: int) -> Automaton:
    """A sweep draws the rule probabilities of the next."""
    return automaton._replace(toll=automaton.toll * np.float32(number >= _TOLL_FREE))


def _key_data(seed: int, name: str, number: int) -> UInt32[np.ndarray, "2"]:
    return np.array([seed ^ zlib.crc32(name.encode()), number], np.uint32)


_init = jax.jit(init)


def _sweep(item: tuple[UInt32[Array, "2"], State, Automaton, Lexicon], shared: Problem) -> tuple[State, Info]:
    key_data, state, automaton, lexicon = item
    key = jax.random.wrap_key_data(key_data, impl="threefry2x32")
    return sweep(key, state, shared._replace(automaton=automaton, lexicon=lexicon))


def _to_tree(samples: Samples) -> Tree:
    states = [[list(part) for part in state] for state in samples.states]
    return {"states": states, "evidence": samples.evidence, "log_probability": samples.log_probability}


def _from_tree(sweeps: int, tree: Tree) -> Samples:
    states = [State(Tables(*a), Children(*b), Parameters(*c)) for a, b, c in tree["states"]]
    return Samples(sweeps, states, tree["evidence"], tree["log_probability"])

"""Counts the kernels that a hot loop would launch on an H100, and its waits for the host, with no GPU.

    pip install --no-deps --target=DIR jax-cuda12-plugin==V jax-cuda12-pjrt==V nvidia-cuda-nvcc-cu12
    PYTHONPATH=DIR python -m experiments.bench.launches WORDS [--grammar=consensus] [--loops]
    PYTHONPATH=DIR python -m experiments.bench.launches ANALYSED --epoch [--encoder=convolutions --batch=128]
    PYTHONPATH=DIR python -m experiments.bench.launches WORDS --decode=CED_MODEL

V is jax's version. XLA compiles the function for a described device, which gives the kernels in each loop's
body. A run on the CPU gives the number of times that each body runs. A launch costs about 2-5 microseconds,
and a loop whose length is not known when it is compiled costs a copy to the host, about 10-20, at each step.
So this gives a floor on the time, and says nothing about the work inside a kernel.
"""

import argparse
import contextlib
import functools
import inspect
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import jax
import numpy as np
from jax import lax
from jax.experimental import topologies

import morph
from morph import adaptor, devices
from morph.adaptor.induction import POOLED
from morph.config.induce import CONSENSUS
from morph.data.batches import padded
from morph.supervised import epoch, loop
from morph.supervised.ced import fusion
from morph.supervised.ced.proposer import Ensemble
from morph.supervised.tagger.networks import Networks
from morph.supervised.training_data import Pair

H100 = """gpu_device_info {
threads_per_block_limit: 1024 threads_per_warp: 32 threads_per_core_limit: 2048
core_count: 132 fpus_per_core: 128
shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448 shared_memory_per_core: 233472
block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
registers_per_core_limit: 65536 registers_per_block_limit: 65536
memory_bandwidth: 3352320000000 l2_cache_size: 52428800 clock_rate_ghz: 1.98 device_memory_size: 84978434048
cuda_compute_capability { major: 9 } }
platform_name: "CUDA" dnn_version_info { major: 9 } device_description_str: "H100"
"""
_KERNEL = re.compile(
    r" (fusion|custom-call|copy|sort|scatter|reduce|dynamic-update-slice|dynamic-slice|convolution|dot)\("
)
_BODY_AT = {"while_loop": 1, "fori_loop": 2, "scan": 0}  # among each loop's arguments
_SETTINGS = {"encoder": str, "optimizer": str, "batch": int}
_SETTLING = 5  # sweeps before the one that is counted
_ROWS = 2**15  # `devices.decoding_rows` on an H100
_WIDTH = 16  # letters, at most, of the words that are decoded


class Cost(NamedTuple):
    """Of one loop, without the loops inside it."""

    loop: str
    steps: int
    kernels: int
    waits: int


def costs(function: Callable[..., Any], *arguments: Any) -> list[Cost]:
    """What each loop costs in `function(*arguments)`, which must take the same path on every platform."""
    steps: Counter[int] = Counter()
    with _numbered_loops(steps):
        jax.block_until_ready(jax.jit(lambda *given: function(*given))(*arguments))
        jax.effects_barrier()
    [device] = topologies.get_topology_desc("h100", "cuda", target_config=H100, topology="1x1x1").devices
    on_it = jax.sharding.SingleDeviceSharding(device)
    shapes = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=on_it), jax.eval_shape(lambda: arguments)
    )
    with _numbered_loops(None) as names:
        lowered = jax.jit(lambda *given: function(*given)).lower(*shapes)
    return read_costs(lowered.compile().as_text(), steps, names)


def launches(function: Callable[..., Any], *arguments: Any) -> tuple[int, int]:
    """The kernels in `function(*arguments)`, and the steps that wait for the host."""
    return _totals(costs(function, *arguments))


def read_costs(program: str, steps: Counter[int], names: list[str]) -> list[Cost]:
    """The costs in the text of a compiled `program`, given the `steps` and the `names` of its loops."""
    found = re.findall(r"^(?:ENTRY )?%(\S+) [^\n]*\{\n(.*?)^\}", program, re.M | re.S)
    bodies = {name: body.splitlines() for name, body in found}

    def called(line: str, role: str) -> list[str]:
        return bodies[re.findall(rf"{role}=%([^\s,]+)", line)[0]]

    def walk(lines: list[str], name: str, runs: int, waits: int) -> list[Cost]:
        inner = []
        for line in lines:
            if " while(" in line:
                known = re.search(r'"known_trip_count":\{"n":"(\d+)"', line)
                ours = re.search(r'loop(\d+)_\)*/while"', line)
                turns = runs * int(known[1]) if known else steps[int(ours[1])] if ours else runs
                both = called(line, "body") + called(line, "condition")
                inner += walk(
                    both, names[int(ours[1])] if ours else "XLA's own", turns, 0 if known else turns
                )
            elif " conditional(" in line:
                branches = re.findall(r"branch_computations=\{([^}]*)", line)[0].replace("%", "").split(", ")
                inner += max(
                    (walk(bodies[each], f"{name}: if", runs, runs) for each in branches), key=_totals
                )
            elif " call(" in line:
                inner += walk(called(line, "to_apply"), name, runs, 0)
        return [Cost(name, runs, runs * sum(bool(_KERNEL.search(line)) for line in lines), waits), *inner]

    return walk(bodies[re.findall(r"^ENTRY %(\S+)", program, re.M)[0]], "outside the loops", 1, 0)


def _totals(loops: list[Cost]) -> tuple[int, int]:
    return sum(each.kernels for each in loops), sum(each.waits for each in loops)


@contextlib.contextmanager
def _numbered_loops(steps: Counter[int] | None) -> Iterator[list[str]]:
    """Gives each loop that is traced a number that survives compilation, and counts its `steps` if asked."""
    names: list[str] = []

    def numbered(loop: Callable[..., Any], body_at: int) -> Callable[..., Any]:
        def wrapped(*arguments: Any, **keywords: Any) -> Any:
            number, callers = len(names), inspect.stack(0)[1:]
            names.append(next(frame.function for frame in callers if not frame.filename.endswith("loops.py")))

            def counted(*state: Any) -> Any:
                if steps is not None:
                    jax.debug.callback(lambda: steps.update([number]))
                return arguments[body_at](*state)

            with jax.named_scope(f"loop{number}_"):
                return loop(*arguments[:body_at], counted, *arguments[body_at + 1 :], **keywords)

        return wrapped

    jax.clear_caches()
    with mock.patch.multiple(
        lax, **{name: numbered(getattr(lax, name), at) for name, at in _BODY_AT.items()}
    ):
        yield names


def sweep_costs(words: list[str], grammar: str, block: int | None) -> list[Cost]:
    """The costs of a sweep of `words`. The grammars of `consensus` are stacked, as on one accelerator."""
    names = POOLED if grammar == CONSENSUS else (grammar,)
    problems, states, compiled = [], [], jax.jit(adaptor.sweep)
    for rules in map(adaptor.load_grammar, names):
        problem = adaptor.prepare(words, rules, block)  # the tile changes no draw, and this one is quicker
        state = adaptor.init(problem)
        for key in jax.random.split(jax.random.key(0), _SETTLING):
            while (swept := compiled(key, state, problem))[1].full:
                state = adaptor.grow(state)
            state = swept[0]
        problems.append(adaptor.prepare(words, rules, block, tile=0))
        states.append(state)
    if len(names) == 1:
        return costs(adaptor.sweep, jax.random.key(1), *states, *problems)
    while len({len(state.tables.size) for state in states}) > 1:
        least = min(len(state.tables.size) for state in states)
        states = [adaptor.grow(state) if len(state.tables.size) == least else state for state in states]
    stacked = (jax.tree.map(lambda *leaves: jax.numpy.stack(leaves), *each) for each in (states, problems))
    return costs(jax.vmap(adaptor.sweep, (None, 0, 0)), jax.random.key(1), *stacked)


def epoch_costs(pairs: list[Pair], config: morph.TrainConfig) -> list[Cost]:
    """The costs of the tagger's epoch over `pairs`, with its members stacked as on one accelerator."""
    with mock.patch.object(devices, "idle_places", lambda: devices.IDLE_PLACES):
        blank, examples = Networks.blank(config, pairs)
        plan = loop.prepare(blank.network, examples, config)
    pools = [np.flatnonzero(np.arange(len(pairs)) % config.folds != fold) for fold in range(config.folds)]
    items, schedule = loop.dealt(plan, loop.start(plan, max(config.ensemble, config.folds)).members, pools, 0)
    every = jax.vmap(functools.partial(epoch.train_epoch, recipe=plan.recipe), (0, None, None))
    return costs(every, loop.stacked(items), schedule, examples)


def decode_costs(model: morph.Model, words: list[str]) -> list[Cost]:
    """The costs of one batch of the short ones among `words`, by the cED or cED+LM `model`."""
    segmenter: Any = model.segmenter
    ensemble: Ensemble = segmenter.proposer
    with mock.patch.object(devices, "tile", lambda: 0):
        search, rows = ensemble.search_settings(ensemble.config.beam)
    spellings = (ensemble.script.encode(model.orthography.plain(word)) for word in words)
    batch = padded([ids for ids in spellings if len(ids) <= _WIDTH][: _ROWS // rows], (_ROWS // rows, _WIDTH))
    weights = ensemble.feature_weights(segmenter.weights[: len(ensemble.components)])
    return costs(fusion.decode, batch, ensemble.members, ensemble.lm, weights, search)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", help="a word list: a file, or a name that `morph.read` knows")
    parser.add_argument("--grammar", default="PrStSu+SM", help="default: %(default)s")
    parser.add_argument("--block", type=int, help="words resampled at once")
    parser.add_argument("--loops", action="store_true", help="also prints what each loop costs")
    parser.add_argument("--epoch", action="store_true", help="counts the tagger's epoch, not a sweep")
    parser.add_argument("--decode", metavar="MODEL", help="counts a batch of this cED+LM model's search")
    for name, kind in _SETTINGS.items():
        parser.add_argument(f"--{name}", type=kind, help="as for train")
    flags = parser.parse_args()
    os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_gpu_autotune_level=0"
    jax.config.update("jax_platforms", "cpu")
    corpus = morph.read(flags.words)
    if flags.epoch:
        config = morph.TrainConfig(**{name: vars(flags)[name] for name in _SETTINGS})
        found = epoch_costs([analysis[:2] for analysis in corpus], config.sized(len(corpus.words)))
    elif flags.decode:
        found = decode_costs(morph.load(flags.decode), list(corpus.words))
    else:
        found = sweep_costs(list(corpus.words), flags.grammar, flags.block)
    if flags.loops:
        for row in (Cost._fields, *found):
            print("{:<24}{:>8}{:>9}{:>8}".format(*row))
    print("{} kernels, {} waits for the host".format(*_totals(found)))


if __name__ == "__main__":
    main()

"""The parts that learn from a bare word list, beside py-cfg and Morfessor."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench import arithmetic, peers, segmenting
from experiments.bench.inputs import Bench, more_words
from experiments.bench.measuring import COLD, COMMAND_COLD, MORPH, WARM, Timing, command, isolated, timed

GRAMMAR = "PrStSu+SM"
_SETTLING, _TIMED = 4, 3  # sweeps
_NEW = 5000  # words, usually
_SCALED = 50_000  # likewise


def sweep(bench: Bench) -> Iterator[Timing]:
    """Every shipped grammar."""
    ours, peer = isolated(_sweeps, bench.bare.words, bench.block), None
    if bench.py_cfg:
        yield (peer := peers.py_cfg(bench, isolated(_rules, GRAMMAR), _SETTLING + _TIMED, _TIMED)[1])
    yield from (timing.beside(peer if timing.what == f"sweep {GRAMMAR}" else None) for timing in ours)


def induce(bench: Bench) -> Iterator[Timing]:
    """The default model, learned in full; then new words and running text."""
    words, usual, workdir = bench.bare.words, bench.usual(_NEW), bench.new_folder()
    new = more_words(words, len(words) + 11 * usual)[len(words) :]
    ours = _induce(bench, "induce", workdir, *["--sweeps=2"] * bench.quick)
    training, rate = peers.morfessor(bench, new[: 10 * usual]) if bench.morfessor else (None, None)
    yield from filter(None, (training, ours.beside(training), rate))
    yield from segmenting.in_python("induced", workdir, new)
    _, few, _, many = commands = list(segmenting.by_command(bench, "induced", workdir, new[: 10 * usual]))
    yield from (*commands, many.less(few).beside(rate))
    yield from segmenting.text(bench, workdir, words)


def induce_scale(bench: Bench) -> Iterator[Timing]:
    """Two sweeps of one grammar."""
    yield from isolated(_induce_from_more, more_words(bench.bare.words, 10 * bench.usual(_SCALED)))


def sweeps(bench: Bench) -> Iterator[Timing]:
    """Boundary F against time: py-cfg and morph after `--steps` sweeps of the same grammar."""
    yield from peers.py_cfg(bench, isolated(_rules, GRAMMAR), bench.steps, 1)[:1] if bench.py_cfg else []
    flags = f"--grammar={GRAMMAR}", f"--sweeps={bench.steps}"
    yield _induce(bench, f"induce {GRAMMAR}", bench.new_folder(), *flags)


def _induce(bench: Bench, what: str, workdir: Path, *flags: str) -> Timing:
    words = bench.bare.words
    arguments = [*MORPH, "induce", f"--data={bench.file(words)}", f"--workdir={workdir}", *flags]
    timing = command(what, COMMAND_COLD, len(words), arguments, cache=bench.new_folder())
    return timing._replace(score=peers.boundary_f(bench, isolated(_analyse, workdir, bench.bare.gold_words)))


def _analyse(workdir: Path, words: Sequence[str]) -> list[morph.Analysis]:
    return morph.segment(morph.load(workdir), words)


def _induce_from_more(words: Sequence[str]) -> Iterator[Timing]:
    config = morph.InduceConfig(grammar=GRAMMAR, sweeps=2)
    usual = len(words) // 10
    for size, how in itertools.product((10, usual, 10 * usual), (COLD, WARM)):
        yield timed(f"induce {GRAMMAR}, briefly", how, size, morph.induce, words[:size], config)


def _rules(grammar: str) -> list[str]:
    from morph.adaptor.grammar.rule_files import SHIPPED

    return [line for line in SHIPPED[grammar].read_text("utf-8").splitlines() if "-->" in line]


def _sweeps(words: Sequence[str], block: int | None) -> Iterator[Timing]:
    from morph.adaptor.grammar.rule_files import SHIPPED

    for grammar in SHIPPED:
        timings = list(_chain(words, grammar, block))[_SETTLING:]
        seconds = statistics.median(timing.seconds for timing in timings)
        yield timings[-1]._replace(seconds=seconds, operations=arithmetic.sweep(len(_rules(grammar)), words))


def _chain(words: Sequence[str], grammar: str, block: int | None) -> Iterator[Timing]:
    import jax

    from morph import adaptor

    problem = jax.device_put(adaptor.prepare(words, adaptor.load_grammar(grammar), block))
    state, compiled = jax.jit(adaptor.init)(problem), jax.jit(adaptor.sweep)

    def advance(key: jax.Array) -> None:
        nonlocal state
        while (swept := jax.block_until_ready(compiled(key, state, problem)))[1].full:
            state = adaptor.grow(state)
        state = swept[0]

    for key in jax.random.split(jax.random.key(0), _SETTLING + _TIMED):
        yield timed(f"sweep {grammar}", WARM, len(words), advance, key)

"""The parts that need no JAX: starting up, the readers and the metrics."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import morph
from experiments.bench.inputs import Bench, enlarged
from experiments.bench.measuring import COLD, COMMAND_WARM, MORPH, Timing, command, isolated, steady, timed
from experiments.bench.samples import ANALYSED, WRITERS
from morph import Analysis, cli
from morph.metrics import METRICS

_READ, _SCORED = 5000, 1000  # words, usually


def start(bench: Bench) -> Iterator[Timing]:
    for verb in ([], *([name] for name in cli.VERBS)):
        arguments = [*verb, "--help"]
        yield command(f"morph {' '.join(arguments)}", COMMAND_WARM, 0, [*MORPH, *arguments], repeats=3)
    yield command("a mistyped flag", COMMAND_WARM, 0, [*MORPH, "train", "--oops"], status=2, repeats=3)


def readers(bench: Bench) -> Iterator[Timing]:
    usual = bench.usual(_READ)
    analyses = enlarged(bench.analysed("train"), 10 * usual)
    for name, write in WRITERS.items():
        paths = {size: write(bench.new_folder(), analyses[:size]) for size in (10, usual, 10 * usual)}
        yield from isolated(_read, f"read {name}", paths)
        if name in ANALYSED:
            flags = [f"--gold={paths[usual]}", f"--predictions={paths[10]}", "--metrics=accuracy"]
            yield command(f"read {name}", COMMAND_WARM, usual, [*MORPH, "evaluate", *flags])


def _read(what: str, paths: dict[int, Path]) -> Iterator[Timing]:
    yield timed(what, COLD, 10, lambda: morph.read(paths[10]))
    yield from (steady(what, size, morph.read, path) for size, path in paths.items())


def metrics(bench: Bench) -> Iterator[Timing]:
    usual = bench.usual(_SCORED)
    gold = enlarged(bench.analysed("test"), 10 * usual)
    # Every third word is cut in the wrong place.
    found = [a._replace(morphs=(a.word[:2], a.word[2:])) if n % 3 == 2 else a for n, a in enumerate(gold)]
    sizes = 10, usual, 10 * usual
    for metric in METRICS:
        yield from isolated(_score, metric, gold, found, sizes)
    for size in sizes:
        flags = [f"--gold={bench.table(gold[:size])}", f"--predictions={bench.table(found[:size])}"]
        yield command("evaluate", COMMAND_WARM, size, [*MORPH, "evaluate", *flags], repeats=3)


def _score(
    metric: str, gold: Sequence[Analysis], found: Sequence[Analysis], sizes: Sequence[int]
) -> Iterator[Timing]:
    what = f"evaluate {metric}"
    yield timed(what, COLD, 10, morph.evaluate, gold[:10], found[:10], None, metric)
    yield from (steady(what, size, morph.evaluate, gold[:size], found[:size], None, metric) for size in sizes)

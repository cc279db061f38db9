"""The parts that learn from analysed words, beside yoyodyne."""

import itertools
import logging
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import morph
from experiments.bench import arithmetic, peers, segmenting
from experiments.bench.inputs import Bench, enlarged
from experiments.bench.measuring import (
    COLD,
    COMMAND_COLD,
    COMMAND_WARM,
    MORPH,
    WARM,
    Timing,
    command,
    isolated,
    timed,
)

_EPOCHS = 3  # of cED: enough for its networks to stop where words do
_DEV = 100  # words
_NEW = 1000  # words, usually
_SCALED = {"tagger": 10_000, "ced_lm": 2000, "smt": 2000}  # examples, usually


def tagger(bench: Bench) -> Iterator[Timing]:
    """The default model, trained in full."""
    workdir = bench.new_folder()
    yield command("import jax", COMMAND_WARM, 0, [sys.executable, "-c", "import jax"], repeats=3)
    yield from isolated(_train, bench, _config(bench), workdir)
    yield from _segment(bench, "tagger", workdir)
    flags = [f"--workdir={workdir}", f"--gold={bench.table(test := bench.analysed('test'))}"]
    arguments = [*MORPH, "inspect", *flags, f"--html={bench.new_folder() / 'page.html'}"]
    yield command("inspect", COMMAND_COLD, len(test), arguments, cache=bench.new_folder())


def paper(bench: Bench) -> Iterator[Timing]:
    """cED+LM after a few epochs, one of its networks as cED, and cSMT."""
    peer = peers.yoyodyne(bench, 1)[0][0] if bench.yoyodyne else None
    yield from [peer._replace(what="an epoch of yoyodyne", score=None)] if peer else []
    fused, config = bench.new_folder(), _config(bench, model="ced_lm", epochs=_EPOCHS)
    whole, epoch = isolated(_train, bench, config, fused)
    yield from (whole._replace(what=f"{whole.what}, {_EPOCHS} epochs", score=None), epoch.beside(peer))
    yield from _segment(bench, "ced_lm", fused)
    train, dev = bench.analysed("train"), bench.analysed("dev")[:_DEV]
    lent = [f"--{name}={getattr(config, name)}" for name in ("epochs", "embedding", "hidden")]
    lent += ["--ensemble=1", f"--network_from={fused}"]
    for name, what, flags in [("ced", "train ced from those networks", lent), ("smt", "train smt", [])]:
        workdir = bench.new_folder()
        files = [f"--data={bench.table(train)}", f"--dev={bench.table(dev)}", f"--workdir={workdir}"]
        arguments = [*MORPH, "train", f"--model={name}", *files, *flags]
        yield command(what, COMMAND_COLD, len(train), arguments, cache=bench.new_folder())
        yield from _segment(bench, name, workdir)


def train_scale(bench: Bench) -> Iterator[Timing]:
    """One epoch of two networks."""
    for name, usual in _SCALED.items():
        config = _config(bench, model=name, epochs=1, ensemble=2, folds=2)
        yield from isolated(_train_on_more, bench, config, bench.usual(usual))


def epochs(bench: Bench) -> Iterator[Timing]:
    """Accuracy against time: yoyodyne after each of `--steps` epochs, cED+LM after the last, and cSMT."""
    yield from peers.yoyodyne(bench, bench.steps)[0] if bench.yoyodyne else []
    for name in ("ced_lm", "smt"):
        yield isolated(_train, bench, _config(bench, model=name, epochs=bench.steps), None, None)[0]


def _config(bench: Bench, **settings: Any) -> morph.TrainConfig:
    """Of `settings`, those that the model has a use for."""
    given = ({"epochs": 2, "embedding": 8, "hidden": 8} if bench.quick else {}) | settings
    unused = morph.TrainConfig.unused(given)
    return morph.TrainConfig(**{name: value for name, value in given.items() if name not in unused})


class _Clock(logging.Handler):
    """The time at which each epoch ends."""

    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []
        progress = logging.getLogger("morph.progress")
        progress.addHandler(self)
        progress.setLevel(logging.DEBUG)
        progress.propagate = False

    def emit(self, record: Any) -> None:
        if record.progress.stage == "network":
            self.ends.append(time.perf_counter())


def _train(
    bench: Bench, config: morph.TrainConfig, workdir: Path | None, dev_words: int | None = _DEV
) -> Iterator[Timing]:
    """The whole run; then an epoch after the first, whose words are counted once for each member."""
    train, test, clock, models = bench.analysed("train"), bench.analysed("test"), _Clock(), []
    dev = bench.analysed("dev")[: 0 if config.model == "tagger" else dev_words]

    def learn() -> None:
        models.append(morph.train(train, config, dev=dev, workdir=workdir))

    whole = timed(f"train {config.model}", COLD, len(train), learn)
    yield whole._replace(score=peers.accuracy(test, morph.segment(models[0], [a.word for a in test])))
    if clock.ends[1:]:
        seconds = statistics.median(end - start for start, end in itertools.pairwise(clock.ends))
        if config.model == "tagger":
            passes = config.folds - 1  # each fold has a network, which leaves it out
            each = arithmetic.tagger_epoch(_network(models[0]), train)
        else:
            passes, each = config.ensemble, arithmetic.ced_epoch(_network(models[0]), train, config.batch)
        size, operations = passes * len(train), passes * each
        yield Timing(f"an epoch of {config.model}", WARM, size, seconds, whole.peak_mib, None, operations)


def _network(model: morph.Model) -> Any:
    return morph.networks(model)[0]


def _train_on_more(bench: Bench, config: morph.TrainConfig, usual: int) -> Iterator[Timing]:
    examples, dev = enlarged(bench.analysed("train"), 10 * usual), bench.analysed("dev")[:_DEV]
    what = f"train {config.model}, briefly"
    for size, how in itertools.product((10, usual, 10 * usual), (COLD, WARM)):
        yield timed(what, how, size, lambda some: morph.train(some, config, dev=dev), examples[:size])


def _segment(bench: Bench, name: str, workdir: Path) -> Iterator[Timing]:
    """The test words, which are real and new, are set beside the peer and the machine's peak."""
    usual = bench.usual(_NEW)
    test = bench.analysed("test")[:usual]
    words = [a.word for a in enlarged(test, 11 * usual)]
    peer = peers.yoyodyne(bench, 1)[1] if bench.yoyodyne else None
    yield from [peer] if peer and name in ("tagger", "ced_lm") else []
    [operations] = isolated(_search_operations, workdir, test) if name != "smt" else [None]
    for timing in segmenting.in_python(name, workdir, words):
        usually = timing.how == WARM and timing.size == usual
        yield timing._replace(operations=operations).beside(peer) if usually else timing
    yield from segmenting.by_command(bench, name, workdir, [analysis.word for analysis in test])


def _search_operations(workdir: Path, gold: list[morph.Analysis]) -> Iterator[float]:
    model = morph.load(workdir)
    count = arithmetic.tagger_search if model.config.model == "tagger" else arithmetic.ced_search
    yield model.config.ensemble * count(_network(model), gold, model.config.beam)

"""Trains the tagger's networks with no cross-validation: a compact tagger, or a model that goes on learning.

They learn from all but some held-out words, which then calibrate them, and go on briefly with those too.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.data.alphabet import UNKNOWN
from morph.model import Learned
from morph.search import loglinear
from morph.supervised import loop, screen, training_data, tuning
from morph.supervised.edits import Edits, labels_of
from morph.supervised.examples import Examples
from morph.supervised.marks import Marks
from morph.supervised.roles import Roles
from morph.supervised.script import Script
from morph.supervised.seen import SeenAnalyses
from morph.supervised.segmenter import SupervisedSegmenter, propose
from morph.supervised.tagger.compact import Compact
from morph.supervised.tagger.known import KnownMorphemes
from morph.supervised.tagger.networks import MOST_LABELS, Networks
from morph.supervised.training_data import Pair, TrainingData

_SURE = 0.75  # searching for surer guesses too gains about .001 of morpheme F on dev words
_PRECISION = 2.0  # of the prior on the weights, which trusts the network alone
_TO_RECALIBRATE = 20  # held-out words; with fewer, a model that goes on keeps its own calibration


def learn_compact(data: TrainingData, config: TrainConfig, checkpointer: Checkpointer) -> Learned:
    """Trains a compact tagger on `data` as `config` says, keeping its place with `checkpointer`."""
    pairs, split = _pairs(data, config)
    blank, examples = Networks.blank(config, pairs)
    epochs = loop.epochs_for(config, split.words, round(np.clip(20 * (8000 / split.words) ** 0.3, 8, 100)))
    tried, final = _train(blank, examples, split, epochs, checkpointer)
    untaught = Compact(blank, KnownMorphemes.of({analysis.morphs for analysis in split.data.train}))
    learned = _calibrated(untaught, None, _SURE, tried, final, split, data)
    if config.keep_words:
        return learned
    segmenter: Any = learned.segmenter
    roles = segmenter.roles.of_commonest(training_data.COMMONEST)
    marks = Marks({} if roles.spells else segmenter.marks.counts, {})
    return learned._replace(
        segmenter=dataclasses.replace(segmenter, seen=SeenAnalyses(), roles=roles, marks=marks)
    )


def go_on(
    start: SupervisedSegmenter, data: TrainingData, config: TrainConfig, checkpointer: Checkpointer
) -> Learned:
    """Teaches `data` to the finished tagger `start`, as `config` says. Where they differ, `data` wins."""
    pairs, split = _pairs(data, config)
    proposer: Any = start.proposer
    networks = _extended(dataclasses.replace(proposer.networks, config=config), pairs)
    # Fewer for a large corpus; and for a few words too, as learning those by heart spoils the others.
    usual = 20 * min((100 / split.words) ** 0.25, (split.words / 100) ** 0.5)
    epochs = loop.epochs_for(config, split.words, round(max(usual, 4)))
    tried, final = _train(networks, networks.examples(pairs), split, epochs, checkpointer)
    learned = _calibrated(
        proposer, start.weights, start.screen and start.screen.least, tried, final, split, data
    )
    own: Any = learned.segmenter
    roles: Roles = own.roles if own.roles.spells and not start.roles.spells else start.roles
    inherited: dict[str, Any] = {
        "seen": own.seen._replace(counts={**start.seen.counts, **own.seen.counts}),
        "roles": roles._replace(of_word={**start.roles.of_word, **own.roles.of_word}),
        "marks": own.marks if own.marks.counts else start.marks,
    }
    if learned.scores["held_out_words"] < _TO_RECALIBRATE:
        inherited |= {"calibration": start.calibration, "screen": start.screen}
    return learned._replace(segmenter=dataclasses.replace(own, **inherited))


@dataclasses.dataclass(frozen=True)
class _Split:
    data: TrainingData  # with a dev set
    taught: int  # the number of training pairs that it leaves, which come first
    words: int  # with those that it took. Derived pairs come last.


def _pairs(data: TrainingData, config: TrainConfig) -> tuple[list[Pair], _Split]:
    split = training_data.with_dev(data, config.seed)
    held = [] if data.dev else training_data.pairs(split.dev, config.regime)
    taught, derived = (training_data.pairs(part, config.regime) for part in (split.train, data.derived))
    return taught + held + derived, _Split(split, len(taught), len(taught) + len(held))


def _train(
    networks: Networks, examples: Examples, split: _Split, epochs: int, checkpointer: Checkpointer
) -> tuple[Networks, Networks]:
    """`networks` after `epochs` on the `examples` that `split` leaves, and after going on with the rest."""
    config, pools = networks.config, [np.arange(split.taught)]
    plan = loop.prepare(networks.network, examples, config)
    untrained = loop.start(plan, config.ensemble, networks.members)
    untrained = loop.pretrain(checkpointer, plan, untrained, pools, split.words)
    tried = final = loop.train(checkpointer, "network", plan, untrained, epochs, pools)
    if split.taught < split.words:
        final = loop.refit(checkpointer, plan, tried, epochs, split.words)
    before, after = (
        dataclasses.replace(networks, members=loop.stacked(each.kept)) for each in (tried, final)
    )
    return before, after


def _calibrated(
    proposer: Any,
    weights: np.ndarray | None,
    least: float | None,
    tried: Networks,
    final: Networks,
    split: _Split,
    data: TrainingData,
) -> Learned:
    """`proposer` with the `final` networks. The `tried` ones have not seen the dev words of `split`.

    Those words fit the `weights`, if none are given, and the confidence of a screen at `least`.
    """
    config, gold = final.config, training_data.gold(split.data.dev)
    trial = proposer.taught(tried, training_data.commonest(split.data.train))
    prior = np.eye(1, len(trial.components))[0]
    held_out, quick = propose(trial, config, list(gold), prior, config.beam), None
    if weights is None:
        weights = loglinear.fit(held_out.components, held_out.owners, held_out.right(gold), prior, _PRECISION)
    if least is not None:
        guesses = trial.networks.propose(list(gold), 1)
        quick = screen.fit(least, guesses.components[:, 0], guesses.right(gold))
    tuned = tuning.Tuned(
        proposer.taught(final, training_data.commonest(data.train)), weights, held_out, gold, quick
    )
    return tuning.finish(tuned, data, config, SeenAnalyses.of(data.train))


def _extended(old: Networks, pairs: Sequence[Pair]) -> Networks:
    """`old` with the letters and edits of `pairs` too. The new ones start as unknown, or as rare."""
    own = Script.of(pairs)
    symbols = tuple(dict.fromkeys([*old.script.symbols, *own.symbols]))
    script = Script(symbols, old.script.free_marks, max(own.shortfall, old.script.shortfall))
    edits = Edits.of((labels_of(script, pair) for pair in dict.fromkeys(pairs)), MOST_LABELS)
    edits = Edits(tuple(dict.fromkeys([*old.edits.labels, *edits.labels])))
    letters, labels = (
        np.pad(np.arange(before), (0, after - before), constant_values=UNKNOWN)  # RARE is 0 too
        for before, after in [(old.script.alphabet.size, script.alphabet.size), (old.edits.size, edits.size)]
    )
    axes = {
        "letters": (letters, 1),
        "last_edit": (labels, 1),
        "output": (labels, 2),
        "output_bias": (labels, 1),
    }
    params = old.members["params"] | {
        name: np.take(old.members["params"][name], *axes[name]) for name in axes
    }
    return Networks(old.config, script, edits, {"params": params})

"""Trains cED's networks, and weighs them against the language model and the length term."""

import dataclasses

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.model import Learned
from morph.ngram import kneser_ney
from morph.supervised import loop, training_data, tuning
from morph.supervised.ced.proposer import Ensemble
from morph.supervised.script import Script
from morph.supervised.training_data import TrainingData

_START, _LOWEST = np.array([1, 0.2, 1]), np.zeros(3)


def learn(data: TrainingData, config: TrainConfig, checkpointer: Checkpointer) -> Learned:
    """Trains cED or cED+LM on `data` as `config` says, keeping its place with `checkpointer`."""
    split = training_data.with_dev(data, config.seed)
    train, dev = (training_data.pairs(part, config.regime) for part in (split.train, split.dev))
    ngrams = kneser_ney.estimate((morphs for _, morphs in train), config.lm_order or 1)
    blank = Ensemble(config, Script.of(train), ngrams)
    plan = loop.prepare(blank.network, blank.examples(train + dev), config)
    pool, held_out = np.split(np.arange(len(train) + len(dev)), [len(train)])
    epochs = loop.epochs_for(config, len(train))
    untrained = loop.start(plan, config.ensemble)
    trained = loop.train(checkpointer, "network", plan, untrained, epochs, [pool], [held_out])
    ensemble = dataclasses.replace(blank, members=loop.stacked(trained.kept))
    start, lowest = _START[ensemble.used], _LOWEST[ensemble.used]
    return tuning.finish(tuning.by_mert(checkpointer, ensemble, config, split, start, lowest), data, config)

"""Trains cED's networks, and weighs them against the language model and the length term."""

import dataclasses

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.ngram import kneser_ney
from morph.supervised import loop, training_data, tuning
from morph.supervised.ced.proposer import Ensemble
from morph.supervised.script import Script
from morph.supervised.training_data import TrainingData

_START, _LOWEST = np.array([1, 0.2, 1]), np.zeros(3)


def learn(data: TrainingData, config: TrainConfig, checkpointer: Checkpointer) -> tuning.Tuned:
    data = training_data.with_dev(data, config.seed)
    train, dev = training_data.pairs(data.train, config.regime), training_data.pairs(data.dev, config.regime)
    ngrams = kneser_ney.estimate((morphs for _, morphs in train), max(config.lm_order, 1))
    blank = Ensemble(config, Script.of(train), ngrams)
    plan = loop.prepare(blank.network, blank.examples(train + dev), config)
    pool, held_out = np.split(np.arange(len(train) + len(dev)), [len(train)])
    epochs = loop.epochs_for(config, len(train))
    trained = loop.train(checkpointer, "network", plan, loop.start(plan), epochs, [pool], [held_out])
    ensemble = dataclasses.replace(blank, members=loop.stacked(trained.kept))
    return tuning.by_mert(checkpointer, ensemble, config, data, _START[ensemble.used], _LOWEST[ensemble.used])

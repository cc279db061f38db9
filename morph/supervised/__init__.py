"""Segmenters that learn from analysed words: an edit tagger, the 2017 paper's cED and cED+LM, and cSMT."""

import importlib
from types import ModuleType

from morph.checkpointer import Checkpointer, Tree
from morph.config.train import TrainConfig
from morph.supervised import tuning
from morph.supervised.roles import Roles
from morph.supervised.seen import SeenAnalyses
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.training_data import TrainingData


def learn(
    training_data: TrainingData, config: TrainConfig, checkpointer: Checkpointer
) -> tuple[SupervisedSegmenter, dict[str, float]]:
    """A segmenter, with its held-out scores and its weights."""
    tuned = _module(config, "learning").learn(training_data, config, checkpointer)
    calibration, scores = tuning.calibrate(tuned)
    # The paper's models have no memory.
    memory = SeenAnalyses.of(training_data.train) if config.model == "tagger" else SeenAnalyses()
    roles = Roles.of(training_data.train)
    segmenter = SupervisedSegmenter(config, tuned.proposer, tuned.weights, calibration, memory, roles)
    weights = zip(segmenter.components, tuned.weights.tolist(), strict=True)
    return segmenter, scores | {f"{name}_weight": weight for name, weight in weights}


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    proposer = _module(config, "proposer").restore(state["proposer"], config)
    return SupervisedSegmenter.from_state(state, config, proposer)


def _module(config: TrainConfig, name: str) -> ModuleType:
    """Imported on demand, so that segmenting waits for no other model and no optimiser."""
    return importlib.import_module(f"morph.supervised.{config.model.removesuffix('_lm')}.{name}")

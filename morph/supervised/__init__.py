"""Segmenters that learn from analysed words: an edit tagger, the 2017 paper's cED and cED+LM, and cSMT."""

import importlib
from types import ModuleType

from morph.checkpointer import Checkpointer, Tree
from morph.config.train import TrainConfig
from morph.supervised import weighing
from morph.supervised.lessons import Lessons
from morph.supervised.memory import Memory
from morph.supervised.roles import Roles
from morph.supervised.segmenter import SupervisedSegmenter


def learn(
    lessons: Lessons, config: TrainConfig, checkpointer: Checkpointer
) -> tuple[SupervisedSegmenter, dict[str, float]]:
    """A segmenter, with its held-out scores and its weights."""
    weighed = _module(config, "learning").learn(lessons, config, checkpointer)
    calibration, scores = weighing.calibrate(weighed)
    # The paper's models have no memory.
    memory = Memory.of(lessons.train) if config.model == "tagger" else Memory()
    roles = Roles.of(lessons.train)
    segmenter = SupervisedSegmenter(config, weighed.proposer, weighed.weights, calibration, memory, roles)
    weights = zip(segmenter.components, weighed.weights.tolist(), strict=True)
    return segmenter, scores | {f"{name}_weight": weight for name, weight in weights}


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    proposer = _module(config, "proposer").restore(state["proposer"], config)
    return SupervisedSegmenter.from_state(state, config, proposer)


def _module(config: TrainConfig, name: str) -> ModuleType:
    """Imported on demand, so that segmenting waits for no other model and no optimiser."""
    return importlib.import_module(f"morph.supervised.{config.model.removesuffix('_lm')}.{name}")

"""Fits the weights of a model's components, and its confidence, on words that it has not learned from."""

import logging
from typing import Any, NamedTuple

import numpy as np

from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.model import Learned
from morph.search import mert
from morph.supervised import confidence, training_data
from morph.supervised.candidates import Candidates, Proposer, Weights
from morph.supervised.marks import Marks
from morph.supervised.roles import Roles
from morph.supervised.screen import Screen
from morph.supervised.seen import SeenAnalyses
from morph.supervised.segmenter import SupervisedSegmenter, propose
from morph.supervised.training_data import Gold, TrainingData

log = logging.getLogger(__name__)


class Tuned(NamedTuple):
    proposer: Proposer
    weights: Weights
    held_out: Candidates  # of words that the proposer, as it stood, had not seen
    gold: Gold
    screen: Screen | None = None


def by_mert(
    checkpointer: Checkpointer,
    proposer: Proposer,
    config: TrainConfig,
    data: TrainingData,
    start: Weights,
    lowest: Weights,
) -> Tuned:
    """Tunes the weights of `proposer` and of the scorers in `config` by MERT on `data.dev`.

    The proposer's weights begin at `start`, and never go below `lowest`. Each round is reported to
    `checkpointer`.
    """
    gold, seen = training_data.gold(data.dev), {analysis.word for analysis in data.train}
    start = np.pad(start, (0, len(config.scorer)))
    lowest = np.pad(lowest, (0, len(config.scorer)), constant_values=-np.inf)
    decoded: dict[bytes, Candidates] = {}

    def decode(weights: Weights) -> list[dict]:
        found = decoded[weights.tobytes()] = propose(proposer, config, list(gold), weights, config.beam)
        accuracy = found.right(gold)[confidence.best(found, found.components @ weights)].sum() / len(gold)
        checkpointer.report("weights", len(decoded), mert.ROUNDS, held_out_accuracy=accuracy)
        lists = found.lists()
        return [lists[word] for word in gold]

    weights = mert.tune(np.random.default_rng(config.seed), decode, list(gold.values()), start, lowest)
    lists = decoded[weights.tobytes()].lists()
    new = [word for word in gold if word not in seen] or list(gold)
    return Tuned(proposer, weights, Candidates.of(new, [lists[word] for word in new], len(weights)), gold)


def finish(
    tuned: Tuned, data: TrainingData, config: TrainConfig, seen: SeenAnalyses | None = None
) -> Learned:
    """Makes `tuned` a segmenter with `config`: fits its confidence on held-out words, and roles on `data`.

    With `seen`, it prefers the analyses that words had in training. The scores are its held-out accuracy and
    its weights.
    """
    held_out, words = tuned.held_out, len(tuned.held_out.words)
    scores, right = held_out.components @ tuned.weights, held_out.right(tuned.gold)
    accuracy = float(right[confidence.best(held_out, scores)].sum() / words)
    if words < confidence.ENOUGH:
        log.warning(
            "That is too few to calibrate on (%d would do): confidences are rough.", confidence.ENOUGH
        )
    calibration, roles = confidence.fit(held_out, scores, right), Roles.of(data.train)
    segmenter = SupervisedSegmenter(
        config,
        tuned.proposer,
        tuned.weights,
        calibration,
        seen or SeenAnalyses(),
        roles,
        Marks.of(data.train),
        tuned.screen,
    )
    weights = {
        f"{name}_weight": float(w) for name, w in zip(segmenter.components, tuned.weights, strict=True)
    }
    sure = confidence.confidences(calibration, held_out, scores)
    proposed: Any = held_out._replace(components=sure).lists()
    return Learned(
        segmenter, {"held_out_accuracy": accuracy, "held_out_words": words, **weights}, {}, proposed
    )

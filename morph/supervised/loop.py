"""The one training loop: shuffling, early stopping and checkpoints, for an ensemble of any network."""

import logging
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Float, Int, PyTree

from morph import devices, plugins
from morph.checkpointer import Checkpointer
from morph.config.train import TrainConfig
from morph.data.batches import length_buckets
from morph.supervised import epoch
from morph.supervised.epoch import Member, Recipe, Schedule
from morph.supervised.examples import Examples

Rows = Int[np.ndarray, "rows"]
_BUCKET_PRICE = 8000  # a bucket costs seconds to compile: about what this much padding costs in a run
_MOST_BUCKETS = 4
_REFIT = 0.25  # epochs on all the words, for each one with some held out
_PRETRAINING = 2  # epochs
_ASSESSED_AT_ONCE = 50
_TOLERANCE = 0.02  # of a mean log-likelihood, which another device rounds differently

log = logging.getLogger(__name__)


class TrainingPlan(NamedTuple):
    """What an ensemble is to learn."""

    recipe: Recipe
    examples: Examples
    bucket: Int[np.ndarray, "words"]
    config: TrainConfig


class EnsembleState(NamedTuple):
    members: list[Member]
    kept: list[PyTree]  # each member's parameters after its best epoch, or its last
    score: list[Float[np.ndarray, "2"]]  # their accuracy and log-likelihood on held-out words

    def part(self, members: slice) -> "EnsembleState":
        """The state of some of the members."""
        return EnsembleState._make(field[members] for field in self)


def prepare(network: nn.Module, examples: Examples, config: TrainConfig) -> TrainingPlan:
    """The plan for teaching `examples` to `network` with the settings of `config`."""
    source, target = np.asarray(examples.source_length), np.asarray(examples.target_length)
    bucket = length_buckets(np.maximum(source, target), _MOST_BUCKETS, _BUCKET_PRICE)
    widths = tuple(
        (int(source[bucket == b].max()), int(target[bucket == b].max())) for b in np.unique(bucket)
    )
    # Padding lengthens a recurrence on any device.
    uniform = getattr(network, "is_parallel", False) and config.batch * source.max() <= devices.idle_places()
    recipe = Recipe(network, config.optimizer, config.learning_rate, config.averaging, widths, bool(uniform))
    return TrainingPlan(recipe, devices.resident(examples), bucket, config)


def start(plan: TrainingPlan, size: int, params: PyTree = None) -> EnsembleState:
    """`size` members for `plan`, with the stacked `params` or random ones.

    Each is the same whatever the size, and stays so in training.
    """
    keys = [_key(plan.config.seed, member, 0) for member in range(size)]
    members = devices.spread(epoch.init, keys, plan.recipe)
    if params is not None:
        given = [jax.tree.map(operator.itemgetter(index), params) for index in range(size)]
        return from_kept(EnsembleState(members, given, [np.full(2, -np.inf)] * size))
    return EnsembleState(members, [member.result for member in members], [np.full(2, -np.inf)] * len(members))


def from_kept(ensemble: EnsembleState) -> EnsembleState:
    """An ensemble that goes on learning from the parameters that `ensemble` kept."""
    pairs = zip(ensemble.members, ensemble.kept, strict=True)
    members = [member._replace(params=kept, average=member.average and kept) for member, kept in pairs]
    return ensemble._replace(members=members)


def train(
    checkpointer: Checkpointer,
    stage: str,
    plan: TrainingPlan,
    ensemble: EnsembleState,
    epochs: int,
    pools: Sequence[Rows],
    held_out: Sequence[Rows] = (),
) -> EnsembleState:
    """Trains an ensemble, going on from its last checkpoint unless the network has changed since.

    Args:
        checkpointer: Keeps the loop's place, and is told of each epoch.
        stage: The name of this loop's checkpoints.
        plan: What `prepare` gave.
        ensemble: The members before the first epoch.
        epochs: The number to reach.
        pools: Rows of the plan's examples to learn from. Member i takes pool i, counting round.
        held_out: Likewise, rows to score each member on.

    Returns:
        The members after the last epoch.
    """

    def step(ensemble: EnsembleState, first: int = 0) -> tuple[EnsembleState, dict[str, float]]:
        members, loss = _epoch(plan, ensemble.members, pools, first)
        ensemble, metrics = _assess(plan, ensemble._replace(members=members), held_out, first)
        return ensemble, {"loss": loss, **metrics}

    done = 0
    if checkpoint := checkpointer.restore(stage):
        done, stored = checkpoint
        try:
            restored = _restored(ensemble, stored)
            _check_scores(plan, restored, held_out)
        except ValueError as error:
            raise plugins.changed(f'the checkpoint "{stage}"', plan.config, error) from error
        behind = ensemble.part(slice(len(stored), None))
        if behind.members:
            log.info("Training %d more network(s) up to that step.", len(behind.members))
            for _ in range(done):
                behind, _ = step(behind, len(stored))
        ensemble = EnsembleState._make(map(operator.add, restored, behind))
    for number in range(done + 1, epochs + 1):
        ensemble, metrics = step(ensemble)
        checkpointer.report(stage, number, epochs, **metrics)
        by_member = [jax.tree.leaves(own) for own in zip(*ensemble, strict=True)]
        checkpointer.save(stage, number, by_member, last=number == epochs)
    return ensemble


def pretrain(
    checkpointer: Checkpointer, plan: TrainingPlan, ensemble: EnsembleState, pools: Sequence[Rows], words: int
) -> EnsembleState:
    """`ensemble`, to start afresh after a brief training on `pools` and on any rougher examples.

    Those are the examples of `plan` after the first `words`. Mixed in to the end, they would do harm.
    """
    if not len(rough := np.arange(words, len(plan.bucket))):
        return ensemble
    mixed = [np.append(pool, rough) for pool in pools]
    kept = train(checkpointer, "pretraining", plan, ensemble, _PRETRAINING, mixed).kept
    return start(plan, len(kept), stacked(kept))


def refit(
    checkpointer: Checkpointer, plan: TrainingPlan, ensemble: EnsembleState, epochs: int, words: int
) -> EnsembleState:
    """Takes `ensemble`, which had `epochs` on some of the first `words` of `plan`, briefly through them all.

    The stage's name in `checkpointer` holds the epochs, so that a run that is extended refits afresh.
    """
    more, everything = max(1, round(_REFIT * epochs)), [np.arange(words)]
    return train(checkpointer, f"refit_after_{epochs}", plan, from_kept(ensemble), more, everything)


def _restored(like: EnsembleState, by_member: list[list[np.ndarray]]) -> EnsembleState:
    """The checkpoint may be another run's, with more members."""
    wanted, structure = jax.tree.flatten(tuple(field[0] for field in like))
    if list(map(np.shape, by_member[0])) != list(map(np.shape, wanted)):
        raise ValueError("the network has other parameters")
    members = [jax.tree.unflatten(structure, leaves) for leaves in by_member[: len(like.members)]]
    return EnsembleState(*map(list, zip(*members, strict=True)))


def _check_scores(plan: TrainingPlan, ensemble: EnsembleState, held_out: Sequence[Rows]) -> None:
    """A checkpoint's scores on held-out words show whether its parameters still mean what they did."""
    if held_out:
        saved, found = np.array(ensemble.score), _scores(plan, ensemble.kept, held_out, 0)
        if not np.allclose(saved[:, 1], found[:, 1], _TOLERANCE, _TOLERANCE, equal_nan=True):
            raise ValueError("held-out words get other scores")


def stacked(members: Sequence[PyTree]) -> PyTree:
    """The parameters of `members` as one tree, with the members on axis 0."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *members)


def epochs_for(config: TrainConfig, words: int, otherwise: int = 20) -> int:
    """The epochs over so many `words` that `config` asks for, or `otherwise` if it names no number."""
    if config.updates:
        return math.ceil(config.updates / math.ceil(words / config.batch))
    return config.epochs or otherwise


def _epoch(
    plan: TrainingPlan, members: list[Member], pools: Sequence[Rows], first: int
) -> tuple[list[Member], float]:
    items, schedule = dealt(plan, members, pools, first)
    results = devices.spread_resident(epoch.train_epoch, items, schedule, plan.examples, plan.recipe)
    return [member for member, _ in results], float(np.mean(jax.device_get([loss for _, loss in results])))


def dealt(
    plan: TrainingPlan, members: list[Member], pools: Sequence[Rows], first: int
) -> tuple[list[tuple[epoch.KeyData, Member, np.ndarray]], Schedule]:
    """What `epoch.train_epoch` takes for the next epoch of `plan`: each member's own part, and the schedule.

    Member i of the ensemble learns from the ith of `pools`. `first` is the place of the first of `members`.
    """
    config, updates = plan.config, int(members[0].updates)
    schedule = _schedule(np.random.default_rng([config.seed, updates]), plan, pools)
    items = []
    for index, member in enumerate(members, first):
        pool = pools[index % len(pools)]
        if config.shuffle:
            pool = np.random.default_rng([config.seed, updates, index + 1]).permutation(pool)
        items.append((_key(config.seed, index, 1), member, _deal(plan, schedule, pool)))
    return items, schedule


def _schedule(rng: np.random.Generator, plan: TrainingPlan, pools: Sequence[Rows]) -> Schedule:
    """Padded to the whole corpus's length, so that any pools run in the same compiled program."""
    sizes = np.bincount(plan.bucket)
    needed = np.max([np.bincount(plan.bucket[pool], minlength=len(sizes)) for pool in pools], axis=0)
    buckets = np.repeat(np.arange(len(sizes)), -(-needed // plan.config.batch))
    order = rng.permutation(buckets) if plan.config.shuffle else buckets
    padding = (-(-sizes // plan.config.batch)).sum() - len(order)
    return Schedule(np.pad(order, (0, padding)).astype(np.int32), np.int32(len(order)))


def _deal(plan: TrainingPlan, schedule: Schedule, pool: Rows) -> Int[np.ndarray, "steps batch"]:
    rows = np.full((len(schedule.bucket), plan.config.batch), -1, np.int32)
    for bucket in range(len(plan.recipe.widths)):
        steps = np.flatnonzero(schedule.bucket[: schedule.steps] == bucket)
        rows[steps] = _fill(pool[plan.bucket[pool] == bucket], len(steps), plan.config.batch)
    return rows


def _fill(rows: Rows, steps: int, batch: int) -> Int[np.ndarray, "steps batch"]:
    return (
        np.pad(rows, (0, steps * batch - len(rows)), constant_values=-1)
        .reshape(steps, batch)
        .astype(np.int32)
    )


def _assess(
    plan: TrainingPlan, ensemble: EnsembleState, held_out: Sequence[Rows], first: int
) -> tuple[EnsembleState, dict[str, float]]:
    results = [member.result for member in ensemble.members]
    if not held_out:
        return ensemble._replace(kept=results), {}
    scores = _scores(plan, results, held_out, first)
    kept, best = list(ensemble.kept), list(ensemble.score)
    for index, score in enumerate(scores):
        if not plan.config.early_stopping or tuple(score) > tuple(best[index]):
            kept[index], best[index] = results[index], score
    return EnsembleState(ensemble.members, kept, best), {"held_out_accuracy": float(scores[:, 0].mean())}


def _scores(
    plan: TrainingPlan, parameters: Sequence[PyTree], held_out: Sequence[Rows], first: int
) -> Float[np.ndarray, "members 2"]:
    steps = math.ceil(max(map(len, held_out)) / _ASSESSED_AT_ONCE)
    items = [
        (params, _fill(held_out[i % len(held_out)], steps, _ASSESSED_AT_ONCE))
        for i, params in enumerate(parameters, first)
    ]
    scores = devices.spread_resident(epoch.assess, items, plan.examples, plan.recipe)
    return np.array(jax.device_get(scores), float)


def _key(*entropy: int) -> epoch.KeyData:
    return np.random.SeedSequence(entropy).generate_state(2)

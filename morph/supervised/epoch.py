"""The pure side of training, for any network: the loss, an epoch, and a score on held-out words.

A network is a Flax module that maps (source, length, target, dropout key) of one word to the
log-probabilities at each place of the target.
"""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree, UInt32

from morph.ngram.trie import AnyArray
from morph.supervised.examples import Examples

KeyData = UInt32[AnyArray, "2"]
_BY_SYMBOL = ("letters", "last_edit", "output", "source", "target")
_AVERAGING = 6  # update t of n has weight (t / n) ** this in the averaged parameters


@jax.tree_util.register_static
@dataclass(frozen=True)
class Recipe:
    """The static arguments of training."""

    network: nn.Module
    optimizer: str
    learning_rate: float
    averaged: bool  # whether the result is the running average of the parameters
    widths: tuple[tuple[int, int], ...]  # of the source and the target, in each length bucket
    # Whether every step has the widest shape, and padding steps are taken too. The result is the same, and
    # an accelerator then never waits for the host to choose a branch or to end the loop.
    uniform: bool = False

    def transformation(self) -> optax.GradientTransformation:
        if self.optimizer == "adadelta":
            return optax.chain(optax.clip_by_global_norm(1.0), optax.adadelta(self.learning_rate, rho=0.95))
        if self.optimizer == "adamw":
            return optax.adamw(self.learning_rate, b2=0.99, weight_decay=0.05)
        matrices = functools.partial(jax.tree.map, lambda _: optax.contrib.MuonDimensionNumbers(-2, -1))
        parts = {
            "hidden": optax.contrib.muon(
                self.learning_rate, beta=0.9, weight_decay=0.04, muon_weight_dimension_numbers=matrices
            ),
            "table": optax.adamw(2 * self.learning_rate, weight_decay=0.02),
            "other": optax.adamw(self.learning_rate / 2, b2=0.99, weight_decay=0.05),
        }
        return optax.partition(parts, functools.partial(jax.tree.map_with_path, _part_of))


def _part_of(path: tuple[Any, ...], param: Array) -> str:
    """Muon suits the matrices between hidden layers, and not those with a row or a column for each symbol."""
    if (name := path[-1].key) == "ngram_table":
        return "table"
    return "other" if param.ndim < 2 or name in _BY_SYMBOL else "hidden"


class Member(NamedTuple):
    """One network of an ensemble, in training."""

    params: PyTree
    average: PyTree | None
    optimizer_state: optax.OptState
    updates: Int[Array, ""]

    @property
    def result(self) -> PyTree:
        return self.params if self.average is None else self.average


class Schedule(NamedTuple):
    """Members share this, so that a stack of them takes one branch at each step."""

    bucket: Int[AnyArray, "steps"]
    steps: Int[AnyArray, ""]  # the rest is padding


def loss(
    network: nn.Module, params: PyTree, batch: Examples, key: PRNGKeyArray | None = None
) -> Float[Array, ""]:
    """The negative log-likelihood of a word's target, in the mean over `batch`.

    `params` are one member's variables for `network`. A `key` turns dropout on.
    """
    return -word_scores(network, params, batch, key)[0].mean()


def word_scores(
    network: nn.Module, params: PyTree, batch: Examples, key: PRNGKeyArray | None = None
) -> tuple[Float[Array, "words"], Array]:
    """The log-probability of each target in `batch`, and whether greedy decoding finds it.

    `params` are one member's variables for `network`. A `key` turns dropout on.
    """
    keys = None if key is None else jax.random.split(key, len(batch.source))

    def apply(source: Array, length: Array, target: Array, key: PRNGKeyArray | None) -> Any:
        return network.apply(
            params, source, length, target, key, rngs=None if key is None else {"dropout": key}
        )

    log_probs = jax.vmap(apply)(batch.source, batch.source_length, batch.target, keys)
    counted = jnp.arange(batch.target.shape[1]) < batch.target_length[:, None]
    chosen = jnp.where(jax.nn.one_hot(batch.target, log_probs.shape[-1], dtype=bool), log_probs, 0).sum(
        axis=-1
    )
    return chosen.sum(axis=1, where=counted), (chosen == log_probs.max(axis=-1)).all(axis=1, where=counted)


def init(key: KeyData, recipe: Recipe) -> Member:
    """An untrained member for `recipe`. `key` is a random key as `jax.random.key_data` gives it."""
    source, target = (jnp.zeros(width, jnp.int32) for width in recipe.widths[0])
    params = recipe.network.init(jax.random.wrap_key_data(key), source, 1, target)
    return Member(
        params, params if recipe.averaged else None, recipe.transformation().init(params), jnp.int32(0)
    )


def train_epoch(
    own: tuple[KeyData, Member, Int[Array, "steps batch"]],
    schedule: Schedule,
    examples: Examples,
    recipe: Recipe,
) -> tuple[Member, Float[Array, ""]]:
    """Takes one member through an epoch.

    Args:
        own: Its dropout key's data, its state, and the rows of `examples` in each batch; -1 is padding.
        schedule: The length bucket of each batch.
        examples: All the training words.
        recipe: The network and its optimiser.

    Returns:
        The member afterwards, and its mean loss.
    """
    key, member, rows = own

    def gradient(widths: tuple[int, int], member: Member, rows: Array) -> tuple[Array, PyTree]:
        dropout_key = jax.random.fold_in(jax.random.wrap_key_data(key), member.updates)
        return jax.value_and_grad(loss, 1)(
            recipe.network, member.params, examples.take(rows, *widths), dropout_key
        )

    shapes = [(examples.source.shape[1], examples.target.shape[1])] if recipe.uniform else recipe.widths
    branches = [functools.partial(gradient, widths) for widths in shapes]

    def step(index: Array, carry: tuple[Member, Array]) -> tuple[Member, Array]:
        member, total = carry
        value, grads = jax.lax.switch(schedule.bucket[index], branches, member, rows[index])
        updated = _update(member, grads, recipe)
        if recipe.uniform:
            updated = jax.tree.map(functools.partial(jnp.where, index < schedule.steps), updated, member)
        return updated, total + value

    steps = len(rows) if recipe.uniform else schedule.steps
    member, total = jax.lax.fori_loop(0, steps, step, (member, jnp.float32(0)))
    return member, total * rows.shape[1] / jnp.maximum((rows >= 0).sum(), 1)


def _update(member: Member, grads: PyTree, recipe: Recipe) -> Member:
    changes, optimizer_state = recipe.transformation().update(grads, member.optimizer_state, member.params)
    params = optax.apply_updates(member.params, changes)
    share = (_AVERAGING + 1) / (member.updates + _AVERAGING + 1)
    average = optax.incremental_update(params, member.average, share) if recipe.averaged else None
    return Member(params, average, optimizer_state, member.updates + 1)


def assess(
    own: tuple[PyTree, Int[Array, "steps batch"]], examples: Examples, recipe: Recipe
) -> tuple[Float[Array, ""], Float[Array, ""]]:
    """A member's greedy accuracy and mean log-likelihood under `recipe`.

    `own` holds its parameters, and the rows of `examples` to score; -1 is padding.
    """
    params, rows = own
    widths = examples.source.shape[1], examples.target.shape[1]
    log_prob, right = jax.lax.map(
        lambda r: word_scores(recipe.network, params, examples.take(r, *widths), None), rows
    )
    return right.mean(where=rows >= 0), log_prob.mean(where=rows >= 0)

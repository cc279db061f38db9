"""The log-linear model over the candidates of many sentences' tokens at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, PRNGKeyArray

from morph.context.candidates import MEASURES
from morph.context.features import Features, Indicators

_STEP = 0.15
_FLOOR = 1.0  # under the summed squares of a slope
_DRAWS = 997  # sentences so far apart share their dropout
PRECISIONS = {"word": 4.0, "neighbours": 4.0, "translation": 3.0}  # of the prior on a weight, by its group
_MEASURE_PRECISION = 10.0
# The share of sentences that hide each at a step, so that the model learns to do without.
_NO_NEIGHBOURS, _NO_TRANSLATION = 0.15, 0.25


class Weights(NamedTuple):
    measures: Float[Array, "measures"]
    indicators: Float[Array, "keys+1"]  # the last, for conjunctions that training never showed, is zero

    @classmethod
    def prior(cls, keys: int) -> "Weights":
        return cls(jnp.array(list(MEASURES.values())), jnp.zeros(keys + 1))


def scores(
    weights: Weights,
    features: Features,
    neighbours: Float[Array, "#options"],
    translation: Float[Array, "#options"],
) -> Float[Array, "choices"]:
    """The score of each choice. `neighbours` and `translation` are 1 where that group counts, and else 0."""

    def summed(values: Array, indicators: Indicators, rows: int) -> Array:
        return jax.ops.segment_sum(values[indicators.keys], indicators.rows, rows)

    alone = features.measures @ weights.measures + summed(
        weights.indicators, features.word, len(features.measures)
    )
    options = neighbours * summed(weights.indicators, features.neighbours, len(features.line))
    options += translation * summed(weights.indicators, features.translation, len(features.line))
    return alone[features.candidate] + summed(jnp.append(options, 0), features.takes, len(features.token))


def log_totals(
    values: Float[Array, "choices"], among: Bool[Array, "choices"], token: ArrayLike, tokens: int
) -> Float[Array, "tokens"]:
    """For each token, the log of the summed exponents of its `values` that are `among` those meant."""
    values = jnp.where(among, values, -1e4)
    top = jax.lax.stop_gradient(jnp.maximum(jax.ops.segment_max(values, token, tokens), -1e4))
    return top + jnp.log(
        jax.ops.segment_sum(jnp.exp(jnp.where(among, values - top[token], -1e4)), token, tokens) + 1e-30
    )


class Lesson(NamedTuple):
    """Tokens whose right choices are known."""

    features: Features
    competes: Bool[Array, "choices"]
    right: Bool[Array, "choices"]


def _padded(tree: Any, sizes: Any) -> Any:
    """Masks are padded with False, and indices with one past any end, which a sum over segments drops."""

    def padded(array: np.ndarray, size: int) -> np.ndarray:
        room = [(0, size - len(array)), *[(0, 0)] * (array.ndim - 1)]
        if array.dtype.kind != "i":
            return np.pad(array, room)
        return np.pad(array.astype(np.int32, copy=False), room, constant_values=2**30)

    return jax.tree.map(padded, tree, sizes)


def scored(weights: Weights, features: Features, *, context: bool) -> Float[np.ndarray, "choices"]:
    """`scores`, with or without `context`. Arrays grow to one of a few sizes, so that they compile once."""
    size = 4 ** int(np.ceil(np.log2(max(len(leaf) for leaf in jax.tree.leaves(features)) + 2**16) / 2))
    small = size // 4 if max(len(features.token), len(features.line)) <= size // 4 else size
    sizes = jax.tree.map(lambda _: size, features)
    sizes = sizes._replace(measures=small, line=small, candidate=small, token=small)
    values = jax.jit(scores)(weights, _padded(features, sizes), float(context), float(context))
    return np.asarray(values)[: len(features.token)]


def lessons(parts: Sequence[tuple[Features, np.ndarray, np.ndarray]]) -> list[Lesson]:
    """All of one size, on the device."""
    unequal = [Lesson(features, competes, right & competes) for features, competes, right in parts]  # type: ignore[arg-type]
    sizes = jax.tree.map(lambda *arrays: max(1, *map(len, arrays)), *unequal)
    return [jax.device_put(_padded(lesson, sizes)) for lesson in unequal]


def of_lesson(weights: Weights, lesson: Lesson) -> Float[np.ndarray, "choices"]:
    return np.asarray(jax.jit(scores)(weights, lesson.features, 1.0, 1.0))


def fit(
    key: PRNGKeyArray,
    start: Weights,
    precisions: Float[Array, "keys+1"],
    lessons: Sequence[Lesson],
    passes: int,
) -> Weights:
    """Moves from `start` towards weights under which the right choices are the likeliest. A step a lesson."""
    weights, steps = start, passes * len(lessons)
    squares = jax.tree.map(jnp.zeros_like, start)
    for step in range(steps):
        size = _STEP * min(1, 2 * (1 - step / steps))
        weights, squares = _step(
            key, step, weights, squares, precisions, lessons[step % len(lessons)], len(lessons), size
        )
    return weights


@jax.jit
def _step(
    key: PRNGKeyArray,
    step: int,
    weights: Weights,
    squares: Weights,
    precisions: Float[Array, "keys+1"],
    lesson: Lesson,
    lessons: int,
    size: float,
) -> tuple[Weights, Weights]:
    """AdaGrad, on the loss of `lesson` and its share of the prior's."""
    features, most = lesson.features, len(lesson.right)

    def loss(weights: Weights) -> Float[Array, ""]:
        draws = jax.random.uniform(jax.random.fold_in(key, step), (_DRAWS,))[features.line % _DRAWS]
        values = scores(weights, features, draws > _NO_NEIGHBOURS, draws > _NO_TRANSLATION)
        every, wanted = (log_totals(values, among, features.token, most) for among in lesson[1:])
        teaches = jax.ops.segment_max(lesson.right, features.token, most)
        penalty = precisions @ weights.indicators**2
        penalty += _MEASURE_PRECISION * ((weights.measures - Weights.prior(0).measures) ** 2).sum()
        return jnp.where(teaches, every - wanted, 0).sum() + penalty / (2 * lessons)

    slopes = jax.grad(loss)(weights)
    squares = jax.tree.map(lambda total, slope: total + slope**2, squares, slopes)
    return jax.tree.map(
        lambda w, g, s: w - size * g / jnp.sqrt(s + _FLOOR), weights, slopes, squares
    ), squares

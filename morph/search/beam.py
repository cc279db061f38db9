"""Plain and synchronised beam search (Ruzsics and Samardžić, 2017, section 3.2).

A search is for one word; `jax.vmap` makes it one loop over a batch of words. That loop scores every
hypothesis at every step, so `packed_search` is quicker where many wait and the scorer is costly.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

END = 0  # closes every sequence; also what a scorer is given before the first symbol
_GROUP = 4  # hypotheses of one word that are packed together, and share one copy of what its scorer reads


class Scorer(NamedTuple):
    """Proposes symbols. `step` takes one hypothesis's state and last symbol, and scores every next one."""

    start: PyTree
    step: Callable[[PyTree, Int[Array, ""]], tuple[PyTree, Float[Array, "symbols"]]]


class Features(NamedTuple):
    """Judges what was proposed. `step` takes one hypothesis's state and new symbol, and gives increments."""

    start: PyTree
    step: Callable[[PyTree, Int[Array, ""]], tuple[PyTree, Float[Array, "features"]]]
    weights: Float[Array, "features"]


class NBest(NamedTuple):
    """Best first. Where there are fewer hypotheses than places, the rest score minus infinity."""

    symbols: Int[Array, "beam length"]  # padded with END
    score: Float[Array, "beam"]
    components: Float[Array, "beam 1+features"]  # the scorer's total, then each feature's, unweighted


_Scored = tuple[PyTree, Float[Array, "beam symbols"]]  # what a scorer's step gave for each hypothesis


class _Beam(NamedTuple):
    symbols: Int[Array, "beam length"]
    length: Int[Array, "beam"]
    last: Int[Array, "beam"]
    proposed: Float[Array, "beam"]  # the scorer's total
    judged: Float[Array, "beam features"]
    fused: Float[Array, "beam"]  # the weighted features, as they stood at the last synchronisation
    waiting: Bool[Array, "beam"]  # has ended, or waits here until every hypothesis has closed a morpheme
    scorer_state: PyTree
    feature_state: PyTree

    @property
    def score(self) -> Float[Array, "beam"]:
        return self.proposed + self.fused


def beam_search(
    scorer: Scorer, features: Features | None = None, *, width: int, max_length: int, margin: float = jnp.inf
) -> NBest:
    """Plain beam search for one word.

    Args:
        scorer: Scores each next symbol. Symbol 0 ends a hypothesis.
        features: If given, they rescore the finished list, and play no part in the search.
        width: The number of hypotheses kept.
        max_length: The most symbols that a hypothesis may have.
        margin: A hypothesis that falls this many nats behind the best is dropped.

    Returns:
        `width` hypotheses with their scores, best first.
    """
    return synchronised_search(scorer, features, END, width=width, max_length=max_length, margin=margin)


def greedy_search(scorer: Scorer, length: int) -> NBest:
    """The symbol that `scorer` finds likeliest at each of `length` steps, as a list of one hypothesis.

    The loop has a known length, so an accelerator never waits for the host.
    """

    def step(carry: tuple[PyTree, Array], _: None) -> tuple[tuple[PyTree, Array], tuple[Array, Array]]:
        state, log_probs = scorer.step(*carry)
        symbol = log_probs.argmax().astype(jnp.int32)
        return (state, symbol), (symbol, log_probs.max())

    symbols, log_probs = jax.lax.scan(step, (scorer.start, jnp.int32(END)), length=length)[1]
    return NBest(symbols[None], log_probs.sum()[None], log_probs.sum()[None, None])


def synchronised_search(
    scorer: Scorer,
    features: Features | None,
    boundary: int,
    *,
    width: int,
    max_length: int,
    margin: float = jnp.inf,
) -> NBest:
    """Searches by the scorer until every hypothesis is at a boundary, adds the features, and goes on.

    Args:
        scorer: Gives the log-probability of each next symbol.
        features: Further scores, such as a morpheme language model's, with their weights.
        boundary: The symbol that closes a morpheme.
        width: The number of hypotheses kept.
        max_length: The most symbols that a sequence has before END.
        margin: A hypothesis that trails the best by this much is dropped.

    Returns:
        The `width` best sequences, with their scores.
    """
    features = features or Features((), lambda state, _: (state, jnp.zeros(0)), jnp.zeros(0))

    def step(beam: _Beam) -> _Beam:
        scored = jax.vmap(scorer.step)(beam.scorer_state, beam.last)
        return _synchronise(_extend(beam, scored, features, margin), features, boundary)

    start = _start(scorer, features, width, max_length)
    return _ranked(jax.lax.while_loop(lambda beam: ~beam.waiting.all(), step, start))


def packed_search(
    scorer_of: Callable[[PyTree], Scorer],
    features_of: Callable[[PyTree], Features],
    words: PyTree,
    boundary: int,
    *,
    width: int,
    max_length: int,
    margin: float = jnp.inf,
    tile: int = 0,
) -> NBest:
    """What `synchronised_search` finds for each of `words`, without scoring the hypotheses that wait.

    Args:
        scorer_of: Makes the scorer of one word. It is called at each step, and so should compute nothing.
        features_of: Makes its features, likewise.
        words: What those two take, stacked on axis 0.
        boundary, width, max_length, margin: As in `synchronised_search`.
        tile: The hypotheses that are scored at once. It changes only the speed. 0 is all, waiting or not:
            a step then has no inner loop, at which an accelerator would wait for the host.

    Returns:
        An n-best list for each word, stacked on axis 0.
    """

    @jax.vmap
    def score(word: PyTree, states: PyTree, last: Int[Array, "rows"]) -> _Scored:
        return jax.vmap(scorer_of(word).step)(states, last)

    @jax.vmap
    def advance(word: PyTree, beam: _Beam, scored: _Scored) -> _Beam:
        features = features_of(word)
        return _synchronise(_extend(beam, scored, features, margin), features, boundary)

    def step(beams: _Beam) -> _Beam:
        rows = beams.scorer_state, beams.last
        scored = _packed(score, words, rows, ~beams.waiting, tile) if tile else score(words, *rows)
        return _unless(beams.waiting.all(axis=1), beams, advance(words, beams, scored))

    start = jax.vmap(lambda word: _start(scorer_of(word), features_of(word), width, max_length))(words)
    return jax.vmap(_ranked)(jax.lax.while_loop(lambda beams: ~beams.waiting.all(), step, start))


def best_of(
    scores: Float[Array, "beam symbols"], width: int
) -> tuple[Float[Array, "width"], Int[Array, "width"]]:
    """The `width` highest `scores`, best first, and their places in the flattened array."""
    # Flattened whole, the scores would be computed in that shape, which XLA does not vectorise on a CPU.
    return jax.lax.top_k(jnp.concatenate(jnp.array_split(scores, min(len(scores), 12)), axis=None), width)


def _packed(
    function: Callable[..., PyTree], words: PyTree, rows: PyTree, live: Bool[Array, "words beam"], tile: int
) -> PyTree:
    """`function(words, *rows)`, computed for about `tile` of the `live` rows at a time. The rest are junk."""
    count, width = live.shape
    group = min(_GROUP, width)
    at_once = math.ceil(tile / group)
    shape = math.ceil(count * math.ceil(width / group) / at_once), at_once, group
    groups, room = (live.sum(axis=1) + group - 1) // group, math.prod(shape)
    place = jnp.where(live, group * (groups.cumsum() - groups)[:, None] + live.cumsum(axis=1) - 1, room)
    order = jnp.zeros(room, jnp.int32).at[place.ravel()].set(jnp.arange(live.size), mode="drop")

    def compute(number: Array) -> PyTree:
        index = order.reshape(shape)[number]
        return function(_take(words, index[:, 0] // width, axes=1), *_take(rows, index, axes=2))

    def fill(number: Array, tiles: PyTree) -> PyTree:
        write = functools.partial(jax.lax.dynamic_update_index_in_dim, index=number, axis=0)
        return jax.tree.map(write, tiles, compute(number))

    empty = jax.tree.map(jnp.zeros_like, jax.eval_shape(jax.vmap(compute), jnp.arange(shape[0])))
    tiles = jax.lax.fori_loop(0, (groups.sum() + at_once - 1) // at_once, fill, empty)
    return _take(tiles, place, axes=3)


def _take(tree: PyTree, index: Int[Array, "..."], axes: int) -> PyTree:
    """Each leaf at `index`, which counts through its first `axes` axes."""
    return jax.tree.map(lambda leaf: jnp.take(jax.lax.collapse(leaf, 0, axes), index, 0, mode="clip"), tree)


def _ranked(beam: _Beam) -> NBest:
    score, order = jax.lax.top_k(beam.score, len(beam.score))
    return NBest(beam.symbols[order], score, jnp.column_stack([beam.proposed, beam.judged])[order])


def _start(scorer: Scorer, features: Features, width: int, max_length: int) -> _Beam:
    one = _Beam(
        symbols=jnp.full(max_length, END, jnp.int32),
        length=jnp.int32(0),
        last=jnp.int32(END),
        proposed=jnp.float32(0),
        judged=jnp.zeros(len(features.weights), jnp.float32),
        fused=jnp.float32(0),
        waiting=jnp.bool_(False),
        scorer_state=scorer.start,
        feature_state=features.start,
    )
    beam = jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (width, *jnp.shape(leaf))), one)
    return beam._replace(proposed=beam.proposed.at[1:].set(-jnp.inf))


def _extend(beam: _Beam, scored: _Scored, features: Features, margin: float) -> _Beam:
    """The best continuations. A waiting hypothesis has just one: itself."""
    width, max_length = beam.symbols.shape
    scorer_state, log_probs = scored
    must_stop = beam.waiting | (beam.length == max_length)
    log_probs = jnp.where(beam.waiting[:, None], 0, log_probs)
    log_probs = jnp.where(must_stop[:, None] & (jnp.arange(log_probs.shape[1]) != END), -jnp.inf, log_probs)
    score, choice = best_of(beam.score[:, None] + log_probs, width)
    parent, symbol = jnp.divmod(choice, log_probs.shape[1])

    stepped = beam._replace(scorer_state=_unless(beam.waiting, beam.scorer_state, scorer_state))
    beam = jax.tree.map(lambda leaf: leaf[parent], stepped)
    feature_state, increments = jax.vmap(features.step)(beam.feature_state, symbol)
    return beam._replace(
        symbols=jnp.where(jnp.arange(max_length) == beam.length[:, None], symbol[:, None], beam.symbols),
        length=beam.length + ~beam.waiting,
        last=jnp.where(beam.waiting, beam.last, symbol),
        proposed=jnp.where(score > score.max() - margin, beam.proposed + log_probs.ravel()[choice], -jnp.inf),
        judged=_unless(beam.waiting, beam.judged, beam.judged + increments),
        feature_state=_unless(beam.waiting, beam.feature_state, feature_state),
    )


def _synchronise(beam: _Beam, features: Features, boundary: int) -> _Beam:
    ended = (beam.last == END) | ~jnp.isfinite(beam.proposed)
    waiting = ended | (beam.last == boundary)
    fused = jnp.where(waiting.all(), (beam.judged * features.weights).sum(axis=1), beam.fused)
    return beam._replace(fused=fused, waiting=jnp.where(waiting.all(), ended, waiting))


def _unless(waiting: Bool[Array, "beam"], old: PyTree, new: PyTree) -> PyTree:
    return jax.tree.map(lambda *leaves: jax.vmap(jnp.where)(waiting, *leaves), old, new)

"""The tagger's beam search over words that lie end to end in rows.

Next to nothing is padding, one compiled program serves words of every length, and its loops have a known
length, so an accelerator never waits for the host.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from morph import devices
from morph.data.batches import PackedBatch, packed_batches, ranges, single_batches
from morph.ngram.trie import AnyArray
from morph.search.beam import best_of
from morph.supervised.layers import Extent
from morph.supervised.tagger import network
from morph.supervised.tagger.network import Encoded, LabelScorer, LastEdit, Search

_PLACES = 3  # in a batch, for each of the device's decoding rows
_WIDE = 16  # hypotheses; a wider beam gets smaller batches, to bound their memory


class Rows(NamedTuple):
    source: Int[Array, "rows width"]
    extent: Extent


class Labellings(NamedTuple):
    """What the search found for some words. A word's labellings are together, best first."""

    words: list[int]  # their indices
    owners: Int[np.ndarray, "labellings"]  # places in `words`
    labels: Int[np.ndarray, "labels"]  # of all the labellings in a row, each as long as its word's source
    log_probs: Float[np.ndarray, "labellings"]


class _Beam(NamedTuple):
    score: Float[Array, "beam"]
    last: LastEdit


class _Step(NamedTuple):
    """The hypotheses after one place."""

    score: Float[Array, "beam"]
    parent: Int[Array, "beam"]
    label: Int[Array, "beam"]


def search(
    sources: Sequence[Sequence[int]], members: PyTree, keeps: Bool[np.ndarray, "labels"], how: Search
) -> Iterator[Labellings]:
    """The best labellings of `sources`, a batch at a time. The other arguments are `network.decode`'s."""
    lengths = np.fromiter(map(len, sources), int)
    places = _PLACES * devices.decoding_rows() // math.ceil(how.width / _WIDE)
    batches = list((packed_batches if how.network.reads_rows else single_batches)(lengths, places))
    rows = [_rows(batch, sources) for batch in batches]
    return map(_labellings, batches, devices.stream(decode, rows, members, keeps, how))


def decode(
    rows: Rows, members: PyTree, keeps: Bool[Array, "labels"], how: Search
) -> tuple[Int[Array, "rows width beam"], Float[Array, "rows width beam"]]:
    """What `network.decode` finds for each word of `rows`, given the same other arguments.

    Returns:
        The label of each hypothesis at each place, and its log-probability, which is at its word's last.
    """

    def encode(source: Int[Array, "width"], extent: Extent) -> tuple[Encoded, LabelScorer]:
        read = functools.partial(how.network.apply, source=source, extent=extent, method="encode_row")
        return network.side_by_side(how.network, members, read)

    encoded, scorer = jax.vmap(encode, out_axes=(0, None))(*rows)
    steps = jax.vmap(lambda row, own: _forward(row, own, scorer, keeps, how.width))(rows, encoded)
    return jax.vmap(_traced_back)(steps, rows.extent.after <= 0), steps.score


def _forward(
    row: Rows, encoded: Encoded, scorer: LabelScorer, keeps: Bool[Array, "labels"], width: int
) -> _Step:
    """The beam after each place of one `row`. It starts afresh with each word."""

    def fresh(place: Int[Array, ""]) -> _Beam:
        return _Beam(jnp.full(width, -jnp.inf).at[0].set(0), LastEdit.none(jnp.full(width, place)))

    def step(beam: _Beam, at: tuple[Array, Array, Array]) -> tuple[_Beam, _Step]:
        place, letter, ends = at
        scores = beam.score[:, None] + scorer.log_probs(encoded, place, beam.last, keeps, letter)
        score, choice = best_of(scores, width)
        parent, label = jnp.divmod(choice, len(keeps))
        # Not score[0]: with that slice, XLA would sort all the scores.
        score = jnp.where(score > score.max() - network.MARGIN, score, -jnp.inf)
        beam = _Beam(score, LastEdit(*(own[parent] for own in beam.last)).then(place, label))
        beam = jax.tree.map(functools.partial(jnp.where, ends), fresh(place + 1), beam)
        return beam, _Step(score, parent, label)

    places = jnp.arange(len(row.source))
    return jax.lax.scan(step, fresh(places[0]), (places, row.source, row.extent.after <= 0))[1]


def _traced_back(steps: _Step, ends: Bool[Array, "width"]) -> Int[Array, "width beam"]:
    """The labels of the hypotheses that are left where each word `ends`."""
    every = jnp.arange(steps.parent.shape[1])

    def step(hypothesis: Int[Array, "beam"], at: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        parent, label, ends = at
        hypothesis = jnp.where(ends, every, hypothesis)
        return parent[hypothesis], label[hypothesis]

    return jax.lax.scan(step, every, (steps.parent, steps.label, ends), reverse=True)[1]


def _rows(batch: PackedBatch, sources: Sequence[Sequence[int]]) -> Rows:
    ids, lengths = np.fromiter(itertools.chain(*map(sources.__getitem__, batch.words)), int), batch.lengths
    before = ranges(0 * lengths, lengths)
    columns: Any = np.repeat(np.array([[0], [0], [-1]], np.int32), np.prod(batch.shape), axis=1)
    columns[:, batch.starts.repeat(lengths) + before] = ids, before, lengths.repeat(lengths) - 1 - before
    source, *extent = columns.reshape(3, *batch.shape)
    return Rows(source, Extent(*extent))


def _labellings(batch: PackedBatch, found: tuple[AnyArray, AnyArray]) -> Labellings:
    labels, scores = (each.reshape(-1, each.shape[-1]) for each in found)
    scores = scores[batch.starts + batch.lengths - 1]
    owners, ranks = np.nonzero(np.isfinite(scores))
    lengths = batch.lengths[owners]
    labels = labels[ranges(batch.starts[owners], lengths), ranks.repeat(lengths)]
    return Labellings(batch.words, owners, labels, scores[owners, ranks].astype(float))

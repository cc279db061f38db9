"""The tagger's search over words that lie end to end in rows.

Next to nothing is padding, and one compiled program serves words of every length.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree, Shaped

from morph import devices
from morph.data.batches import PackedBatch, packed_batches
from morph.search.beam import NBest
from morph.supervised.candidates import Hypotheses, hypotheses
from morph.supervised.edits import COPY_ID
from morph.supervised.layers import Extent
from morph.supervised.tagger import network
from morph.supervised.tagger.network import Encoded, LabelScorer, Search

_PLACES = 3  # in a batch, for each of the device's decoding rows
_GROUPS = 12  # in a batch, at most. One that has no words takes a single step.

_LastEdit = tuple[Int[Array, ""], Int[Array, ""]]  # the place after it, and its label


class Rows(NamedTuple):
    source: Int[Array, "rows width"]
    extent: Extent


class Spans(NamedTuple):
    """Where words lie in the flattened rows."""

    start: Int[Array, "*words"]
    end: Int[Array, "*words"]


def search(
    sources: Sequence[Sequence[int]], members: PyTree, keeps: Bool[np.ndarray, "labels"], how: Search
) -> Iterator[tuple[int, Hypotheses]]:
    """What `candidates.search` yields for `sources` with `network.decode`, whose arguments the others are."""
    lengths, places = np.fromiter(map(len, sources), int), _PLACES * devices.decoding_rows()
    group = max(1, devices.decoding_rows() // (_PLACES * how.width))
    batches = list(packed_batches(lengths, places, places if how.width == 1 else _GROUPS * group))
    rows = [_rows(batch, sources) for batch in batches]
    found: Iterator[Iterator[Hypotheses]]
    if how.width == 1:
        found = map(_guesses, batches, devices.stream(greedy, rows, members, keeps, how))
    else:
        items = [(own, _spans(batch, group)) for own, batch in zip(rows, batches, strict=True)]
        lists = devices.stream(decode, items, members, keeps, how)
        found = (hypotheses(own, batch.lengths.max()) for own, batch in zip(lists, batches, strict=True))
    for batch, own in zip(batches, found, strict=True):
        yield from zip(batch.words, own, strict=False)


def decode(words: tuple[Rows, Spans], members: PyTree, keeps: Bool[Array, "labels"], how: Search) -> NBest:
    """Like `network.decode`, for `words` in rows, with spans shaped [groups, words].

    The groups are searched in turn, each for as many steps as its longest word needs.
    """
    rows, spans = words
    encoded, scorer = _encoded(rows, members, how)
    source, flat = rows.source.ravel(), jax.tree.map(_flattened, encoded)

    def one(span: Spans) -> NBest:
        word = network.word_scorer(flat, scorer, keeps, source, *span)
        return network.best_labels(word, how.width, rows.source.shape[1])

    return jax.tree.map(_flattened, jax.lax.map(jax.vmap(one), spans))


def greedy(
    rows: Rows, members: PyTree, keeps: Bool[Array, "labels"], how: Search
) -> tuple[Int[Array, "rows width"], Float[Array, "rows width"]]:
    """The likeliest label at each place of `rows`, given those before it, and its log-probability.

    Padding has a log-probability of 0. The other arguments are those of `network.decode`.
    """
    encoded, scorer = _encoded(rows, members, how)

    def one(row: Rows, encoded: Encoded) -> tuple[Int[Array, "width"], Float[Array, "width"]]:
        def step(last: _LastEdit, place: Int[Array, ""]) -> tuple[_LastEdit, tuple[Array, Array]]:
            starts = row.extent.before[place] == 0
            after_edit, edit = jnp.where(starts, place, last[0]), jnp.where(starts, COPY_ID, last[1])
            logits = scorer.logits(encoded, place, after_edit, edit)
            logits = jnp.where(network.allowed_labels(keeps, row.source[place]), logits, -jnp.inf)
            label, log_prob = logits.argmax(), -jnp.log(jnp.exp(logits - logits.max()).sum())
            last = jnp.where(label > COPY_ID, place + 1, after_edit), jnp.where(label > COPY_ID, label, edit)
            return last, (label, log_prob)

        return jax.lax.scan(step, (jnp.zeros((), int), jnp.zeros((), int)), jnp.arange(len(row.source)))[1]

    labels, log_probs = jax.vmap(one)(rows, encoded)
    return labels, jnp.where(rows.extent.after < 0, 0, log_probs)


def _encoded(rows: Rows, members: PyTree, how: Search) -> tuple[Encoded, LabelScorer]:
    def one(source: Int[Array, "width"], extent: Extent) -> tuple[Encoded, LabelScorer]:
        encode = functools.partial(how.network.apply, source=source, extent=extent, method="encode_packed")
        return network.side_by_side(how.network, members, encode)

    return jax.vmap(one, out_axes=(0, None))(*rows)


def _flattened(array: Shaped[Array, "outer inner *rest"]) -> Shaped[Array, "outer*inner *rest"]:
    return jax.lax.collapse(array, 0, 2)


def _rows(batch: PackedBatch, sources: Sequence[Sequence[int]]) -> Rows:
    ids, lengths = np.fromiter(itertools.chain(*map(sources.__getitem__, batch.words)), int), batch.lengths
    before = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    columns: Any = np.repeat(np.array([[0], [0], [-1]], np.int32), np.prod(batch.shape), axis=1)
    columns[:, batch.starts.repeat(lengths) + before] = ids, before, lengths.repeat(lengths) - 1 - before
    source, *extent = columns.reshape(3, *batch.shape)
    return Rows(source, Extent(*extent))


def _spans(batch: PackedBatch, group: int) -> Spans:
    spans = np.zeros((2, _GROUPS * group), np.int32)
    spans[:, : len(batch.words)] = batch.starts, batch.starts + batch.lengths
    return Spans(*spans.reshape(2, _GROUPS, group))


def _guesses(batch: PackedBatch, found: tuple[Array, Array]) -> Iterator[Hypotheses]:
    labels, totals = found[0].ravel().tolist(), np.add.reduceat(found[1].ravel().astype(float), batch.starts)
    rows = zip(batch.starts.tolist(), batch.lengths.tolist(), totals.tolist(), strict=True)
    return ([(labels[start : start + length], [total])] for start, length, total in rows)

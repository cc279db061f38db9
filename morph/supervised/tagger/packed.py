"""The convolutional tagger's greedy labels, for words that lie end to end.

Next to nothing is padding, and one compiled program serves words of every length.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from morph import devices
from morph.data.batches import packed_batches
from morph.supervised.edits import COPY_ID
from morph.supervised.layers import Extent
from morph.supervised.tagger.network import Search, allowed_labels, side_by_side

_PLACES_A_ROW = 3  # of a batch, for each row of a search's


class Rows(NamedTuple):
    source: Int[Array, "*rows width"]
    extent: Extent


def guesses(
    sources: Sequence[Sequence[int]], members: PyTree, keeps: Bool[np.ndarray, "labels"], search: Search
) -> Iterator[Iterator[tuple[int, list[int], float]]]:
    """For a batch of `sources` at a time, each one's index, its labels and their log-probability.

    The other arguments are those of `network.decode`, and the result is what that gives with a width of 1.
    """
    lengths = np.fromiter(map(len, sources), int, len(sources))
    batches = list(packed_batches(lengths, _PLACES_A_ROW * devices.decoding_rows()))
    items = [_laid([sources[i] for i in words], lengths[words], starts, shape) for words, starts, shape in batches]
    results = devices.stream(decode, items, members, keeps, search)
    for (words, starts, _), (labels, log_probs) in zip(batches, results, strict=True):
        spans = map(slice, starts.tolist(), (starts + lengths[words]).tolist())
        totals = np.add.reduceat(log_probs.ravel().astype(float), starts)
        yield zip(words, map(labels.ravel().tolist().__getitem__, spans), totals.tolist(), strict=True)


def _laid(
    sources: Sequence[Sequence[int]],
    lengths: Int[np.ndarray, "words"],
    starts: Int[np.ndarray, "words"],
    shape: tuple[int, int],
) -> Rows:
    before = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    ids, after = np.fromiter(itertools.chain(*sources), int), np.repeat(lengths, lengths) - 1 - before
    columns = np.repeat(np.array([[0], [0], [-1]], np.int32), np.prod(shape), axis=1)
    columns[:, np.repeat(starts, lengths) + before] = ids, before, after
    source, *extent = columns.reshape(3, *shape)
    return Rows(source, Extent(*extent))


def decode(
    rows: Rows, members: PyTree, keeps: Bool[Array, "labels"], search: Search
) -> tuple[Int[Array, "rows width"], Float[Array, "rows width"]]:
    """The likeliest label at each place of `rows`, given those before it, and its log-probability.

    Padding has a log-probability of 0. The other arguments are those of `network.decode`.
    """

    def one(row: Rows) -> tuple[Int[Array, "width"], Float[Array, "width"]]:
        encode = functools.partial(search.network.apply, **row._asdict(), method="encode_packed")
        encoded, scorer = side_by_side(search.network, members, encode)

        def step(last: tuple[Array, Array], place: Int[Array, ""]) -> tuple[tuple[Array, Array], ...]:
            starts = row.extent.before[place] == 0
            after_edit, edit = jnp.where(starts, place, last[0]), jnp.where(starts, COPY_ID, last[1])
            logits = scorer.logits(encoded, place, after_edit, edit)
            logits = jnp.where(allowed_labels(keeps, row.source[place]), logits, -jnp.inf)
            label, log_prob = logits.argmax(), -jnp.log(jnp.exp(logits - logits.max()).sum())
            edited = label > COPY_ID
            return (jnp.where(edited, place + 1, after_edit), jnp.where(edited, label, edit)), (label, log_prob)

        start = jnp.zeros((), int), jnp.full((), COPY_ID, int)
        labels, log_probs = jax.lax.scan(step, start, jnp.arange(len(row.source)))[1]
        return labels, jnp.where(row.extent.after < 0, 0, log_probs)

    return jax.vmap(one)(rows)

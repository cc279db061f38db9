"""What learned grammars say of new words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, Int

from morph import devices
from morph.adaptor.automaton import Automaton
from morph.adaptor.chart import Block, Weights, inside
from morph.adaptor.learned import Learned
from morph.adaptor.marginals import Marginals, marginals
from morph.adaptor.padding import padded, ranges, size_class
from morph.adaptor.readout import EVIDENCE
from morph.adaptor.spans import Spans, Text, Trie
from morph.data.alphabet import MAX_LETTERS

_LANES, _POSITIONS, _SPANS = 512, 2**13, 2**14  # a batch holds at most so many of each
_NEGLIGIBLE = 2e-3  # an arc or a role that is less probable is not read


class _Batch(NamedTuple):
    block: Block
    width: Int[np.ndarray, "width"]  # only its shape counts


class Parser:
    def __init__(self, trie: Trie, members: Sequence[Learned]) -> None:
        self._trie, self._members = trie, members
        rows = size_class(len(trie.keys) + 1, 2**15)
        self._grammars = [
            jax.device_put((member.automaton, _weights(member, rows), _opaque(member))) for member in members
        ]

    def evidence(self, text: Text) -> Float[np.ndarray, "evidence positions"]:
        """The mean over the members. It is fastest if words of like length are neighbours."""
        batches, total = list(_batches(text, self._trie.prefixes(text.tails()))), np.float32(0)
        for member, grammar in zip(self._members, self._grammars, strict=True):
            results = zip(batches, devices.spread(_marginals, batches, *grammar), strict=True)
            total = total + np.concatenate([_evidence(member, each.block, found) for each, found in results])
        return np.minimum(total.T / len(self._members), 1)


def _opaque(member: Learned) -> Int[np.ndarray, "opaque"]:
    """Padded with node 0, which has no arcs."""
    nodes = np.flatnonzero(member.automaton.hides_cuts)
    return padded(nodes, size_class(len(nodes), 2))


def _weights(member: Learned, rows: int) -> Weights:
    emission = np.zeros((rows, np.size(member.automaton.joins)), np.float32)
    emission.flat[member.entry] = member.weight
    return Weights(jax.device_put(emission), jax.device_put(member.log_edge))


def _batches(text: Text, spans: Spans) -> Iterator[_Batch]:
    ids, first, word = np.asarray(spans.ids), np.asarray(spans.first), 0
    while word < len(text.start):
        start, length = text.start[word : word + _LANES], text.length[word : word + _LANES]
        here, ends = start[0], start + length
        count = np.sum((ends - here < _POSITIONS) & (first[ends] - first[here] <= _SPANS))
        stop, word = ends[count - 1], word + count
        own = Spans(ids[first[here] : first[stop]], first[here : stop + 1] - first[here])
        places = padded(start[:count] - here, _LANES), padded(length[:count], _LANES)
        block = Block._make([np.int32(0), *places, own.padded(_POSITIONS, _SPANS), None])
        yield _Batch(block, np.zeros(36 if length[:count].max() <= 36 else MAX_LETTERS + 2, np.int32))


def _marginals(batch: _Batch, automaton: Automaton, weights: Weights, opaque: Array) -> Marginals:
    chart = inside(automaton, weights, batch.block, len(batch.width))
    return marginals(automaton, weights, batch.block, chart, opaque)


def _evidence(member: Learned, block: Block, found: Marginals) -> Float[np.ndarray, "positions evidence"]:
    ids, first, start, length = map(np.asarray, (*block.spans, block.start, block.length))
    lane = np.repeat(np.arange(len(length)), length)
    places = (np.arange(len(lane)) - start[lane]) * len(length) + lane
    evidence = np.asarray(found.evidence).reshape(-1, len(EVIDENCE)).take(places, 0)
    evidence[:, 1:] *= evidence[:, 1:] > _NEGLIGIBLE
    arcs, opaque = np.asarray(found.arcs).ravel(), _opaque(member)
    likely = np.flatnonzero(arcs > _NEGLIGIBLE)
    span, which = np.divmod(likely, len(opaque))
    entry = np.searchsorted(member.entry, ids[span] * np.size(member.automaton.joins) + opaque[which])
    position = np.searchsorted(first, span, "right") - 1
    size = span - first[position] + 1
    seen = member.evidence.take(ranges(member.first[entry], size), 0).T * np.repeat(arcs[likely], size)
    letters = ranges(position, size)
    for column, row in zip(evidence.T, seen, strict=True):
        column += np.bincount(letters, row, len(column))
    return evidence

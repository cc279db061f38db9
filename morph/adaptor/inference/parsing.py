"""What learned grammars say of new words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, Int

from morph import devices
from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.inference.learned import LearnedGrammar
from morph.adaptor.inference.marginals import Marginals, marginals
from morph.adaptor.padding import padded, size_class
from morph.adaptor.sampler.chart import Block, Weights, inside
from morph.adaptor.sampler.readout import EVIDENCE
from morph.adaptor.sampler.spans import Spans, SubstringTrie, Text
from morph.data.alphabet import MAX_LETTERS
from morph.data.batches import ranges

_WORDS, _POSITIONS, _SPANS = 512, 2**13, 2**14  # a batch holds at most so many of each
_NEGLIGIBLE = 2e-3  # an arc or a role that is less probable is not read


class _Batch(NamedTuple):
    block: Block
    width: Int[np.ndarray, "width"]  # only its shape counts


class _Member(NamedTuple):
    learned: LearnedGrammar
    grammar: tuple[Automaton, Weights, Int[Array, "opaque"]]  # on the device
    first: Int[np.ndarray, "substrings opaque"]  # where what such a node emits begins in `learned.evidence`


class Parser:
    def __init__(self, trie: SubstringTrie, members: Sequence[LearnedGrammar]) -> None:
        rows = size_class(len(trie.keys) + 1, 2**15)
        self._trie, self._members = trie, [_member(learned, rows) for learned in members]

    def evidence(self, text: Text) -> Float[np.ndarray, "evidence positions"]:
        """The posterior of a cut and of each role at every position of `text`, in the mean over members.

        It is fastest if words of like length are neighbours.
        """
        batches, total = list(_batches(text, self._trie.prefixes(text.tails()))), np.float32(0)
        for member in self._members:
            results = zip(batches, devices.stream(_marginals, batches, *member.grammar), strict=True)
            total = total + np.concatenate([_evidence(member, each.block, found) for each, found in results])
        return np.minimum(total.T / len(self._members), 1)


def _member(learned: LearnedGrammar, rows: int) -> _Member:
    emission = np.zeros((rows, np.size(learned.automaton.joins)), np.float32)
    first = np.zeros(emission.shape, np.int32)
    emission.flat[learned.entry], first.flat[learned.entry] = learned.weight, learned.first[:-1]
    nodes = np.flatnonzero(learned.automaton.hides_cuts)
    opaque = padded(nodes, size_class(len(nodes), 2))  # with node 0, which has no arcs
    grammar = learned.automaton, Weights._make([emission, learned.log_edge]), opaque
    return _Member(learned, jax.device_put(grammar), first[:, opaque])


def _batches(text: Text, spans: Spans) -> Iterator[_Batch]:
    ids, first, word = np.asarray(spans.ids), np.asarray(spans.first), 0
    while word < len(text.start):
        start, length = text.start[word : word + _WORDS], text.length[word : word + _WORDS]
        here, ends = start[0], start + length
        count = np.sum((ends - here < _POSITIONS) & (first[ends] - first[here] <= _SPANS))
        stop, word = ends[count - 1], word + count
        own = Spans(ids[first[here] : first[stop]], first[here : stop + 1] - first[here])
        places = padded(start[:count] - here, _WORDS), padded(length[:count], _WORDS)
        block = Block._make([np.int32(0), *places, own.padded(_POSITIONS, _SPANS), None])
        yield _Batch(block, np.zeros(36 if length[:count].max() <= 36 else MAX_LETTERS + 2, np.int32))


def _marginals(batch: _Batch, automaton: Automaton, weights: Weights, opaque: Array) -> Marginals:
    chart = inside(automaton, weights, batch.block, len(batch.width))
    return marginals(automaton, weights, batch.block, chart, opaque)


def _evidence(member: _Member, block: Block, found: Marginals) -> Float[np.ndarray, "positions evidence"]:
    ids, first, start, length = map(np.asarray, (*block.spans, block.start, block.length))
    word = np.repeat(np.arange(len(length)), length)
    places = (np.arange(len(word)) - start[word]) * len(length) + word
    evidence = np.asarray(found.evidence).reshape(-1, len(EVIDENCE)).take(places, 0)
    evidence[:, 1:] *= evidence[:, 1:] > _NEGLIGIBLE
    arcs = np.asarray(found.arcs).ravel()
    likely = np.flatnonzero(arcs > _NEGLIGIBLE)
    span, which = np.divmod(likely, member.first.shape[1])
    position = np.repeat(np.arange(len(first) - 1), np.diff(first))[span]
    size = span - first[position] + 1
    inner = member.learned.evidence.take(ranges(member.first[ids[span], which], size), 0)
    seen = inner.T * np.repeat(arcs[likely], size)
    letters = ranges(position, size)
    for column, row in zip(evidence.T, seen, strict=True):
        column += np.bincount(letters, row, len(column))
    return evidence

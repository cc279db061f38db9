"""What a chain has learned, kept without its corpus: the strings that each node emits, and their weights."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float, Int

from morph.adaptor.grammar.automaton import Automaton, Emission
from morph.adaptor.grammar.rules import BEGIN, END, Grammar
from morph.adaptor.sampler import readout
from morph.adaptor.sampler.gibbs import State
from morph.adaptor.sampler.parameters import log_edges
from morph.adaptor.sampler.problem import WordList
from morph.adaptor.sampler.spans import SubstringTrie, Text
from morph.data.batches import ranges


class LearnedGrammar(NamedTuple):
    automaton: Automaton
    log_edge: Float[np.ndarray, "edges"]
    entry: Int[np.ndarray, "entries"]  # substring * nodes + node, in order
    weight: Float[np.ndarray, "entries"]
    first: Int[np.ndarray, "entries+1"]  # where each entry's letters begin in `evidence`
    evidence: Float[np.ndarray, "letters evidence"]  # the mean over the entry's tables


class _Strings(NamedTuple):
    """Each table, once for each node that can join it, and then each string of the lexicon."""

    text: Text
    node: Int[np.ndarray, "strings"]
    weight: Float[np.ndarray, "strings"]
    slots: Int[np.ndarray, "tables"]


def learn(
    words: WordList, grammars: Sequence[Grammar], states: Sequence[State]
) -> tuple[SubstringTrie, list[LearnedGrammar]]:
    """One trie of all the strings that some chains can emit, and what each chain has learned.

    Chain i has sampled `words` under `grammars[i]`, and ended in `states[i]`.
    """
    compiled = [(*words.compile(grammar), state) for grammar, state in zip(grammars, states, strict=True)]
    strings = [_strings(words, *each) for each in compiled]
    trie = SubstringTrie.of(Text.joined([each.text for each in strings]), words.alphabet.size)
    return trie, [
        _merged(trie, each, automaton, state)
        for each, (automaton, _, state) in zip(strings, compiled, strict=True)
    ]


def _strings(words: WordList, automaton: Automaton, emissions: list[Emission], state: State) -> _Strings:
    tables, parameters = state.tables, state.parameters
    occupied = np.flatnonzero((tables.size > 0) & (tables.kind > 0))
    rows, nodes = np.nonzero(tables.kind[occupied, None] == automaton.joins)
    slots = occupied[rows]
    # A letter that was never seen behaves like the rarest that was.
    rarest = [letter for letter in words.alphabet.symbols if letter not in (BEGIN, END)][-1]
    unseen = [emission._replace(letters=("",)) for emission in emissions if emission.letters == (rarest,)]
    strings, emitters, rules = zip(*emissions, *unseen, strict=True)
    yields = Text(words.text.letters, np.asarray(tables.start[slots]), np.asarray(tables.length[slots]))
    weights = tables.size[slots] - parameters.discount[tables.kind[slots]]
    return _Strings(
        Text.joined([yields, Text.of(strings, words.alphabet)]),
        np.concatenate([nodes, emitters]),
        np.concatenate([weights, np.exp(parameters.log_rule[np.array(rules)])]),
        slots,
    )


def _merged(trie: SubstringTrie, strings: _Strings, automaton: Automaton, state: State) -> LearnedGrammar:
    text, nodes = strings.text, np.size(automaton.joins)
    entry, some, which = np.unique(trie.ids(text) * nodes + strings.node, True, True)
    weight = np.bincount(which, strings.weight)
    first = np.concatenate([[0], np.cumsum(text.length[some])])
    share = np.repeat(strings.weight / weight[which], text.length)
    letters = ranges(first[which], text.length)
    seen = readout.evidence(_tags(strings, automaton, state))
    seen[0, text.start] = False  # a cut before an arc belongs to the edge that leads to it
    evidence = np.stack([np.bincount(letters, share * row) for row in seen], -1)
    kinds, size = np.size(automaton.discount), state.tables.size
    totals = np.stack([np.bincount(state.tables.kind, n, kinds) for n in (size, size > 0)], -1)
    log_edge = np.asarray(log_edges(automaton, state.parameters, jnp.asarray(totals, jnp.int32)))
    return LearnedGrammar(
        automaton,
        log_edge,
        entry,
        weight.astype(np.float32),
        first.astype(np.int32),
        evidence.astype(np.float16),
    )


def _tags(strings: _Strings, automaton: Automaton, state: State) -> Int[np.ndarray, "letters"]:
    """By the morph around the node, or else by the table's own label."""
    tags = np.repeat(np.asarray(automaton.around)[strings.node], strings.text.length)
    own = readout.letter_tags(state, strings.slots)
    tags[: len(own)] = np.where(tags[: len(own)] > 0, tags[: len(own)], own)
    return tags

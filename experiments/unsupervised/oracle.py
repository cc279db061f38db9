"""Adaptor grammars by brute force: every derivation is listed, one customer at a time.

It shares no logic with the sampler, which the tests and the measurement of bias compare with it.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from morph.adaptor.grammar.automaton import kinds_of
from morph.adaptor.grammar.rules import BEGIN, END, Adaptor, Grammar, Rule
from morph.adaptor.sampler import readout
from morph.adaptor.sampler.gibbs import State
from morph.adaptor.sampler.problem import WordList

String = tuple[str, ...]
Cuts = frozenset[int]


class Seat(NamedTuple):
    symbol: str
    string: String
    label: Cuts
    opens: bool


Seats = tuple[Seat, ...]  # all that have been taken so far
Derivation = tuple[float, Seats, Cuts]


class Oracle(NamedTuple):
    grammar: Grammar
    probability: Mapping[Rule, float]
    adaptors: Mapping[str, Adaptor]
    weights: Mapping[tuple[str, String], Counter[Cuts]]  # customers less discounted tables, by label
    totals: Mapping[str, tuple[int, int]]  # customers and tables
    frozen: bool = False  # whether a customer overlooks the seats taken since `state`

    @classmethod
    def of(cls, grammar: Grammar, words: WordList, state: State) -> "Oracle":
        grammar, (tables, _, parameters) = grammar.with_letters(words.alphabet.symbols), jax.device_get(state)
        kinds, weights, totals = kinds_of(grammar), defaultdict(Counter), {}
        pairs = zip(kinds, parameters.discount.tolist(), parameters.concentration.tolist(), strict=False)
        adaptors = {kind: Adaptor(*pair) for kind, *pair in pairs if kind}
        slots = np.flatnonzero((tables.size > 0) & (tables.kind > 0))
        labels = np.split(readout.letter_tags(state, slots), np.cumsum(tables.length[slots]))
        for slot, tags in zip(slots, labels, strict=False):
            kind, ids = kinds[tables.kind[slot]], words.text.letters[tables.start[slot] :][: len(tags)]
            morphs = np.concatenate([[0], np.cumsum(tags & 1) * (tags > 0), [0]])
            label = frozenset(np.flatnonzero(np.diff(morphs)).tolist())
            string = tuple(words.alphabet.symbols[i - 1] for i in ids)
            weights[kind, string][label] += int(tables.size[slot]) - adaptors[kind].discount
        for index, kind in enumerate(kinds[1:], 1):
            sizes = tables.size[slots][tables.kind[slots] == index]
            totals[kind] = int(sizes.sum()), len(sizes)
        probability = dict(zip(grammar.rules, np.exp(parameters.log_rule[1:]).tolist(), strict=False))
        return cls(grammar, probability, adaptors, weights, totals)

    def joint(self, words: Sequence[str], seats: Seats = ()) -> Counter[tuple[Cuts, ...]]:
        """The probability of `words` with each combination of cuts. A cut of 1 follows the first letter."""
        if not words:
            return Counter({(): 1})
        found: Counter[tuple[Cuts, ...]] = Counter()
        word, start = words[0], self.grammar.rules[0].parent
        for first, taken, cuts in self._derive(start, (BEGIN, *word, END), seats):
            own = frozenset(cut - 1 for cut in cuts if 1 < cut <= len(word))
            for others, rest in self.joint(words[1:], taken).items():
                found[own, *others] += first * rest
        return found

    def _derive(self, symbol: str, string: String, seats: Seats) -> list[Derivation]:
        """Derivations that agree in their seats and cuts are added up."""
        if symbol not in self.grammar.expansions:
            return [(1.0, seats, frozenset())] * (string == (symbol,))
        if not {BEGIN, END} & set(string) <= self.grammar.descendants[symbol]:
            return []
        found: Counter[tuple[Seats, Cuts]] = Counter()
        derive = self._adapt if symbol in self.adaptors else self._expand
        for p, taken, cuts in derive(symbol, string, seats):
            cuts = frozenset({0, len(string)}) if symbol in self.grammar.readout else cuts
            found[() if self.frozen else taken, cuts] += p
        return [(p, *outcome) for outcome, p in found.items()]

    def _adapt(self, symbol: str, string: String, seats: Seats) -> Iterator[Derivation]:
        (discount, concentration), (customers, tables) = self.adaptors[symbol], self.totals[symbol]
        weights = Counter(self.weights.get((symbol, string)))
        for seat in (seat for seat in seats if seat.symbol == symbol):
            customers, tables = customers + 1, tables + seat.opens
            if seat.string == string:
                weights[seat.label] += 1 - discount * seat.opens
        for label, weight in weights.items():
            yield weight / (customers + concentration), (*seats, Seat(symbol, string, label, False)), label
        new = (concentration + discount * tables) / (customers + concentration)
        for p, taken, label in self._expand(symbol, string, seats):
            yield new * p, (*taken, Seat(symbol, string, label, True)), label

    def _expand(self, symbol: str, string: String, seats: Seats) -> Iterator[Derivation]:
        for rule in self.grammar.expansions[symbol]:
            for inner in itertools.combinations(range(1, len(string)), len(rule.children) - 1):
                partial: list[Derivation] = [(self.probability[rule], seats, frozenset())]
                spans = itertools.pairwise((0, *inner, len(string)))
                for child, (start, stop) in zip(rule.children, spans, strict=True):
                    partial = [
                        (p * q, after, cuts | {start + cut for cut in own})
                        for p, before, cuts in partial
                        for q, after, own in self._derive(child, string[start:stop], before)
                    ]
                yield from partial


def total_variation(first: Mapping[Any, float], second: Mapping[Any, float]) -> float:
    """Between two distributions, given by weights."""
    a, b = sum(first.values()), sum(second.values())
    return sum(abs(first.get(key, 0) / a - second.get(key, 0) / b) for key in {*first, *second}) / 2

"""An adaptor grammar's rules, and what makes a set of them unfit to run."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from morph.data.alphabet import letters
from morph.errors import UserError

BEGIN, END = "^^^", "$$$"  # the edges of a word, which are letters to the sampler
CHAR = "Char"
AFFIXES = ("prefix", "suffix")


class Rule(NamedTuple):
    parent: str
    children: tuple[str, ...]
    weight: float = 1.0  # its pseudo-count in the Dirichlet prior
    line: int = 0


class Adaptor(NamedTuple):
    """Where a nonterminal's Pitman-Yor parameters start."""

    discount: float = 0.1
    concentration: float = 1000.0


@dataclasses.dataclass(frozen=True)
class Grammar:
    name: str
    rules: tuple[Rule, ...]  # the first parent is the start symbol
    adaptors: Mapping[str, Adaptor]
    readout: tuple[str, ...]  # the nonterminals whose yields are morphs
    roles: Mapping[str, str]  # by nonterminal
    seeded: Mapping[str, str]  # the nonterminal that takes each of AFFIXES
    tolls: Mapping[str, float] = dataclasses.field(default_factory=dict)  # in nats, for each use of a symbol

    @functools.cached_property
    def expansions(self) -> dict[str, list[Rule]]:
        """The rules of each nonterminal."""
        by_parent: dict[str, list[Rule]] = {}
        for rule in self.rules:
            by_parent.setdefault(rule.parent, []).append(rule)
        return by_parent

    @functools.cached_property
    def descendants(self) -> dict[str, set[str]]:
        """The symbols that each nonterminal can have anywhere below it."""
        return _closure((rule.parent, child) for rule in self.rules for child in rule.children)

    @functools.cached_property
    def fingerprint(self) -> str:
        """The same for the same rules and read-out, whatever the file's name and layout."""
        rules = [rule[:3] for rule in self.rules]
        content = rules, self.adaptors, self.readout, self.roles, *sorted(self.tolls.items())
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def toll(self, rule: Rule) -> float:
        """The nats that a use of `rule` pays for its children."""
        return sum(self.tolls.get(child, 0.0) for child in rule.children)

    def with_rules(self, rules: Iterable[Rule]) -> "Grammar":
        """This grammar, with those of `rules` that it lacks."""
        known = {rule[:2] for rule in self.rules}
        added = {rule[:2]: rule for rule in rules if rule[:2] not in known}
        return dataclasses.replace(self, rules=(*self.rules, *added.values()))

    def with_letters(self, alphabet: Iterable[str]) -> "Grammar":
        """This grammar, with a rule from Char, if it uses that, to each letter of `alphabet`."""
        if not any(CHAR in rule.children for rule in self.rules):
            return self
        rules = [Rule(CHAR, (letter,)) for letter in alphabet if letter not in (BEGIN, END)]
        for [clash, *_] in filter(None, (self.expansions.get(rule.children[0]) for rule in rules)):
            remedy = "give it a longer name"
            raise UserError(
                f"{self.name}:{clash.line}: {clash.parent} is also a letter of the data; {remedy}."
            )
        return self.with_rules(rules)

    def with_affixes(self, affixes: Iterable[tuple[str, str]]) -> "Grammar":
        """Makes each (affix, "prefix" or "suffix") a rule of the nonterminal that takes such seeds."""
        if not self.seeded:
            raise UserError(f'{self.name}: nothing takes seeds; add a line such as "# suffix seeds: Suffix".')
        return self.with_rules(self._seed(affix, side) for affix, side in affixes if side in self.seeded)

    def _seed(self, affix: str, side: str) -> Rule:
        parent = self.seeded[side]
        begin, end = ([edge] * (edge in self.descendants[parent]) for edge in (BEGIN, END))
        return Rule(parent, (*begin, *letters(affix), *end))


def check(grammar: Grammar) -> None:
    """Refuses a grammar that no finite automaton can run, naming the first rule at fault."""
    unary = _closure((rule.parent, *rule.children) for rule in grammar.rules if len(rule.children) == 1)
    endless = _endless(grammar)
    for rule in grammar.rules:
        fault = _undefined(grammar, rule) or _recursion(grammar, rule, unary)
        if not fault and rule.parent in endless and rule.parent in grammar.descendants[rule.parent]:
            fault = f"{rule.parent} never ends; give it a rule that does not lead back to it"
        if fault:
            raise UserError(f"{grammar.name}:{rule.line}: {fault}.")


def _undefined(grammar: Grammar, rule: Rule) -> str | None:
    for child in rule.children:
        if child not in (*grammar.expansions, BEGIN, END, CHAR) and len(letters(child)) > 1:
            return f"{child} has no rule; give it one, or put spaces between its letters"
    return None


def _recursion(grammar: Grammar, rule: Rule, unary: dict[str, set[str]]) -> str | None:
    def loops(rule: Rule) -> list[int]:
        return [i for i, child in enumerate(rule.children) if parent in grammar.descendants.get(child, ())]

    def loops_left(rule: Rule) -> bool:
        return loops(rule) == [0] and rule.children[0] == parent

    parent, last = rule.parent, len(rule.children) - 1
    if not loops(rule):
        return None
    if last == 0 and parent in unary.get(rule.children[0], ()):
        return f"{parent} rewrites to itself alone, a unary cycle; remove one of the cycle's rules"
    if parent in grammar.adaptors:
        return f'{parent} is adapted and recursive; start its rules with "1 1" to leave it unadapted'
    if loops(rule) == [last] or all(loops_left(r) or not loops(r) for r in grammar.expansions[parent]):
        return None
    return f'{parent} is embedded in itself; write it as a list, "{parent} --> Item {parent}"'


def _endless(grammar: Grammar) -> set[str]:
    endless = set(grammar.expansions) - {CHAR}
    while ending := {r.parent for r in grammar.rules if endless.isdisjoint(r.children)} & endless:
        endless -= ending
    return endless


def _closure(pairs: Iterable[tuple[str, ...]]) -> dict[str, set[str]]:
    below: dict[str, set[str]] = {}
    for parent, child in pairs:
        below.setdefault(parent, set()).add(child)
    for middle in below:
        for symbols in below.values():
            if middle in symbols:
                symbols |= below[middle]
    return below

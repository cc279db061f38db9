"""Unfolds a grammar into a finite automaton.

Since lists are the only recursion, a top-down parser has finitely many stacks. A node is a stack together
with what is being emitted on top of it: a string of terminals, or the yield of an existing table. An edge is
all that happens between two emissions: rules are applied, tables and morphs are closed and opened.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from morph.adaptor.grammar.rules import BEGIN, END, Grammar, Rule
from morph.errors import UserError

MAX_NODES = 127

Options = tuple[tuple[Rule | None, tuple["Item", ...]], ...]  # a rule and its remaining items, each


class Item(NamedTuple):
    """An entry of the parser's stack."""

    what: str  # to do: "symbol", "choice", "loop"; or under way: "table", "morph"
    symbol: str = ""
    options: Options = ()


Stack = tuple[Item, ...]  # the top is last


class Node(NamedTuple):
    emits: str  # "terminal", a "string" that is a whole rule of `symbol`, or one of its "cached" yields
    symbol: str
    stack: Stack


class Edge(NamedTuple):
    source: Node | None  # None is the start
    target: Node | None  # None is the finish
    rules: tuple[tuple[Rule, int], ...]  # each with the number of tables that are open around it
    untouched: int  # this much of the source's stack, from the bottom, is also the target's


def is_string(grammar: Grammar, rule: Rule) -> bool:
    """Whether a rule is looked up whole, by its yield, which keeps letters and seeds from adding nodes."""
    return rule.children not in ((BEGIN,), (END,)) and grammar.expansions.keys().isdisjoint(rule.children)


def word_edges(grammar: Grammar) -> list[Edge]:
    """The edges of the automaton of a word under `grammar`. Refuses a grammar with too many nodes."""
    start = grammar.rules[0].parent
    begin, end = ([edge] * (edge not in grammar.descendants[start]) for edge in (BEGIN, END))
    return _explore(grammar, (), _symbols((*begin, start, *end))[::-1])


def label_edges(grammar: Grammar, around: Stack) -> list[Edge]:
    """The automaton of the labels of the table on top of `around`. Its nodes are among the word's."""
    return _explore(grammar, around, (Item("rules", around[-1].symbol),))


def tables_in(stack: Stack) -> list[int]:
    """The places in `stack` of the tables that are open, outermost first."""
    return [place for place, item in enumerate(stack) if item.what == "table"]


def _explore(grammar: Grammar, floor: Stack, start: Stack) -> list[Edge]:
    edges: list[Edge] = []
    nodes: list[Node | None] = [None]
    for source in nodes:
        stack = source.stack if source else floor + start
        for edge in _advance(grammar, len(floor), stack, Edge(source, None, (), len(stack))):
            edges.append(edge)
            if edge.target not in nodes:
                nodes.append(edge.target)
        if len(nodes) > MAX_NODES:
            raise UserError(f"{grammar.name}: it unfolds to over {MAX_NODES} states; simplify its rules.")
    return edges


def _advance(grammar: Grammar, floor: int, stack: Stack, edge: Edge) -> Iterator[Edge]:
    """Each way to finish `edge`: from `stack` to the next emission, or down to `floor`."""
    if len(stack) == floor:
        yield edge
        return
    below, top = stack[:-1], stack[-1]
    edge = edge._replace(untouched=min(edge.untouched, len(below)))
    if top.what in ("table", "morph"):
        yield from _advance(grammar, floor, below, edge)
    elif top.what == "symbol":
        yield from _enter(grammar, floor, below, top.symbol, edge)
    elif top.what == "rules":
        yield from _expand(grammar, floor, below, top.symbol, edge)
    elif top.what == "loop":
        again = tuple(
            (rule, (*_symbols(rule.children[1:]), top)) for rule in _left_loops(grammar, top.symbol)
        )
        yield from _choose(grammar, floor, below, ((None, ()), *again), edge)
    else:
        yield from _choose(grammar, floor, below, top.options, edge)


def _enter(grammar: Grammar, floor: int, stack: Stack, symbol: str, edge: Edge) -> Iterator[Edge]:
    if symbol not in grammar.expansions:
        yield edge._replace(target=Node("terminal", symbol, stack))
        return
    label = stack[max(tables_in(stack), default=0) :]
    if symbol in grammar.readout and not any(item.what == "morph" for item in label):
        stack += (Item("morph", symbol),)
    if symbol in grammar.adaptors:
        yield edge._replace(target=Node("cached", symbol, stack))
        stack += (Item("table", symbol),)
    yield from _expand(grammar, floor, stack, symbol, edge)


def _expand(grammar: Grammar, floor: int, stack: Stack, symbol: str, edge: Edge) -> Iterator[Edge]:
    rules, loops = grammar.expansions[symbol], _left_loops(grammar, symbol)
    if loops:
        stack += (Item("loop", symbol),)
    others = [rule for rule in rules if not is_string(grammar, rule)]
    if len(others) < len(rules):
        yield edge._replace(target=Node("string", symbol, stack))
    options = tuple((rule, _symbols(rule.children)) for rule in others if rule not in loops)
    yield from _choose(grammar, floor, stack, options, edge)


def _choose(grammar: Grammar, floor: int, stack: Stack, options: Options, edge: Edge) -> Iterator[Edge]:
    """Rules that begin alike stay together until they differ, so that they share nodes."""
    alike = defaultdict(list)
    for rule, items in options:
        alike[items[:1]].append((rule, items[1:]))
    for head, tails in alike.items():
        if len(tails) > 1:
            yield from _advance(grammar, floor, (*stack, Item("choice", options=tuple(tails)), *head), edge)
        else:
            [(rule, tail)] = tails
            applied = ((rule, len(tables_in(stack[floor:]))),) if rule else ()
            chosen = edge._replace(rules=edge.rules + applied)
            yield from _advance(grammar, floor, (*stack, *tail[::-1], *head), chosen)


def _left_loops(grammar: Grammar, symbol: str) -> list[Rule]:
    return [rule for rule in grammar.expansions[symbol] if rule.children[0] == symbol]


def _symbols(names: tuple[str, ...]) -> Stack:
    return tuple(Item("symbol", name) for name in names)

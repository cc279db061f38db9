"""A grammar's automaton as arrays. The grammar is data to the sampler, so grammars share its compilation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Bool, Float, Int

from morph.adaptor.grammar.rules import Adaptor, Grammar, Rule
from morph.adaptor.grammar.unfolding import Edge, Node, Stack, is_string, label_edges, tables_in, word_edges
from morph.adaptor.padding import padded, size_class

# A tag says of a stretch of letters which morph it is in: twice the role's index, plus 1 if it opens one.
ROLES = (None, "prefix", "stem", "suffix", "")  # outside any morph; ...; in a morph of undeclared role
NO_TAG = -1


class Automaton(NamedTuple):
    """Kind 0 is the word and the others are the adapted nonterminals, parents first. Each has its own edges.

    Node 0 is both start and finish. Edge 0, rule 0 and all padding stand for nothing.
    Depth 0 holds the children of the word or table that is being parsed, depth 1 their children, and so on.
    """

    between: Int[ArrayLike, "kinds nodes nodes parallel"]  # the edges from one node to another
    target: Int[ArrayLike, "edges"]
    rules: Int[ArrayLike, "edges applied"]
    own_rules: Int[ArrayLike, "edges applied"]  # those outside any table that is opened on the way
    opens: Int[ArrayLike, "edges depths"]  # the kind of table that is opened at each depth
    tags: Int[ArrayLike, "edges depths"]  # of the child that starts at each depth, or NO_TAG
    cuts: Bool[ArrayLike, "edges"]  # whether a morph ends or starts here
    joins: Int[ArrayLike, "nodes"]  # the kind whose existing tables a node emits
    around: Int[ArrayLike, "nodes"]  # the tag of the outermost morph around it
    hides_cuts: Bool[ArrayLike, "nodes"]  # whether a table that it emits may hold several morphs
    parent: Int[ArrayLike, "rules"]
    pseudo_count: Float[ArrayLike, "rules"]
    discount: Float[ArrayLike, "kinds"]  # where the chain starts
    concentration: Float[ArrayLike, "kinds"]
    toll: Float[ArrayLike, "rules"] = np.float32(0)  # in nats, taken off the rule's log-probability


class Emission(NamedTuple):
    """A string that a node can emit whatever the seating."""

    letters: tuple[str, ...]
    node: int
    rule: int


def kinds_of(grammar: Grammar) -> list[str]:
    """The name of each kind of `grammar`: "" for the word, then its adapted nonterminals, parents first."""
    start = grammar.rules[0].parent
    used = [symbol for symbol in grammar.adaptors if symbol in {start, *grammar.descendants[start]}]
    return ["", *sorted(used, key=lambda symbol: -len(grammar.descendants[symbol]))]


def levels_of(grammar: Grammar) -> list[int]:
    """The level of each of `kinds_of(grammar)`: 0 for the word, and the last for those with no kind below.

    No kind lies below another of its level, so their labels' automata share no node but node 0.
    """
    heights: dict[str, int] = {}
    for kind in reversed(kinds_of(grammar)[1:]):
        heights[kind] = 1 + max((heights.get(below, 0) for below in grammar.descendants[kind]), default=0)
    top = 1 + max(heights.values(), default=0)
    return [0, *(top - height for height in reversed(heights.values()))]


def compile_grammar(grammar: Grammar) -> tuple[Automaton, list[Emission]]:
    """The automaton of `grammar`, and the strings of terminals that its nodes emit."""
    kinds, of_word = kinds_of(grammar), word_edges(grammar)
    nodes = list(dict.fromkeys([None, *(edge.target for edge in of_word)]))
    stacks = [node.stack[: place + 1] for node in nodes if node for place in tables_in(node.stack)]
    floors = [(), *(next(stack for stack in stacks if stack[-1].symbol == kind) for kind in kinds[1:])]
    edges = [(0, edge) for edge in of_word]
    edges += [(k, edge) for k, floor in enumerate(floors) if k for edge in label_edges(grammar, floor)]
    rule_ids = {rule: index for index, rule in enumerate(grammar.rules, 1)}
    steps = [_describe(grammar, kinds, rule_ids, edge, len(floors[kind])) for kind, edge in edges]
    rules, own_rules, opens, tags, cuts = zip(([], [], [], [], False), *steps, strict=True)
    edge_count, node_count = size_class(len(rules), 512), size_class(len(nodes), 16)
    rule_count, kind_count = size_class(len(rule_ids) + 1, 256), size_class(len(kinds), 8)
    applied, depths = max(12, *map(len, rules)), max(5, *map(len, tags))
    parents = {parent: index for index, parent in enumerate(grammar.expansions, 1)}
    adaptors = np.array([grammar.adaptors.get(kind, Adaptor()) for kind in kinds], np.float32)
    cached = [node.symbol if node and node.emits == "cached" else "" for node in nodes]
    ends = [(kind, nodes.index(edge.source), nodes.index(edge.target)) for kind, edge in edges]
    automaton = Automaton(
        between=_between(ends, kind_count, node_count),
        target=padded([0, *(target for _, _, target in ends)], edge_count),
        rules=_rows(rules, edge_count, applied, 0),
        own_rules=_rows(own_rules, edge_count, applied, 0),
        opens=_rows(opens, edge_count, depths, 0),
        tags=_rows(tags, edge_count, depths, NO_TAG),
        cuts=padded(cuts, edge_count, dtype=bool),
        joins=padded([kinds.index(symbol) for symbol in cached], node_count),
        around=padded([_tag(grammar, node.stack if node else ()) for node in nodes], node_count),
        hides_cuts=padded([_hides_cuts(grammar, node) for node in nodes], node_count, dtype=bool),
        parent=padded([0, *(parents[rule.parent] for rule in rule_ids)], rule_count),
        pseudo_count=padded([1, *(rule.weight for rule in rule_ids)], rule_count, 1, np.float32),
        discount=padded(adaptors[:, 0], kind_count, 0.5, np.float32),
        concentration=padded(adaptors[:, 1], kind_count, 1, np.float32),
        toll=padded([0, *map(grammar.toll, rule_ids)], rule_count, dtype=np.float32),
    )
    return automaton, _emissions(grammar, nodes, rule_ids)


def _describe(
    grammar: Grammar, kinds: list[str], rule_ids: dict[Rule, int], edge: Edge, floor: int
) -> tuple[list[int], list[int], list[int], list[int], bool]:
    """An edge's entries in the automaton's fields from `rules` to `cuts`."""
    stack = edge.target.stack if edge.target else ()
    tables = [place for place in tables_in(stack) if place >= floor]
    opens = [kinds.index(stack[place].symbol) if place >= edge.untouched else 0 for place in tables]
    tags = [
        _tag(grammar, stack[start:stop], edge.untouched - start)
        if stop >= edge.untouched or stop == len(stack)
        else NO_TAG
        for start, stop in zip([floor, *tables], [*tables, len(stack)], strict=True)
    ]
    outermost = _morphs_in(stack)[:1] + _morphs_in(edge.source.stack if edge.source else ())[:1]
    return (
        [rule_ids[rule] for rule, _ in edge.rules],
        [rule_ids[rule] for rule, depth in edge.rules if depth == 0],
        opens,
        tags if edge.target else [],
        any(place >= edge.untouched for place in outermost),
    )


def _tag(grammar: Grammar, stack: Stack, untouched: float = math.inf) -> int:
    for place in _morphs_in(stack):
        return 2 * ROLES.index(grammar.roles.get(stack[place].symbol, "")) + (place >= untouched)
    return 0


def _morphs_in(stack: Stack) -> list[int]:
    return [place for place, item in enumerate(stack) if item.what == "morph"]


def _hides_cuts(grammar: Grammar, node: Node | None) -> bool:
    if not node or node.emits != "cached" or _morphs_in(node.stack):
        return False
    return not grammar.descendants[node.symbol].isdisjoint(grammar.readout)


def _emissions(grammar: Grammar, nodes: list[Node | None], rule_ids: dict[Rule, int]) -> list[Emission]:
    emissions = []
    for index, node in enumerate(nodes):
        if node and node.emits == "terminal":
            emissions.append(Emission((node.symbol,), index, 0))
        elif node and node.emits == "string":
            strings = (rule for rule in grammar.expansions[node.symbol] if is_string(grammar, rule))
            emissions += [Emission(rule.children, index, rule_ids[rule]) for rule in strings]
    return emissions


def _between(ends: list[tuple[int, int, int]], kinds: int, nodes: int) -> np.ndarray:
    between = np.zeros((kinds, nodes, nodes, size_class(max(Counter(ends).values()), 6)), np.int32)
    for edge, place in enumerate(ends, 1):
        between[place][np.count_nonzero(between[place])] = edge
    return between


def _rows(rows: Sequence[list[int]], height: int, width: int, fill: int) -> np.ndarray:
    return np.stack([padded(row, width, fill) for row in (*rows, *[[]] * (height - len(rows)))])

"""EMMA (Spiegler and Monson 2010): rename the predicted labels to gold ones, then count the overlap."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from morph.metrics.pairs import Morphs, Pair
from morph.metrics.tallies import Tally, averaged

Node = TypeVar("Node", bound=Hashable)


def emma_tallies(pairs: Sequence[Pair]) -> list[Tally]:
    names = best_matching(_cooccurrence(pairs))
    return [
        _word_tally(pair.gold, [tuple(names.get(label, label) for label in each) for each in pair.predicted])
        for pair in pairs
    ]


def _cooccurrence(pairs: Sequence[Pair]) -> dict[tuple[str, str], float]:
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for _, gold, predicted in pairs:
        gold_labels = [label for morphs in gold for label in morphs]
        for morphs in predicted:
            for label in morphs:
                for gold_label in gold_labels:
                    weights[label, gold_label] += 1 / (len(gold) * len(predicted))
    return weights


def _word_tally(gold: Sequence[Morphs], predicted: Sequence[Morphs]) -> Tally:
    overlap = {
        (p, g): (Counter(labels) & Counter(gold_labels)).total()
        for p, labels in enumerate(predicted)
        for g, gold_labels in enumerate(gold)
    }
    precisions = {(p, g): count / len(predicted[p]) for (p, g), count in overlap.items() if count}
    paired = best_matching(precisions).items()
    precision = sum(precisions[p, g] for p, g in paired) / (len(predicted) or 1)
    return averaged(precision, sum(overlap[p, g] / len(gold[g]) for p, g in paired) / len(gold))


def best_matching(weights: Mapping[tuple[Node, Node], float]) -> dict[Node, Node]:
    """The one-to-one matching of greatest weight. Weights are positive; any node may stay unmatched."""
    rows, columns = (list(dict.fromkeys(edge[side] for edge in weights)) for side in (0, 1))
    if min(len(rows), len(columns)) < 2:
        return dict([max(weights, key=weights.__getitem__)] if weights else [])
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    row_of, column_of = ({node: i for i, node in enumerate(nodes)} for nodes in (rows, columns))
    edges = [(row_of[a], column_of[b], weight + 1) for (a, b), weight in weights.items()]
    edges += [(i, len(columns) + i, 1) for i in range(len(rows))]
    i, j, values = zip(*edges, strict=True)
    matched = min_weight_full_bipartite_matching(csr_array((values, (i, j))), maximize=True)
    return {rows[a]: columns[b] for a, b in zip(*matched, strict=True) if b < len(columns)}

"""Maximum-weight matching of a sparse bipartite graph, by shortest augmenting paths.

SciPy has one, but importing it takes longer than scoring a test set, and its ties vary with its version.
"""

import heapq
import math
from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

Node = TypeVar("Node", bound=Hashable)

Offers = list[dict[int, float]]  # for each row, the weight of each column that it may take


def best_matching(weights: Mapping[tuple[Node, Node], float]) -> dict[Node, Node]:
    """Any node may stay unmatched. Nodes must be sortable: ties do not depend on the order of `weights`."""
    edges: list[Any] = list(weights)
    rows, columns = (sorted({edge[side] for edge in edges}) for side in (0, 1))
    row_of, column_of = ({node: i for i, node in enumerate(nodes)} for nodes in (rows, columns))
    # Each row has a worthless column of its own, and taking that is staying unmatched.
    offers: Offers = [{len(columns) + row: 0} for row in range(len(rows))]
    for (a, b), weight in weights.items():
        offers[row_of[a]][column_of[b]] = weight
    prices: list[float] = [0] * (len(columns) + len(rows))
    owners: dict[int, int] = {}
    for row in range(len(rows)):
        _admit(row, offers, prices, owners)
    return {rows[row]: columns[column] for column, row in owners.items() if column < len(columns)}


def _admit(row: int, offers: Offers, prices: list[float], owners: dict[int, int]) -> None:
    """Gives `row` a column, moving other rows along the path that loses least. Dijkstra finds that path.

    Throughout, each row holds the column that is best for it at the current prices.
    """
    reached: dict[int, tuple[float, int]] = {}  # a column's loss, and the column before it on the path
    frontier: list[tuple[float, bool, int, int]] = []
    mover, column, bound = row, -1, math.inf
    spent: float = 0  # not 0.0, which would round whole-number weights
    while True:
        for other, weight in offers[mover].items():
            if (loss := spent + prices[other] - weight) <= bound and other not in reached:
                heapq.heappush(frontier, (loss, other in owners, other, column))  # of equals, a free one
                bound = bound if other in owners else loss
        while frontier[0][2] in reached:
            heapq.heappop(frontier)
        loss, taken, column, before = heapq.heappop(frontier)
        reached[column] = loss, before
        if not taken:
            break
        mover = owners[column]
        spent = loss + offers[mover][column] - prices[column]
    for other, (other_loss, _) in reached.items():
        prices[other] += loss - other_loss
    while column >= 0:
        before = reached[column][1]
        owners[column], column = owners.get(before, row), before

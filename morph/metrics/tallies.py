"""What one token adds to a score."""

from collections.abc import Iterable
from typing import NamedTuple


class Tally(NamedTuple):
    """Over a corpus, precision is Σ right / Σ proposed, and recall is Σ found / Σ wanted."""

    right: float = 0
    proposed: float = 0
    found: float = 0
    wanted: float = 0


def averaged(precision: float, recall: float) -> Tally:
    """The tally of a metric in which every word weighs the same."""
    return Tally(precision, 1, recall, 1)


def summarise(tallies: Iterable[Tally]) -> dict[str, float]:
    total = Tally(*map(sum, zip(*tallies, strict=True)))
    precision, recall = total.right / (total.proposed or 1), total.found / (total.wanted or 1)
    return {"precision": precision, "recall": recall, "f": 2 * precision * recall / (precision + recall or 1)}

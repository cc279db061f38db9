"""The scores of the SIGMORPHON 2022 shared task (Batsuren et al. 2022)."""

import os

from morph.metrics.pairs import Morphs, Pair
from morph.metrics.tallies import Tally


def morpheme_tally(pair: Pair) -> Tally:
    """Against the gold alternative that suits the prediction best."""
    predicted = pair.predicted[0] if pair.predicted else ()
    tallies = (Tally(n := _common(gold, predicted), len(predicted), n, len(gold)) for gold in pair.gold)
    return max(tallies, key=lambda tally: tally.right / (tally.proposed + tally.wanted or 1))


def distance(pair: Pair) -> int:
    """Edits from the prediction to the nearest gold analysis; a boundary is a character."""
    if pair.predicted and pair.predicted[0] in pair.gold:
        return 0
    predicted = " ".join(pair.predicted[0] if pair.predicted else ())
    return min(_levenshtein(" ".join(gold), predicted) for gold in pair.gold)


def _common(first: Morphs, second: Morphs) -> int:
    """The length of the longest common subsequence."""
    if first == second:
        return len(first)
    row = [0] * (len(second) + 1)
    for a in first:
        above, row = row, [0]
        for j, b in enumerate(second):
            row.append(above[j] + 1 if a == b else max(above[j + 1], row[j]))
    return row[-1]


def _levenshtein(first: str, second: str) -> int:
    for _ in ("start", "end"):  # the two mostly agree at both, and the table is quadratic
        same = len(os.path.commonprefix([first, second]))  # noqa: RUF071
        first, second = first[same:][::-1], second[same:][::-1]
    row = list(range(len(second) + 1))
    for i, a in enumerate(first):
        above, row = row, [i + 1]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]

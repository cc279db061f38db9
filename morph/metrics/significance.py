"""Whether one system is better than another on the same test set, by the paired bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from morph.metrics.tallies import Tally, summarise


class Comparison(NamedTuple):
    difference: float  # the first system's score minus the second's: F, or accuracy
    low: float  # the 95% interval of the difference
    high: float
    p: float  # two-sided


def paired_bootstrap(
    first: Sequence[Tally], second: Sequence[Tally], *, samples: int = 2000, seed: int = 0
) -> Comparison:
    """Compares two systems on the same gold tokens. EMMA's renaming is held fixed.

    Args:
        first: What `token_scores` gave for one system.
        second: The same for the other, token for token.
        samples: The number of test sets to draw, with replacement.
        seed: The seed of those draws.

    Returns:
        The first's score minus the second's, with its 95% interval and p-value.
    """
    if len(first) != len(second) or not len(first):
        raise ValueError(f"expected scores of the same tokens, not of {len(first)} and {len(second)}.")
    # Most tokens score alike, so drawing counts of the distinct rows is far quicker than drawing tokens.
    rows, counts = np.unique(np.hstack([first, second]).astype(float), axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(first), counts / len(first), samples)
    observed = _difference(counts @ rows)
    differences = np.array([_difference(totals) for totals in draws @ rows])
    low, high = np.quantile(differences, [0.025, 0.975])
    as_far = np.count_nonzero(np.abs(differences - observed) >= abs(observed) - 1e-12)
    return Comparison(observed, float(low), float(high), (int(as_far) + 1) / (samples + 1))


def _difference(totals: Float[np.ndarray, "8"]) -> float:
    first, second = (summarise([Tally(*half)])["f"] for half in totals.reshape(2, -1).tolist())
    return first - second

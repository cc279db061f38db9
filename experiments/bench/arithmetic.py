"""The machine's arithmetic peak, and the operations of the hot loops.

A multiplication and an addition are two operations. Only products with weights count, on the words' own
letters: padding, gates' nonlinearities, the optimiser and the search's bookkeeping are time without credit.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from morph import Analysis

_BACKWARD = 3  # a gradient costs three times the forward pass


def peak(side: int) -> Iterator[str | float]:
    """The kind of device, its description, and its operations a second in a float32 matrix product."""
    import jax

    from morph import devices

    matrix, product, times = jax.random.normal(jax.random.key(0), (side, side)), jax.jit(jax.numpy.matmul), []
    for _ in range(5):
        start = time.perf_counter()
        product(matrix, matrix).block_until_ready()
        times.append(time.perf_counter() - start)
    yield from (jax.default_backend(), devices.describe(), 2 * side**3 / min(times))


def ced_search(network: Any, analyses: Sequence[Analysis], beam: int) -> float:
    """Of one member, if the beam is full and no hypothesis waits."""
    h, total = network.hidden, 0
    for word, morphs, *_ in analyses:
        source, target = len(word) + 1, len(" ".join(morphs)) + 1
        total += source * 16 * h * h + beam * target * h * (5 * h + 5 * source + network.symbols)
    return 2 * total


def ced_epoch(network: Any, analyses: Sequence[Analysis], batch: int) -> float:
    """Of one member. Embeddings meet their weights once a batch."""
    embeddings = 2 * network.symbols * network.embedding * 10 * network.hidden
    return _BACKWARD * (ced_search(network, analyses, beam=1) + embeddings * len(analyses) / batch)


def tagger_search(network: Any, analyses: Sequence[Analysis], beam: int) -> float:
    """Of one member, if the beam is full."""
    each = network.hidden * (3 * network.embedding + 16 * network.hidden + beam * network.labels)
    return 2 * each * sum(len(analysis.word) + 1 for analysis in analyses)


def tagger_epoch(network: Any, analyses: Sequence[Analysis]) -> float:
    """Of one member."""
    return _BACKWARD * tagger_search(network, analyses, beam=1)


def sweep(rules: int, words: Sequence[str]) -> float:
    """A multiplication and an addition for each rule and each substring of a word with its two edges."""
    return 2 * rules * sum((len(word) + 2) * (len(word) + 3) // 2 for word in words)

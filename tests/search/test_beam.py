import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from morph.search.beam import END, Features, NBest, Scorer, packed_search, synchronised_search

SYMBOLS, LENGTH, BOUNDARY, WEIGHT = 4, 3, 1, 0.7
ALL = 64  # more than there are sequences


def problem(seed):
    """Scores that depend on the whole prefix, which is read as a number."""
    return np.random.default_rng(seed).normal(size=(2, SYMBOLS ** (LENGTH + 1), SYMBOLS)).astype(np.float32)


def scorer_of(tables):
    def propose(prefix, previous):
        return prefix * SYMBOLS + previous, tables[0, prefix * SYMBOLS + previous]

    return Scorer(jnp.int32(0), propose)


def features_of(tables):
    def judge(prefix, symbol):
        return prefix * SYMBOLS + symbol, tables[1, prefix, symbol][None]

    return Features(jnp.int32(0), judge, jnp.array([WEIGHT]))


@functools.partial(jax.jit, static_argnums=(1, 2))
def search(tables, width, boundary):
    scorer, features = scorer_of(tables), features_of(tables)
    return synchronised_search(scorer, features, boundary, width=width, max_length=LENGTH)


def components(tables, sequence):
    prefixes = itertools.accumulate(sequence, lambda prefix, symbol: prefix * SYMBOLS + symbol, initial=0)
    return sum((tables[:, p, s] for p, s in zip(prefixes, sequence, strict=False)), np.zeros(2))


def total(tables, sequence):
    return components(tables, sequence) @ [1, WEIGHT]


def sequences(found):
    return [(*row[row != END].tolist(), END) for row in np.asarray(found.symbols)[np.isfinite(found.score)]]


@pytest.mark.parametrize("boundary", [END, BOUNDARY], ids=["plain", "synchronised"])
def test_a_wide_beam_ranks_every_sequence_as_exhaustive_search_does(boundary):
    every = [
        (*body, END) for n in range(LENGTH + 1) for body in itertools.product(range(1, SYMBOLS), repeat=n)
    ]
    for tables in map(problem, range(10)):
        found, expected = search(tables, ALL, boundary), sorted(every, key=lambda s: -total(tables, s))
        assert sequences(found) == expected
        assert np.allclose(
            found.components[: len(every)], [components(tables, s) for s in expected], atol=1e-5
        )


def by_the_paper(tables, width):
    """Extends by the scorer until all have closed a morpheme, and only then counts the feature."""
    beam = {(): 0.0}
    while not all(sequence[-1:] == (END,) for sequence in beam):
        waiting = {sequence for sequence in beam if sequence[-1:] == (END,)}
        while not waiting.issuperset(beam):
            pool = {sequence: score for sequence, score in beam.items() if sequence in waiting}
            for sequence in beam.keys() - waiting:
                for symbol in range(SYMBOLS if len(sequence) < LENGTH else 1):
                    gain = components(tables, (*sequence, symbol)) - components(tables, sequence)
                    pool[(*sequence, symbol)] = beam[sequence] + gain[0]
            beam = dict(sorted(pool.items(), key=lambda item: -item[1])[:width])
            waiting = {sequence for sequence in beam if sequence[-1] in (END, BOUNDARY)}
        beam = {sequence: total(tables, sequence) for sequence in beam}
    return sorted(beam, key=beam.get, reverse=True)


def test_a_narrow_beam_prunes_as_the_paper_describes():
    problems = [problem(seed) for seed in range(40)]
    found = [sequences(search(tables, 2, BOUNDARY)) for tables in problems]
    assert found == [by_the_paper(tables, 2) for tables in problems]
    assert found != [sequences(search(tables, 2, END)) for tables in problems]


@pytest.mark.parametrize("tile", [0, 10])
def test_a_packed_batch_prunes_as_the_paper_describes(tile):
    problems, limits = [problem(seed) for seed in range(7)], {"width": 6, "max_length": LENGTH, "tile": tile}
    packed = jax.jit(lambda words: packed_search(scorer_of, features_of, words, BOUNDARY, **limits))
    lists = zip(*jax.device_get(packed(np.stack(problems))), strict=True)
    assert [sequences(NBest(*own)) for own in lists] == [by_the_paper(tables, 6) for tables in problems]


def test_a_word_does_not_feel_the_rest_of_its_batch():
    problems = np.stack([problem(seed) for seed in range(8)])
    together = jax.vmap(lambda tables: search(tables, 2, BOUNDARY))(problems)
    for index, tables in enumerate(problems):
        assert np.array_equal(together.symbols[index], search(tables, 2, BOUNDARY).symbols)

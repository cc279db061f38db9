from collections import Counter

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from morph.adaptor.sampler import parameters, urns
from morph.adaptor.sampler.loops import NOWHERE, fold
from morph.adaptor.sampler.seating import Tables


def census_of(sizes):
    size = jnp.array(sizes)
    totals = jnp.array([[0, 0], [size.sum(), len(sizes)]])
    return jax.jit(parameters.census)(Tables(size, size, jnp.ones_like(size), size, size, size), totals)


def restaurant(customers, discount, concentration):
    rng, sizes = np.random.default_rng(0), np.zeros(0)
    for seated in range(customers):
        weights = np.append(sizes - discount, concentration + discount * len(sizes))
        table = rng.choice(len(weights), p=weights / (seated + concentration))
        sizes = np.append(sizes, 1) if table == len(sizes) else sizes + (np.arange(len(sizes)) == table)
    return sizes.astype(int).tolist()


def test_the_seating_likelihood_is_the_product_of_each_customers_choice():
    sizes = [1, 1, 2, 5, 64, 65, 900]

    def by_customer(discount, concentration):
        opened = sum(np.log(concentration + discount * table) for table in range(len(sizes)))
        joined = sum(np.log(np.arange(1, size) - discount).sum() for size in sizes)
        return opened + joined - np.log(concentration + np.arange(sum(sizes))).sum()

    pairs = np.array([(0.1, 1000), (0.9, 0.01), (0.5, 3), (0.004, 1e5)], np.float32)
    found = jax.jit(parameters.log_seating)(census_of(sizes), pairs[None, :, 0], pairs[None, :, 1])[1]
    expected = np.array([by_customer(*pair) for pair in pairs.tolist()])
    assert found - found[0] == pytest.approx(expected - expected[0], abs=0.02)


def test_resampling_finds_the_parameters_that_seated_a_restaurant():
    census, step = census_of(restaurant(5000, 0.6, 10)), jax.jit(parameters.resample_adaptors)
    found = parameters.Parameters(jnp.zeros(1), jnp.full(2, 0.1), jnp.full(2, 1000.0))
    for seed in range(30):
        found = step(jnp.uint32(seed), census, found)
    assert found.discount[1] == pytest.approx(0.6, abs=0.06)
    assert found.concentration[1] < 30


@pytest.mark.parametrize("shape", [0.1, 1.0, 7.5, 40_000.0])
def test_gamma_draws_have_the_gamma_distribution(shape):
    draws = jax.jit(parameters.log_gamma_draws)(jnp.uint32(1), jnp.full(20_000, shape))
    assert stats.kstest(draws, stats.loggamma(shape).cdf).pvalue > 0.001


def test_urns_draw_tables_in_proportion_to_their_weights():
    tables, dishes = jnp.arange(600), jnp.arange(600) % 2
    weights = jnp.where(tables % 7 == 0, 0, 1 + 4 * (tables % 5))

    @jax.jit
    def draws():
        planted = urns.hang(urns.empty_urns(600, 3), tables[:300], dishes[:300])
        planted = urns.reweigh(urns.hang(planted, tables[300:], dishes[300:]), tables, weights)
        wanted = jnp.ones(100_000, int).at[0].set(2)
        return urns.draw(fold(jnp.uint32(0), jnp.arange(100_000)), planted, wanted, weights.__getitem__)

    unserved, *drawn = draws().tolist()
    counts, served = Counter(drawn), np.flatnonzero((dishes == 1) & (weights > 0))
    expected = np.asarray(weights, float)[served]
    assert unserved == NOWHERE
    assert sorted(counts) == served.tolist()
    assert (
        stats.chisquare([counts[table] for table in served], expected * len(drawn) / expected.sum()).pvalue
        > 0.001
    )

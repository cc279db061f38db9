"""The rule probabilities and the Pitman-Yor parameters: their posteriors, and the joint log-probability."""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax.scipy.special import betaln, erfinv, gammaln
from jaxtyping import Array, Float, Int

from morph.adaptor.grammar.automaton import Automaton
from morph.adaptor.sampler.chart import GRAIN
from morph.adaptor.sampler.loops import Seed, add, dot, fold, take, uniform, where_or_nowhere
from morph.adaptor.sampler.seating import Tables

_DISCOUNTS = np.arange(1, GRAIN, dtype=np.float32) / GRAIN
_CONCENTRATIONS = np.geomspace(1e-3, 1e6, 1024, dtype=np.float32)
_SHAPE, _SCALE = 0.1, 10.0  # of the concentration's Gamma prior; the discount's prior is uniform
_SMALL = 64  # larger tables enter the likelihood by Stirling's series


class Parameters(NamedTuple):
    log_rule: Float[Array, "rules"]
    discount: Float[Array, "kinds"]
    concentration: Float[Array, "kinds"]


class Census(NamedTuple):
    """What the likelihood of the Pitman-Yor parameters needs of a seating."""

    customers: Float[Array, "kinds 1"]
    tables: Float[Array, "kinds 1"]
    small: Float[Array, "kinds sizes"]  # the number of tables of each size from 1
    large: Float[Array, "kinds 3"]  # over the others, the sums of log n, 1/n and log Γ(n)


def initial(automaton: Automaton) -> Parameters:
    """The parameters that a chain of `automaton` starts with: each rule has its prior's mean."""
    log_rule = _normalised(automaton, jnp.log(automaton.pseudo_count))
    return Parameters(
        log_rule, on_grid(jnp.asarray(automaton.discount)), jnp.asarray(automaton.concentration)
    )


def on_grid(discount: Array) -> Array:
    """Each `discount`, rounded to a whole number of grains below 1."""
    return jnp.minimum(jnp.round(discount * GRAIN), GRAIN - 1) / GRAIN


def log_edges(
    automaton: Automaton, parameters: Parameters, totals: Int[Array, "kinds 2"]
) -> Float[Array, "edges"]:
    """The log-weight of each edge of `automaton`, given each kind's `totals` of customers and tables.

    It covers the edge's rules and new tables under `parameters`, and the denominator of its target's weight.
    """
    customers, tables = totals.T
    kinds = jnp.arange(len(totals))
    log_old = -jnp.log(parameters.concentration + customers) * (kinds > 0)
    log_new = jnp.log(parameters.concentration + parameters.discount * tables) * (kinds > 0) + log_old
    # As products: XLA would fuse look-ups into their readers, and take the logarithms again for each.
    opened = (jnp.asarray(automaton.opens)[..., None] == kinds).sum(1, jnp.float32)
    joined = (take(automaton.joins, automaton.target)[:, None] == kinds).astype(jnp.float32)
    return take(parameters.log_rule, automaton.rules).sum(1) + dot(opened, log_new) + dot(joined, log_old)


def census(tables: Tables, totals: Int[Array, "kinds 2"]) -> Census:
    """Summarises the sizes of `tables`, given each kind's `totals` of customers and tables."""
    size, kind = tables.size, where_or_nowhere(tables.kind > 0, tables.kind)
    small = add(jnp.zeros((len(totals), _SMALL), jnp.float32), (kind, size - 1), 1.0)
    n = jnp.maximum(size, 1).astype(jnp.float32)
    terms = jnp.stack(
        [jnp.log(n), 1 / n, (n - 0.5) * jnp.log(n) - n + np.log(2 * np.pi) / 2 + 1 / (12 * n)], -1
    )
    large = add(jnp.zeros((len(totals), 3), jnp.float32), where_or_nowhere(size > _SMALL, kind), terms)
    return Census(totals[:, :1].astype(jnp.float32), totals[:, 1:].astype(jnp.float32), small, large)


def log_seating(census: Census, discount: Array, concentration: Array) -> Float[Array, "kinds candidates"]:
    """The log-probability of each kind's partition in `census`, less a term that no parameter changes.

    `discount` and `concentration` hold the candidates, and broadcast to the result's shape.
    """
    d, (log_n, inverse_n, _) = discount, census.large.T[..., None]
    small = census.small[:, None] * gammaln(jnp.arange(1, _SMALL + 1) - d[..., None])
    sizes = small.sum(-1) - d * log_n + d * (d + 1) / 2 * inverse_n - census.tables * gammaln(1 - d)
    opening = census.tables * jnp.log(d) - betaln(concentration / d, jnp.maximum(census.tables, 1))
    return jnp.where(census.tables > 0, sizes + opening + betaln(concentration, census.customers), 0.0)


def resample_adaptors(seed: Seed, census: Census, parameters: Parameters) -> Parameters:
    """`parameters` after Gibbs steps on a grid, given `census`: the discounts, then the concentrations."""

    def draw(seed: Seed, grid: np.ndarray, scores: Array) -> Array:
        gumbel = -jnp.log(-jnp.log(uniform(fold(seed, jnp.arange(scores.size).reshape(scores.shape)))))
        return take(grid, jnp.argmax(scores - scores.max(1, keepdims=True) + gumbel, 1))

    scores = log_seating(census, jnp.asarray(_DISCOUNTS)[None], parameters.concentration[:, None])
    discount = draw(fold(seed, 0), _DISCOUNTS, scores)
    prior = _SHAPE * np.log(_CONCENTRATIONS) - _CONCENTRATIONS / _SCALE  # of the log, as the grid is
    scores = log_seating(census, discount[:, None], jnp.asarray(_CONCENTRATIONS)[None]) + prior
    return parameters._replace(discount=discount, concentration=draw(fold(seed, 1), _CONCENTRATIONS, scores))


def resample_rules(seed: Seed, automaton: Automaton, counts: Float[Array, "rules"]) -> Float[Array, "rules"]:
    """The log-probability of each rule of `automaton`, drawn given the `counts` of its uses, less its toll.

    A toll is a constant factor of the likelihood, so it leaves the Dirichlet posterior as it is.
    """
    return _normalised(automaton, log_gamma_draws(seed, counts + automaton.pseudo_count)) - automaton.toll


def log_gamma_draws(seed: Seed, shape: Float[Array, "n"]) -> Float[Array, "n"]:
    """The log of a draw from the Gamma distribution of each `shape`, by Marsaglia and Tsang (2000).

    `jax.random.loggamma` alone takes a fifth of the sweep's compilation.
    """
    tries = 6  # each succeeds 19 times in 20
    first, second, boost = uniform(fold(seed, jnp.arange(3 * tries * len(shape)).reshape(3, tries, -1)))
    normal, d = np.sqrt(2) * erfinv(2 * first - 1), shape + 2 / 3
    log_v = 3 * jnp.log1p(normal / jnp.sqrt(9 * d))
    accepted = jnp.log(second) < normal**2 / 2 + d * (log_v - jnp.expm1(log_v))
    log_v = functools.reduce(lambda kept, i: jnp.where(accepted[i], log_v[i], kept), range(tries), 0 * shape)
    return jnp.log(d) + log_v + jnp.log(boost[0]) / shape


def log_probability(automaton: Automaton, parameters: Parameters, census: Census, counts: Array) -> Array:
    """The log-probability, under `parameters`, of a seating with this `census` and these rule `counts`."""
    seating = log_seating(
        census, jnp.maximum(parameters.discount, 1e-6)[:, None], parameters.concentration[:, None]
    )
    constant = gammaln(jnp.maximum(census.tables, 1)) - gammaln(jnp.maximum(census.customers, 1))
    return (seating + constant).sum() + census.large[:, 2].sum() + (counts * parameters.log_rule).sum()


def _normalised(automaton: Automaton, scores: Array) -> Array:
    parent, weights = jnp.asarray(automaton.parent), jnp.exp(jnp.maximum(scores, -40.0))
    return jnp.where(parent > 0, jnp.log(weights / take(add(0 * weights, parent, weights), parent)), 0.0)

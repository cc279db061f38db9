"""What the networks share besides the GRU."""

from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray


def initializer(name: str, blocks: int = 1) -> Callable[[PRNGKeyArray, tuple[int, ...]], Array]:
    """The initialiser that --init calls `name`, for `blocks` matrices side by side.

    The identity gets a little noise, so that members differ.
    """

    def identity(key: PRNGKeyArray, shape: tuple[int, ...]) -> Array:
        eyes = jnp.tile(jnp.eye(shape[0], shape[1] // blocks), blocks)
        return eyes + jax.random.uniform(key, shape, minval=-0.01, maxval=0.01)

    return identity if name == "identity" else nn.initializers.glorot_uniform()


def matrix(network: Any, name: str, rows: int, blocks: int) -> Float[Array, "rows blocks*hidden"]:
    """Declares the parameter `name` of `network`: `rows` by `blocks` times its field `hidden`.

    Its field `start_from` names the initialiser.
    """
    return network.param(name, initializer(network.start_from, blocks), (rows, blocks * network.hidden))


def bias(network: nn.Module, name: str, size: int) -> Float[Array, "size"]:
    """Declares the parameter `name` of `network`: `size` numbers that start at zero."""
    return network.param(name, nn.initializers.zeros, (size,))


def windows(states: Float[Array, "source units"], dilation: int) -> Float[Array, "source 3*units"]:
    """Each of `states` between those `dilation` places before and after it, which are zero past the ends."""
    around = jnp.pad(states, ((dilation, dilation), (0, 0)))
    return jnp.hstack([around[: len(states)], states, around[2 * dilation :]])


def dropout(
    key: PRNGKeyArray | None, units: Float[Array, "*places units"], rate: float
) -> Float[Array, "*places units"]:
    """Zeroes a share `rate` of `units`, unless `key` is None.

    The same units go at every place of a word, which takes a tenth of the random bits.
    """
    if key is None or not rate:
        return units
    return units * (jax.random.bernoulli(key, 1 - rate, units.shape[-1:]) / (1 - rate))

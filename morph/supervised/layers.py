"""What the networks share besides the GRU."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray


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


class Extent(NamedTuple):
    """How many places of its own word lie on each side of a place, where words are laid end to end."""

    before: Int[Array, "source"]
    after: Int[Array, "source"]  # -1 in padding

    @classmethod
    def of_one(cls, mask: Bool[Array, "source"]) -> "Extent":
        """Of a single word, which fills the places of `mask`."""
        places = jnp.arange(len(mask))
        return cls(places, jnp.maximum(mask.sum() - 1 - places, -1))


def windows(
    states: Float[Array, "source units"], dilation: int, extent: Extent | None = None
) -> Float[Array, "source 3*units"]:
    """Each of `states` between those `dilation` places before and after it, which are zero past the ends.

    The ends are those of its word's `extent`, if that is given.
    """
    around = jnp.pad(states, ((dilation, dilation), (0, 0)))
    sides = [around[: len(states)], around[2 * dilation :]]
    if extent is not None:
        sides = [side * (room >= dilation)[:, None] for side, room in zip(sides, extent, strict=True)]
    return jnp.hstack([sides[0], states, sides[1]])


def dropout(
    key: PRNGKeyArray | None, units: Float[Array, "*places units"], rate: float
) -> Float[Array, "*places units"]:
    """Zeroes a share `rate` of `units`, unless `key` is None.

    The same units go at every place of a word, which takes a tenth of the random bits.
    """
    if key is None or not rate:
        return units
    return units * (jax.random.bernoulli(key, 1 - rate, units.shape[-1:]) / (1 - rate))

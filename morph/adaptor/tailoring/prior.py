"""What holds across languages: a small network that judges a place, and the ways in which languages differ.

`python -m experiments.unsupervised.prior` learns it from other people's analyses, and writes prior.toml.
"""

import functools
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

SHIPPED = Path(__file__).with_name("prior.toml")

_FARTHEST = 3.5  # standard deviations; a list that is stranger than all that the network saw counts as that
_WIDENING = 2.5  # of the variance, as the network has seen the sets that its departures are of
_LEAST, _BIAS, _SLOPE = 1e-4, 0.3, 0.1  # further variance: of each weight, of how much to cut, of how surely


class Network(NamedTuple):
    """The log-odds of a cut are a weighted sum of its *terms*: 1, the features, and the hidden units."""

    features: list[str]
    centre: Float[np.ndarray, "features"]
    scale: Float[np.ndarray, "features"]
    hidden: Float[np.ndarray, "units 1+features"]
    output: Float[np.ndarray, "1+features+units"]

    def terms(self, features: Float[np.ndarray, "features places"]) -> Float[np.ndarray, "terms places"]:
        """The terms of places that have these `features`."""
        terms = np.empty((len(self.output), features.shape[1]), np.float32)
        inputs, units = np.split(terms, [self.hidden.shape[1]])
        inputs[0] = 1
        np.subtract(features, self.centre[:, None], out=inputs[1:])
        inputs[1:] /= self.scale[:, None]
        inputs.clip(-_FARTHEST, _FARTHEST, out=inputs)
        np.maximum(self.hidden @ inputs, 0, out=units)
        return terms


class Prior(NamedTuple):
    network: Network
    # For each set of analyses that it was learned from, the change to `network.output` that suits it best.
    departures: Float[np.ndarray, "sets terms"]

    def spread(self) -> Float[np.ndarray, "terms terms"]:
        """A matrix that turns standard normal weights into a new language's change to `network.output`."""
        departures, output = self.departures.astype(np.float64), self.network.output
        covariance = departures.T @ departures / len(departures)
        covariance = (covariance + np.diag(np.diag(covariance) + 2 * _LEAST)) / 2  # so few sets say little
        covariance += _SLOPE * np.outer(output, output)
        covariance[0, 0] += _BIAS
        return np.linalg.cholesky(_WIDENING * covariance).astype(np.float32)


@functools.cache
def shipped() -> Prior:
    """The prior that was learned from all the languages."""
    stored = tomllib.loads(SHIPPED.read_text("utf-8"))
    names = stored.pop("features")
    arrays = {name: np.array(values, np.float32) for name, values in stored.items()}
    departures = arrays.pop("departures")
    return Prior(Network(names, **arrays), departures)

"""The compact tagger: the networks and the morphemes that they know, stored in few bits."""

import dataclasses
from collections.abc import Mapping, Sequence

import jax
import numpy as np
from jaxtyping import Float, PyTree, UInt8

from morph.checkpointer import Tree
from morph.config.train import TrainConfig
from morph.store import schema
from morph.supervised.candidates import Candidates, Weights
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.tagger.known import FEATURES, KnownMorphemes
from morph.supervised.tagger.networks import Networks
from morph.supervised.training_data import Morphs

_TABLE = "ngram_table"
_LEVELS = 16  # of a number in the table, which so takes half a byte


@dataclasses.dataclass(frozen=True, eq=False)
class Compact:
    networks: Networks  # whose parameters are as `rounded` leaves them
    known: KnownMorphemes

    components = ("network", *FEATURES)

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The candidates of `words`, from `beam` hypotheses. The search needs no `weights`."""
        found = self.networks.propose(words, beam)
        return found._replace(components=np.hstack([found.components, self.known.features(found.morphs)]))

    def with_members(self, members: PyTree) -> "Compact":
        """A copy whose networks have the stacked parameters `members`, rounded as they will be stored."""
        return Compact(dataclasses.replace(self.networks, members=rounded(members)), self.known)

    def taught(self, networks: Networks, analyses: Mapping[str, Morphs]) -> "Compact":
        """A copy with `networks`, which have gone on to learn `analyses`."""
        return Compact(networks, self.known.also(analyses.values())).with_members(networks.members)

    def state(self) -> Tree:
        params = dict(self.networks.members["params"])
        table = params.pop(_TABLE, np.zeros((0, 0, 0), np.float32))
        levels = np.unique(table)
        codes = np.searchsorted(levels, table).astype(np.uint8)
        members = {"params": jax.tree.map(lambda leaf: leaf.astype(np.float16), params)}
        packed = {"members": members, "levels": levels, "codes": codes[..., ::2] << 4 | codes[..., 1::2]}
        return self.networks.state() | packed | {"known": self.known.bits}


def rounded(members: PyTree) -> PyTree:
    """The parameters `members` with half their bits, and with _LEVELS values in all in the n-gram table."""
    params = jax.tree.map(lambda leaf: np.asarray(leaf, np.float16).astype(np.float32), members["params"])
    if _TABLE in params:
        params[_TABLE] = _quantised(params[_TABLE])
    return {"params": params}


def _quantised(table: Float[np.ndarray, "*shape"]) -> Float[np.ndarray, "*shape"]:
    """Lloyd's algorithm, on the distinct values."""
    values, places, counts = np.unique(table, return_inverse=True, return_counts=True)
    if len(values) <= _LEVELS:
        return table
    levels = np.linspace(-3, 3, _LEVELS) * table.std()
    for _ in range(100):
        nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
        sums, sizes = (np.bincount(nearest, each, _LEVELS) for each in (values * counts, counts))
        levels = np.where(sizes > 0, sums / np.maximum(sizes, 1), levels)
    return levels.astype(np.float16).astype(np.float32)[nearest][places].reshape(table.shape)


def _unpacked(
    codes: UInt8[np.ndarray, "members rows half"], levels: Float[np.ndarray, "levels"]
) -> Float[np.ndarray, "members rows 2*half"]:
    pairs = np.resize(levels, _LEVELS)[np.column_stack(np.divmod(np.arange(256), _LEVELS))]
    return pairs.take(codes, axis=0).reshape(*codes.shape[:2], -1)


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    """The compact tagger that was trained with `config` and stored as `state`."""
    own = SupervisedSegmenter.proposer_state(state, schema.Compact)
    params = jax.tree.map(lambda leaf: leaf.astype(np.float32), own["members"]["params"])
    if own["codes"].size:
        params[_TABLE] = _unpacked(own["codes"], own["levels"])
    networks = Networks.from_state(own | {"members": {"params": params}}, config)
    return SupervisedSegmenter.from_state(state, config, Compact(networks, KnownMorphemes(own["known"])))

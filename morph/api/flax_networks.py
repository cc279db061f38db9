"""A model's networks, for use in other JAX code."""

import dataclasses
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from jaxtyping import PyTree

from morph.api import probes
from morph.errors import UserError
from morph.model import Model

if TYPE_CHECKING:
    import flax.linen as nn


def networks(model: Model) -> "tuple[nn.Module, PyTree]":
    """The Flax module of `model`, and its variables, with the ensemble's members stacked on axis 0."""
    own = codec(model)
    return own.network, own.members


def codec(model: Model) -> Any:
    """What turns strings into the ids that the networks of `model` take.

    Its `examples(pairs)` makes a batch of (word, morphs) pairs, and its `script` knows the letters. A
    tagger's also has `source(word)`, and `edits`, which turns labels back into morphs.
    """
    found = getattr(getattr(model.segmenter, "proposer", None), "networks", None)
    if found is None:
        raise UserError("this model has no networks; a tagger and the encoder-decoders do.")
    probes.check(model)
    return found


def with_params(model: Model, params: PyTree) -> Model:
    """A copy of `model` whose networks have `params`. Its reranker and confidence are not fitted again.

    `params` are like the variables that `networks` gave, with any number of members on axis 0. The
    copy's scores keep the weights, and lose the accuracies, which were those of other parameters.
    """
    own, params = networks(model)[1], jax.tree.map(np.asarray, params)
    shapes, wanted = (jax.tree.map(lambda leaf: leaf.shape[1:], tree) for tree in (params, own))
    sizes = {leaf.shape[:1] for leaf in jax.tree.leaves(params)}
    if shapes != wanted or len(sizes) != 1 or sizes & {(), (0,)}:
        raise UserError("params must be shaped as morph.networks gives them, with the members on axis 0.")
    segmenter: Any = model.segmenter
    config = dataclasses.replace(segmenter.config, ensemble=sizes.pop()[0])
    segmenter = dataclasses.replace(
        segmenter, config=config, proposer=segmenter.proposer.with_members(params)
    )
    weights = {name: value for name, value in model.scores.items() if name.endswith("_weight")}
    return dataclasses.replace(model, config=config, segmenter=segmenter, scores=weights)

"""The tagger's encoder without a recurrence: residual convolutions over letters and hashed letter n-grams."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt32

from morph.search.murmur import mixed
from morph.supervised.layers import Extent, bias, dropout, initializer, matrix, windows
from morph.supervised.tagger.network import EditTagger

_DILATIONS = (1, 2, 4, 1)  # with the first layer, a letter sees nine on each side
_ALL = 2**15
# How far each n-gram reaches before its letter and after it. The last two are the word's start and its end.
_REACH = np.array([(2, 0), (0, 2), (2, 2), (5, 0), (0, 5), (4, 3), (_ALL, 0), (0, _ALL)])
_NGRAM_SIZE = 8  # of an embedding
_MADE_NEW = 0.3  # the share of training words whose longer n-grams are treated as never seen
_BASE = 0x9E3779B1


class ConvolutionalTagger(EditTagger):
    """The tagger with convolutions in place of its GRU, and a table of `ngrams` embeddings, if not 0.

    The table lets a small network remember the stems of a large corpus.
    """

    ngrams: int = 0

    is_parallel = True  # all the letters of a word are computed at once

    def _set_up_encoder(self) -> None:
        self.convolution = matrix(self, "convolution", 3 * self.embedding, 1)
        self.convolution_bias = bias(self, "convolution_bias", self.hidden)
        each, keys = initializer(self.start_from), lambda key: jax.random.split(key, len(_DILATIONS))
        shape = 3 * self.hidden, self.hidden
        self.blocks = self.param("blocks", lambda key: jax.vmap(lambda own: each(own, shape))(keys(key)))
        self.block_bias = bias(self, "block_bias", len(_DILATIONS) * self.hidden)
        self.to_scorer = matrix(self, "to_scorer", self.hidden, 2)
        if self.ngrams:
            self.table = self.param("ngram_table", nn.initializers.normal(0.02), (self.ngrams, _NGRAM_SIZE))
            self.from_ngrams = matrix(self, "from_ngrams", len(_REACH) * _NGRAM_SIZE, 1)

    def _in_context(
        self,
        source: Int[Array, "source"],
        letters: Float[Array, "source embedding"],
        mask: Bool[Array, "source"],
        keys: Any,
        extent: Extent | None = None,
    ) -> Float[Array, "source 2*hidden"]:
        extent = extent or Extent.of_one(mask)
        states = windows(letters, 1, extent) @ self.convolution + self.convolution_bias
        if self.ngrams:
            states += self._embed_ngrams(source, extent, keys[0]) @ self.from_ngrams
        shape = len(_DILATIONS) + 1, self.hidden
        kept = dropout(keys[1], jnp.ones(np.prod(shape)), self.dropout).reshape(shape)
        for layer, offset in enumerate(self.block_bias.reshape(-1, self.hidden)):
            around = windows(_normalised(states), _DILATIONS[layer], extent)
            states += nn.relu(around @ self.blocks[layer] + offset) * kept[layer]
        return _normalised(states) * kept[-1] @ self.to_scorer

    def _embed_ngrams(
        self, source: Int[Array, "source"], extent: Extent, key: PRNGKeyArray | None
    ) -> Float[Array, "source features"]:
        """An n-gram that training never saw gets another's embedding. With a `key`, some others do too."""
        hashes, sizes = ngram_hashes(source, extent)
        new = jnp.zeros(hashes.shape, bool)
        if key is not None:
            salt, chance, longest = jax.random.bits(key, (3,))
            new = (chance % 1000 < 1000 * _MADE_NEW) & (sizes > 2 + longest % 7)
            new |= mixed(hashes ^ ~salt) % 3000 < 1000 * _MADE_NEW
            hashes = jnp.where(new, mixed(hashes + salt), hashes)
        rows = jnp.where(extent.after[:, None] >= 0, hashes % self.ngrams, self.ngrams).astype(jnp.int32)
        found = jnp.asarray(self.table).at[rows].get(mode="fill", fill_value=0)
        return jnp.where(new[..., None], jax.lax.stop_gradient(found), found).reshape(len(source), -1)


def ngram_hashes(
    source: Int[Array, "source"], extent: Extent
) -> tuple[UInt32[Array, "source ngrams"], Int[Array, "source ngrams"]]:
    """A hash of each n-gram around each place of `source`, within its word's `extent`, and its size.

    The end of the word counts as a letter. The hash is a polynomial, so an n-gram's takes one subtraction.
    """
    shift, unshift = (jnp.asarray(_powers(base, len(source) + 1)) for base in (_BASE, pow(_BASE, -1, 2**32)))
    sums = jnp.pad(jnp.cumsum((source + 2).astype(jnp.uint32) * shift[:-1]), (1, 0))
    places, before, after = jnp.arange(len(source))[:, None], extent.before[:, None], extent.after[:, None]
    start, end = places - jnp.minimum(_REACH[:, 0], before), places + jnp.minimum(_REACH[:, 1], after) + 1
    has_end = _REACH[:, 1] > after
    kinds = _BASE * np.arange(len(_REACH), dtype="u4") ** 3
    hashes = (sums[end] - sums[start] + has_end * shift[end]) * unshift[start]
    return mixed(hashes ^ kinds), end - start + has_end


def _powers(base: int, count: int) -> UInt32[np.ndarray, "count"]:
    return np.cumprod(np.array([1] + [base] * (count - 1), "u4"), dtype="u4")


def _normalised(states: Float[Array, "source hidden"]) -> Float[Array, "source hidden"]:
    return states * jax.lax.rsqrt(jnp.square(states).mean(axis=1, keepdims=True) + 1e-5)

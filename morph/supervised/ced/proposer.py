"""Runs cED and cED+LM on strings."""

import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, PyTree

from morph import devices
from morph.checkpointer import Tree
from morph.config.train import TrainConfig
from morph.data.alignment import BOUNDARY
from morph.data.alphabet import UNKNOWN
from morph.ngram import kneser_ney
from morph.search.beam import END
from morph.store import schema
from morph.supervised.candidates import Candidates, Weights, best_faithful, search
from morph.supervised.ced import fusion
from morph.supervised.ced.network import EncoderDecoder
from morph.supervised.examples import Examples
from morph.supervised.script import BOUNDARY_ID, Script
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.training_data import Morphs, Pair

_COMPONENTS = ("network", "lm", "length")
_TILE = 120  # hypotheses times members that a CPU scores at once, within its cache


@dataclasses.dataclass(frozen=True, eq=False)
class Ensemble:
    """The encoder-decoders, with their letters and the morpheme language model."""

    config: TrainConfig
    script: Script
    ngrams: kneser_ney.NgramModel
    members: PyTree = None  # their parameters, stacked

    @property
    def network(self) -> EncoderDecoder:
        config, symbols = self.config, self.script.alphabet.size
        return EncoderDecoder(symbols, config.embedding, config.hidden, config.init, config.dropout)

    @functools.cached_property
    def lm(self) -> fusion.MorphemeLM:
        return fusion.morpheme_lm(self.ngrams, self.script)

    @property
    def used(self) -> np.ndarray:
        """Which of the network, the LM and the length term count."""
        return np.array([True, bool(self.config.lm_order), self.config.length_term not in (None, "none")])

    @property
    def networks(self) -> "Ensemble":
        return self

    def with_members(self, members: PyTree) -> "Ensemble":
        """A copy whose networks have the stacked parameters `members`."""
        return dataclasses.replace(self, members=members)

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(name for name, used in zip(_COMPONENTS, self.used, strict=True) if used)

    def feature_weights(self, weights: Weights) -> Float[np.ndarray, "2"]:
        """Of the LM and the length term, given the `weights` of the components; 0 for one not in use."""
        every = np.zeros(len(_COMPONENTS), np.float32)
        every[self.used] = weights
        return every[1:]

    def search_settings(self, beam: int) -> tuple[fusion.FusionSearch, int]:
        """How this device searches with `beam` hypotheses, and the rows that a word keeps busy."""
        config = self.config
        synchronised = bool(config.synchronise and self.used[1:].any())
        tile = math.ceil(_TILE / config.ensemble) if devices.tile() else 0
        how = fusion.FusionSearch(self.network, beam, config.length_term or "none", synchronised, tile)
        return how, math.ceil(beam * config.ensemble / 2)  # the other half wait, or have ended

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The candidates of `words`, from a search of `beam` hypotheses under `weights`."""
        how, rows = self.search_settings(beam)
        spellings, stand_ins = zip(*map(self._spell, words), strict=True)
        lists: list[dict] = [{}] * len(words)
        shared = self.members, self.lm, self.feature_weights(weights), how
        for index, found in search(fusion.decode, spellings, rows, *shared):
            word = words[index]
            written = [(self._write(symbols, word, stand_ins[index]), scores) for symbols, scores in found]
            lists[index] = best_faithful(self.script, word, written)
        candidates = Candidates.of(words, lists, len(_COMPONENTS))
        return candidates._replace(components=candidates.components[:, self.used])

    def _spell(self, word: str) -> tuple[list[int], int | None]:
        """The network can only write what it knows, so a letter that it copies well stands in for others."""
        ids = self.script.encode(word)
        if UNKNOWN not in ids:
            return ids, None
        absent = (symbol for symbol in range(BOUNDARY_ID + 1, self.script.alphabet.size) if symbol not in ids)
        stand_in = next(absent, BOUNDARY_ID + 1)
        return [stand_in if symbol == UNKNOWN else symbol for symbol in ids], stand_in

    def _write(self, symbols: list[int], word: str, stand_in: int | None) -> Morphs:
        known = self.script.symbols
        if stand_in is None:
            return tuple("".join([known[symbol - 1] for symbol in symbols if symbol != END]).split(BOUNDARY))
        pairs = zip(self.script.letters(word), self.script.encode(word), strict=True)
        stood_for = (letter for letter, symbol in pairs if symbol in (UNKNOWN, stand_in))
        written = (next(stood_for, "") if s == stand_in else known[s - 1] for s in symbols if s != END)
        return tuple(filter(None, "".join(written).split(BOUNDARY)))

    def examples(self, pairs: Sequence[Pair]) -> Examples:
        """A batch for `epoch.loss` of (word, morphs) `pairs`."""
        encode = self.script.encode
        targets = [[s for morph in morphs for s in (BOUNDARY_ID, *encode(morph))][1:] for _, morphs in pairs]
        return Examples.of([encode(word) for word, _ in pairs], [[*target, END] for target in targets])

    def state(self) -> Tree:
        script, ngrams = dataclasses.asdict(self.script), self.ngrams._asdict()
        return {"script": script, "members": self.members, "ngrams": ngrams}


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    """The cED or cED+LM that was trained with `config` and stored as `state`."""
    own = SupervisedSegmenter.proposer_state(state, schema.Ced)
    ensemble = Ensemble(
        config, Script(**own["script"]), kneser_ney.NgramModel(**own["ngrams"]), own["members"]
    )
    return SupervisedSegmenter.from_state(state, config, ensemble)

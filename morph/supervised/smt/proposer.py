"""Runs cSMT on strings."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from morph.checkpointer import Tree
from morph.config.train import TrainConfig
from morph.ngram import lookup, trie
from morph.store import schema
from morph.supervised.candidates import Candidates, Weights, best_faithful, search
from morph.supervised.script import BOUNDARY_ID, Script
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.smt import decoder
from morph.supervised.training_data import Morphs

ANY = "\0"  # stands for a letter that no training word has, and is linked to itself
_NARROWEST = 48  # padding costs the decoder next to nothing, so one program serves all but freak words


@dataclasses.dataclass(frozen=True, eq=False)
class Translator:
    script: Script
    written: Sequence[Sequence[str]]  # by letter and option
    tables: decoder.TranslationModel

    components = decoder.COMPONENTS

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The candidates of `words`, from a search of `beam` hypotheses under `weights`."""
        sources = [[BOUNDARY_ID, *self.script.encode(word)] for word in words]
        lists: list[dict] = [{}] * len(words)
        shared = self.tables, weights.astype(np.float32), decoder.PhraseSearch(beam)
        for index, found in search(decoder.decode, sources, beam, *shared, narrowest=_NARROWEST):
            write = functools.partial(self._write, sources[index], ["", *self.script.letters(words[index])])
            lists[index] = best_faithful(self.script, words[index], [(write(o), s[1:]) for o, s in found])
        return Candidates.of(words, lists, len(self.components))

    def _write(self, source: Sequence[int], letters: Sequence[str], options: Sequence[int]) -> Morphs:
        chosen = zip(source, letters, options, strict=False)
        return tuple(
            "".join(self.written[s][option].replace(ANY, letter) for s, letter, option in chosen).split()
        )

    def state(self) -> Tree:
        tables = self.tables
        return {
            "script": dataclasses.asdict(self.script),
            "written": self.written,
            "options": tables.options,
            "tokens": tables.tokens,
            "phrase_edges": tables.phrases.edges,
            "phrase_scores": tables.scores,
            "lm_edges": tables.lm.ngrams.edges,
            "lm_log_prob": tables.lm.logs.prob,
            "lm_log_backoff": tables.lm.logs.backoff,
            "lm_start": tables.lm.start,
        }


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    """The cSMT that was trained with `config` and stored as `state`."""
    own = SupervisedSegmenter.proposer_state(state, schema.Smt)
    phrases, ngrams = trie.Trie(own["phrase_edges"]), trie.Trie(own["lm_edges"])
    lm = lookup.BackoffTables(ngrams, lookup.Logs(own["lm_log_prob"], own["lm_log_backoff"]), own["lm_start"])
    tables = decoder.TranslationModel(own["options"], own["tokens"], phrases, own["phrase_scores"], lm)
    translator = Translator(Script(**own["script"]), own["written"], tables)
    return SupervisedSegmenter.from_state(state, config, translator)

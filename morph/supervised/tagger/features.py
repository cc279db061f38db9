"""The reranker's features: a few measures, and hashed conjunctions of attributes."""

import zlib
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.supervised.candidates import Candidates
from morph.supervised.tagger import attributes
from morph.supervised.tagger.hashing import paired
from morph.supervised.tagger.lexicon import Lexicon, WordList

SLOTS = 2**20
MEASURES = ("network", "lm", "spelling", "log_count", "unseen_letters")

_OF_MORPHS = [
    "place count", "place length seen", "place name", "name before", "before after", "place count_last",
    "place pair", "pair seen before", "verbatim count", "count length",
    "place as_word seen", "as_word after", "as_word before",
    "place listed seen", "listed length seen", "listed seen after", "listed seen before",
    "listed verbatim seen", "listed_end listed seen", "listed_end listed after",
    "family seen length", "family listed seen", "cousins seen listed", "family seen after",
    "seen after", "seen before", "seen length after", "seen length before",
    "seen end1 after", "seen end2 after", "seen end3 after", "seen end2 listed", "seen end3 listed",
    "seen end4", "seen start2 before", "seen start3 listed",
    "seen like_start length", "seen like_end", "like_end after seen",
    "known_end seen listed", "known_end after seen", "past_known seen after", "past_known seen listed",
    "head place", "head after", "head_listed after", "head_listed listed seen",
    "tail place", "tail before", "tail_listed before",
]  # fmt: skip
_OF_WHOLES = [
    "origin", "origin sure", "morphs letters", "growth", "unseen", "unlisted morphs",
    "word_listed morphs", "start_shared start_agreed", "end_shared end_agreed",
]  # fmt: skip


class CandidateFeatures(NamedTuple):
    measures: Float[np.ndarray, "candidates measures"]
    of_morphs: Int[np.ndarray, "features uses"]  # the slots of the conjunctions that hold
    of_wholes: Int[np.ndarray, "features candidates"]
    row: Int[np.ndarray, "uses"]  # the candidate of each use of a morph

    def score(self, weights: Float[np.ndarray, "measures+slots"]) -> Float[np.ndarray, "candidates"]:
        own, hashed = np.split(weights, [len(MEASURES)])
        morphs, wholes = (
            hashed[slots].sum(axis=0, dtype=float) for slots in (self.of_morphs, self.of_wholes)
        )
        return (self.measures * own).sum(axis=1) + wholes + np.bincount(self.row, morphs, len(wholes))

    def indicators(self) -> tuple[Int[np.ndarray, "entries"], Int[np.ndarray, "entries"]]:
        """The candidate and the slot of every conjunction that holds."""
        rows = [self.row] * len(self.of_morphs) + [np.arange(len(self.measures))] * len(self.of_wholes)
        return np.concatenate(rows, dtype=np.int32), np.append(self.of_morphs, self.of_wholes)


def gather(candidates: Candidates, lexicon: Lexicon, word_list: WordList) -> CandidateFeatures:
    """The components of `candidates` are the networks' log-probability and the origin."""
    layout, (log_prob, origin) = attributes.Layout.of(candidates), candidates.components.T
    morphs = attributes.of_morphs(layout.distinct, lexicon, word_list)
    uses = attributes.of_uses(layout, morphs, lexicon, word_list)
    wholes = attributes.of_candidates(layout, uses, lexicon, word_list)
    wholes |= {"origin": origin, "sure": np.minimum(-2 * log_prob, 6)}
    new, spelling = morphs["seen"] == 0, np.zeros(len(layout.distinct))
    spelling[new] = lexicon.spelling.score([layout.distinct[index] for index in np.flatnonzero(new).tolist()])
    lm = lexicon.lm.score(candidates.morphs) if lexicon.lm else 0 * log_prob
    summed = (
        layout.total(x[layout.morph]) for x in (spelling, np.log1p(morphs["uses"]), morphs["letters"] * new)
    )
    measures = np.column_stack([log_prob, lm, *summed])
    return CandidateFeatures(measures, _slots(_OF_MORPHS, uses), _slots(_OF_WHOLES, wholes), layout.row)


def _slots(features: list[str], table: attributes.Attributes) -> Int[np.ndarray, "features rows"]:
    def slots(feature: str) -> np.ndarray:
        mixed = np.array([zlib.crc32(feature.encode())], np.int64)
        for name in feature.split():
            mixed = paired(mixed, table[name].astype(np.int64, copy=False))
        return (mixed >> 44).astype(np.int32) & (SLOTS - 1)

    return np.stack([slots(feature) for feature in features])

"""The reranker's features: a few measures, and hashed conjunctions of attributes.

A model stores its own groups. So a group may be added or changed here, but a measure or an attribute that a
released model names must keep its name and its meaning.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.data.hashing import paired
from morph.supervised.candidates import Candidates
from morph.supervised.tagger import attributes
from morph.supervised.tagger.lexicon import Lexicon, RankedWords

SLOTS = 2**20


class Group(NamedTuple):
    """Features by name. A template is some names from `attributes.py`, with spaces between."""

    measures: Sequence[str] = ()
    of_morphs: Sequence[str] = ()  # templates over a morph in its place
    of_wholes: Sequence[str] = ()  # templates over a whole analysis


Groups = Mapping[str, Group]

GROUPS: Groups = {
    "network": Group(["network"], of_wholes=["origin", "origin sure"]),
    "language_models": Group(["lm", "spelling"]),
    "morphemes": Group(
        ["log_count"],
        [
            "place count", "place length seen", "place name", "name before", "before after",
            "place count_last", "place pair", "pair seen before", "verbatim count", "count length",
            "seen after", "seen before", "seen length after", "seen length before",
            "known_end after seen", "past_known seen after",
        ],
        ["morphs letters", "growth", "unseen"],
    ),
    "letters": Group(
        ["unseen_letters"],
        [
            "seen end1 after", "seen end2 after", "seen end3 after", "seen end4", "seen start2 before",
            "seen like_start length", "seen like_end", "like_end after seen",
        ],
    ),
    "training_words": Group(
        of_morphs=[
            "place as_word seen", "as_word after", "as_word before",
            "head place", "head after", "tail place", "tail before",
        ],
        of_wholes=["start_shared start_agreed", "end_shared end_agreed"],
    ),
    "word_list": Group(
        of_morphs=[
            "place listed seen", "listed length seen", "listed seen after", "listed seen before",
            "listed verbatim seen", "listed_end listed seen", "listed_end listed after",
            "family seen length", "family listed seen", "cousins seen listed", "family seen after",
            "seen end2 listed", "seen end3 listed", "seen start3 listed",
            "known_end seen listed", "past_known seen listed",
            "head_listed after", "head_listed listed seen", "tail_listed before",
        ],
        of_wholes=["unlisted morphs", "word_listed morphs"],
    ),
}  # fmt: skip
WITH_INDUCTION: Groups = {
    **GROUPS,
    "induction": Group(["cuts"]),
    "word_edges": Group(["starts3", "ends3", "starts5", "ends5"]),
}


def measures_of(groups: Groups) -> list[str]:
    """The names of the measures in `groups`, in the order of their weights."""
    return [name for group in groups.values() for name in group.measures]


class CandidateFeatures(NamedTuple):
    measures: Float[np.ndarray, "candidates measures"]
    of_morphs: Int[np.ndarray, "features uses"]  # the slots of the conjunctions that hold
    of_wholes: Int[np.ndarray, "features candidates"]
    row: Int[np.ndarray, "uses"]  # the candidate of each use of a morph

    def score(self, weights: Float[np.ndarray, "measures+slots"]) -> Float[np.ndarray, "candidates"]:
        """The sum of each candidate's features, times their `weights`."""
        own, hashed = np.split(weights, [-SLOTS])
        morphs, wholes = (
            hashed[slots].sum(axis=0, dtype=float) for slots in (self.of_morphs, self.of_wholes)
        )
        return (self.measures * own).sum(axis=1) + wholes + np.bincount(self.row, morphs, len(wholes))

    def indicators(self) -> tuple[Int[np.ndarray, "entries"], Int[np.ndarray, "entries"]]:
        """The candidate and the slot of every conjunction that holds."""
        rows = [self.row] * len(self.of_morphs) + [np.arange(len(self.measures))] * len(self.of_wholes)
        return np.concatenate(rows, dtype=np.int32), np.append(self.of_morphs, self.of_wholes)


def gather(
    groups: Groups, candidates: Candidates, lexicon: Lexicon, word_list: RankedWords
) -> CandidateFeatures:
    """The features in `groups` of each of `candidates`, by what `lexicon` and `word_list` know.

    The components of `candidates` are the networks' log-probability and the origin; and then, for a tagger
    with an induced model, the log-odds of their cuts.
    """
    layout, (log_prob, origin, *induced) = attributes.Layout.of(candidates), candidates.components.T
    morphs = attributes.of_morphs(layout, lexicon, word_list)
    uses = attributes.of_uses(layout, morphs, lexicon, word_list)
    wholes = attributes.of_candidates(layout, uses, lexicon, word_list)
    wholes |= {"origin": origin, "sure": np.minimum(-2 * log_prob, 6)}
    new, spelling = morphs["seen"] == 0, np.zeros(len(layout.distinct))
    unseen = layout.morphs.take(new)
    spelling[new] = lexicon.spelling.score_hashed(unseen.parts(1).whole(), unseen.lengths)
    sizes = np.bincount(layout.row, minlength=len(log_prob))
    lm = lexicon.lm.score_hashed(uses["hash"], sizes) if lexicon.lm else 0 * log_prob
    measures = {
        "network": log_prob,
        "lm": lm,
        "spelling": layout.total(spelling[layout.morph]),
        "log_count": layout.total(np.log1p(uses["uses"])),
        "unseen_letters": layout.total(uses["letters"] * new[layout.morph]),
    }
    if induced:
        # In a model that names it "induced", the networks' odds never stand in for induction's.
        measures |= {"cuts": induced[0], "induced": induced[0], **attributes.of_cuts(layout, uses, word_list)}
    return CandidateFeatures(
        np.column_stack([measures[name] for name in measures_of(groups)]),
        _slots([each for group in groups.values() for each in group.of_morphs], uses),
        _slots([each for group in groups.values() for each in group.of_wholes], wholes),
        layout.row,
    )


def _slots(templates: Sequence[str], table: attributes.Attributes) -> Int[np.ndarray, "features rows"]:
    def slots(template: str) -> np.ndarray:
        mixed = np.array([zlib.crc32(template.encode())], np.int64)
        for name in template.split():
            mixed = paired(mixed, table[name].astype(np.int64, copy=False))
        return (mixed >> 44).astype(np.int32) & (SLOTS - 1)

    return np.stack([slots(template) for template in templates])

"""What the lexicon and the word list say of a candidate and of each of its morphs.

An attribute is a small number or a hash. Counts fall in doubling bands, and lengths are capped.
"""

import itertools
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.data.hashing import Strings, Table, paired
from morph.supervised.candidates import Candidates
from morph.supervised.tagger.lexicon import SHARED, Lexicon, RankedWords

Attributes = dict[str, Int[np.ndarray, "rows"]]


class Layout(NamedTuple):
    """Some candidates, and each use of a morph in one."""

    words: Strings
    owners: Int[np.ndarray, "candidates"]  # the word of each
    written: Strings  # each candidate, with spaces between its morphs
    distinct: Sequence[str]  # morphs
    morphs: Strings  # the same
    morph: Int[np.ndarray, "uses"]  # its place among those
    row: Int[np.ndarray, "uses"]  # its candidate
    verbatim: Int[np.ndarray, "uses"]  # whether the word holds it, letter for letter

    @classmethod
    def of(cls, candidates: Candidates) -> "Layout":
        """Lays the morphs of all the `candidates` end to end."""
        uses = list(itertools.chain.from_iterable(candidates.morphs))
        ids = dict(zip(dict.fromkeys(uses), itertools.count()))
        row = np.repeat(np.arange(len(candidates.morphs)), list(map(len, candidates.morphs)))
        words = map(candidates.words.__getitem__, candidates.owners[row].tolist())
        return cls(
            Strings.of(candidates.words),
            candidates.owners,
            Strings.of(list(map(" ".join, candidates.morphs))),
            list(ids),
            Strings.of(list(ids)),
            np.fromiter(map(ids.__getitem__, uses), int),
            row,
            np.fromiter(map(operator.contains, words, uses), int),
        )

    def total(self, values: Float[np.ndarray, "uses"]) -> Float[np.ndarray, "candidates"]:
        """The sum of `values` over each candidate's morphs."""
        return np.bincount(self.row, values, len(self.written.starts))

    def around(
        self, values: Int[np.ndarray, "uses"]
    ) -> tuple[Int[np.ndarray, "uses"], Int[np.ndarray, "uses"]]:
        """The sums of `values` over the morphs before each in its candidate, and over those after."""
        sums = np.append(0, np.cumsum(values))
        first, end = (np.searchsorted(self.row, self.row, side) for side in ("left", "right"))
        return sums[:-1] - sums[first], sums[end] - sums[1:]


def of_morphs(layout: Layout, lexicon: Lexicon, word_list: RankedWords) -> Attributes:
    """What `lexicon` and `word_list` say of each distinct morph in `layout`, wherever it stands."""
    morphs, distinct = layout.morphs, layout.distinct
    whole, lengths = morphs.whole(), morphs.lengths
    count, starts, ends = lexicon.count.get(whole), morphs.first(SHARED), morphs.last(SHARED)
    within, part = lengths >= SHARED, (SHARED > 2) & (lengths > SHARED)
    known_start = _longest(lexicon.count, starts, part)
    return {
        "hash": whole,
        "letters": lengths,
        "uses": count,
        "name": np.where(count > 2, whole, -np.minimum(count, 1)),  # a rare morph has none of its own
        "count": _band(count, 8),
        "seen": _band(count, 1),
        "length": np.minimum(lengths, 12),
        "as_word": np.minimum(lexicon.morphs_in.get(whole), 2),
        "count_last": _band(lexicon.pairs.get(paired(whole, 0 * whole)), 5),
        "listed": word_list.rank.get(whole),
        "kin": word_list.families(distinct),
        "near_kin": word_list.families([morph[:-1] for morph in distinct]),
        "but_last": morphs.first(lengths - 1),
        # How much of its start and end a new morph shares with a known one,
        "like_start": _longest(lexicon.morph_starts, starts, within & (count == 0)),
        "like_end": _longest(lexicon.morph_ends, ends, within & (count == 0)),
        # and how much is a whole known morph or word, as in a compound.
        "past_known": np.minimum(lengths - known_start, 6) * (known_start > 0),
        "known_end": _longest(lexicon.count, ends, part),
        "listed_end": _longest(word_list.rank, ends, part & (SHARED > 3)),
        **{f"start{n}": starts[n - 1] for n in (2, 3)},
        **{f"end{n}": ends[n - 1] for n in (1, 2, 3, 4)},
    }


def of_uses(layout: Layout, morphs: Attributes, lexicon: Lexicon, word_list: RankedWords) -> Attributes:
    """The attributes of each use of a morph in `layout`: those in `morphs`, and those of its place.

    A use's head is the word up to its end, and its tail the word from its start. Both are looked up in
    `lexicon` and `word_list`.
    """
    own = {name: column[layout.morph] for name, column in morphs.items()}
    words, written = layout.words.take(layout.owners[layout.row]), layout.written.take(layout.row)
    before, after = layout.around(own["letters"])
    written_before, written_after = layout.around(own["letters"] + 1)
    sides = {
        "head": (
            words.first(words.lengths - after) * (after > 0),
            written.first(written.lengths - written_after),
        ),
        "tail": (
            words.last(words.lengths - before) * (before > 0),
            written.last(written.lengths - written_before),
        ),
    }
    for side, (letters, analysis) in sides.items():
        trained = lexicon.analysis_of.get(letters)
        own[side] = np.where(trained == 0, 0, 1 + (trained == analysis))  # 2: a word that is analysed alike
        own[f"{side}_listed"] = word_list.rank.get(letters)
    whole = words.whole()
    entry = word_list.own_entry(whole)
    # A word whose entry is hidden is not counted among the words that begin like its morphs.
    hidden = (entry <= 0) & (word_list.rank.get(whole) > 0)
    return own | {
        "listed": np.where(own["hash"] == whole, entry, own["listed"]),
        "family": _band(own["kin"] - hidden * (words.first(own["letters"]) == own["hash"]), 7),
        "cousins": _band(own["near_kin"] - hidden * (words.first(own["letters"] - 1) == own["but_last"]), 7),
        "place": (before == 0) + 2 * (after == 0),
        "verbatim": layout.verbatim,
        "before": np.where(before > 0, np.roll(own["name"], 1), -2),
        "after": np.where(after > 0, np.roll(own["name"], -1), -2),
        "pair": _band(lexicon.pairs.get(paired(np.roll(own["hash"], 1) * (before > 0), own["hash"])), 5),
    }


def of_candidates(layout: Layout, uses: Attributes, lexicon: Lexicon, word_list: RankedWords) -> Attributes:
    """The attributes of each whole candidate in `layout`, by its `uses`, `lexicon` and `word_list`."""
    owners, written, each = layout.owners, layout.written, layout.words
    starts, ends, within = each.first(SHARED), each.last(SHARED), each.lengths >= SHARED
    words, allowed = each.take(owners), within[:, owners]
    return {
        "morphs": np.minimum(layout.total(np.ones(len(layout.row))), 6),
        "letters": np.minimum(words.lengths // 2, 10),
        "growth": np.clip(layout.total(uses["letters"]) - words.lengths, -4, 5),
        "unseen": np.minimum(layout.total(1 - uses["seen"]), 3),
        "unlisted": np.minimum(layout.total(uses["seen"] + uses["listed"] == 0), 2),
        "word_listed": word_list.own_entry(words.whole()),
        # How far some training word begins like this one, and how far its analysis does too.
        "start_shared": _longest(lexicon.word_starts, starts, within)[owners],
        "start_agreed": _longest(
            lexicon.analysis_starts, paired(starts[:, owners], written.first(SHARED)), allowed
        ),
        "end_shared": _longest(lexicon.word_ends, ends, within)[owners],
        "end_agreed": _longest(lexicon.analysis_ends, paired(ends[:, owners], written.last(SHARED)), allowed),
    }


def of_cuts(
    layout: Layout, uses: Attributes, word_list: RankedWords
) -> dict[str, Float[np.ndarray, "candidates"]]:
    """What the edges of the words in `word_list` say of each candidate in `layout`, summed over its cuts."""
    words, (before, after) = layout.words.take(layout.owners[layout.row]), layout.around(uses["letters"])
    found = word_list.edges.at(words, np.minimum(before + uses["letters"], words.lengths))
    return {name: layout.total(values * (after > 0)) for name, values in found.items()}


def _band(counts: Int[np.ndarray, "rows"], most: int) -> Int[np.ndarray, "rows"]:
    return np.minimum(np.frexp(counts)[1], most)


def _longest(
    table: Table, hashes: Int[np.ndarray, "lengths rows"], allowed: np.ndarray
) -> Int[np.ndarray, "rows"]:
    return (SHARED * (allowed & (table.get(hashes) != 0))).max(axis=0)

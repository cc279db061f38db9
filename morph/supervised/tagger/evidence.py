"""The reranker's features: what the lexicon and the word list say of each morph of a candidate.

A morph has some traits, each a small number or a hash. A feature is a conjunction of traits, hashed.
"""

import functools
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.supervised.candidates import Candidates
from morph.supervised.lessons import Morphs
from morph.supervised.tagger.lexicon import Lexicon, WordList, shared_start

SLOTS = 2**20
MEASURES = ("network", "lm", "spelling", "log_count", "unseen_letters")  # the features with real values

_OF_MORPHS = [
    "place count", "place length seen", "place name", "name before", "before after", "place count_there",
    "place pair", "pair seen before", "place as_word seen", "as_word after", "as_word before", "verbatim count",
    "place listed seen", "listed length seen", "listed seen after", "listed seen before", "listed verbatim seen",
    "family seen length", "family listed seen", "cousins seen listed", "family seen after",
    "seen after", "seen before", "seen end1 after", "seen end2 after", "seen end3 after",
    "seen end2 listed", "seen end3 listed", "seen end4", "seen start2 before", "seen start3 listed",
    "seen length after", "seen length before", "count length",
    "head place", "head after", "head_listed after", "head_listed listed seen",
    "tail place", "tail before", "tail_listed before",
]  # fmt: skip
_OF_WHOLES = [
    "origin", "origin sure", "morphs letters", "growth", "unseen", "unlisted morphs", "word_listed morphs",
    "start_shared start_differs", "end_shared end_differs",
]  # fmt: skip


class Evidence(NamedTuple):
    measures: Float[np.ndarray, "candidates measures"]
    slots: Int[np.ndarray, "features"]  # of each indicator feature that holds
    rows: Int[np.ndarray, "features"]  # and the candidate that it holds of

    def score(self, weights: Float[np.ndarray, "measures+slots"]) -> Float[np.ndarray, "candidates"]:
        own, hashed = np.split(weights, [len(MEASURES)])
        return (self.measures * own).sum(axis=1) + np.bincount(
            self.rows, hashed[self.slots], len(self.measures)
        )


class _Morph(NamedTuple):
    """The traits that a morph has wherever it stands."""

    name: int  # its own if it is common; otherwise only whether it is known
    count: int  # type: ignore[assignment]
    seen: int
    length: int
    as_word: int  # 1 for a training word of one morph, 2 for one of more
    listed: int
    family: int  # listed words that begin with it
    cousins: int  # and with all of it but the last letter
    end1: int
    end2: int
    end3: int
    end4: int
    start2: int
    start3: int


class _Use(NamedTuple):
    """The traits of a morph in a candidate. The head is the word up to its end, the tail from its start."""

    place: int  # 3 alone, 1 first, 2 last, 0 between
    verbatim: int
    pair: int  # how often it has followed the morph before
    count_there: int
    head: int  # 1 for a training word that is analysed otherwise, 2 for one that is analysed alike
    head_listed: int
    tail: int
    tail_listed: int


def gather(candidates: Candidates, lexicon: Lexicon, word_list: WordList) -> Evidence:
    """The components of `candidates` are the networks' log-probability and the origin."""
    words = [candidates.words[owner] for owner in candidates.owners.tolist()]
    ids: dict[str, int] = {}
    morph_at = np.array([ids.setdefault(m, len(ids)) for morphs in candidates.morphs for m in morphs], int)
    row_at = np.repeat(np.arange(len(words)), [len(morphs) for morphs in candidates.morphs])
    standing = functools.cache(word_list.standing)
    uses = [
        use for pair in zip(words, candidates.morphs, strict=True) for use in _uses(*pair, lexicon, standing)
    ]
    kinds = _columns(_Morph, [_morph(morph, lexicon, word_list) for morph in ids])
    traits = {name: column[morph_at] for name, column in kinds.items()} | _columns(_Use, uses)
    traits["before"] = np.where(traits["place"] & 1, -1, np.roll(traits["name"], 1))
    traits["after"] = np.where(traits["place"] & 2, -1, np.roll(traits["name"], -1))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(row_at, values, len(words))

    counts, lengths = np.array([(lexicon.counts[morph], len(morph)) for morph in ids]).reshape(-1, 2).T
    new = [morph for morph in ids if morph not in lexicon.counts]
    spelling = np.zeros(len(ids))
    spelling[counts == 0] = lexicon.spelling.score(new)
    lm = lexicon.lm.score(candidates.morphs) if lexicon.lm else np.zeros(len(words))
    by_morph = (spelling, np.log1p(counts), lengths * (counts == 0))
    measures = np.column_stack([candidates.components[:, 0], lm, *(total(x[morph_at]) for x in by_morph)])
    letters = np.array([len(word) for word in words], int)
    wholes = _likeness(candidates, lexicon) | {
        "origin": candidates.components[:, 1],
        "sure": np.minimum(-2 * candidates.components[:, 0], 6),
        "morphs": np.minimum(total(np.ones(len(row_at))), 6),
        "letters": np.minimum(letters // 2, 10),
        "growth": np.clip(total(lengths[morph_at]) - letters, -4, 5),
        "unseen": np.minimum(total(1 - traits["seen"]), 3),
        "unlisted": np.minimum(total(traits["seen"] + traits["listed"] == 0), 2),
        "word_listed": np.array([standing(word) for word in words]),
    }
    slots = [_slots(name, traits) for name in _OF_MORPHS] + [_slots(name, wholes) for name in _OF_WHOLES]
    rows = [row_at] * len(_OF_MORPHS) + [np.arange(len(words))] * len(_OF_WHOLES)
    return Evidence(measures, np.concatenate(slots), np.concatenate(rows, dtype=np.int32))


def _morph(morph: str, lexicon: Lexicon, word_list: WordList) -> tuple[int, ...]:
    count, text = lexicon.counts[morph], morph.encode("utf-32-le", "surrogatepass")
    return (
        zlib.crc32(text) if count > 2 else min(count, 1),
        min(count.bit_length(), 8),
        min(count, 1),
        min(len(morph), 12),
        min(len(lexicon.analyses.get(morph, ())), 2),
        word_list.standing(morph),
        min(word_list.family(morph).bit_length(), 7),
        min(word_list.family(morph[:-1]).bit_length(), 7),
        *map(zlib.crc32, (text[-4:], text[-8:], text[-12:], text[-16:], text[:8], text[:12])),
    )


def _uses(word: str, morphs: Morphs, lexicon: Lexicon, standing) -> Iterator[tuple[int, ...]]:
    known, bigrams = lexicon.analyses.get, lexicon.bigrams.get
    for place, morph in enumerate(morphs):
        before, after = "".join(morphs[:place]), "".join(morphs[place + 1 :])
        head, tail = word[: -len(after)] if after else "", word[len(before) :] if before else ""
        as_head, as_tail = known(head), known(tail)
        yield (
            (not before) + 2 * (not after),
            morph in word,
            min(bigrams((morphs[place - 1] if before else "", morph), 0).bit_length(), 5),
            min(bigrams((morph, ""), 0).bit_length(), 5),
            1 + (as_head == morphs[: place + 1]) if as_head else 0,
            standing(head),
            1 + (as_tail == morphs[place:]) if as_tail else 0,
            standing(tail),
        )


def _likeness(candidates: Candidates, lexicon: Lexicon) -> dict[str, np.ndarray]:
    """How much a word shares with its nearest relative, and how much of that the candidate analyses otherwise."""
    traits = {}
    for side, relatives, step in (("start", lexicon.forwards, 1), ("end", lexicon.backwards, -1)):
        nearest = [relatives.nearest(word[::step]) for word in candidates.words]
        rows = []
        for owner, morphs in zip(candidates.owners.tolist(), candidates.morphs, strict=True):
            shared, theirs = nearest[owner]
            agreed = theirs[: shared_start(" ".join(morphs)[::step], theirs)]
            rows.append((shared, shared - len(agreed) + agreed.count(" ")))
        shared_letters, differs = np.array(rows, int).reshape(-1, 2).T
        traits |= {
            f"{side}_shared": np.minimum(shared_letters, 9),
            f"{side}_differs": np.clip(differs, -2, 4),
        }
    return traits


def _columns(record: type, rows: list[tuple[int, ...]]) -> dict[str, Int[np.ndarray, "rows"]]:
    names = record._fields  # type: ignore[attr-defined]
    return dict(zip(names, np.array(rows, np.int64).reshape(-1, len(names)).T, strict=True))


def _slots(feature: str, traits: dict[str, np.ndarray]) -> Int[np.ndarray, "rows"]:
    mixed = np.int64(zlib.crc32(feature.encode()))
    for name in feature.split():
        mixed = (mixed ^ traits[name].astype(np.int64, copy=False)) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    return (mixed & (SLOTS - 1)).astype(np.int32)

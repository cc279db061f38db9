"""From the scores of many tokens' candidates to the choice for each, and the chance that it is right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from morph.context.features import Features
from morph.context.lattice import TASKS, Line, Word
from morph.context.lexicon import Lexicon
from morph.data.analysis import UNKNOWN

CLUES = 8
_UNKNOWN_WORTH = 0.5  # a borrowed word is written if it is at least this likely beside not knowing
_PRIOR = np.array([0, 1, 0.5, 0, 0, 0.5, 0, -2])  # of the clues' weights: it trusts the model's probability


class Choices(NamedTuple):
    """What a decision needs to know of each candidate of each token."""

    token: Int[np.ndarray, "choices"]
    leader: Int[np.ndarray, "choices"]  # the first choice of its token that has its morphs
    allowed: Bool[np.ndarray, "choices"]  # its translation has the words that it borrows
    unknown: Int[np.ndarray, "choices"]  # glosses
    borrows: Bool[np.ndarray, "choices"]
    seen: Int[np.ndarray, "choices"]  # tokens of its word in training
    rarest: Int[np.ndarray, "choices"]  # the uses of its rarest morph
    segmenter: Float[np.ndarray, "choices"]

    @classmethod
    def of(cls, lines: Sequence[Line], described: Features, lexicon: Lexicon) -> "Choices":
        words = {id(word): word for line in lines for word in line.words}.values()
        table = np.array([row for word in words for row in _rows(word, lexicon)], np.int32)
        back, unknown, borrows, seen, rarest = table[described.candidate].T
        spare = np.repeat([len(line.spare) for line in lines], [len(line.words) for line in lines])
        allowed, segmenter = borrows <= spare[described.token], described.measures[described.candidate, 0]
        leader = np.arange(len(back)) - back
        return cls(described.token, leader, allowed, unknown, borrows > 0, seen, rarest, segmenter)

    def places(self, chosen: Int[np.ndarray, "tokens"]) -> Int[np.ndarray, "tokens"]:
        """Which candidate of its word each of the `chosen` is."""
        return chosen - self._starts()

    def best(
        self, values: Float[np.ndarray, "choices"], among: Bool[np.ndarray, "choices"], task: np.ndarray | int
    ) -> tuple[Int[np.ndarray, "tokens"], Float[np.ndarray, "tokens clues"]]:
        """Each token's choice for its `task`, a place in TASKS; and the clues to whether that is right."""
        starts = self._starts()

        def first_best(worth: Float[np.ndarray, "choices"]) -> Int[np.ndarray, "tokens"]:
            is_top = worth == np.maximum.reduceat(worth, starts)[self.token]
            return np.minimum.reduceat(np.where(is_top, np.arange(len(worth)), len(worth)), starts)

        bare = np.broadcast_to(task == TASKS.index("morphs"), len(starts))
        # For the morphs alone of a new word, the segmenter is as good without its sentence.
        alone = bare & (self.seen[starts] == 0)
        values = np.where(
            among, np.where(alone[self.token], 100 * self.segmenter, values).astype(float), -1e4
        )
        odds = np.exp(values - np.maximum.reduceat(values, starts)[self.token])
        mass = np.where(bare[self.token], np.bincount(self.leader, odds, len(odds))[self.leader], odds)
        with_morphs = self.leader == self.leader[first_best(mass)][self.token]
        chosen = first_best(with_morphs * odds * _UNKNOWN_WORTH**self.unknown)
        share, seen = mass[chosen] / np.add.reduceat(odds, starts), self.seen[chosen]
        share = np.where(alone, np.exp(self.segmenter[chosen]), share)
        # The right analysis may be none of the candidates, which is likelier for rare words and morphs.
        clues = (
            np.ones(len(chosen)),
            np.log(share),
            -np.log(1.02 - share),
            seen == 0,
            np.log1p(seen),
            self.segmenter[chosen] * (task != TASKS.index("glosses")),
            1 / (1 + self.rarest[chosen]),
            ~bare * (4 * (self.unknown[chosen] > 0) + self.borrows[chosen]),
        )
        return chosen, np.stack(clues, 1)

    def _starts(self) -> Int[np.ndarray, "tokens"]:
        return np.flatnonzero(np.diff(self.token, prepend=-1))


def _rows(word: Word, lexicon: Lexicon) -> list[tuple[int, ...]]:
    seen, first = lexicon.tokens[word.plain], dict[tuple[str, ...], tuple[int, int]]()
    rows: list[tuple[int, ...]] = []
    for place, c in enumerate(word.candidates):
        if c.morphs not in first:
            first[c.morphs] = place, min(lexicon.morphs.get(morph, 0) for morph in c.morphs)
        leader, rarest = first[c.morphs]
        rows.append((place - leader, c.glosses.count(UNKNOWN), c.borrows, seen, rarest))
    return rows


def chance(weights: np.ndarray, clues: Float[np.ndarray, "tokens clues"]) -> Float[np.ndarray, "tokens"]:
    return 1 / (1 + np.exp(-np.clip((clues * weights).sum(1), -30, 30)))


def calibrated(
    clues: Float[np.ndarray, "tokens clues"],
    right: Bool[np.ndarray, "tokens"],
    importance: Float[np.ndarray, "tokens"],
) -> Float[np.ndarray, "clues"]:
    """The weights of the clues: a logistic regression, by Newton's method."""
    weights = _PRIOR
    for _ in range(30):
        sure = chance(weights, clues)
        slope = clues.T @ (importance * (right - sure)) - (weights - _PRIOR)
        curvature = (clues.T * importance * sure * (1 - sure)) @ clues + np.eye(CLUES)
        weights = weights + 0.5 * np.linalg.solve(curvature, slope)
    return weights

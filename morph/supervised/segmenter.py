"""From any supervised model's candidates to ranked analyses with confidences."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from morph.checkpointer import Tree
from morph.config.train import TrainConfig
from morph.data.analysis import Analysis
from morph.store import schema
from morph.store.validation import check
from morph.supervised import confidence, scorers
from morph.supervised.candidates import Candidates, Proposer, Weights
from morph.supervised.confidence import Calibration
from morph.supervised.marks import Marks
from morph.supervised.roles import Roles
from morph.supervised.screen import Screen, after
from morph.supervised.seen import SeenAnalyses

_AT_ONCE = 4096  # words, which bounds the memory that their candidates take


@dataclasses.dataclass(frozen=True, eq=False)
class SupervisedSegmenter:
    config: TrainConfig
    proposer: Proposer
    weights: Weights  # of the proposer's components, then of the user's scorers
    calibration: Calibration
    seen: SeenAnalyses
    roles: Roles
    marks: Marks
    screen: Screen | None = None  # only a compact tagger has one

    @property
    def components(self) -> tuple[str, ...]:
        return (*self.proposer.components, *self.config.scorer)

    def analyse(self, words: Sequence[str], nbest: int, beam: int | None = None) -> list[list[Analysis]]:
        """Up to `nbest` analyses of each of `words`, best first. `beam` is None for the model's own."""
        found: dict[str, list[Analysis]] = {}
        guessed: dict[str, list[Analysis]] = {}
        for lists in self._guesses(words, beam):
            if nbest == 1:
                found |= self._finished(lists, nbest)
            else:
                guessed |= lists
        searched = sorted((word for word in words if word not in found), key=len)
        width = beam or max(self.config.beam, min(nbest, 256))
        for start in range(0, len(searched), _AT_ONCE):
            candidates = propose(
                self.proposer, self.config, searched[start : start + _AT_ONCE], self.weights, width
            )
            ranked = zip(candidates.words, self._ranked(candidates, nbest), strict=True)
            lists = {word: after(guessed[word][0], own) if word in guessed else own for word, own in ranked}
            found |= self._finished(lists, nbest)
        return [found[word] for word in words]

    def _finished(self, lists: dict[str, list[Analysis]], nbest: int) -> dict[str, list[Analysis]]:
        """The `nbest` of each word's analyses and those that training showed, with their roles and marks."""
        lists = {w: self.seen.recall(w, own)[:nbest] or [Analysis(w, (w,), 0.0)] for w, own in lists.items()}
        roles = iter(self.roles.tag([a.morphs for own in lists.values() for a in own]))
        return {
            word: [
                Analysis(
                    word, a.morphs, a.confidence, next(roles), (), a.scores, (), self.marks.between(a.morphs)
                )
                for a in own
            ]
            for word, own in lists.items()
        }

    def _guesses(self, words: Sequence[str], beam: int | None) -> Iterator[dict[str, list[Analysis]]]:
        """Those of the networks' greedy guesses that stand, for some of `words` at a time."""
        if not self.screen or beam not in (None, self.config.beam):
            return
        proposer: Any = self.proposer
        for some in proposer.networks.proposals(words, 1):
            found = Candidates.of(list(some), list(some.values()), 1)
            log_probs, name = found.components[:, 0], self.components[0]
            sure, stands = self.screen.confidences(log_probs).tolist(), np.exp(log_probs) >= self.screen.least
            rows = zip(found.owners.tolist(), found.morphs, sure, log_probs.tolist(), strict=True)
            yield {
                (word := found.words[owner]): [Analysis(word, morphs, confidence, scores={name: log_prob})]
                for owner, morphs, confidence, log_prob in itertools.compress(rows, stands.tolist())
            }

    def _ranked(self, candidates: Candidates, nbest: int) -> Iterator[list[Analysis]]:
        scores = (candidates.components * self.weights).sum(axis=1)
        sure = confidence.confidences(self.calibration, candidates, scores).tolist()
        order = np.lexsort((-scores, candidates.owners)).tolist()
        ends = np.searchsorted(candidates.owners, np.arange(len(candidates.words) + 1)).tolist()
        names = self.components

        def analysis(word: str, row: int) -> Analysis:
            parts = dict(zip(names, candidates.components[row].tolist(), strict=True))
            return Analysis(word, candidates.morphs[row], sure[row], scores=parts)

        for word, start, end in zip(candidates.words, ends, ends[1:], strict=False):
            rows = order[start:end][: None if nbest > 1 or word in self.seen.counts else 1]
            yield [analysis(word, row) for row in rows]

    def state(self) -> Tree:
        records = {name: getattr(self, name)._asdict() for name in ("calibration", "seen", "roles", "marks")}
        records["screen"] = self.screen and self.screen._asdict()
        return {"proposer": self.proposer.state(), "weights": self.weights, **records}

    @staticmethod
    def proposer_state(state: Tree, record: Any) -> Tree:
        """Checks `state` against the schema, and returns its proposer's part, which must be a `record`."""
        check(schema.Supervised, state, "segmenter")
        check(record, state["proposer"], "segmenter.proposer")
        return state["proposer"]

    @classmethod
    def from_state(cls, state: Tree, config: TrainConfig, proposer: Proposer) -> "SupervisedSegmenter":
        """The segmenter of `config` that was stored as `state`, around its restored `proposer`."""
        calibration, seen = Calibration(**state["calibration"]), SeenAnalyses(**state["seen"])
        return cls(
            config,
            proposer,
            state["weights"],
            calibration,
            seen,
            Roles(**state["roles"]),
            Marks(**state["marks"]),
            state["screen"] and Screen(**state["screen"]),
        )


def propose(
    proposer: Proposer, config: TrainConfig, words: Sequence[str], weights: Weights, beam: int
) -> Candidates:
    """What `proposer` finds for `words` under `weights`, with `beam` hypotheses.

    Each scorer of `config` adds a component.
    """
    return scorers.added(config.scorer, proposer.propose(words, weights[: len(proposer.components)], beam))

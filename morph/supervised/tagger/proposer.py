"""Runs the tagger on strings: the networks propose, the lexicon and induction add, the reranker scores."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float, PyTree

from morph.checkpointer import Tree
from morph.config.induce import InduceConfig
from morph.config.train import TrainConfig
from morph.store import schema
from morph.supervised.candidates import Candidates, Weights
from morph.supervised.edits import COPY
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.tagger import features, induced, repairs
from morph.supervised.tagger.lexicon import Lexicon, RankedWords
from morph.supervised.tagger.networks import Networks, Proposals
from morph.supervised.tagger.reranker import Reranker
from morph.supervised.training_data import Morphs

if TYPE_CHECKING:
    from morph.adaptor.inference.segmenter import AdaptorSegmenter

_PLAIN = {COPY, f"{COPY} "}  # the only labels of surface segmentation


@dataclasses.dataclass(frozen=True, eq=False)
class Tagger:
    networks: Networks
    lexicon: Lexicon
    word_list: RankedWords
    reranker: Reranker
    induced: "AdaptorSegmenter | None" = None  # of the word list
    margin: float = math.inf  # analyses that the networks put so many nats behind are not reranked

    components = ("network", "reranker")

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The reranked candidates of `words`, from `beam` hypotheses. The search needs no `weights`.

        A beam that is wider than the model's own has no margin.
        """
        margin, parts = self.margin if beam <= self.networks.config.beam else math.inf, []
        odds = induced.odds_of(self.induced, words) if self.induced else None
        for proposed in self.networks.proposals(words, beam):
            some = {word: _within(margin, own) for word, own in proposed.items()}
            found = candidates_of(self.networks, some, self.lexicon, odds, self.reranker.groups)
            own = features.gather(self.reranker.groups, found, self.lexicon, self.word_list)
            parts.append(reranked(found, own.score(self.reranker.weights)))
        return Candidates.joined(parts)

    def with_members(self, members: PyTree) -> "Tagger":
        """A copy whose networks have the stacked parameters `members`."""
        return dataclasses.replace(self, networks=dataclasses.replace(self.networks, members=members))

    def taught(self, networks: Networks, analyses: Mapping[str, Morphs]) -> "Tagger":
        """A copy with `networks`, which have gone on to learn `analyses`."""
        lexicon = Lexicon({**self.lexicon.analyses, **analyses}, networks.config.lm_order)
        return dataclasses.replace(self, networks=networks, lexicon=lexicon, margin=math.inf)

    def state(self) -> Tree:
        return self.networks.state() | {
            **({"margin": self.margin} if self.margin < math.inf else {}),
            "analyses": self.lexicon.analyses,
            "word_list": {"words": self.word_list.words, "ranks": self.word_list.ranks},
            "induced": self.induced and self.induced.state(),
            "reranker": self.reranker.state(),
        }


def _within(margin: float, log_probs: dict[Morphs, float]) -> dict[Morphs, float]:
    least = max(log_probs.values(), default=0.0) - margin
    return {morphs: log_prob for morphs, log_prob in log_probs.items() if log_prob > least}


def candidates_of(
    networks: Networks,
    proposed: Proposals,
    lexicon: Lexicon,
    odds: Mapping[str, induced.CutOdds] | None,
    groups: features.Groups,
) -> Candidates:
    """What `networks` `proposed` for each word, its repairs by `lexicon`, and its likeliest cuts by `odds`.

    The components are the log-probability and the origin; and given `odds`, the log-odds of the cuts, as a
    reranker with these `groups` takes them.
    """
    lists: list[Mapping[Morphs, Sequence[float]]] = []
    surface, stand_in = _PLAIN.issuperset(networks.edits.labels), "cuts" in features.measures_of(groups)
    for word, found in zip(proposed, repairs.repaired(lexicon, proposed, surface=surface), strict=True):
        if len(found) > len(proposed[word]):
            found = networks.script.faithful(word, found)
        lists.append(
            found if odds is None else induced.joined(word, found, odds.get(word), stand_in=stand_in)
        )
    return Candidates.of(list(proposed), lists, 2 if odds is None else 3)


def reranked(candidates: Candidates, scores: Float[np.ndarray, "candidates"]) -> Candidates:
    """`candidates` with the components of a `Tagger`: the log-probability, and the reranker's `scores`."""
    return candidates._replace(components=np.column_stack([candidates.components[:, 0], scores]))


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    """The tagger that was trained with `config` and stored as `state`."""
    own = SupervisedSegmenter.proposer_state(state, schema.Tagger)
    networks = Networks.from_state(own, config)
    analyses: Mapping[str, Morphs] = {word: tuple(morphs) for word, morphs in own["analyses"].items()}
    lexicon, word_list = Lexicon(analyses, config.lm_order), RankedWords(**own["word_list"], trained=analyses)
    model = own["induced"] and InduceConfig.method.restore(own["induced"], InduceConfig())
    reranker = Reranker.from_state(own["reranker"])
    tagger = Tagger(networks, lexicon, word_list, reranker, model, own.get("margin", math.inf))
    return SupervisedSegmenter.from_state(state, config, tagger)

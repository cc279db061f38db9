"""Runs the tagger on strings: the networks propose, the lexicon adds, and the reranker scores."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from jaxtyping import Float, PyTree

from morph.checkpointer import Tree
from morph.config.fields import flag_fields
from morph.config.train import TrainConfig
from morph.store import schema
from morph.supervised.candidates import Candidates, Weights, search
from morph.supervised.edits import COPY, Edits, labels_of
from morph.supervised.examples import Examples
from morph.supervised.script import BOUNDARY_ID, Script
from morph.supervised.segmenter import SupervisedSegmenter
from morph.supervised.tagger import features, network, repairs
from morph.supervised.tagger.lexicon import Lexicon, RankedWords
from morph.supervised.tagger.reranker import Reranker
from morph.supervised.training_data import Morphs, Pair

_AT_ONCE = 256  # words reranked while the device searches for the next
_PLAIN = {COPY, f"{COPY} "}  # the only labels of surface segmentation


@dataclasses.dataclass(frozen=True, eq=False)
class Networks:
    """The tagger's networks, with the letters that they read and the edits that they write."""

    config: TrainConfig
    script: Script
    edits: Edits
    members: PyTree = None  # their parameters, stacked

    @property
    def network(self) -> network.EditTagger:
        config, encoder = self.config, self.config.method.encoder
        sizes = self.script.alphabet.size, self.edits.size, config.embedding, config.hidden
        if encoder is None:
            return network.EditTagger(*sizes, config.init, config.dropout)
        own = {field.name: getattr(config, field.name) for field, _ in flag_fields(encoder)}
        return network.TaggerWithEncoder(*sizes, config.init, config.dropout, encoder=encoder(**own))

    def source(self, word: str) -> list[int]:
        """The ids that the network reads for `word`, which is in lower case."""
        return [BOUNDARY_ID, *self.script.encode(word)]

    def examples(self, pairs: Sequence[Pair], labelled: Sequence[Sequence[str]] = ()) -> Examples:
        """A batch for `epoch.loss` of (word, morphs) `pairs`. `labelled` saves aligning them again."""
        targets = map(self.edits.encode, labelled or [labels_of(self.script, pair) for pair in pairs])
        return Examples.of([self.source(word) for word, _ in pairs], list(targets))

    def log_probs(self, words: Sequence[str], beam: int) -> Iterator[tuple[str, dict[Morphs, float]]]:
        """Each of `words`, in any order, with the log-probabilities of its analyses in a `beam`.

        An analysis that several labellings give has their sum.
        """
        sources, how = [self.source(word) for word in words], network.Search(self.network, beam)
        for index, found in search(network.decode, sources, beam, self.members, self.edits.keeps, how):
            letters, known = self.script.letters(words[index]), dict[Morphs, float]()
            for labels, [log_prob] in found:
                morphs = self.edits.apply(labels[: len(letters) + 1], letters)
                if morphs in known:
                    log_prob = float(np.logaddexp(log_prob, known[morphs]))
                known[morphs] = log_prob
            yield words[index], known

    def candidates(
        self, words: Sequence[str], proposed: Sequence[dict[Morphs, float]], lexicon: Lexicon
    ) -> Candidates:
        """What was `proposed` for each of `words`, and its repairs by `lexicon`.

        The components are the log-probability and the origin.
        """
        lists, surface = [], _PLAIN.issuperset(self.edits.labels)
        for word, log_probs in zip(words, proposed, strict=True):
            found = repairs.repaired(lexicon, log_probs, surface=surface)
            lists.append({morphs: found[morphs] for morphs in self.script.faithful(word, found)})
        return Candidates.of(words, lists, 2)


@dataclasses.dataclass(frozen=True, eq=False)
class Tagger:
    networks: Networks
    lexicon: Lexicon
    word_list: RankedWords
    reranker: Reranker

    components = ("network", "reranker")

    def propose(self, words: Sequence[str], weights: Weights, beam: int) -> Candidates:
        """The reranked candidates of `words`, from `beam` hypotheses. The search needs no `weights`."""
        proposed, parts = self.networks.log_probs(words, beam), []
        while some := dict(itertools.islice(proposed, _AT_ONCE)):
            found = self.networks.candidates(list(some), list(some.values()), self.lexicon)
            own = features.gather(self.reranker.groups, found, self.lexicon, self.word_list)
            parts.append(reranked(found, own.score(self.reranker.weights)))
        return Candidates.joined(parts)

    def with_members(self, members: PyTree) -> "Tagger":
        """A copy whose networks have the stacked parameters `members`."""
        return dataclasses.replace(self, networks=dataclasses.replace(self.networks, members=members))

    def state(self) -> Tree:
        return {
            "script": dataclasses.asdict(self.networks.script),
            "labels": self.networks.edits.labels,
            "members": self.networks.members,
            "analyses": self.lexicon.analyses,
            "word_list": {"words": self.word_list.words, "ranks": self.word_list.ranks},
            "reranker": self.reranker.state(),
        }


def reranked(candidates: Candidates, scores: Float[np.ndarray, "candidates"]) -> Candidates:
    """`candidates` with the components of a `Tagger`: the log-probability, and the reranker's `scores`."""
    return candidates._replace(components=np.column_stack([candidates.components[:, 0], scores]))


def restore(state: Tree, config: TrainConfig) -> SupervisedSegmenter:
    """The tagger that was trained with `config` and stored as `state`."""
    own = SupervisedSegmenter.proposer_state(state, schema.Tagger)
    networks = Networks(config, Script(**own["script"]), Edits(own["labels"]), own["members"])
    analyses: Mapping[str, Morphs] = {word: tuple(morphs) for word, morphs in own["analyses"].items()}
    lexicon, word_list = Lexicon(analyses, config.lm_order), RankedWords(**own["word_list"], trained=analyses)
    tagger = Tagger(networks, lexicon, word_list, Reranker.from_state(own["reranker"]))
    return SupervisedSegmenter.from_state(state, config, tagger)

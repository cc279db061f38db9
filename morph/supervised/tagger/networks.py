"""The tagger's networks with their letters and edits: from strings to ids, and from labels to morphs."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

import jax
import numpy as np
from jaxtyping import PyTree

from morph.checkpointer import Tree
from morph.config.fields import flag_fields
from morph.config.train import TrainConfig
from morph.supervised.candidates import Candidates, Hypotheses, search
from morph.supervised.edits import Edits, labels_of
from morph.supervised.examples import Examples
from morph.supervised.script import BOUNDARY_ID, Script
from morph.supervised.tagger import network, packed
from morph.supervised.tagger.convolutions import ConvolutionalTagger
from morph.supervised.training_data import Morphs, Pair

MOST_LABELS = 400
_ENCODER_ROWS = 4  # encoding a word takes about as much memory as so many hypotheses
_AT_ONCE = 512  # words


@dataclasses.dataclass(frozen=True, eq=False)
class Networks:
    """The tagger's networks, with the letters that they read and the edits that they write."""

    config: TrainConfig
    script: Script
    edits: Edits
    members: PyTree = None  # their parameters, stacked

    @classmethod
    def blank(cls, config: TrainConfig, pairs: Sequence[Pair]) -> tuple["Networks", Examples]:
        """Networks of `config`, with no parameters yet, for the (word, morphs) `pairs`; and those as ids."""
        script = Script.of(pairs)
        labels = {pair: labels_of(script, pair) for pair in dict.fromkeys(pairs)}
        blank = cls(config, script, Edits.of(labels.values(), MOST_LABELS))
        return blank, blank.examples(pairs, [labels[pair] for pair in pairs])

    @property
    def network(self) -> network.EditTagger:
        config, encoder = self.config, self.config.method.encoder
        sizes = self.script.alphabet.size, self.edits.size, config.embedding, config.hidden
        if encoder is not None:
            own = {field.name: getattr(config, field.name) for field, _ in flag_fields(encoder)}
            return network.TaggerWithEncoder(*sizes, config.init, config.dropout, encoder=encoder(**own))
        if config.encoder == "gru":
            return network.EditTagger(*sizes, config.init, config.dropout)
        return ConvolutionalTagger(*sizes, config.init, config.dropout, config.ngram_rows or 0)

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
        for index, found in self._search(list(map(self.source, words)), beam):
            letters, known = self.script.letters(words[index]), dict[Morphs, float]()
            for labels, [log_prob] in found:
                morphs = self.edits.apply(labels[: len(letters) + 1], letters)
                if morphs in known:
                    log_prob = float(np.logaddexp(log_prob, known[morphs]))
                known[morphs] = log_prob
            yield words[index], known

    def _search(self, sources: Sequence[Sequence[int]], beam: int) -> Iterator[tuple[int, Hypotheses]]:
        shared = self._resident, self.edits.keeps, network.Search(self.network, beam)
        if self.config.method.encoder is None:
            return packed.search(sources, *shared)
        return search(network.decode, sources, max(beam, _ENCODER_ROWS), *shared)

    def propose(self, words: Sequence[str], beam: int) -> Candidates:
        """The faithful analyses of `words` in a `beam`. Their one component is the log-probability."""
        return Candidates.joined([Candidates.of([], [], 1), *self.proposals(words, beam)])

    def proposals(self, words: Sequence[str], beam: int) -> Iterator[Candidates]:
        """What `propose` gives, for some of `words` at a time, while the device searches for the next."""
        proposed = self.log_probs(words, beam)
        while some := dict(itertools.islice(proposed, _AT_ONCE)):
            faithful = list(itertools.starmap(self.script.faithful, some.items()))
            log_probs = [
                own[morphs] for own, kept in zip(some.values(), faithful, strict=True) for morphs in kept
            ]
            owners = np.repeat(np.arange(len(some)), list(map(len, faithful)))
            yield Candidates(
                list(some), owners, list(itertools.chain(*faithful)), np.array(log_probs)[:, None]
            )

    @functools.cached_property
    def _resident(self) -> PyTree:
        return jax.device_put(self.members)

    def state(self) -> Tree:
        return {
            "script": dataclasses.asdict(self.script),
            "labels": self.edits.labels,
            "members": self.members,
        }

    @classmethod
    def from_state(cls, state: Tree, config: TrainConfig) -> "Networks":
        """The networks of `config` that were stored as `state`."""
        return cls(config, Script(**state["script"]), Edits(state["labels"]), state["members"])

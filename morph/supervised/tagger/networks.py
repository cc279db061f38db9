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
from morph.data.batches import ranges
from morph.supervised.candidates import Candidates
from morph.supervised.edits import Edits, labels_of
from morph.supervised.examples import Examples
from morph.supervised.script import BOUNDARY_ID, Script
from morph.supervised.tagger import network, packed
from morph.supervised.tagger.convolutions import ConvolutionalTagger
from morph.supervised.training_data import Morphs, Pair

MOST_LABELS = 400
_AT_ONCE = 400  # words, at least, so that the arrays of their features are worth a call each

Proposals = dict[str, dict[Morphs, float]]  # each word's analyses, best first, with their log-probabilities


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

    def propose(self, words: Sequence[str], beam: int) -> Candidates:
        """The faithful analyses of `words` in a `beam`. Their one component is the log-probability."""
        lists = {word: found for some in self.proposals(words, beam) for word, found in some.items()}
        return Candidates.of(list(lists), list(lists.values()), 1)

    def proposals(self, words: Sequence[str], beam: int) -> Iterator[Proposals]:
        """The faithful analyses of `words` in a `beam`, some at a time, while the device searches on.

        An analysis that several labellings give has the sum of their probabilities.
        """
        how, ready = network.Search(self.network, beam), Proposals()
        sources = list(map(self.source, words))
        for found in packed.search(sources, self._resident, self.edits.keeps, how):
            own = [words[index] for index in found.words]
            lists: list[dict[Morphs, float]] = [{} for _ in own]
            rows = zip(
                found.owners.tolist(), self._written(own, found), found.log_probs.tolist(), strict=True
            )
            for owner, morphs, log_prob in rows:
                known = lists[owner]
                known[morphs] = float(np.logaddexp(log_prob, known[morphs])) if morphs in known else log_prob
            ready.update(zip(own, map(self.script.faithful, own, lists), strict=True))
            if len(ready) >= _AT_ONCE:
                yield ready
                ready = {}
        if ready:
            yield ready

    def _written(self, words: Sequence[str], found: packed.Labellings) -> list[Morphs]:
        spelled = [("", *self.script.letters(word)) for word in words]
        letters, sizes = np.fromiter(itertools.chain(*spelled), object), np.fromiter(map(len, spelled), int)
        starts, lengths = (np.cumsum(sizes) - sizes)[found.owners], sizes[found.owners]
        return self.edits.apply_all(found.labels, letters[ranges(starts, lengths)], lengths)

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

"""What training and induction both give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from morph.checkpointer import Tree
from morph.data.analysis import Analysis
from morph.data.orthography import Orthography

if TYPE_CHECKING:
    from morph.config.induce import InduceConfig
    from morph.config.train import TrainConfig


class Segmenter(Protocol):
    def analyse(self, words: Sequence[str], nbest: int, beam: int | None) -> list[list[Analysis]]:
        """One to `nbest` analyses of each word, best first, each with its confidence.

        The words are distinct, in plain form, and 1 to MAX_LETTERS long.
        """

    def state(self) -> Tree:
        """All that its package's `restore(state)` needs to rebuild it."""


class Morpheme(NamedTuple):
    morph: str
    role: str  # empty where roles are not known
    types: int  # the number of distinct training words that have it
    examples: Sequence[str]


@dataclass(frozen=True)
class Model:
    config: "TrainConfig | InduceConfig"
    data_hash: str
    orthography: Orthography = field(repr=False)
    segmenter: Segmenter = field(repr=False)
    morphemes: Sequence[Morpheme] = field(repr=False)  # of the training words, most frequent first
    scores: Mapping[str, float]  # such as accuracy on held-out words, or the log-probability
    selected: Mapping[str, str] = field(default_factory=dict)  # settings that the run chose for itself


def inventory(analyses: Iterable[Analysis]) -> list[Morpheme]:
    """The morphemes of `analyses`, most frequent first."""
    types: Counter[tuple[str, str]] = Counter()
    examples = defaultdict(list)
    for analysis in {analysis.word: analysis for analysis in analyses}.values():
        roles = analysis.roles or [""] * len(analysis.morphs)
        for key in dict.fromkeys(zip(analysis.morphs, roles, strict=True)):
            types[key] += 1
            if types[key] <= 3:
                examples[key].append(analysis.word)
    return [Morpheme(*key, count, examples[key]) for key, count in types.most_common()]

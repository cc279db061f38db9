"""What training and induction both give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from morph.checkpointer import Tree
from morph.config.induce import InduceConfig
from morph.config.train import TrainConfig
from morph.data.analysis import Analysis
from morph.data.orthography import Orthography

if TYPE_CHECKING:
    from morph.context.choosing import Context

Config = TrainConfig | InduceConfig


class Segmenter(Protocol):
    """What a method learns. Letter case, phrases and overlong words are dealt with before it is called."""

    def analyse(self, words: Sequence[str], nbest: int, beam: int | None) -> list[list[Analysis]]:
        """One to `nbest` analyses of each of `words`, best first, each with its confidence.

        The words are distinct, in plain form, and 1 to MAX_LETTERS long. `beam` is None for the model's own.
        """

    def state(self) -> Tree:
        """All that its method's `restore` needs to rebuild it."""


class Learned(NamedTuple):
    """What a method's `learn` returns."""

    segmenter: Segmenter
    scores: Mapping[str, float] = {}  # such as accuracy on held-out words, or the log-probability
    selected: Mapping[str, str] = {}  # settings that the run chose for itself
    # For training words, the confidence of each analysis that was proposed while the word was held out.
    held_out: Mapping[str, Mapping[tuple[str, ...], float]] = {}


class Morpheme(NamedTuple):
    morph: str
    role: str  # empty where roles are not known
    types: int  # the number of distinct training words that have it
    examples: Sequence[str]


@dataclass(frozen=True)
class Model:
    """A finished model, with its settings and what `inspect` tells of it."""

    config: Config
    data_hash: str
    orthography: Orthography = field(repr=False)
    segmenter: Segmenter = field(repr=False)
    morphemes: Sequence[Morpheme] = field(repr=False)  # of the training words, most frequent first
    scores: Mapping[str, float]  # as in `Learned`
    selected: Mapping[str, str] = field(default_factory=dict)
    context: "Context | None" = field(default=None, repr=False)  # if it learned from sentences or glosses
    # The probes of its file that have yet to be checked. A changed copy has none, as they are not its own.
    unchecked: list[Any] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def has_glosses(self) -> bool:
        return bool(self.context and self.context.lexicon.is_glossed)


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

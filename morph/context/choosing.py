"""Chooses each token's analysis in its sentence, with the chance that it is right."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float, Int

from morph.checkpointer import Tree
from morph.context import features, scores
from morph.context.candidates import Proposer
from morph.context.deciding import Choices, chance
from morph.context.lattice import TASKS, Line, Task, Word
from morph.context.lexicon import Entry, Lexicon, Morphs
from morph.data.analysis import Analysis
from morph.data.document import Sentence

Segmentations = Mapping[Morphs, float]  # of a new word, with the segmenter's confidence

_FIELDS = ("morphs", "glosses", "roles", "marks", "tags", "homographs")


@dataclasses.dataclass(frozen=True, eq=False)
class Context:
    """What a model has learned from sentences and glosses."""

    data_hash: str
    lexicon: Lexicon
    templates: features.Templates
    keys: Int[np.ndarray, "keys"]  # sorted: the conjunctions that have a weight
    weights: scores.Weights
    calibration: Mapping[str, Float[np.ndarray, "clues"]]  # by task

    @functools.cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.lexicon)

    @property
    def knows_sentences(self) -> bool:
        """It may have learned from a list of glossed words."""
        return bool(self.templates["neighbours"])

    def word(
        self, plain: str, segmentations: Segmentations, given: Analysis | None, *, glosses: bool
    ) -> Word:
        """The candidates of a word: by its `given` analysis, by training, or else by the `segmentations`."""
        if given:
            return Word(plain, self._proposer.of(plain, {given.morphs: 1.0}, given.glosses), "glosses")
        morphs = seen_morphs(self.lexicon, plain) or segmentations
        candidates = self._proposer.of(plain, morphs)
        if glosses:
            return Word(plain, candidates, "both")
        return Word(plain, candidates if len(morphs) > 1 else candidates[:1], "morphs")

    def choose(
        self, sentences: Sequence[Sentence], words: Sequence[Sequence[Word]], *, context: bool
    ) -> list[list[tuple[Analysis, float]]]:
        """The analysis in plain form, and its confidence, for each of the `words` of each of the `sentences`.

        Without `context`, each word is taken alone.
        """
        sentences = sentences if context else [sentence._replace(translation="") for sentence in sentences]
        lines = [Line.of(sentence, own, self.lexicon) for sentence, own in zip(sentences, words, strict=True)]
        if not any(words):
            return [[] for _ in lines]
        described = indexed(features.describe(lines, self.lexicon, self.templates), self.keys)
        values = scores.scored(self.weights, described, context=context)
        table = Choices.of(lines, described, self.lexicon)
        task = np.array([TASKS.index(word.task) for own in words for word in own])
        chosen, clues = table.best(values, table.allowed, task)
        weights = np.array([self.calibration[name] for name in TASKS])[task]
        found = zip(table.places(chosen).tolist(), chance(weights, clues).tolist(), strict=True)
        analysis = functools.cache(self._analysis)
        return [
            [
                (analysis(word.plain, c.morphs, line.glosses(c), word.task), confidence)
                for word, (place, confidence) in zip(line.words, found, strict=False)
                for c in [word.candidates[place]]
            ]
            for line in lines
        ]

    def _analysis(self, word: str, morphs: Morphs, glosses: tuple[str, ...], task: Task) -> Analysis:
        entries = [self.lexicon.entries.get(pair, Entry()) for pair in zip(morphs, glosses, strict=True)]
        roles, tags, numbers = zip(*entries, strict=True)
        glosses, tags, numbers = (e if any(e) and task != "morphs" else () for e in (glosses, tags, numbers))
        return Analysis(
            word, morphs, None, roles * all(roles), glosses=glosses, tags=tags, homographs=numbers
        )

    def state(self) -> Tree:
        analyses = self.lexicon.analyses
        return {
            "data_hash": self.data_hash,
            "words": [analysis.word for analysis in analyses],
            **{name: [list(getattr(analysis, name)) for analysis in analyses] for name in _FIELDS},
            "tokens": np.array(list(analyses.values()), np.int32),
            "translated": dict(self.lexicon.translated),
            "templates": {group: list(own) for group, own in self.templates.items()},
            "keys": self.keys,
            "measure_weights": np.asarray(self.weights.measures),
            "key_weights": np.asarray(self.weights.indicators[:-1]),
            "calibration": dict(self.calibration),
        }

    @classmethod
    def from_state(cls, state: Tree) -> "Context":
        columns = zip(state["words"], *(map(tuple, state[name]) for name in _FIELDS), strict=True)
        analyses = (Analysis(w, m, None, r, (), None, (), k, g, t, h) for w, m, g, r, k, t, h in columns)
        lexicon = Lexicon(dict(zip(analyses, state["tokens"].tolist(), strict=True)), state["translated"])
        weights = scores.Weights(state["measure_weights"], np.append(state["key_weights"], np.float32(0)))  # type: ignore[arg-type]
        return cls(
            state["data_hash"], lexicon, state["templates"], state["keys"], weights, state["calibration"]
        )


def seen_morphs(lexicon: Lexicon, word: str) -> dict[Morphs, float]:
    return {analysis.morphs: 1.0 for analysis in lexicon.by_word.get(word, ())}


def indexed(described: features.Features, keys: Int[np.ndarray, "keys"]) -> features.Features:
    """`described`, with each conjunction's place among `keys` for its hash. Those with no place go."""

    def placed(indicators: features.Indicators) -> features.Indicators:
        distinct, back = np.unique(indicators.keys, return_inverse=True)
        places = np.searchsorted(keys, distinct)
        known = (np.append(keys, 0)[places] == distinct)[back]
        return features.Indicators(indicators.rows[known], places.astype(np.int32)[back[known]])

    return described._replace(**{group: placed(getattr(described, group)) for group in features.TEMPLATES})  # type: ignore[arg-type]

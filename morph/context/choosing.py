"""Chooses each token's analysis in its sentence, with the chance that it is right."""

import dataclasses
import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from morph.checkpointer import Tree
from morph.context import features, scores
from morph.context.candidates import BORROWED, Candidate, Proposer
from morph.context.lattice import Line, Word
from morph.context.lexicon import UNKNOWN, Entry, Lexicon, Morphs
from morph.data.analysis import Analysis
from morph.data.document import Sentence

# What is chosen, and so what a confidence speaks of: the morphs, the glosses of given morphs, or both.
Task = Literal["morphs", "glosses", "both"]
Segmentations = Mapping[Morphs, float]  # of a new word, with the segmenter's confidence

CLUES = 8
_UNKNOWN_WORTH = 0.5  # a borrowed word is written if it is at least this likely beside not knowing
_FIELDS = ("morphs", "glosses", "roles", "marks", "tags", "homographs")


class Choice(NamedTuple):
    candidate: Candidate
    glosses: tuple[str, ...]  # with any borrowed words
    clues: Sequence[float]  # to whether it is right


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

    def word(self, plain: str, segmentations: Segmentations, given: Analysis | None = None) -> Word:
        """The candidates of a word: by its `given` analysis, by training, or else by the `segmentations`."""
        if given:
            return Word(plain, self._proposer.of(plain, {given.morphs: 1.0}, given.glosses))
        return Word(plain, self._proposer.of(plain, seen_morphs(self.lexicon, plain) or segmentations))

    def choose(
        self,
        sentences: Sequence[Sentence],
        words: Sequence[Sequence[Word]],
        task: Callable[[int, int], Task],
        *,
        context: bool,
    ) -> list[list[Analysis]]:
        """The analysis of each of the `words` of each of the `sentences`, in plain form.

        `task` takes the places of a sentence and of its token. Without `context`, each word is taken alone.
        """
        sentences = sentences if context else [sentence._replace(translation="") for sentence in sentences]
        lines = [Line.of(sentence, own, self.lexicon) for sentence, own in zip(sentences, words, strict=True)]
        if not any(words):
            return [[] for _ in lines]
        described = indexed(features.describe(lines, self.lexicon, self.templates), self.keys)
        values = iter(scores.scored(self.weights, described, context=context).tolist())
        return [
            [
                self._analysis(line, word, [next(values) for _ in word.candidates], task(i, j))
                for j, word in enumerate(line.words)
            ]
            for i, line in enumerate(lines)
        ]

    def _analysis(self, line: Line, word: Word, values: Sequence[float], task: Task) -> Analysis:
        (morphs, *_), glosses, clues = best(
            line, word, dict(zip(word.candidates, values, strict=True)), task, self.lexicon
        )
        confidence = 1 / (1 + math.exp(-float(np.dot(self.calibration[task], clues))))
        entries = [self.lexicon.entries.get(pair, Entry()) for pair in zip(morphs, glosses, strict=True)]
        roles, tags, numbers = zip(*entries, strict=True)
        labels = [each if any(each) and task != "morphs" else () for each in (glosses, tags, numbers)]
        return Analysis(
            word.plain,
            morphs,
            confidence,
            roles * all(roles),
            glosses=labels[0],
            tags=labels[1],
            homographs=labels[2],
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


def best(line: Line, word: Word, values: Mapping[Candidate, float], task: Task, lexicon: Lexicon) -> Choice:
    """The choice among the candidates of a token of `line`, which have these `values`."""
    top = max(value for candidate, value in values.items() if line.allows(candidate))
    odds = {c: math.exp(value - top) for c, value in values.items() if line.allows(c)}
    by_morphs: Counter[Morphs] = Counter()
    for candidate, each in odds.items():
        by_morphs[candidate.morphs] += each  # type: ignore[assignment]
    morphs = by_morphs.most_common(1)[0][0] if task == "morphs" else max(odds, key=odds.__getitem__).morphs
    chosen = max(
        (c for c in odds if c.morphs == morphs),
        key=lambda c: odds[c] * _UNKNOWN_WORTH ** c.glosses.count(UNKNOWN),
    )
    share = (by_morphs[morphs] if task == "morphs" else odds[chosen]) / by_morphs.total()
    return Choice(chosen, line.glosses(chosen), list(_clues(word, chosen, share, task, lexicon)))


def _clues(word: Word, chosen: Candidate, share: float, task: Task, lexicon: Lexicon) -> Iterator[float]:
    """The right analysis may be none of the candidates, which is likelier for rare words and morphs."""
    tokens = sum(lexicon.by_word.get(word.plain, {}).values())
    rarest = min(lexicon.morphs.get(morph, 0) for morph in chosen.morphs)
    yield from (1, math.log(share), -math.log(1.02 - share), tokens == 0, math.log1p(tokens))
    yield from (chosen.measures[0], 1 / (1 + rarest))
    yield task != "morphs" and (4 * (UNKNOWN in chosen.glosses) + any(g in BORROWED for g in chosen.glosses))

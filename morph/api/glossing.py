"""Analyses and glosses of words in their sentences."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from morph.api.segmenting import nbest, segment
from morph.data.analysis import Analysis
from morph.data.document import Document, Sentence, Token
from morph.data.orthography import Orthography
from morph.model import Model

if TYPE_CHECKING:
    from morph.context.choosing import Context
    from morph.context.lattice import Word

SEGMENTATIONS = 6  # of a new word, among which its sentence chooses
_AT_ONCE = 20_000  # tokens
_REMEMBERED = 200_000  # words

_Key = tuple[str, Analysis | None]  # a word as typed, and the morphs that it was given


def gloss(model: Model, document: Document, *, context: bool = True) -> Document:
    """Fills in the morphs and glosses that a document lacks, and leaves all else as it was.

    Args:
        model: What `train`, `induce` or `load` gave. It glosses only if its training data had glosses.
        document: What `read_document` gave. Morphs that a person gave are kept, and only glossed.
        context: Whether a word's neighbours and its sentence's translation count.

    Returns:
        The document, in which each token that lacked something has a `guess`.
    """

    def filled(token: Token, guess: Analysis) -> Token:
        own = token.analysis
        is_whole = own and (not model.has_glosses or (all(own.glosses) if own.glosses else token.gloss))
        return token if is_whole or token.locked else token._replace(guess=guess)

    found = InContext(model, glosses=True, context=context).analyse(document.sentences)
    sentences = [
        s._replace(tokens=list(map(filled, s.tokens, own)))
        for s, own in zip(document.sentences, found, strict=True)
    ]
    return dataclasses.replace(document, sentences=sentences)


@dataclasses.dataclass(frozen=True)
class InContext:
    """Analyses the tokens of sentences. It remembers its words, so that a long text costs less."""

    model: Model
    glosses: bool  # whether they are wanted too
    context: bool = True
    beam: int | None = None
    _words: dict[_Key, "Word"] = dataclasses.field(default_factory=dict)
    _proposed: dict[str, list[Analysis]] = dataclasses.field(default_factory=dict)  # by the segmenter
    _typed: dict[tuple[str, Analysis], Analysis] = dataclasses.field(default_factory=dict)

    def analyse(self, sentences: Sequence[Sentence]) -> Iterator[list[Analysis]]:
        """The analysis of each token of each of `sentences`."""
        ends = itertools.accumulate(len(sentence.tokens) for sentence in sentences)
        for _, group in itertools.groupby(zip(ends, sentences, strict=True), lambda e: e[0] // _AT_ONCE):
            own = [sentence for _, sentence in group]
            yield from self._chosen(self.model.context, own) if self.model.context else self._alone(own)

    def _alone(self, sentences: Sequence[Sentence]) -> list[list[Analysis]]:
        words = [token.word for sentence in sentences for token in sentence.tokens if not token.analysis]
        found = iter(segment(self.model, words, beam=self.beam))
        return [[token.analysis or next(found) for token in sentence.tokens] for sentence in sentences]

    def _chosen(self, context: "Context", sentences: Sequence[Sentence]) -> list[list[Analysis]]:
        keys = [
            [(t.word, t.analysis and t.analysis._replace(scores=None)) for t in s.tokens] for s in sentences
        ]
        self._look_up(context, dict.fromkeys(itertools.chain(*keys)))
        words = [list(map(self._words.__getitem__, own)) for own in keys]
        chosen = context.choose(sentences, words, context=self.context)
        return [
            [self._as_typed(context, *each) for each in zip(sentence.tokens, own, strict=True)]
            for sentence, own in zip(sentences, chosen, strict=True)
        ]

    def _look_up(self, context: "Context", keys: Iterable[_Key]) -> None:
        if len(self._words) + len(self._typed) > _REMEMBERED:
            for known in (self._words, self._proposed, self._typed):
                known.clear()
        orthography = self.model.orthography
        plain = {key: orthography.plain(key[0]) or key[0] for key in keys if key not in self._words}
        bare = {word for (_, given), word in plain.items() if not given}
        new = sorted(w for w in bare if w not in context.lexicon.by_word and w not in self._proposed)
        self._proposed.update(
            zip(
                new, nbest(self.model, new, SEGMENTATIONS if self.glosses else 1, beam=self.beam), strict=True
            )
        )
        for (typed, given), word in plain.items():
            proposed = {a.morphs: a.confidence or 0 for a in self._proposed.get(word, ())}
            own = given and plain_analysis(orthography, given)
            self._words[typed, given] = context.word(word, proposed, own, glosses=self.glosses)

    def _as_typed(self, context: "Context", token: Token, choice: tuple[Analysis, float]) -> Analysis:
        analysis, confidence = choice
        if own := token.analysis:
            names = ("glosses", "tags", "homographs")
            labels: dict = {name: _filled(getattr(own, name), getattr(analysis, name)) for name in names}
            return own._replace(confidence=confidence, **labels)
        if not (typed := self._typed.get((token.word, analysis))):
            known = self._proposed.get(analysis.word) or context.lexicon.by_word[analysis.word]
            alike = next(each for each in known if each.morphs == analysis.morphs)
            whole = alike._replace(
                roles=alike.roles or analysis.roles,
                glosses=analysis.glosses,
                tags=analysis.tags,
                homographs=analysis.homographs,
            )
            typed = self._typed[token.word, analysis] = self.model.orthography.as_typed(token.word, whole)
        return typed._replace(confidence=confidence)


def _filled(given: Sequence[str], guessed: Sequence[str]) -> tuple[str, ...]:
    return tuple(own or guess for own, guess in itertools.zip_longest(given, guessed, fillvalue=""))


def plain_analysis(orthography: Orthography, analysis: Analysis) -> Analysis:
    """`analysis` as a lexicon of texts holds it: in plain form, and with only what a person wrote."""
    return orthography.plain_analysis(
        analysis._replace(confidence=None, scores=None, alternatives=(), boundaries=())
    )

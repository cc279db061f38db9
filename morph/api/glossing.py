"""Analyses and glosses of words in their sentences."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from morph.api.segmenting import nbest, segment
from morph.data.analysis import Analysis
from morph.data.document import Document, Sentence, Token
from morph.data.orthography import Orthography
from morph.model import Model

if TYPE_CHECKING:
    from morph.context.choosing import Task

SEGMENTATIONS = 6  # of a new word, among which its sentence chooses
_AT_ONCE = 20_000  # tokens


def gloss(model: Model, document: Document, *, context: bool = True) -> Document:
    """Fills in the morphs and glosses that a document lacks, and leaves all else as it was.

    Args:
        model: What `train`, `induce` or `load` gave. It glosses only if its training data had glosses.
        document: What `read_document` gave. Morphs that a person gave are kept, and only glossed.
        context: Whether a word's neighbours and its sentence's translation count.

    Returns:
        The document, in which each token that lacked something has a `guess`.
    """
    glosses = bool(model.context and model.context.lexicon.is_glossed)

    def filled(token: Token, guess: Analysis) -> Token:
        own = token.analysis
        is_whole = own and (not glosses or (all(own.glosses) if own.glosses else token.gloss))
        return token if is_whole or token.locked else token._replace(guess=guess)

    found = in_context(model, document.sentences, glosses=True, context=context)
    sentences = [
        s._replace(tokens=list(map(filled, s.tokens, own)))
        for s, own in zip(document.sentences, found, strict=True)
    ]
    return dataclasses.replace(document, sentences=sentences)


def in_context(
    model: Model, sentences: Sequence[Sentence], *, glosses: bool, context: bool = True
) -> Iterator[list[Analysis]]:
    """The analysis of each token of each of `sentences`; with `glosses`, its likeliest glosses too."""
    ends = itertools.accumulate(len(sentence.tokens) for sentence in sentences)
    for _, group in itertools.groupby(zip(ends, sentences, strict=True), lambda each: each[0] // _AT_ONCE):
        yield from _chosen(model, [sentence for _, sentence in group], glosses, context)


def _chosen(
    model: Model, sentences: Sequence[Sentence], glosses: bool, context: bool
) -> list[list[Analysis]]:
    orthography, tokens = model.orthography, [token for sentence in sentences for token in sentence.tokens]
    if not model.context:
        found = iter(segment(model, [token.word for token in tokens if not token.analysis]))
        return [[token.analysis or next(found) for token in sentence.tokens] for sentence in sentences]
    plain = {word: orthography.plain(word) or word for word in {token.word for token in tokens}}
    lacking = sorted({plain[t.word] for t in tokens if not t.analysis} - model.context.lexicon.by_word.keys())
    proposed = dict(zip(lacking, nbest(model, lacking, SEGMENTATIONS), strict=True))
    keys = [
        [(plain[t.word], t.analysis and plain_analysis(orthography, t.analysis)) for t in s.tokens]
        for s in sentences
    ]
    words = {
        (word, given): model.context.word(
            word, {a.morphs: a.confidence or 0 for a in proposed.get(word, ())}, given
        )
        for word, given in set(itertools.chain(*keys))
    }

    def task(line: int, place: int) -> "Task":
        return "morphs" if not glosses else "glosses" if sentences[line].tokens[place].analysis else "both"

    def as_typed(token: Token, analysis: Analysis) -> Analysis:
        if own := token.analysis:
            kept = {
                name: _filled(getattr(own, name), getattr(analysis, name))
                for name in ("glosses", "tags", "homographs")
            }
            return own._replace(confidence=analysis.confidence, **kept)  # type: ignore[arg-type]
        known = proposed.get(analysis.word) or model.context.lexicon.by_word[analysis.word]  # type: ignore[union-attr]
        alike = next(each for each in known if each.morphs == analysis.morphs)
        analysis = analysis._replace(
            roles=alike.roles or analysis.roles, marks=alike.marks, scores=alike.scores
        )
        return orthography.as_typed(token.word, analysis)

    chosen = model.context.choose(
        sentences, [[words[key] for key in own] for own in keys], task, context=context
    )
    return [
        list(map(as_typed, sentence.tokens, own)) for sentence, own in zip(sentences, chosen, strict=True)
    ]


def _filled(given: Sequence[str], guessed: Sequence[str]) -> tuple[str, ...]:
    return tuple(own or guess for own, guess in itertools.zip_longest(given, guessed, fillvalue=""))


def plain_analysis(orthography: Orthography, analysis: Analysis) -> Analysis:
    """`analysis` as a lexicon of texts holds it: in plain form, and with only what a person wrote."""
    return orthography.plain_analysis(
        analysis._replace(confidence=None, scores=None, alternatives=(), boundaries=())
    )

"""A document as one HTML page of aligned glosses, which needs no other file and runs no script."""

from pathlib import PurePath
from typing import NamedTuple

from morph.data import leipzig
from morph.data.document import Document, Token
from morph.formats import guesses, pages

_SURE, _LIKELY = 0.9, 0.5  # the least confidence for no shade, and for the lighter one


class _Morph(NamedTuple):
    form: str  # with the mark before it
    gloss: str
    tag: str


class _Word(NamedTuple):
    text: str
    morphs: list[_Morph]
    guessed: str = ""  # "morphs", "labels" or nothing
    shade: str = ""
    confidence: float | None = None


def written(document: Document) -> str:
    sentences = [(each, [_word(*piece) for piece in each.pieces()]) for each in document.sentences]
    words = [word for _, own in sentences for word in own]
    return pages.template("morph.formats.writers").render(
        title=PurePath(document.source).name,
        sentences=[each for each in sentences if each[1]],
        size=sum(len(sentence.tokens) for sentence in document.sentences),
        guessed=sum(bool(word.guessed) for word in words),
        shaded=sum(bool(word.shade) for word in words),
        sure=_SURE,
        likely=_LIKELY,
    )


def _word(text: str, token: Token | None) -> _Word:
    if not token or not (analysis := guesses.shown(token)):
        return _Word(text, [_Morph("", token.gloss, token.tag)] if token else [])
    marks = ["", *(mark if mark in "=~" else "-" for mark in leipzig.marks_of(analysis))]
    labels = (guesses.labels(analysis, kind, len(analysis.morphs)) for kind in guesses.LABELS)
    morphs = [
        _Morph(mark + form, gloss and mark + gloss, tag)
        for mark, form, gloss, tag in zip(marks, analysis.morphs, *labels, strict=False)
    ]
    if not guesses.mark_of(token):
        return _Word(text, morphs)
    confidence = analysis.confidence
    shade = (
        ""
        if (confidence or 0) >= _SURE
        else "doubtful"
        if confidence is None or confidence >= _LIKELY
        else "unlikely"
    )
    return _Word(text, morphs, "labels" if token.analysis else "morphs", shade, confidence)

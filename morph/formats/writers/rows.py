"""A document as a table or as JSON Lines, with a row for each token."""

from collections.abc import Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.document import Sentence
from morph.formats import guesses, json_lines
from morph.formats.table import cells

_HEADER = ("word", "morphs", "gloss", "pos", "confidence")


def written(sentences: Sequence[Sentence], ending: str) -> str:
    if ending == ".jsonl":
        return "".join(f"{json_lines.written(analysis)}\n" for analysis in _analyses(sentences))
    header = cells.header(_HEADER, ending) or cells.written(_HEADER, ending)
    return header + "".join(cells.written(_row(analysis), ending) for analysis in _analyses(sentences))


def _analyses(sentences: Sequence[Sentence]) -> Iterator[Analysis]:
    for sentence in sentences:
        yield from ((guesses.shown(t) or Analysis(t.word, ()))._replace(word=t.word) for t in sentence.tokens)


def _row(analysis: Analysis) -> list[str]:
    labels = (
        " ".join(".".join(label.split()) or guesses.NO_LABEL for label in each)
        for each in (analysis.glosses, analysis.tags)
    )
    confidence = "" if analysis.confidence is None else f"{analysis.confidence:.4f}"
    texts = (analysis.word, " ".join(analysis.morphs), *labels, confidence)
    return [" ".join(text.split()) for text in texts]

"""Fills in the morphs and glosses that a document or a plain text lacks, and marks each guess as one.

    morph gloss --workdir=runs/a --input=story.flextext --output=story-glossed.flextext
    morph gloss --workdir=runs/a --input=story.txt --output=story.html
    morph gloss --workdir=runs/a --input=story.eaf --output=review.xlsx

What a person wrote is kept, and neither the input nor an earlier text is overwritten.
"""

import logging
from dataclasses import dataclass
from pathlib import Path

import morph
from morph.cli import sheets
from morph.cli.loading import ModelFlags
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import setting
from morph.config.gloss import GlossConfig
from morph.data.document import Document, without_analyses
from morph.errors import UserError
from morph.formats import ending_of, guesses
from morph.formats.config import ReadConfig
from morph.formats.reading import read_document
from morph.formats.writing import ROWS, check_writable, write_document

_DOUBTFUL = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class GlossFlags(ModelFlags):
    input: str = setting("-", "An interlinear text or a plain one; - is standard input.")
    output: str = setting(
        "-",
        "Where to write; - is standard output. It has the input's format, unless it ends in .flextext, "
        ".html, .tsv, .csv, .jsonl, or .xlsx for a sheet to tick and correct.",
    )
    language: str = setting("qaa", "In a new .flextext, the code of the text's writing system.")
    gloss_language: str = setting("en", "In a new .flextext, the code of the glosses' writing system.")


FLAGS = (GlossFlags, GlossConfig, ReadConfig, Hardware)


def run(flags: GlossFlags, config: GlossConfig, reading: ReadConfig, hardware: Hardware) -> None:
    ending = ending_of(flags.output)
    is_result = ending in (*ROWS, ".html")  # and not a text that a person goes on with
    if config.redo != "nothing" and not is_result:
        raise UserError(f"--redo would replace a person's work; write it as {', '.join(ROWS)} or .html.")
    document = _given(read_document(flags.input, reading), config, reading)

    def glossed() -> tuple["morph.Model", Document]:
        start_jax(hardware, quiet=True)
        model = flags.load(flags.output)
        result = morph.gloss(model, document, context=config.context)
        if ending == ".xlsx" and not _confidences(result):
            raise UserError(f"{document.source} lacks nothing, so there is nothing to review.")
        return model, result

    if ending == ".xlsx":
        from morph.output.review import rows_of_document

        sheets.write(Path(flags.output), lambda: rows_of_document(*glossed()))
        return
    check_writable(document, flags.output)
    if not is_result and flags.output != "-" and Path(flags.output).is_file():
        raise UserError(f"{flags.output} exists, and may hold corrections; choose another name.")
    model, result = glossed()
    write_document(result, flags.output, language=flags.language, gloss_language=flags.gloss_language)
    _report(model, result)


def _given(document: Document, config: GlossConfig, reading: ReadConfig) -> Document:
    """What the model is to see of `document`."""
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    if not tokens:
        raise UserError(f"{document.source} has no words.")
    if any(token.analysis for token in tokens):
        is_redone = config.redo != "nothing"
        return without_analyses(document, keep_morphs=config.redo == "glosses") if is_redone else document
    if config.redo != "nothing":
        raise UserError(f"{document.source} has no analyses to guess anew; drop --redo.")
    if document.format == "table" and reading.format == "auto" and not reading.word_column:
        raise UserError(
            f"{document.source} has columns. If it is running text, give --format=text; "
            "if one column has words, give --word_column."
        )
    return document


def _confidences(document: Document) -> list[float]:
    tokens = (token for sentence in document.sentences for token in sentence.tokens)
    return [token.guess.confidence or 0 for token in tokens if token.guess and guesses.mark_of(token)]


def _report(model: "morph.Model", document: Document) -> None:
    sure, tokens = _confidences(document), sum(len(sentence.tokens) for sentence in document.sentences)
    doubtful = sum(confidence < _DOUBTFUL for confidence in sure)
    log.info(
        "Guessed for %d of %d tokens; %d guesses are more likely wrong than right.",
        len(sure),
        tokens,
        doubtful,
    )
    if not model.has_glosses:
        log.info("This model learned no glosses, so it gave morphs alone.")

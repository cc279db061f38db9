"""Fills in the morphs and glosses that a document or a plain text lacks, and marks each guess as one.

    morph gloss --workdir=runs/a --input=story.flextext --output=story-glossed.flextext
    morph gloss --workdir=runs/a --input=story.txt --output=story.html
    morph gloss --workdir=runs/a --input=story.eaf --output=review.xlsx

What a person wrote is kept, and the input is never overwritten.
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
    if config.redo != "nothing" and ending not in (*ROWS, ".html"):
        raise UserError(f"--redo would replace a person's work; write it as {', '.join(ROWS)} or .html.")
    document = read_document(flags.input, reading)
    if not any(sentence.tokens for sentence in document.sentences):
        raise UserError(f"{document.source} has no words.")
    if config.redo != "nothing":
        document = without_analyses(document, keep_morphs=config.redo == "glosses")

    def glossed() -> tuple["morph.Model", Document]:
        start_jax(hardware, quiet=True)
        model = flags.load(flags.output)
        return model, morph.gloss(model, document, context=config.context)

    if ending == ".xlsx":
        from morph.output.review import rows_of_document

        sheets.write(Path(flags.output), lambda: rows_of_document(*glossed()))
        return
    check_writable(document, flags.output)
    model, result = glossed()
    write_document(result, flags.output, language=flags.language, gloss_language=flags.gloss_language)
    _report(model, result)


def _report(model: "morph.Model", document: Document) -> None:
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    sure = [token.guess.confidence or 0 for token in tokens if token.guess and guesses.mark_of(token)]
    doubtful = sum(confidence < _DOUBTFUL for confidence in sure)
    log.info("Guessed for %d of %d tokens; %d guesses are doubtful.", len(sure), len(tokens), doubtful)
    if not model.has_glosses:
        log.info("This model learned no glosses, so it gave morphs alone.")

"""Learns to segment from a bare word list or text, with adaptor grammars.

morph induce --data=words.txt --workdir=runs/a
morph induce --data=words.txt --workdir=runs/a --questions=sheet.csv
morph induce --data=words.txt --workdir=runs/a --annotations=sheet.csv
morph induce --data=wordfreq:fi:20000 --workdir=runs/fi --grammar=PrStSu+SM --setting=cascaded
"""

import logging
from dataclasses import dataclass
from pathlib import Path

import morph
from morph.cli import sheets
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import REQUIRED, Settings, setting
from morph.config.induce import CONSENSUS, InduceConfig
from morph.errors import UserError
from morph.formats.affixes import read_affixes
from morph.formats.config import ReadConfig
from morph.formats.reading import read_analysed, read_words

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Paths(Settings):
    data: tuple[str, ...] = setting(
        REQUIRED, "A word list or text, or a name like wordfreq:fi.", repeated=True
    )
    workdir: str = setting(REQUIRED, "The run's folder. The same command resumes there.")
    affixes: str | None = setting(
        None, 'Known affixes: "un-" and "-ing", or sections such as ###SUFFIXES###.'
    )
    affixes_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")
    annotations: str | None = setting(
        None, "Analysed words, or a corrected sheet. Ten already show how finely to cut."
    )
    annotations_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")
    questions: str | None = setting(
        None, "A new .csv, .tsv or .xlsx file, for the 20 words whose correction would teach the model most."
    )


FLAGS = (Paths, InduceConfig, ReadConfig, Hardware)


def run(paths: Paths, config: InduceConfig, reading: ReadConfig, hardware: Hardware) -> None:
    """Reads the files in `paths` as `reading` says, and induces a model with `config` on `hardware`."""
    if paths.questions:
        if config.grammar != CONSENSUS:
            raise UserError("--questions belongs to the default model; drop it, or drop --grammar.")
        sheets.check_for_questions(Path(paths.questions))
    words, annotations = read_words(paths.data, reading), morph.Corpus()
    if paths.annotations:
        own = ReadConfig(encoding=paths.annotations_encoding)
        annotations = read_analysed(paths.annotations, own, flag="annotations_encoding")
    start_jax(hardware)
    affixes = read_affixes(paths.affixes, paths.affixes_encoding) if paths.affixes else []
    model = morph.induce(words, config, affixes=affixes, annotations=annotations, workdir=paths.workdir)
    log.info('The model is in %s; "morph segment" uses it, and "morph inspect" shows it.', paths.workdir)
    if paths.questions:
        sheets.write_questions(Path(paths.questions), model)
    elif config.grammar == CONSENSUS and not paths.annotations:
        log.info("A few examples would improve it: add --questions=sheet.csv for 20 words to correct.")

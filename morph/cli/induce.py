"""Learns to segment from a bare word list or text, with adaptor grammars.

morph induce --data=words.txt --workdir=runs/a
morph induce --data=wordfreq:fi:20000 --workdir=runs/fi --grammar=PrStSu+SM --setting=cascaded
"""

import logging
from dataclasses import dataclass

import morph
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import REQUIRED, Settings, setting
from morph.config.induce import InduceConfig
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
    annotations: str | None = setting(None, "Analysed words, which are held to their boundaries.")
    annotations_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")


FLAGS = (Paths, InduceConfig, ReadConfig, Hardware)


def run(paths: Paths, config: InduceConfig, reading: ReadConfig, hardware: Hardware) -> None:
    """Reads the files in `paths` as `reading` says, and induces a model with `config` on `hardware`."""
    words, annotations = read_words(paths.data, reading), morph.Corpus()
    if paths.annotations:
        own = ReadConfig(encoding=paths.annotations_encoding)
        annotations = read_analysed(paths.annotations, own, flag="annotations_encoding")
    start_jax(hardware)
    affixes = read_affixes(paths.affixes, paths.affixes_encoding) if paths.affixes else []
    morph.induce(words, config, affixes=affixes, annotations=annotations, workdir=paths.workdir)
    log.info('The model is in %s; "morph segment" uses it, and "morph inspect" shows it.', paths.workdir)

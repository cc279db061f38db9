"""Learns to segment from analysed words.

morph train --data=train.tsv --workdir=runs/a
morph train --data=train.tsv --word_list=wordfreq:en --workdir=runs/b
morph train --data=mine.tsv --start_from=en --workdir=runs/c
morph train --data=train.tsv --dev=dev.tsv --model=ced_lm --workdir=runs/paper
morph train --data=train.tsv --model=mine:Network --workdir=runs/mine

A flag that the model has no use for is refused. With --model=module:name, --help lists its own flags too.
"""

import dataclasses
import logging

import morph
from morph.cli.runs import Hardware, start_jax
from morph.config.fields import REQUIRED, Settings, setting
from morph.config.train import TrainConfig
from morph.formats.config import ReadConfig
from morph.formats.reading import read_analysed, read_words

log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Paths(Settings):
    data: tuple[str, ...] = setting(
        REQUIRED, "Analysed words, or a name like cotterell2016:english/train0.", repeated=True
    )
    workdir: str = setting(REQUIRED, "The run's folder. The same command resumes there.")
    dev: str | None = setting(None, "Analysed words to tune on. Without it, some of --data are held out.")
    dev_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")
    word_list: str | None = setting(
        None, "Words of the language, or a name like wordfreq:en, for the tagger."
    )
    word_list_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")
    derivations: str | None = setting(None, "A dictionary's shallow analyses, such as un- happy -ness.")
    derivations_encoding: str | None = setting(None, "Their encoding, if it is not Unicode.")
    start_from: str | None = setting(None, "A tagger to go on from: a name like en, a file or a run.")
    network_from: str | None = setting(None, "A finished run on the same data, whose networks to use.")


FLAGS = (Paths, TrainConfig, ReadConfig, Hardware)


def run(paths: Paths, config: TrainConfig, reading: ReadConfig, hardware: Hardware) -> None:
    """Reads the files in `paths` as `reading` says, and trains a model with `config` on `hardware`."""
    corpus, dev, words = read_analysed(paths.data, reading), morph.Corpus(), morph.Corpus()
    if paths.dev:
        laid_out_alike = dataclasses.replace(reading, encoding=paths.dev_encoding)
        dev = read_analysed(paths.dev, laid_out_alike, flag="dev_encoding")
    if paths.word_list:
        own = ReadConfig(encoding=paths.word_list_encoding)
        words = read_words(paths.word_list, own, flag="word_list_encoding")
    derivations = morph.Corpus()
    if paths.derivations:
        own = ReadConfig(encoding=paths.derivations_encoding)
        derivations = read_analysed(paths.derivations, own, flag="derivations_encoding")
    start_jax(hardware)
    morph.train(
        corpus,
        config,
        dev=dev,
        word_list=words,
        derivations=derivations,
        workdir=paths.workdir,
        network_from=paths.network_from,
        start_from=paths.start_from,
    )
    log.info('The model is in %s; "morph segment" uses it, and "morph inspect" shows it.', paths.workdir)

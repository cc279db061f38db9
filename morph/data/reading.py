"""The one reader, which every verb shares."""

import dataclasses
import itertools
import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from morph.config.read import ReadConfig
from morph.data import files, layouts
from morph.data.analysis import Analysis, Corpus
from morph.data.collecting import Need, collect
from morph.data.formats.entries import Entry, Gap, Sentence, Word
from morph.data.orthography import Orthography
from morph.data.text import WORD
from morph.errors import UserError

log = logging.getLogger(__name__)

Source = str | os.PathLike[str]  # a path, a named data set, or "-" for standard input
Sources = Source | Sequence[Source]

_DEFAULT = ReadConfig()
_BLOCK = 8192  # words


def read(
    source: Sources, config: ReadConfig = _DEFAULT, *, flag: str = "encoding", **overrides: Any
) -> Corpus:
    """Reads files or named data sets into one corpus. `overrides` are fields of `ReadConfig`.

    `flag` is the flag that an encoding error tells the user to give.
    """
    return _merged(_corpora(source, dataclasses.replace(config, **overrides), flag, "anything"))


def read_analysed(source: Sources, config: ReadConfig = _DEFAULT, *, flag: str = "encoding") -> Corpus:
    """Like `read`, for a caller that will learn from the analyses, and so must have some."""
    corpus = _nonempty(_corpora(source, config, flag, "analyses"))
    if corpus:
        return corpus
    if corpus.format == "review":
        raise UserError(f"{corpus.source} has no ticked or corrected row; put an x in the column ok.")
    raise UserError(
        f"{corpus.source} has no analyses; expected word<TAB>morphemes. "
        'For a plain word list, use "morph induce".'
    )


def read_words(source: Sources, config: ReadConfig = _DEFAULT, *, flag: str = "encoding") -> Corpus:
    """Like `read`, for a caller that wants only the corpus's `words`, and must have some."""
    corpus = _nonempty(_corpora(source, config, flag, "words"))
    if corpus:
        log.info("The analyses in %s were not used, only the words.", corpus.source)
    return corpus


def word_blocks(source: Source | None, config: ReadConfig = _DEFAULT) -> Iterator[list[str]]:
    """The words of `source` as typed and in order, a few at a time; "" stands for a blank line.

    On standard input nothing is guessed unless `config` asks for it, and a word comes as soon as its line.
    """
    name = "-" if source is None else os.fspath(source)
    if name == "-" and dataclasses.replace(config, encoding=None) == _DEFAULT:
        for block in files.text(name, config.encoding):
            yield [line.partition("\t")[0].strip() for line in files.split_lines(block)]
        return
    reading = layouts.open_source(name, config, "encoding")
    words: Iterator[str] = (each.word for each in reading.entries if isinstance(each, Analysis | Word | Gap))
    if config.format == "text":
        words = (word for line in words for word in WORD.findall(line) if word)
    elif reading.format == "text":
        log.warning("%s looks like running text, for which there is --text.", files.name_of(name))
    elif reading.format != "words" or reading.detail:
        log.info("Taking the words of %s, read as %s.", files.name_of(name), reading)
    while batch := list(itertools.islice(words, _BLOCK)):
        yield [word if word.isprintable() else " ".join(word.split()) for word in batch]


def read_in_context(source: Source, config: ReadConfig = _DEFAULT) -> tuple[Corpus, list[str]]:
    """Like `read_words`, with the lines of running or interlinear text, composed as the words are."""
    name, sentences = os.fspath(source), []
    reading = layouts.open_source(name, config, "encoding")

    def noted(entry: Entry) -> Entry:
        if isinstance(entry, Sentence) or (isinstance(entry, Word) and reading.format == "text"):
            sentences.append(unicodedata.normalize("NFC", entry[0]))
        return entry

    corpus = collect(reading._replace(entries=map(noted, reading.entries)), files.name_of(name), "words")
    return _nonempty([corpus]), sentences


def _corpora(source: Sources, config: ReadConfig, flag: str, need: Need) -> list[Corpus]:
    names = [os.fspath(each) for each in ([source] if isinstance(source, str | os.PathLike) else source)]
    return [collect(layouts.open_source(name, config, flag), files.name_of(name), need) for name in names]


def _nonempty(corpora: list[Corpus]) -> Corpus:
    for corpus in corpora or [Corpus()]:
        if not corpus and not corpus.unanalysed:
            raise UserError(f"{corpus.source} is empty: it has no words.")
    return _merged(corpora)


def _merged(corpora: list[Corpus]) -> Corpus:
    if len(corpora) == 1:
        return corpora[0]
    analyses = [analysis for corpus in corpora if corpus.format != "review" for analysis in corpus]
    unanalysed: Counter[str] = Counter()
    for corpus in corpora:
        unanalysed.update(corpus.unanalysed)
        if corpus.format == "review":
            analyses = _overridden(analyses, corpus)
    formats = dict.fromkeys(corpus.format for corpus in corpora)
    return Corpus(analyses, unanalysed, ", ".join(corpus.source for corpus in corpora), ", ".join(formats))


def _overridden(analyses: list[Analysis], review: Corpus) -> list[Analysis]:
    """A reviewed word replaces its other analyses, with or without a capital at the start of a sentence."""
    plain = Orthography.of({analysis.word for analysis in [*analyses, *review]}).plain
    reviewed = {plain(analysis.word) for analysis in review}
    kept = [analysis for analysis in analyses if plain(analysis.word) not in reviewed]
    if len(kept) < len(analyses):
        log.info("%s overrides %d analyses in the other files.", review.source, len(analyses) - len(kept))
    return [*kept, *review]

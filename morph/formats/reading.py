"""The one reader, which every verb shares."""

import codecs
import contextlib
import dataclasses
import gc
import itertools
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import webencodings

from morph.data import files, named
from morph.data.analysis import Analysis, Corpus
from morph.data.document import Document, Original, Sentence, Token
from morph.data.orthography import Orthography
from morph.data.words import WordDefinition
from morph.errors import UserError
from morph.formats import FORMATS, collecting, hunspell
from morph.formats.collecting import Collected
from morph.formats.config import ReadConfig
from morph.formats.entries import Correction, File, LeftOut, Need, Reading, Text

log = logging.getLogger(__name__)

Source = str | os.PathLike[str]  # a path, a named data set, or "-" for standard input
Sources = Source | Sequence[Source]

_DEFAULT = ReadConfig()
_BLOCK = 8192  # words


def read(
    source: Sources,
    config: ReadConfig = _DEFAULT,
    *,
    flag: str = "encoding",
    need: Need = "anything",
    **overrides: Any,
) -> Corpus:
    """Reads files or named data sets into one corpus. `overrides` are fields of `ReadConfig`.

    `flag` is the flag that an encoding error tells the user to give, and `need` says which faults matter.
    """
    parts = _collected(source, dataclasses.replace(config, **overrides), flag, need)
    for corpus, _, lack in parts:
        if lack and corpus.format == "table":
            log.warning("%s: only its words are read, since %s.", corpus.source, lack)
    return _merged(parts)


def read_document(source: Source, config: ReadConfig = _DEFAULT, **overrides: Any) -> Document:
    """Reads one file with all that it has: sentences, their tokens as written, glosses and translations."""
    name = os.fspath(source)
    config = dataclasses.replace(config, **overrides)
    if name.startswith(named.WORDFREQ):
        return collecting.document(_started(name, config, "anything", "encoding"), name)
    file = open_file(name, config, "anything", "encoding")
    file.data, copy = itertools.tee(file.data)
    document = collecting.document(_reading(file), file.name)
    data = b"".join(copy) if document.format in FORMATS and FORMATS[document.format].writer else b""
    path = None if name == "-" else file.path.absolute()
    as_read = [sentence._replace(tokens=list(sentence.tokens)) for sentence in document.sentences if data]
    original = Original(path, file.config, data, as_read)
    return dataclasses.replace(document, original=original)


def read_analysed(source: Sources, config: ReadConfig = _DEFAULT, *, flag: str = "encoding") -> Corpus:
    """Like `read`, for a caller that will learn from the analyses, and so must have some."""
    parts = _nonempty(_collected(source, config, flag, "analyses"))
    corpus = _merged(parts)
    for part, _, lack in parts:  # a table that may have been meant as analyses is never passed over
        if lack and not part and (not corpus or part.format == "table"):
            raise UserError(f"{part.source}: {lack}.")
    if not corpus:
        remedy = 'expected word<TAB>morphemes. For a plain word list, use "morph induce"'
        raise UserError(f"{corpus.source} has no analyses; {remedy}.")
    return corpus


def read_words(source: Sources, config: ReadConfig = _DEFAULT, *, flag: str = "encoding") -> Corpus:
    """Like `read`, for a caller that wants only the corpus's `words`, and must have some."""
    corpus = _merged(_nonempty(_collected(source, config, flag, "words")))
    if corpus:
        log.info("The analyses in %s were not used, only the words.", corpus.source)
    return corpus


def read_in_context(source: Source, config: ReadConfig = _DEFAULT) -> tuple[Corpus, list[str]]:
    """Like `read_words`, with the lines of running or interlinear text."""
    reading = _started(name := os.fspath(source), config, "words", "encoding")
    entries = list(reading.entries)
    [(corpus, _, _)] = _nonempty([collecting.collect(reading._replace(entries=entries), files.name_of(name))])
    return corpus, [entry.text for entry in entries if isinstance(entry, Sentence | Text)]


def word_blocks(
    source: Source | None, config: ReadConfig = _DEFAULT, definition: WordDefinition | None = None
) -> Iterator[list[str]]:
    """The words of `source` as typed and in order, a few at a time; "" stands for a blank line.

    On standard input nothing is guessed unless `config` asks for it, and a word comes as soon as its line.
    `definition` finds the words of a text.
    """
    name = "-" if source is None else os.fspath(source)
    if name == "-" and dataclasses.replace(config, encoding=None) == _DEFAULT:
        for block in files.text(name, config.encoding):
            yield [line.partition("\t")[0].strip() for line in files.split_lines(block)]
        return
    reading = _started(name, config, "stream", "encoding")
    whole_lines = reading.format == "text" and config.format == "auto"
    if whole_lines:
        log.warning("%s looks like running text, for which there is --text.", files.name_of(name))
    elif reading.format != "words" or reading.detail:
        log.info("Taking the words of %s, read as %s.", files.name_of(name), reading)
    words = _typed_words(reading, None if whole_lines else definition or WordDefinition())
    while batch := list(itertools.islice(words, _BLOCK)):
        yield [word if word.isprintable() else " ".join(word.split()) for word in batch]


def running_text(source: str, config: ReadConfig = _DEFAULT, *, keep_mark: bool = False) -> Iterator[str]:
    """Runs of whole lines, as soon as they have arrived; with `keep_mark`, after any byte-order mark.

    A file in a structured format is refused, unless `config` says that it is text.
    """
    file = open_file(source, config, "stream", "encoding")
    # A pipe may be waiting for its answer, so only what has already come is looked at.
    start = webencodings.decode(file.start, "utf-8")[0]
    first = dataclasses.replace(file, config=_DEFAULT, data=iter([start.replace("\0", "").encode()]))
    for name, format in FORMATS.items():
        if format.structured and (
            config.format == name or (config.format == "auto" and format.load().recognise(first))
        ):
            remedy = "drop --text to segment its words, or give --format=text if it is plain text"
            raise UserError(f"{file.name} is in the format {name}, which --text would damage; {remedy}.")
    if keep_mark and file.start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield "\ufeff"
    yield from files.blocks(file.data, file.name, file.config.encoding, "encoding")


def _typed_words(reading: Reading, definition: WordDefinition | None) -> Iterator[str]:
    left_out: Counter[str] = Counter()
    for entry in reading.entries:
        if isinstance(entry, str):
            yield entry
        elif isinstance(entry, Token | Analysis):
            yield entry.word
        elif isinstance(entry, Sentence):
            yield from (token.word for token in entry.tokens)
        elif isinstance(entry, Text) and definition:
            runs = definition.runs(entry.text)
            yield from (run for _, run, is_word in runs if is_word)
            left_out[collecting.NO_WORDS] += sum(not is_word for *_, is_word in runs)
        elif isinstance(entry, Text):
            yield " ".join(entry.text.split())
        elif isinstance(entry, LeftOut):
            left_out[entry.what] += entry.number
    if note := collecting.left_out_text(LeftOut(what, 0, number) for what, number in left_out.items()):
        log.info("%s", note.strip())


def open_file(source: str, config: ReadConfig, need: Need, flag: str) -> File:
    """Opens a file, a folder, standard input or a named set. `flag` is named in an encoding error."""
    path = Path(named.fetch(source))
    start, data = (
        (b"", iter(())) if source != "-" and path.is_dir() else files.peek("-" if source == "-" else path)
    )
    file = File(files.name_of(source), path, config, need, flag, start, data)
    encoding = config.encoding or named.encoding_of(source) or hunspell.declared_encoding(file)
    return dataclasses.replace(file, config=dataclasses.replace(config, encoding=encoding))


def _started(source: str, config: ReadConfig, need: Need, flag: str) -> Reading:
    if source.startswith(named.WORDFREQ):
        return Reading("wordfreq", (Token(word, None, n) for word, n in named.frequent_words(source).items()))
    return _reading(open_file(source, config, need, flag))


def _reading(file: File) -> Reading:
    if file.config.format != "auto" and not file.path.is_dir():
        return FORMATS[file.config.format].load().read(file)
    modules = (format.load() for format in FORMATS.values())
    return next(module for module in modules if module.recognise(file)).read(file)


def _collected(source: Sources, config: ReadConfig, flag: str, need: Need) -> list[Collected]:
    names = [os.fspath(each) for each in ([source] if isinstance(source, str | os.PathLike) else source)]
    with _uncollected():
        return [collecting.collect(_started(name, config, need, flag), files.name_of(name)) for name in names]


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Rows and analyses hold no cycles, and looking for them would take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _nonempty(parts: list[Collected]) -> list[Collected]:
    for corpus in [part.corpus for part in parts] or [Corpus()]:
        if not corpus and not corpus.unanalysed:
            raise UserError(f"{corpus.source} is empty: it has no words.")
    return parts


def _merged(parts: Sequence[Collected]) -> Corpus:
    corpora = [part.corpus for part in parts]
    if len(corpora) == 1:
        return corpora[0]
    analyses = [analysis for corpus in corpora if corpus.format != "review" for analysis in corpus]
    unanalysed: Counter[str] = Counter()
    for corpus, corrections, _ in parts:
        unanalysed.update(corpus.unanalysed)
        if corpus.format == "review":
            analyses = [*_corrected(analyses, corrections, corpus.source), *corpus]
    source, formats = (
        ", ".join(c.source for c in corpora),
        ", ".join(dict.fromkeys(c.format for c in corpora)),
    )
    sentences = [sentence for corpus in corpora for sentence in corpus.sentences]
    texts = [sentence for corpus in corpora for sentence in corpus.texts]
    return Corpus(analyses, unanalysed, source, formats, sentences, texts, any(c.casefolded for c in corpora))


def _corrected(analyses: list[Analysis], corrections: Sequence[Correction], source: str) -> list[Analysis]:
    """A correction replaces its word's analysis; of a homograph, only the reading that it rejects."""
    plain = Orthography.of({a.word for a in [*analyses, *(right for _, right in corrections)]}).plain
    by_word = {plain(right.word): (tuple(map(plain, wrong.morphs)), right) for wrong, right in corrections}
    readings = defaultdict(set)
    for analysis in analyses:
        if plain(analysis.word) in by_word:
            readings[plain(analysis.word)].add(tuple(map(plain, analysis.morphs)))
    kept, changed = [], 0
    for analysis in analyses:
        word = plain(analysis.word)
        if word not in by_word or (analysis.glosses and analysis.morphs == by_word[word][1].morphs):
            kept.append(analysis)
        elif len(readings[word]) > 1:
            wrong, right = by_word[word]
            kept.append(right if tuple(map(plain, analysis.morphs)) == wrong else analysis)
            changed += kept[-1] is right
    if changed := changed + len(analyses) - len(kept):
        log.info("%s overrides %d analyses in the other files.", source, changed)
    return kept

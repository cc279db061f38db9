"""Recognises a file's layout from its start. The order of the rules here is that of docs/formats.md."""

import dataclasses
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import webencodings

from morph.config.read import ReadConfig
from morph.data import files, named
from morph.data.formats import (
    cldf,
    flex,
    predictions,
    separators,
    tables,
    tagged,
    toolbox,
    wordlists,
    workbooks,
)
from morph.data.formats.entries import Reading, TextFile

_SAMPLE_CHARACTERS = 2**17
_XML = re.compile(r"\s*<(?:\?xml\s|!DOCTYPE\s|!--|document[\s>])")
_JSON = re.compile(r'\[?\s*\{\s*"[^"\t]*"\s*:|"word"\s*:')
_READERS = {  # any other text format is a table
    "jsonl": predictions.read_json_lines,
    "toolbox": toolbox.read,
    "hunspell": wordlists.read_hunspell,
    "farasa": tagged.read_farasa,
    "words": wordlists.read_list,
    "text": wordlists.read_text,
}


def open_source(source: str, config: ReadConfig, flag: str) -> Reading:
    """Starts to read a file, standard input or a named set. `flag` is named in an encoding error."""
    if source.startswith(named.WORDFREQ):
        return named.frequent_words(source)
    path = Path(named.fetch(source))
    if source != "-" and (path.is_dir() or path.name.endswith("metadata.json")):
        path, config = cldf.locate_examples(path, config)
        source = str(path)
    name = files.name_of(source)
    first, data = files.peek(source if source == "-" else path)
    format = _binary_format(first) if config.format == "auto" else config.format
    if format in ("xlsx", "flextext"):
        return (workbooks if format == "xlsx" else flex).read(files.whole(data, name), name, config)
    encoding = config.encoding or named.encoding_of(source) or wordlists.hunspell_encoding(path)
    lines = files.lines_of(data, name, encoding, flag)
    head = list(_head(lines))
    return _read_text(TextFile(name, config, head, itertools.chain(head, lines)))


def _binary_format(start: bytes) -> str | None:
    if start.startswith(workbooks.SIGNATURE):
        return "xlsx"
    return "flextext" if _XML.match(webencodings.decode(start[:1000], "utf-8")[0]) else None


def _head(lines: Iterator[str]) -> Iterator[str]:
    filled = size = 0
    for line in lines:
        yield line
        filled, size = filled + (not line.isspace()), size + len(line)
        if filled and (filled >= tables.SAMPLE_ROWS or size >= _SAMPLE_CHARACTERS):
            return


def _read_text(file: TextFile) -> Reading:
    config, sample = file.config, file.sample()
    if not sample:
        return wordlists.read_list(file)
    format = _marked_format(file) if config.format == "auto" else config.format
    if format in _READERS:
        return _READERS[format](file)
    file = file._replace(config=dataclasses.replace(config, format=format))
    surely = format != "auto" or bool(config.word_column or config.analysis_column or config.divider)
    if separator := separators.recognise(file, surely=surely):
        return tables.read_text(file, separator)
    return _READERS["text" if wordlists.is_text(sample) else "words"](file)


def _marked_format(file: TextFile) -> str:
    """The formats that show themselves by marks of their own; "auto" for the rest."""
    sample = file.sample()
    if any(map(_JSON.match, sample[:3])):
        return "jsonl"
    if toolbox.recognise(sample) or file.config.word_marker or file.config.morph_marker:
        return "toolbox"
    if wordlists.is_hunspell(file):
        return "hunspell"
    if sample[0].startswith(tagged.FARASA_HEADER):
        return "farasa"
    alone = [("", line) for line in sample]  # Ukwabelana has a list of analyses without their words
    return "ukwabelana" if tagged.recognise(alone) == "ukwabelana" else "auto"

"""The one reader."""

import dataclasses
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from morph.config.read import ReadConfig
from morph.data import files
from morph.data.analysis import Analysis, Corpus
from morph.errors import UserError

log = logging.getLogger(__name__)
Sources = str | Path | Sequence[str | Path]


def read(source: Sources, config: ReadConfig = ReadConfig(), *, flag: str = "encoding", **overrides: Any) -> Corpus:
    config = dataclasses.replace(config, **overrides)
    sources = [source] if isinstance(source, str | Path) else source
    analyses: list[Analysis] = []
    words: Counter[str] = Counter()
    for each in map(str, sources):
        if each.startswith("wordfreq:"):
            import wordfreq

            _, language, size = (each + ":50000").split(":")[:3]
            top = wordfreq.top_n_list(language, int(size))
            words.update({w: len(top) - i for i, w in enumerate(top)})
            continue
        for line in files.lines(each, config.encoding, flag):
            word, *cells = unicodedata.normalize("NFC", line).strip().split("\t")
            if word and not cells:
                parts = word.split()
                first = len(parts) > 1 and parts[0].isdigit() and not parts[1].isdigit()
                words[parts[first]] += int(parts[not first]) if len(parts) == 2 else 1
            elif word:
                cell = cells[0 if "." in cells[-1] or len(cells) == 1 else 1].replace(" @@", " ")
                options = [
                    tuple(m for t in a.split() if (m := t.replace("\\:", "\0").split(":")[0].replace("\0", ":")) not in ("~", ""))
                    for a in cell.split(", ")
                ]
                if ":ROOT" in cell and analyses and analyses[-1].word == word:
                    last = analyses[-1]
                    analyses[-1] = last._replace(alternatives=(*last.alternatives, options[0]))
                else:
                    analyses.append(Analysis(word, options[0], alternatives=tuple(options[1:])))
    log.info("Read %d analyses and %d other words.", len(analyses), len(words))
    return Corpus(analyses, words, ", ".join(map(str, sources)), "table" if analyses else "words")


def read_analysed(source: Sources, config: ReadConfig = ReadConfig(), *, flag: str = "encoding") -> Corpus:
    corpus = read(source, config, flag=flag)
    if not corpus:
        raise UserError(f'{corpus.source} is empty, or has no analyses; for a word list, use "morph induce".')
    return corpus


def read_words(source: Sources, config: ReadConfig = ReadConfig(), *, flag: str = "encoding") -> Corpus:
    corpus = read(source, config, flag=flag)
    if not corpus.words:
        raise UserError(f"{corpus.source} is empty.")
    return corpus


def stream_words(source: files.Source, config: ReadConfig = ReadConfig()) -> Iterator[str]:
    for line in files.lines(source, config.encoding):
        yield line.split("\t")[0].strip()


def fetch(source: str) -> None:
    """Downloads a named data set."""

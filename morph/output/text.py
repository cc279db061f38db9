"""Running text, with boundaries marked in its words and all else as it was."""

import json
import logging
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from morph.config.segment import SegmentConfig
from morph.data.alphabet import fits
from morph.data.files import split_lines
from morph.data.text import WORD
from morph.model import Model
from morph.output.memory import Memory
from morph.output.styles import Stylist, as_json

_APOSTROPHES = "'’"

log = logging.getLogger(__name__)


class Span(NamedTuple):
    start: int
    word: str


def word_finder(model: Model) -> Callable[[str], list[Span]]:
    """Gives a function that finds the words of a text which `model` has something to say about."""
    seen = {word for morpheme in model.morphemes for word in morpheme.examples}
    known = "".join(set("".join(seen)))
    alphabet = set(filter(str.isalpha, known + known.swapcase()))
    alphabet |= set(filter(str.isalpha, unicodedata.normalize("NFD", "".join(alphabet))))
    # An apostrophe at a word's edge is a quotation mark, unless the language writes one there.
    opening = "" if any(word[0] in _APOSTROPHES for word in seen) else _APOSTROPHES
    closing = "" if any(word[-1] in _APOSTROPHES for word in seen) else _APOSTROPHES

    def find(text: str) -> list[Span]:
        spans = []
        for match in WORD.finditer(text):
            word = (match[1] or "").lstrip(opening)
            if not alphabet.isdisjoint(word) and fits(word):
                spans.append(Span(match.end() - len(word), word.rstrip(closing)))
        return spans

    return find


def segment_text(model: Model, blocks: Iterable[str], config: SegmentConfig) -> Iterator[str]:
    """Each block of whole lines, rewritten as soon as it has come."""
    rewrite = _json_lines if config.style == "jsonl" else _marked
    return rewrite(Stylist(model, config), blocks)


def _marked(stylist: Stylist, blocks: Iterable[str]) -> Iterator[str]:
    find, marker = word_finder(stylist.model), stylist.config.divider
    written = Memory(
        lambda words: [stylist.write(best) for best, *_ in stylist.analyse(words)], megabytes=512
    )

    def rewrite(tokens: list[str]) -> list[str]:
        found = list(map(find, tokens))
        words = iter(written([span.word for spans in found for span in spans]))
        return [_replace(token, spans, words) for token, spans in zip(tokens, found, strict=True)]

    # Splitting at spaces is ten times as fast as finding words, so each token is searched only once.
    rewritten = Memory(rewrite, megabytes=128)
    watching = bool(marker.strip())
    for block in blocks:
        if watching and marker in block:
            log.warning('The text already has "%s" in it; another --marker can be told from it.', marker)
            watching = False
        yield " ".join(rewritten(block.replace("\n", " \n ").split(" "))).replace(" \n ", "\n")


def _replace(text: str, spans: list[Span], words: Iterator[str]) -> str:
    parts: list[str] = []
    end = 0
    for span in spans:
        parts += text[end : span.start], next(words)
        end = span.start + len(span.word)
    return "".join(parts) + text[end:]


def _json_lines(stylist: Stylist, blocks: Iterable[str]) -> Iterator[str]:
    find = word_finder(stylist.model)
    written = Memory(
        lambda words: ["\n".join(map(as_json, analyses)) for analyses in stylist.analyse(words)],
        megabytes=512,
    )
    for block in blocks:
        lines = [line.rstrip("\r\n") for line in split_lines(block)]
        found = list(map(find, lines))
        records = iter(written([span.word for spans in found for span in spans]))
        yield "".join(_json_line(line, spans, records) for line, spans in zip(lines, found, strict=True))


def _json_line(line: str, spans: list[Span], records: Iterator[str]) -> str:
    """Joins JSON that is already written, since encoding each token afresh would take most of the time."""
    words = [f'{{"start": {span.start}, {one[1:]}' for span in spans for one in next(records).split("\n")]
    return f'{{"text": {json.dumps(line, ensure_ascii=False)}, "words": [{", ".join(words)}]}}\n'

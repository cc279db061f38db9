"""Running text, with boundaries marked in its words and all else as it was."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from morph.config.segment import SegmentConfig
from morph.data.alphabet import fits
from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.data.files import split_lines
from morph.data.words import Span
from morph.errors import UserError
from morph.formats import json_lines
from morph.model import Model
from morph.output.memo import Memo
from morph.output.styles import Stylist
from morph.output.words import line_of, segment_words

_DEFAULT_MARKER = re.compile(r"@@(?: |\r?$)", re.MULTILINE)


def word_finder(model: Model) -> Callable[[str], list[Span]]:
    """Gives a function that finds the words of a text which `model` has something to say about."""
    known = "".join(set("".join(word for morpheme in model.morphemes for word in morpheme.examples)))
    alphabet = set(filter(str.isalpha, known + known.swapcase()))
    alphabet |= set(filter(str.isalpha, unicodedata.normalize("NFD", "".join(alphabet))))
    find = model.orthography.words.find
    return lambda text: [
        span for span in find(text) if not alphabet.isdisjoint(span.word) and fits(span.word)
    ]


def segment_text(model: Model, blocks: Iterable[str], config: SegmentConfig) -> Iterator[str]:
    """Each block of whole lines, rewritten as soon as it has come."""
    rewrite = _json_lines if config.style == "jsonl" else _marked
    return rewrite(Stylist(model, config), blocks)


def rows_of_text(model: Model, blocks: Iterable[str], config: SegmentConfig, ending: str) -> Iterator[str]:
    """A table with a row for each word of the text."""
    find, stylist = word_finder(model), Stylist(model, config := replace(config, text=False))
    if not stylist.heeds_context:
        yield from segment_words(model, ([span.word for span in find(b)] for b in blocks), config, ending)
        return
    yield from segment_words(model, [], config, ending)  # the header
    for lines in map(split_lines, blocks):
        found = _in_context(stylist, lines, list(map(find, lines)))
        yield "".join(line_of(stylist, ending, analysis) for analyses in found for analysis in analyses)


def _marked(stylist: Stylist, blocks: Iterable[str]) -> Iterator[str]:
    find = word_finder(stylist.model)
    written = Memo(lambda words: [stylist.write(best) for best, *_ in stylist.analyse(words)], megabytes=512)

    def rewrite(tokens: list[str]) -> list[str]:
        found = list(map(find, tokens))
        words = iter(written([span.word for spans in found for span in spans]))
        return [_replace(token, spans, words) for token, spans in zip(tokens, found, strict=True)]

    # Splitting at spaces is ten times as fast as finding words, so each token is searched only once.
    rewritten = Memo(rewrite, megabytes=128)
    watching = stylist.config.marker is None and stylist.config.divider
    for block in blocks:
        if watching and "@@" in block and _DEFAULT_MARKER.search(block):
            raise UserError(
                'the text already has "@@ " in it, so the marks could not be taken out; choose a --marker.'
            )
        if stylist.heeds_context:
            found = list(map(find, lines := split_lines(block)))
            words = (stylist.write(best) for best, *_ in _in_context(stylist, lines, found))
            yield "".join(_replace(line, spans, words) for line, spans in zip(lines, found, strict=True))
        else:
            yield " ".join(rewritten(block.replace("\n", " \n ").split(" "))).replace(" \n ", "\n")


def _in_context(stylist: Stylist, lines: list[str], found: list[list[Span]]) -> list[list[Analysis]]:
    """Each line is taken as a sentence."""
    tokens = ([Token(span.word, start=span.start) for span in spans] for spans in found)
    return stylist.analyse_in(list(map(Sentence, lines, tokens)))


def _replace(text: str, spans: list[Span], words: Iterator[str]) -> str:
    parts: list[str] = []
    end = 0
    for span in spans:
        parts += text[end : span.start], next(words)
        end = span.start + len(span.word)
    return "".join(parts) + text[end:]


def _json_lines(stylist: Stylist, blocks: Iterable[str]) -> Iterator[str]:
    find = word_finder(stylist.model)
    written = Memo(lambda words: map(_records, stylist.analyse(words)), megabytes=512)
    for block in blocks:
        lines = [line.rstrip("\r\n") for line in split_lines(block)]
        found = list(map(find, lines))
        if stylist.heeds_context:
            records: Iterator[str] = map(_records, _in_context(stylist, lines, found))
        else:
            records = iter(written([span.word for spans in found for span in spans]))
        yield "".join(_json_line(line, spans, records) for line, spans in zip(lines, found, strict=True))


def _records(analyses: list[Analysis]) -> str:
    return "\n".join(map(json_lines.written, analyses))


def _json_line(line: str, spans: list[Span], records: Iterator[str]) -> str:
    """Joins JSON that is already written, since encoding each token afresh would take most of the time."""
    words = [f'{{"start": {span.start}, {one[1:]}' for span in spans for one in next(records).split("\n")]
    return f'{{"text": {json.dumps(line, ensure_ascii=False)}, "words": [{", ".join(words)}]}}\n'

"""Glossed text with backslash markers: Toolbox, Shoebox and SIGMORPHON 2023."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from morph.data.formats import sentences
from morph.data.formats.entries import Entry, Reading, TextFile, Unused
from morph.data.formats.notation import Notation, unmarked
from morph.errors import UserError

_FIELD = re.compile(r"\\([\w-]+)(?:\s|$)(?!\\)")
_WORD_MARKERS = ("tx", "t", "txt", "text", "lx")  # the last is a dictionary's headword
_MORPH_MARKERS = ("mb", "m", "mph", "morph", "mr")


class _Field(NamedTuple):
    marker: str
    text: str
    line: int


def recognise(sample: list[str]) -> bool:
    return sample[0].startswith("\\_sh ") or 2 * sum(map(bool, map(_FIELD.match, sample))) >= len(sample) > 1


def read(file: TextFile) -> Reading:
    # All of it: a project's first texts are often not analysed, and show no morpheme marker.
    fields = list(_fields(file.lines))
    markers = list(dict.fromkeys(field.marker for field in fields))
    words = _marker(file.name, markers, "word_marker", file.config.word_marker, _WORD_MARKERS)
    if not words:
        raise UserError(f"{file.name}: which line is the text? Give --word_marker; {_listed(markers)}.")
    morphs = _marker(file.name, markers, "morph_marker", file.config.morph_marker, _MORPH_MARKERS)
    notation = _notation([field.text for field in fields if field.marker == morphs], file.config.divider)
    detail = f"\\{words} and \\{morphs}" if morphs else f"\\{words} alone; --morph_marker names the morphemes"
    return Reading("toolbox", _entries(fields, words, morphs, notation), detail)


def _fields(lines: Iterable[str]) -> Iterator[_Field]:
    """A line without a marker continues the field before it."""
    marker, parts, start = "", list[str](), 0
    for number, line in enumerate(lines, 1):
        if match := _FIELD.match(line := line.strip()):
            if marker:
                yield _Field(marker, " ".join(parts), start)
            marker, parts, start = match[1], [line[match.end() :]], number
        elif line:
            parts.append(line)
    if marker:
        yield _Field(marker, " ".join(parts), start)


def _marker(name: str, markers: list[str], flag: str, given: str | None, usual: Sequence[str]) -> str | None:
    if not given:
        return next((marker for known in usual for marker in markers if marker.lower() == known), None)
    if given.lstrip("\\") not in markers:
        raise UserError(f"{name}: no line has the marker of --{flag}={given}; {_listed(markers)}.")
    return given.lstrip("\\")


def _listed(markers: list[str]) -> str:
    return f"the file has {', '.join(markers[:20]) or 'none'}"


def _notation(tiers: Sequence[str], divider: str | None) -> Notation:
    if divider:
        return Notation.of([], divider)
    tokens = [token for tier in tiers for token in tier.split()]
    marked = sum(unmarked(token)[1] != "stem" for token in tokens)
    return Notation("-", roles=2 * marked > sum("-" in token for token in tokens))


def _entries(fields: Iterable[_Field], words: str, morphs: str | None, notation: Notation) -> Iterator[Entry]:
    text = None
    for field in fields:
        if field.marker == words:
            if text:
                yield from sentences.entries(text.text, "", text.line, notation)
            text = field
        elif field.marker == morphs and text:
            yield from sentences.entries(text.text, field.text, text.line, notation, columns=True)
            text = None
        elif field.marker == morphs and field.text:
            yield Unused("morpheme lines under no text line", field.line)
    if text:
        yield from sentences.entries(text.text, "", text.line, notation)

"""Glossed text with backslash markers: Toolbox, Shoebox and SIGMORPHON 2023."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morph.errors import UserError
from morph.formats import guesses, tiers
from morph.formats.entries import File, LeftOut, Reading

_FIELD = re.compile(r"\\([\w-]+)(?:\s|$)(?!\\)")
_USUAL = {  # the markers of each field of a line
    "text": ("tx", "t", "txt", "text", "lx"),  # the last is a dictionary's headword
    "morphs": ("mb", "m", "mph", "morph", "mr"),
    "gloss": ("ge", "g", "gl", "gls", "gn"),
    "tag": ("ps", "p", "pos"),
    "translation": ("ft", "l", "f", "fte", "tr", "fn"),
    "id": ("ref",),
    "guess": (guesses.NAME,),
}
_FLAGS = {"text": "word_marker", "morphs": "morph_marker", "gloss": "gloss_marker"}


class Field(NamedTuple):
    marker: str
    text: str
    line: int


def recognise(file: File) -> bool:
    sample, flagged = file.sample, file.config.word_marker or file.config.morph_marker
    marked = 2 * sum(map(bool, map(_FIELD.match, sample))) >= len(sample) > 1
    return bool(sample and (flagged or marked or sample[0].startswith("\\_sh ")))


def read(file: File) -> Reading:
    # All of it: a project's first texts are often not analysed, and show no morpheme marker.
    fields = list(fields_of(file.lines))
    present = list(dict.fromkeys(field.marker for field in fields))
    markers = markers_of(file, present)
    lines, strays = lines_of(fields, markers)
    notation = tiers.notation_of(lines, file.config.divider)
    entries = itertools.chain(strays, tiers.read(lines, notation, file, "morph_marker"))
    if "morphs" in markers:
        return Reading("toolbox", entries, f"\\{markers['text']} and \\{markers['morphs']}")
    lack = f"which line has the morphemes? Give --morph_marker; {_listed(present)}"
    return Reading("toolbox", entries, f"\\{markers['text']} alone; --morph_marker names the morphemes", lack)


def markers_of(file: File, present: list[str]) -> dict[str, str]:
    """Which of the markers that are `present` holds each field of a line."""
    markers = {kind: marker for kind in _USUAL if (marker := _marker(file, present, kind))}
    if "text" not in markers:
        raise UserError(f"{file.name}: which line is the text? Give --word_marker; {_listed(present)}.")
    return markers


def fields_of(lines: Iterable[str]) -> Iterator[Field]:
    """A line without a marker continues the field before it."""
    marker, parts, start = "", list[str](), 0
    for number, line in enumerate(lines, 1):
        if match := _FIELD.match(line := line.strip().lstrip("\ufeff\u200e\u200f")):
            if marker:
                yield Field(marker, " ".join(parts), start)
            marker, parts, start = match[1], [line[match.end() :]], number
        elif line:
            parts.append(line)
    if marker:
        yield Field(marker, " ".join(parts), start)


def _marker(file: File, present: list[str], kind: str) -> str | None:
    if not (given := kind in _FLAGS and getattr(file.config, _FLAGS[kind])):
        return next((marker for known in _USUAL[kind] for marker in present if marker.lower() == known), None)
    if given.lstrip("\\") not in present:
        raise UserError(
            f"{file.name}: no line has the marker of --{_FLAGS[kind]}={given}; {_listed(present)}."
        )
    return given.lstrip("\\")


def _listed(markers: list[str]) -> str:
    return f"the file has {', '.join(markers[:20]) or 'none'}"


def lines_of(fields: Iterable[Field], markers: dict[str, str]) -> tuple[list[tiers.Line], list[LeftOut]]:
    """A long record wraps into several blocks of tiers, and has one translation after the last."""
    kinds = {marker: kind for kind, marker in reversed(markers.items())}
    blocks: list[dict] = []
    strays, reference, is_open = [], None, False
    for marker, text, line in fields:
        kind = kinds.get(marker)
        if kind == "id":
            reference, is_open = text.strip(), False
        elif kind == "text":
            blocks.append({"text": text, "number": line, "id": reference or "", "continues": is_open})
            is_open = reference is not None
        elif kind == "guess" and blocks:
            blocks[-1][kind] = f"{blocks[-1].get(kind, '')} {text}".strip()
        elif kind and blocks and kind not in blocks[-1]:
            blocks[-1][kind] = text
            is_open = is_open and kind != "translation"
        elif kind == "morphs" and text:
            strays.append(LeftOut("morpheme lines under no text line", line))
    return [tiers.Line(**block) for block in blocks], strays

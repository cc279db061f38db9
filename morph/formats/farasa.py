"""The WikiNews segmentation of Arabic, which has a token's segments on each line and not the token."""

import re

from morph.data.analysis import Analysis
from morph.formats.entries import Entry, File, LeftOut, Reading

_HEADER = "refTok(Farasa)"


def recognise(file: File) -> bool:
    return any(line.startswith(_HEADER) for line in file.sample[:1])


def read(file: File) -> Reading:
    cells = enumerate((line.partition("\t")[0].strip() for line in file.lines), 1)
    return Reading("farasa", (_token(cell, line) for line, cell in cells if cell not in ("", _HEADER)))


def _token(segments: str, line: int) -> Entry:
    if not any(map(str.isalpha, segments)):
        return LeftOut("tokens without a letter", line)
    # After li- the article loses its alif, and before a lam all of itself.
    written = re.sub(r"(?<![^+])ل\+ال\+ل?", "لل", segments) if "ل+ال" in segments else segments
    word = written.replace("+", "")
    return Analysis(word, tuple(segments.replace("+", " ").split()))

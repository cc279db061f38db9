"""Lists of known affixes, which seed an adaptor grammar."""

import re
from pathlib import Path

from morph.data.document import Token
from morph.data.words import identity
from morph.errors import UserError
from morph.formats import lift, reading
from morph.formats.config import ReadConfig
from morph.formats.entries import File

_SECTION = re.compile(r"#+\s*(\w+)\s*#+")
_SIDES = {"prefix": "prefix", "proclitic": "prefix", "suffix": "suffix", "enclitic": "suffix"}


def read_affixes(source: str | Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """(affix, "prefix" or "suffix") pairs.

    `source` is a LIFT lexicon, or a list with ###PREFIXES### and ###SUFFIXES### sections or with hyphens.
    """
    file = reading.open_file(str(source), ReadConfig(encoding=encoding), "words", "affixes_encoding")
    if lift.recognise(file):
        found = [(e.word, e.role) for e in lift.read(file).entries if isinstance(e, Token)]
    else:
        found = _listed(file)
    if not (affixes := [(identity(form), _SIDES[role]) for form, role in found if form and role in _SIDES]):
        raise UserError(f"{source}: no affixes; list them under ###PREFIXES### and ###SUFFIXES###.")
    return list(dict.fromkeys(affixes))


def _listed(file: File) -> list[tuple[str, str]]:
    found, section = [], None
    for number, line in enumerate(file.lines, 1):
        if match := _SECTION.fullmatch(line.strip()):
            section = match[1].lower().removesuffix("es")
            continue
        for entry in line.partition("#")[0].replace(",", " ").split():
            hyphens = (entry[0] == "-", entry[-1] == "-")
            if not (side := section or {(False, True): "prefix", (True, False): "suffix"}.get(hyphens)):
                remedy = 'put it under ###PREFIXES### or ###SUFFIXES###, or write it as "un-" or "-ing"'
                raise UserError(f'{file.name}:{number}: "{entry}" is neither prefix nor suffix; {remedy}.')
            found.append((entry.strip("-"), side))
    return found

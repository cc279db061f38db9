"""Spelling dictionaries, `.dic`: the number of entries, then words with flags, and indented comments."""

import itertools
import re

from morph.formats import ending_of
from morph.formats.entries import File, Reading

_COUNT = re.compile(r"\d+(?:[\s#/].*)?")  # a comment may follow
_WORD = re.compile(r"(?:\\/|[^/\t\r\n ]| (?!\w\w:))*+")


def declared_encoding(file: File) -> str | None:
    """A dictionary's encoding is in the affix file beside it."""
    affixes = file.path.with_suffix(".aff") if file.path.suffix == ".dic" else None
    found = (
        re.search(rb"(?m)^SET\s+([\w-]+)", affixes.read_bytes()) if affixes and affixes.is_file() else None
    )
    return found[1].decode().removeprefix("microsoft-") if found else None


def recognise(file: File) -> bool:
    first, *rest = [line for line in file.sample if line[0] != "#"] or [""]
    if not _COUNT.fullmatch(first) or 2 * sum(map(bool, map(_COUNT.fullmatch, rest))) > len(rest):
        return False
    return ending_of(file.name) == ".dic" or (
        "\t" not in first and 10 * sum("/" in line for line in rest) > len(rest)
    )


def read(file: File) -> Reading:
    lines = itertools.islice((line for line in file.lines if line.strip()[:1] not in "#"), 1, None)
    entries = filter(None, map(_WORD.match, (line for line in lines if line[0] not in "\t #/")))
    return Reading("hunspell", (match[0].replace("\\/", "/").strip() for match in entries))

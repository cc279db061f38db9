"""What a format's reader takes, and what it gives."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morph.config.read import ReadConfig
from morph.data.analysis import Analysis


class TextFile(NamedTuple):
    name: str
    config: ReadConfig
    head: list[str]  # its first lines, from which the layout is recognised
    lines: Iterator[str]  # all of them, the head too

    def sample(self) -> list[str]:
        return [text for line in self.head if (text := line.strip())]


class Word(NamedTuple):
    """A word or phrase without an analysis. A blank line is an empty one."""

    word: str
    tokens: int = 1


class Gap(NamedTuple):
    """A word that lacks its analysis, in a file where that is a mistake."""

    word: str
    line: int


class Unused(NamedTuple):
    """Something that is left out, and counted."""

    what: str  # a plural, such as "lines whose tiers do not align"
    line: int = 0


class Doubt(NamedTuple):
    """A reason to think that the analyses which follow are something else."""

    message: str


class Sentence(NamedTuple):
    """The context of words that are entries of their own."""

    text: str


Entry = Analysis | Word | Gap | Unused | Doubt | Sentence


class Reading(NamedTuple):
    format: str
    entries: Iterable[Entry]  # in the file's order, as typed, and lazy where the format allows
    detail: str = ""  # whatever else was recognised, for the user to check

    def __str__(self) -> str:
        return f"{self.format} ({self.detail})" if self.detail else self.format

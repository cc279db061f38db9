"""What a format's reader takes, and what it gives."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from morph.data import files
from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.data.words import INVISIBLE
from morph.errors import UserError
from morph.formats.config import ReadConfig

SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 2**17

# What the caller wants, and so what it forgives. One that wants only words minds no fault in the analyses,
# a "stream" of words is read no further than it is used, and "predictions" may be as bad as they like.
Need = Literal["analyses", "anything", "predictions", "words", "stream"]


@dataclass(eq=False)
class File:
    """An open file, which can be read once: as `data`, or as `lines`."""

    name: str
    path: Path
    config: ReadConfig
    need: Need
    flag: str  # to name in an encoding error
    start: bytes
    data: Iterator[bytes]

    @functools.cached_property
    def _rest(self) -> Iterator[str]:
        return files.lines_of(self.data, self.name, self.config.encoding, self.flag)

    @functools.cached_property
    def head(self) -> list[str]:
        """The first lines, from which the format is recognised."""
        lines, filled, size = [], 0, 0
        for line in self._rest:
            lines.append(line)
            filled, size = filled + (not line.isspace()), size + len(line)
            if filled and (filled >= SAMPLE_LINES or size >= _SAMPLE_CHARACTERS):
                break
        return lines

    @functools.cached_property
    def sample(self) -> list[str]:
        """What can be seen of those, without the blank ones."""
        return [text for line in self.head if (text := INVISIBLE.sub("", line).strip())]

    @property
    def lines(self) -> Iterator[str]:
        return itertools.chain(self.head, self._rest)

    @property
    def wants_analyses(self) -> bool:
        return self.need not in ("words", "stream")

    def doubt(self, cause: str, line: int = 0) -> None:
        """Refuses the file, if its analyses matter to the caller."""
        if self.need in ("analyses", "anything"):
            raise UserError(f"{self.name}{f':{line}' * bool(line)}: {cause}.")


class Text(NamedTuple):
    """A line of running text. What its words are can be told only from the whole file."""

    text: str


class LeftOut(NamedTuple):
    what: str  # a plural, such as "words whose morphs are uncertain"
    line: int = 0
    number: int = 1


class SentenceRow(NamedTuple):
    """A row of a table of sentences, whole, which is how the SIGMORPHON 2022 task scores it."""

    analysis: Analysis


class Correction(NamedTuple):
    """Says that a reading of a word in the other files is wrong."""

    wrong: Analysis
    right: Analysis


# A token by itself is a sentence of one word, and so is a bare word or analysis. "" is a blank line.
Entry = Sentence | Token | Analysis | str | Text | LeftOut | SentenceRow | Correction


class Reading(NamedTuple):
    format: str
    entries: Iterable[Entry]  # in the file's order, as typed, and lazy where the format allows
    detail: str = ""  # whatever else was recognised, for the user to check
    lack: str = ""  # why it has no analyses, and what to do, where that is known

    def __str__(self) -> str:
        return f"{self.format} ({self.detail})" if self.detail else self.format

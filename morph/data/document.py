"""The one shape of a text. A table of words is a document of one-token sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from morph.data.analysis import Analysis


class Token(NamedTuple):
    word: str  # as written
    analysis: Analysis | None = None
    tokens: int = 1  # how many it stands for, in a list with counts
    start: int = 0  # its place in the text of its sentence, in characters; -1 if that spells it otherwise
    gloss: str = ""  # of the whole word
    tag: str = ""  # its part of speech
    guess: Analysis | None = None  # what a program proposed and nobody has approved
    role: str = ""  # of a lexicon's entry, which may be an affix
    locked: bool = False


class Sentence(NamedTuple):
    text: str
    tokens: Sequence[Token]  # its words; the text alone has the punctuation
    translation: str = ""
    id: str = ""
    speaker: str = ""


@dataclass(frozen=True, repr=False)
class Document:
    source: str  # its name in messages
    format: str
    sentences: Sequence[Sentence]
    left_out: Mapping[str, int] = field(default_factory=dict)  # what could not be read, and how much of it

    def __repr__(self) -> str:
        return f"Document({self.source}: {len(self.sentences)} sentences, read as {self.format})"

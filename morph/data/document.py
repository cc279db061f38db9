"""The one shape of a text. A table of words is a document of one-token sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from morph.config.fields import Settings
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
    locked: bool = False  # a person wrote something for it that could not be read, so it takes no guess


class Sentence(NamedTuple):
    text: str
    tokens: Sequence[Token]  # its words; the text alone has the punctuation
    translation: str = ""
    id: str = ""
    speaker: str = ""

    def pieces(self) -> Iterator[tuple[str, Token | None]]:
        """Each word with its token, and between them the punctuation and numbers, with None.

        Where the text spells its words otherwise, there are only the words.
        """
        if not all(
            token.start >= 0 and self.text.startswith(token.word, token.start) for token in self.tokens
        ):
            yield from ((token.word, token) for token in self.tokens)
            return
        end = 0
        for token in self.tokens:
            yield from ((other, None) for other in self.text[end : token.start].split())
            yield token.word, token
            end = token.start + len(token.word)
        yield from ((other, None) for other in self.text[end:].split())


class Original(NamedTuple):
    """The file that a document was read from. Guesses are written into a copy of it."""

    path: Path | None  # None for standard input
    config: Settings  # the `ReadConfig` that it was read with
    data: bytes  # empty for a format that is not written back
    sentences: Sequence[Sentence]  # as they were read


@dataclass(frozen=True, repr=False)
class Document:
    source: str  # its name in messages
    format: str
    sentences: Sequence[Sentence]
    left_out: Mapping[str, int] = field(default_factory=dict)  # what could not be read, and how much of it
    original: Original | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return f"Document({self.source}: {len(self.sentences)} sentences, read as {self.format})"


def without_analyses(document: Document, *, keep_morphs: bool) -> Document:
    """The analysed words of `document`, as a model is given them in a test. The other words take no guess."""

    def bare(token: Token) -> Token:
        own = token.analysis if keep_morphs else None
        morphs = own and own._replace(glosses=(), tags=(), homographs=())
        return Token(token.word, morphs, token.tokens, token.start, locked=not token.analysis)

    sentences = [
        sentence._replace(tokens=list(map(bare, sentence.tokens))) for sentence in document.sentences
    ]
    return replace(document, sentences=sentences)

"""The one writer of documents. It chooses the format, and checks a copy before that takes its name."""

import gzip
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from morph import atomic
from morph.data.document import Document, Original, Sentence, Token
from morph.data.spelling import letters_of
from morph.errors import UserError
from morph.formats import ENDINGS, FORMATS, collecting, ending_of, guesses
from morph.formats.config import ReadConfig
from morph.formats.entries import File

log = logging.getLogger(__name__)

ROWS = (".tsv", ".csv", ".jsonl")
_FROM_ANY = (".flextext", ".html", *ROWS)


def write_document(
    document: Document, path: str | os.PathLike[str], *, language: str = "qaa", gloss_language: str = "en"
) -> None:
    """Writes `document` with its guesses, each marked as one. The file appears whole or not at all.

    The ending of `path` chooses the format. Any other, or "-" for standard output, takes the document's own:
    the result is then a copy of the file that was read, in which only guesses differ.
    `language` and `gloss_language` are the codes of the writing systems of a new `.flextext`.
    """
    check_writable(document, path)
    data = _written(document, ending_of(name := os.fspath(path)), language, gloss_language)
    if name == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    with atomic.whole_file(Path(name)) as file:
        file.write(gzip.compress(data, 6, mtime=0) if name.lower().endswith(".gz") else data)


def check_writable(document: Document, path: str | os.PathLike[str]) -> None:
    """Raises the `UserError` that `write_document` would for this `path`, whatever the guesses may be."""
    if (name := os.fspath(path)) == "-":
        return
    endings = list(dict.fromkeys([*_own_endings(document), *_FROM_ANY]))
    if (ending := ending_of(name)) in ENDINGS and ending not in endings:
        raise UserError(
            f"{name}: {document.source} cannot be written as {ending}; "
            f"end the name in {', '.join(endings[:-1])} or {endings[-1]}."
        )
    target = Path(name)
    if target.is_dir() or not target.absolute().parent.is_dir():
        cause = "is a folder" if target.is_dir() else "is in a folder that does not exist"
        raise UserError(f"{name} {cause}; choose another place.")
    for source in _sources(document):
        atomic.check_is_not_input(target, source)


def _sources(document: Document) -> Sequence[str | Path | int]:
    """The files that `document` may have come from, by name or descriptor."""
    if not document.original:
        return [document.source]
    if not (path := document.original.path):
        return [0]
    if document.format != "cldf":
        return [path]
    folder = path if path.is_dir() else path.parent
    return [path, *folder.glob("*.csv*"), *folder.glob("cldf/*")]


def _is_copied(document: Document) -> bool:
    return bool(document.original and document.original.data)


def _own_endings(document: Document) -> tuple[str, ...]:
    return FORMATS[document.format].endings if _is_copied(document) else ()


def _written(document: Document, ending: str, language: str, gloss_language: str) -> bytes:
    from morph.formats.writers import flex, glossed_text, page, rows

    if (
        document.original
        and _is_copied(document)
        and (ending not in ENDINGS or ending in _own_endings(document))
    ):
        return _copy(document, document.original)
    if ending == ".flextext":
        return flex.written(document, flex.Languages(language, gloss_language))
    if ending == ".html":
        return page.written(document).encode()
    if ending in ROWS:
        return rows.written(document.sentences, ending).encode()
    if document.format in ("text", "cldf") or any(len(each.tokens) > 1 for each in document.sentences):
        return glossed_text.written(document.sentences).encode()
    return rows.written(document.sentences, ".jsonl" if document.format == "jsonl" else ".tsv").encode()


def _copy(document: Document, original: Original) -> bytes:
    """The file that `document` came from, with its guesses.

    Tiers are matched by their spelling and columns, so a guess can change how the rest of its line is read.
    The copy is therefore read again, and a sentence keeps its guesses only if its analyses come out the same.
    """
    writer = importlib.import_module(f"morph.formats.writers.{FORMATS[document.format].writer}")
    old = original.sentences
    new = _updated(old, document)
    wanted = _count_guesses(document.sentences)
    data, found = original.data, old
    while changed := [index for index in range(len(old)) if old[index] != new[index]]:
        data = writer.rewritten(_file(document, original, original.data), old, new)
        found = _read(document, original, data)
        intact = set(map(_approved, found))
        if not (spoiled := [index for index in changed if _approved(old[index]) not in intact]):
            break
        data, found = original.data, old
        for index in spoiled:
            new[index] = old[index]
    if (lost := wanted - _count_guesses(found)) > 0:
        log.warning(
            "%d of %d guesses have no place among the tiers of %s; a .html or .tsv file would show them all.",
            *(lost, wanted, document.source),
        )
    return data


def _file(document: Document, original: Original, data: bytes) -> File:
    config = cast(ReadConfig, original.config)
    return File(document.source, original.path or Path(), config, "words", "encoding", data, iter([data]))


def _read(document: Document, original: Original, data: bytes) -> Sequence[Sentence]:
    reading = FORMATS[document.format].load().read(_file(document, original, data))
    return collecting.document(reading, document.source, quiet=True).sentences


def _updated(old: Sequence[Sentence], document: Document) -> list[Sentence]:
    """The `old` sentences with the guesses of `document`, which must differ from them in nothing else."""

    def bare(sentences: Sequence[Sentence]) -> list[list[tuple]]:
        return [[(token.word, token.analysis) for token in sentence.tokens] for sentence in sentences]

    def update(was: Token, token: Token) -> Token:
        if was.locked or was.guess == token.guess:
            return was
        return was._replace(guess=token.guess if guesses.mark_of(token) else None)

    if bare(old) != bare(document.sentences):
        raise UserError(
            f"only guesses can be written into a copy of {document.source}, and this document differs "
            "in its words or analyses; write it as .html, .tsv or .jsonl."
        )
    pairs = zip(old, document.sentences, strict=True)
    return [was._replace(tokens=list(map(update, was.tokens, now.tokens))) for was, now in pairs]


def _approved(sentence: Sentence) -> tuple:
    """What a person has said of the words of `sentence`."""
    return tuple(
        (letters_of(token.word), (a := token.analysis) and (a.morphs, a.glosses, a.tags))
        for token in sentence.tokens
    )


def _count_guesses(sentences: Sequence[Sentence]) -> int:
    """Tags do not count, since a file with no tier for them takes none."""
    tokens = (token for sentence in sentences for token in sentence.tokens if token.guess)
    return sum(bool(guesses.mark_of(guesses.without(token, ["tag"]))) for token in tokens)

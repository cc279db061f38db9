"""Treebanks in CoNLL-U. A word's morphs are its `MSeg`, or else the words of its multiword token."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.errors import UserError
from morph.formats import tiers
from morph.formats.entries import Entry, File, LeftOut, Reading
from morph.formats.notation import Notation

Word = dict[str, Any]  # a line, as conllu gives it

_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){5}\t(?:\d+|_)(?:\t[^\t]*){3}")
_TRANSLATIONS = ("text_en", "text[en]", "text[eng]", "translation", "english_text")
_NOTATION = Notation("-")


def recognise(file: File) -> bool:
    lines = [line for line in file.sample if not line.startswith("#")]
    declared = any(line.startswith("# global.columns") for line in file.sample[:1])
    return declared or 2 * sum(map(bool, map(_LINE.fullmatch, lines))) > len(lines)


def read(file: File) -> Reading:
    import conllu

    def verbatim(cells: Sequence[str], index: int) -> str:
        return cells[index]

    # The library would end a value at its first "=", which is also the mark of a clitic.
    parsers: Any = dict.fromkeys(("misc", "feats", "deps", "head", "xpos"), verbatim)
    text = io.StringIO("".join(line.strip() + "\n" for line in file.lines))
    try:
        parsed = list(conllu.parse_incr(text, field_parsers=parsers))
        grouped = [list(_grouped(sentence)) for sentence in parsed]
    except (conllu.exceptions.ParseException, KeyError) as error:
        raise UserError(
            f"{file.name}: this is not valid CoNLL-U ({' '.join(str(error).split())})."
        ) from error
    words = [word for sentence in parsed for word in sentence]
    used = {
        "MSeg": any(_value(word, "MSeg") for word in words),
        "multiword tokens": any(p for s in grouped for _, p in s),
    }
    detail = " and ".join(name for name in used if used[name])
    entries = _entries([sentence.metadata for sentence in parsed], grouped, bool(detail), file)
    lack = (
        ""
        if detail
        else 'no word has an MSeg or is a multiword token; to learn from its words, use "morph induce"'
    )
    return Reading("conllu", entries, detail or "words alone", lack)


def _grouped(sentence: Sequence[Word]) -> Iterator[tuple[Word, list[Word]]]:
    """Each token as written, with its words if it has several."""
    by_id, end = {word["id"]: word for word in sentence}, 0
    for word in sentence:
        if isinstance(word["id"], tuple) and word["id"][1] == "-":
            first, _, end = word["id"]
            yield word, [by_id[index] for index in range(first, end + 1)]
        elif isinstance(word["id"], int) and word["id"] > end:
            yield word, []


def _value(word: Word, key: str) -> str:
    pairs = (part.partition("=") for part in word.get("misc", "").split("|"))
    return next((value for name, _, value in pairs if name == key and value != "_"), "")


def _entries(
    comments: Sequence[dict], sentences: Sequence[list[tuple[Word, list[Word]]]], analysed: bool, file: File
) -> Iterator[Entry]:
    found = []
    for about, words in zip(comments, sentences, strict=True):
        text = about.get("text") or " ".join(word["form"] for word, _ in words)
        tokens = [_token(*each, analysed) for each in words if any(map(str.isalpha, each[0]["form"]))]
        yield LeftOut("punctuation and numbers", 0, len(words) - len(tokens))
        translation = next(filter(None, map(about.get, _TRANSLATIONS)), "")
        found.append(Sentence(text, tiers.placed(text, tokens), translation, about.get("sent_id") or ""))
    yield from tiers.checked(found, file, "")


def _token(word: Word, parts: Sequence[Word], analysed: bool) -> Token:
    form, tag = word["form"], word.get("upos", "").strip("_")
    sources = [word] if _value(word, "MSeg") or not parts else parts
    gloss = " ".join(filter(None, (_value(each, "MGloss") or _value(each, "Gloss") for each in sources)))
    if not analysed:
        return Token(form, gloss=gloss, tag=tag)
    # Some treebanks write where a word was attached: ל_ and _הוא.
    cells = [(_value(each, "MSeg"), each["form"].strip("_") or each["form"]) for each in sources]
    found = [
        _NOTATION.analyse(own, cell) if cell else Analysis(own, tuple(own.split())) for cell, own in cells
    ]
    analysis = (
        found[0] if len(found) == 1 else Analysis(form, tuple(m for each in found for m in each.morphs))
    )
    glosses = tiers.of_morphs(gloss, " ".join(cell or own for cell, own in cells), analysis) if gloss else ()
    tags = tuple(each.get("upos", "") for each in parts) if len(parts) == len(analysis.morphs) else ()
    analysis = analysis._replace(word=form, glosses=glosses, tags=tags)
    return Token(form, analysis if analysis.morphs else None, gloss=gloss, tag=tag)

"""Treebanks in CoNLL-U. A word's morphs are its `MSeg`, or else the words of its multiword token."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.data.leipzig import PIECE
from morph.errors import UserError
from morph.formats import guesses, tiers
from morph.formats.entries import Entry, File, LeftOut, Reading
from morph.formats.notation import Notation

Word = dict[str, Any]  # a line, as conllu gives it

_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){5}\t(?:\d+|_)(?:\t[^\t]*){3}")
_TRANSLATIONS = ("text_en", "text[en]", "text[eng]", "translation", "english_text")
_NOTATION = Notation("-")
MARK = guesses.NAME.capitalize()  # its key in the last column


def recognise(file: File) -> bool:
    lines = [line for line in file.sample if not line.startswith("#")]
    declared = any(line.startswith("# global.columns") for line in file.sample[:1])
    return declared or 2 * sum(map(bool, map(_LINE.fullmatch, lines))) > len(lines)


def parse(lines: Iterable[str], name: str) -> tuple[list[Any], list[list[tuple[Word, list[Word]]]]]:
    """The sentences as conllu gives them; and the tokens of each, with their words if they have several."""
    import conllu

    def verbatim(cells: Sequence[str], index: int) -> str:
        return cells[index]

    # The library would end a value at its first "=", which is also the mark of a clitic.
    parsers: Any = dict.fromkeys(("misc", "feats", "deps", "head", "xpos"), verbatim)
    text = io.StringIO("".join(line.strip() + "\n" for line in lines))
    parsed: list[Any] = []
    try:
        for sentence in conllu.parse_incr(text, field_parsers=parsers):
            _check(sentence)
            parsed.append(sentence)
    except conllu.exceptions.ParseException as error:
        end = text.getvalue().count("\n", 0, text.tell())
        cause = " ".join(str(error).split()).rstrip(".")
        raise UserError(
            f"{name}:{end}: the sentence that ends here is not valid CoNLL-U: {cause}."
        ) from error
    return parsed, [list(_grouped(sentence)) for sentence in parsed]


def _check(sentence: Sequence[Word]) -> None:
    from conllu.exceptions import ParseException

    if not all("form" in word and word.get("id") is not None for word in sentence):
        raise ParseException("a line lacks its ID or FORM")
    numbers = {word["id"] for word in sentence if isinstance(word["id"], int)}
    if len(numbers) < sum(isinstance(word["id"], int) for word in sentence):
        raise ParseException("an ID comes twice, as when a blank line is missing")
    for first, mark, last in (word["id"] for word in sentence if isinstance(word["id"], tuple)):
        if mark == "-" and not all(number in numbers for number in range(first, last + 1)):
            raise ParseException(f"the token {first}-{last} lacks one of its words")


def read(file: File) -> Reading:
    parsed, grouped = parse(file.lines, file.name)
    every = (word for sentence in parsed for word in sentence)
    words = every if file.need == "predictions" else map(approved, every)
    used = {
        "MSeg": any(value_of(word, "MSeg") for word in words),
        "multiword tokens": any(p for s in grouped for _, p in s),
    }
    detail = " and ".join(name for name in used if used[name])
    entries = _entries([sentence.metadata for sentence in parsed], grouped, bool(detail), used["MSeg"], file)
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


def value_of(word: Word, key: str) -> str:
    pairs = (part.partition("=") for part in word.get("misc", "").split("|"))
    return next((value for name, _, value in pairs if name == key and value != "_"), "")


def _entries(
    comments: Sequence[dict],
    sentences: Sequence[list[tuple[Word, list[Word]]]],
    analysed: bool,
    has_mseg: bool,
    file: File,
) -> Iterator[Entry]:
    found = []
    for about, words in zip(comments, sentences, strict=True):
        text = about.get("text") or " ".join(word["form"] for word, _ in words)
        token = _token if file.need == "predictions" else _with_guess
        lines = (line for word, parts in words for line in (word, *parts))
        own = lines if file.need == "predictions" else map(approved, lines)
        # Where others have an MSeg, a sentence with none is yet to be analysed.
        is_begun = not has_mseg or any(value_of(w, "MSeg") or value_of(w, "MGloss") for w in own)
        tokens = [
            token(*each, analysed and (is_begun or bool(each[1]))) for each in words if is_word(each[0])
        ]
        yield LeftOut("punctuation and numbers", 0, len(words) - len(tokens))
        translation = next(filter(None, map(about.get, _TRANSLATIONS)), "")
        found.append(Sentence(text, tiers.placed(text, tokens), translation, about.get("sent_id") or ""))
    yield from tiers.checked(found, file, "")


def is_word(word: Word) -> bool:
    return any(map(str.isalpha, word["form"]))


def sources_of(word: Word, parts: Sequence[Word]) -> Sequence[Word]:
    """The lines that hold a token's morphs."""
    return [word] if value_of(word, "MSeg") or not parts else parts


def analysis_of(word: Word) -> Analysis:
    """The morphs of one line."""
    # Some treebanks write where a word was attached: ל_, _הוא and -il.
    form, cell = word["form"].strip("_-=") or word["form"], value_of(word, "MSeg")
    return _NOTATION.analyse(form, cell) if cell else Analysis(form, tuple(form.split()))


def with_values(word: Word, values: dict[str, str]) -> Word:
    """`word` with these `values` in its last column, each in its key's old place. An empty one goes."""
    old = [part for part in word.get("misc", "").split("|") if part not in ("", "_")]
    keys = [part.partition("=")[0] for part in old]
    new = {key: f"{key}={value}" if value else "" for key, value in values.items()}
    parts = [*map(new.get, keys, old), *(part for key, part in new.items() if key not in keys)]
    return word | {"misc": "|".join(filter(None, parts)) or "_"}


def approved(word: Word) -> Word:
    """`word` without what its mark says was guessed, and without the mark."""
    if MARK not in word.get("misc", "") or not (mark := value_of(word, MARK)):
        return word
    if guesses.is_whole(mark):
        return with_values(word, dict.fromkeys(("MSeg", "MGloss", MARK), ""))
    gloss = value_of(word, "MGloss")
    flags = guesses.named(mark, "gloss", len(PIECE.findall(gloss)))
    each = iter(flags)
    kept = "" if all(flags) else PIECE.sub(lambda own: guesses.NO_LABEL if next(each) else own[0], gloss)
    return with_values(word, {"MGloss": kept, MARK: ""})


def _with_guess(word: Word, parts: Sequence[Word], analysed: bool) -> Token:
    marks = [value_of(each, MARK) for each in (word, *parts) if MARK in each.get("misc", "")]
    if not any(marks):
        return _token(word, parts, analysed)
    token = _token(approved(word), list(map(approved, parts)), analysed)
    if not parts and guesses.is_whole(marks[0]):  # the word is not one morph, whatever the others are
        token = token._replace(analysis=None, locked=False)
    guess = _token(word, parts, analysed=True).analysis
    return token._replace(guess=guess and guess._replace(confidence=guesses.confidence_in(max(marks))))


def _token(word: Word, parts: Sequence[Word], analysed: bool) -> Token:
    form, tag = word["form"], word.get("upos", "").strip("_")
    sources = sources_of(word, parts)
    given = [value_of(each, "MGloss") or value_of(each, "Gloss") for each in sources]
    gloss = " ".join(each or guesses.NO_LABEL for each in given) if any(given) else ""
    if parts and not value_of(word, "MSeg") and not all(part["form"].strip("_") for part in parts):
        return Token(form, gloss=gloss, tag=tag, locked=True)  # its words have no forms
    if not analysed:
        return Token(form, gloss=gloss, tag=tag, locked=bool(gloss and value_of(word, "MGloss")))
    found = list(map(analysis_of, sources))
    cells = " ".join(value_of(each, "MSeg") or own.word for each, own in zip(sources, found, strict=True))
    analysis = (
        found[0] if len(found) == 1 else Analysis(form, tuple(m for each in found for m in each.morphs))
    )
    glosses = tiers.of_morphs(gloss, cells, analysis) if gloss else ()
    tags = tuple(each.get("upos", "") for each in parts) if len(parts) == len(analysis.morphs) else ()
    analysis = analysis._replace(word=form, glosses=glosses, tags=tags)
    unread = bool(gloss) and not glosses and any(value_of(each, "MGloss") for each in sources)
    locked = unread or not analysis.morphs
    return Token(form, analysis if analysis.morphs else None, gloss=gloss, tag=tag, locked=locked)

"""Interlinear text: a line of words over lines of morphs, glosses and parts of speech."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.data.leipzig import BOUNDARY, PIECE
from morph.data.spelling import PLAUSIBLE, distance, letters_of, similarity
from morph.data.words import APOSTROPHES, INVISIBLE, WordDefinition
from morph.formats import aligning, guesses
from morph.formats.entries import Entry, File, LeftOut, SentenceRow
from morph.formats.notation import Notation, is_empty, unmarked

_MARKS = ("-", "=", "~")
_INNER_MARK = regex.compile(r"(?<=[\p{L}\p{M}])[\p{P}\p{S}](?=\p{L})")
_PUNCTUATION = regex.compile(r"\p{P}")
_WEIGHED = 1000  # tokens from all over a file, each line of which has been checked by itself
_FAILED = "*"  # Toolbox puts it before whatever it could not parse
_BLANK = "*_-=~ "  # a label of nothing but these only keeps a place
_UNCERTAIN = "analyses whose tiers do not align"
_STRAY_MARK = "analyses on a line whose guess mark names none of its words"
_UNLIKE = 0.66  # of the letters unmatched. A short word may be irregular; several in a row have slipped


class Line(NamedTuple):
    text: str
    morphs: str = ""
    number: int = 0
    gloss: str = ""
    tag: str = ""
    translation: str = ""
    id: str = ""
    speaker: str = ""
    continues: bool = False  # the sentence of the line before
    # Where the file says which morphs are whose: each word with its morphs, glosses, tags and numbers.
    paired: Sequence[Sequence[str]] = ()
    guess: str = ""  # the marks of what a program guessed


class Shares(NamedTuple):
    """Whose the cells of a line of morphs are. Words and cells are numbered as `str.split` gives them."""

    words: Sequence[int]  # those that are not punctuation
    kept: Sequence[int]  # likewise, of the cells
    spans: Sequence[range | None]  # for each of `words`, its part of `kept`; None where that is in doubt


class Tiers(NamedTuple):
    """How one file's lines are read. Its functions remember, since words repeat."""

    marks: tuple[str, ...]
    letters: Callable[[str], str]
    token: Callable[..., Token]
    trusted: bool


def notation_of(lines: Sequence[Line], divider: str | None) -> Notation:
    """The named `divider`; or one that the morphs have far more often than the text; or else Leipzig's.

    In that, marks give roles if most are at a morph's edge.
    """
    cells = [line.morphs or " ".join(each[1] for each in line.paired) for line in lines]
    every = len(lines) // _WEIGHED + 1
    some, text = " ".join(cells[::every]), " ".join(line.text for line in lines[::every])
    surplus = Counter(_INNER_MARK.findall(some))
    surplus.subtract(_INNER_MARK.findall(text) * 2)
    mark = max(surplus, key=surplus.__getitem__, default="-")
    is_parted = len(some.split()) > 1.1 * len(text.split())  # by spaces
    if divider or (surplus[mark] > len(BOUNDARY.findall(some)) and not is_parted):
        return Notation.named(divider or mark)
    tokens = Counter(itertools.filterfalse(str.isalpha, " ".join(cells).split()))
    marked = sum(count for token, count in tokens.items() if unmarked(token)[1] != "stem")
    return Notation("-", roles=2 * marked > sum(count for token, count in tokens.items() if "-" in token))


def tiers_of(lines: Sequence[Line], notation: Notation, file: File, flag: str) -> Tiers:
    """How `lines` are read. `flag` is the setting with which a user vouches for the morphs."""
    definition = WordDefinition.of_text(Counter(" ".join(line.text for line in lines).split()))
    marks = ("@@",) if notation.divider == "@@" else (*_MARKS, *notation.divider)
    token = functools.cache(functools.partial(_token, notation, definition))
    trusted = bool(getattr(file.config, flag)) or file.need == "predictions"
    return Tiers(marks, functools.cache(_spelling), token, trusted)


def read(
    lines: Sequence[Line], notation: Notation, file: File, flag: str, *, scored_whole: bool = False
) -> Iterator[Entry]:
    """The sentences of `lines`. `flag` is the setting with which a user vouches for the morphs."""
    how = tiers_of(lines, notation, file, flag)
    parts: list[list[Sentence]] = []  # the lines of each sentence
    uncertain = 0
    for line in lines:
        tokens, left_out = _tokens(line, how)
        if line.guess and file.need != "predictions":
            tokens, left_out[_STRAY_MARK] = _with_guesses(tokens, line.guess)
        if any(left_out.values()):
            yield from (LeftOut(what, line.number, number) for what, number in left_out.items() if number)
        uncertain += left_out.get(_UNCERTAIN, 0)
        if not (line.continues and parts):
            parts.append([])
        parts[-1].append(Sentence(line.text, tokens, line.translation, line.id, line.speaker))
        if scored_whole and (line.morphs or (line.text and file.need == "predictions")):
            yield SentenceRow(Analysis(line.text, _as_scored(line.morphs, notation.divider)))
    yield from checked(list(map(_joined, parts)), file, flag, uncertain)


def _joined(lines: Sequence[Sentence]) -> Sentence:
    if len(lines) == 1:
        return lines[0]
    starts = itertools.accumulate((len(line.text) + 1 for line in lines), initial=0)
    placed = zip(starts, lines, strict=False)
    tokens = [token._replace(start=token.start + start) for start, line in placed for token in line.tokens]
    return lines[-1]._replace(text=" ".join(line.text for line in lines), tokens=tokens)


def _with_guesses(tokens: Sequence[Token], line: str) -> tuple[list[Token], int]:
    """With the number of analyses left out, since a stray mark may have been meant for any of them."""
    if (marks := guesses.marks_on(line, [token.word for token in tokens])) is None:
        locked = [Token(token.word, start=token.start, locked=True) for token in tokens]
        return locked, sum(bool(token.analysis) for token in tokens)
    return [guesses.marked(t, mark) if mark else t for t, mark in zip(tokens, marks, strict=True)], 0


def _as_scored(cell: str, divider: str) -> tuple[str, ...]:
    """The task's scorer divides at each space, so two together have an empty morph between them."""
    if divider == "@@":
        return tuple(cell.replace(" @@", " ").replace("@@ ", " ").split(" "))
    return tuple(cell.replace(divider, " ").split())


def checked(sentences: Sequence[Sentence], file: File, flag: str, uncertain: int = 0) -> Sequence[Sentence]:
    """Refuses morphs that are something else; and takes boundary marks out of a text that has them all."""
    analysed = [token.analysis for sentence in sentences for token in sentence.tokens if token.analysis]
    found = {analysis[:2] for analysis in analysed[:: len(analysed) // _WEIGHED + 1]}
    words, spelled = [letters_of(word) for word, _ in found], [letters_of("".join(m)) for _, m in found]
    unlike = uncertain > max(4, len(analysed)) or (
        len(found) > 2 and similarity(words, spelled) < PLAUSIBLE - 0.1
    )
    if flag and unlike and not getattr(file.config, flag):
        file.doubt(f"the morphs do not spell the words; if they are right, name them with --{flag}")
    divided = [(word, morphs) for word, morphs in found if len(morphs) > 1]
    marked = sum(len(BOUNDARY.findall(word)) >= len(morphs) - 1 for word, morphs in divided)
    if marked <= 0.9 * len(divided):
        return sentences
    return [s._replace(tokens=list(map(_unmarked, s.tokens))) for s in sentences]


def _unmarked(token: Token) -> Token:
    if token.guess:
        guess = _unmarked(Token(token.word, token.guess)).analysis
        return _unmarked(token._replace(guess=None))._replace(guess=guess)
    if (
        token.analysis
        and token.analysis.morphs == (token.word,)
        and set(BOUNDARY.findall(token.word)) <= {"-"}
    ):
        return token  # its hyphen is a letter
    word = BOUNDARY.sub("", token.word) or token.word
    if not token.analysis or word == token.word:
        return token._replace(word=word)
    marks = tuple(BOUNDARY.findall(token.word.strip("-=~")))
    morphs = tuple(piece for morph in token.analysis.morphs for piece in BOUNDARY.split(morph) if piece)
    analysis = token.analysis if morphs == token.analysis.morphs else Analysis(word, morphs)
    if len(marks) == len(morphs) - 1 and set(marks) != {"-"} and len(set(analysis.roles)) < 2:
        analysis = analysis._replace(marks=marks, roles=())
    return token._replace(word=word, analysis=analysis._replace(word=word))


def _spelling(token: str) -> str:
    """Empty for punctuation and for an empty morph."""
    return "" if len(token) < 5 and is_empty(token.strip("-="), "a") else letters_of(token)


def shares(line: Line, how: Tiers, written: Sequence[str], cells: Sequence[str]) -> Shares:
    """`written` and `cells` are the items of the line's text and of its morphs."""
    words = [index for index, word in enumerate(written) if how.letters(word)]
    kept = [i for i, cell in enumerate(cells) if how.letters(cell) or _is_mark(cell, how.marks, written)]
    pieces = [cells[index] for index in kept]
    spans = _aligned(line, [how.letters(written[i]) for i in words], pieces, how, words, kept)
    return Shares(words, kept, spans)


def _tokens(line: Line, how: Tiers) -> tuple[list[Token], dict[str, int]]:
    if line.paired and _has_slipped(line.paired):
        tokens, left_out = _tokens(
            line._replace(morphs=" ".join(each[1] for each in line.paired), paired=()), how
        )
        return [token._replace(locked=True) for token in tokens], left_out
    if line.paired:
        found = [how.token(*each) for each in line.paired if how.letters(each[0])]
        return placed(line.text, [t for t in found if t.word]), {"numbers": sum(not t.word for t in found)}
    written, cells = line.text.split(), line.morphs.split()
    words, kept, spans = shares(line, how, written, cells)
    pieces = [cells[index] for index in kept]
    glosses, tags = (
        _under(line.morphs, tier, len(cells), kept) if tier else () for tier in (line.gloss, line.tag)
    )
    is_unread = bool(line.gloss) and not any(glosses)
    by_word = glosses_by_word(line) if is_unread else ()
    tokens, start, used, join = [], 0, 0, " ".join
    for index, span in zip(words, spans, strict=True):
        start = line.text.index(written[index], start)
        first, end = (span.start, span.stop) if span else (0, 0)
        word, analysis, _, offset, gloss, tag, _, _, locked = how.token(
            written[index],
            join(pieces[first:end]),
            by_word[index] if by_word else join(glosses[first:end]),
            join(tags[first:end]),
        )
        if word:
            tokens.append(Token(word, analysis, 1, start + offset, gloss, tag, None, "", locked))
        start, used = start + len(written[index]), used + end - first
    unsure = spans.count(None)
    strays = 0 if unsure else len(pieces) - used
    if (is_unread and not by_word) or (range(0) in spans and _labels_bare_word(line, words, spans)):
        tokens = [token._replace(locked=True) for token in tokens]
    elif unsure or strays:  # a word without morphs may be the owner of those that are left over
        tokens = [token if token.analysis else token._replace(locked=True) for token in tokens]
    return tokens, {_UNCERTAIN: unsure, "morphs under no word": strays, "numbers": len(words) - len(tokens)}


def _labels_bare_word(line: Line, words: Sequence[int], spans: Sequence[range | None]) -> bool:
    """Whether a gloss or tag stands under a word without morphs, where a guess would push it aside."""
    if not line.morphs.strip():
        return bool(line.tag)
    bare = {index for index, span in zip(words, spans, strict=True) if span == range(0)}
    bare -= set(aligning.columns(line.text, line.morphs))
    return any(not bare.isdisjoint(aligning.columns(line.text, tier)) for tier in (line.gloss, line.tag))


def glosses_by_word(line: Line) -> Sequence[str]:
    """The glosses, if there is one for each item of the text. So it is in SIGMORPHON 2023."""
    glosses = line.gloss.split()
    return glosses if len(glosses) == len(line.text.split()) else ()


def _has_slipped(paired: Sequence[Sequence[str]]) -> bool:
    """Whether the morphs spell the sentence far better than their own words, as after a faulty import."""
    words, cells = ([letters_of(each[tier]) for each in paired] for tier in (0, 1))
    return sum(map(distance, words, cells)) >= 1.5 * distance("".join(words), "".join(cells)) + 4


def _is_mark(cell: str, marks: tuple[str, ...], written: Sequence[str]) -> bool:
    """Whether a cell without letters is part of an analysis, and not the text's own punctuation."""
    return cell not in written and (cell.startswith(marks) or cell.endswith(marks) or is_empty(cell, "a"))


def _aligned(
    line: Line,
    words: Sequence[str],
    pieces: Sequence[str],
    how: Tiers,
    places: Sequence[int],
    kept: Sequence[int],
) -> Sequence[range | None]:
    if not pieces or not words:
        return [range(0)] * len(words)

    def under() -> list[int]:
        found, word_at = aligning.columns(line.text, line.morphs), {at: i for i, at in enumerate(places)}
        return [word_at.get(found[index], -1) for index in kept] if found else []

    morphs = list(map(how.letters, pieces))
    linked = [
        False,
        *(a.endswith(how.marks) or b.startswith(how.marks) for a, b in itertools.pairwise(pieces)),
    ]
    spans = aligning.align(words, morphs, linked, under)
    if how.trusted:
        return spans
    spelled = ["".join(morphs[span.start : span.stop]) if span else None for span in spans]
    unlike = [
        s != w and s is not None and distance(w, s) > _UNLIKE * (len(w) + len(s))
        for w, s in zip(words, spelled, strict=True)
    ]
    counts_agree, slipped = linked.count(False) == len(words), set()
    for is_unlike, group in itertools.groupby(range(len(words)), unlike.__getitem__) if any(unlike) else ():
        run = list(group)
        if is_unlike and (len(run) > 2 if counts_agree else sum(len(words[i]) + 2 for i in run) > 6):
            slipped.update(run)
    return [None if index in slipped else span for index, span in enumerate(spans)] if slipped else spans


def _under(morphs: str, tier: str, size: int, kept: Sequence[int]) -> Sequence[str]:
    """What a lower tier has under each of the `kept` cells of the morphs."""
    labels = tier.split()
    if len(labels) == len(kept):
        return labels
    if len(labels) != size:
        columns, found = aligning.columns(morphs, tier), labels
        labels = [""] * size
        for index, label in zip(columns, found, strict=False):
            labels[index] = f"{labels[index]}_{label}".lstrip("_")
        if columns:  # a gap keeps its place, so that the word's other morphs keep their labels
            cells = morphs.split()
            labels = [
                own or guesses.NO_LABEL * (cell not in _MARKS)
                for own, cell in zip(labels, cells, strict=True)
            ]
    return [labels[index] for index in kept]


def _token(
    notation: Notation,
    definition: WordDefinition,
    written: str,
    cell: str,
    gloss: str,
    tag: str,
    numbers: str = "",
) -> Token:
    """Its word is empty if `written` is a number."""
    if written.isalpha() and not (gloss or tag or numbers) and cell.replace("-", "").isalpha():
        return Token(written, notation.analyse(written, cell))
    cell = cell if cell.isascii() else INVISIBLE.sub("", cell)
    # At an edge, a mark is a letter if the language has it inside words, and the morphs have it too.
    own = (
        ""
        if cell.isalpha()
        else "".join([mark for mark in definition.initial + ":" * cell.endswith(":") if mark in cell])
    )
    word = _trimmed(written, own)
    if not any(map(str.isalpha, word)):
        return Token("")
    kept = "-@*:" + "".join(mark for mark in own if mark in word)
    morphs = (
        word
        if cell == written and "@@" in notation.divider
        else " ".join([_trimmed(part, kept) for part in cell.split()])
    )
    analysis = notation.analyse(word, morphs.strip(":") if ":" not in word else morphs)
    if not analysis.morphs or any(morph.startswith(_FAILED) for morph in analysis.morphs):
        failed = all(part.startswith(_FAILED) for part in cell.split()) and not gloss.strip(_BLANK)
        return Token(word, start=written.index(word), locked=not failed)
    if gloss or tag or numbers:
        glosses, tags, homographs = (of_morphs(each, morphs, analysis) for each in (gloss, tag, numbers))
        analysis = analysis._replace(glosses=glosses, tags=tags, homographs=homographs)
    gloss, tag = gloss if gloss.strip(_BLANK) else "", tag if tag.strip(_BLANK) else ""
    locked = bool(gloss) and not analysis.glosses
    return Token(word, analysis, 1, written.index(word), gloss, tag, None, "", locked)


def of_morphs(labels: str, cell: str, analysis: Analysis) -> tuple[str, ...]:
    """The gloss or tag of each morph, given those of the `cell` that `analysis` was read from; or none."""
    if not labels:
        return ()
    morphs = PIECE.findall(cell)
    for found in (PIECE.findall(labels), [bare for each in labels.split() if (bare := each.strip("-=~"))]):
        if len(found) == len(morphs) > len(analysis.morphs):
            found = [each for each, m in zip(found, morphs, strict=True) if not is_empty(m, analysis.word)]
        if len(found) == len(analysis.morphs):
            found = [each.strip("_") for each in found] if "_" in labels else found
            if guesses.NO_LABEL in labels:
                found = ["" if each == guesses.NO_LABEL else each for each in found]
            return tuple(found) if any(found) else ()
    return ()


def _trimmed(token: str, keep: str) -> str:
    """Without the punctuation at its ends."""
    if token[:1].isalpha() and token[-1:].isalpha():
        return token
    return token.strip("".join(set(_PUNCTUATION.findall(token)) - set(APOSTROPHES + keep)))


def placed(text: str, tokens: Sequence[Token]) -> list[Token]:
    """`tokens`, each with its start in `text`."""
    found, end = [], 0
    for token in tokens:
        start = text.find(token.word, end, end + len(token.word) + 256)
        found.append(token._replace(start=start))
        end = end if start < 0 else start + len(token.word)
    return found

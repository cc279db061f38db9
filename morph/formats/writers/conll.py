"""Guesses in the last column of CoNLL-U: `MSeg`, `MGloss`, and the mark `Guess`."""

import itertools
from collections.abc import Sequence

from morph.data.analysis import Analysis
from morph.data.document import Sentence, Token
from morph.formats import conll, guesses
from morph.formats.conll import Word
from morph.formats.entries import File
from morph.formats.writers import cells, encoding

_COLUMNS = "# global.columns"


def rewritten(file: File, old: Sequence[Sentence], new: Sequence[Sentence]) -> bytes:
    source = list(file.lines)
    parsed, grouped = conll.parse(source, file.name)
    names = source[0].partition("=")[2].lower().split() if source[0].startswith(_COLUMNS) else None
    if names and "misc" not in names:
        return file.start
    numbers = (i for i, line in enumerate(source) if line.strip() and not line.lstrip().startswith("#"))
    line_of = dict(zip((id(word) for sentence in parsed for word in sentence), numbers, strict=True))
    for groups, before, after in zip(grouped, old, new, strict=True):
        words = [group for group in groups if conll.is_word(group[0])]
        for (word, parts), was, token in zip(words, before.tokens, after.tokens, strict=True):
            for own, values in _changes(word, parts, token) if was.guess != token.guess else ():
                misc = conll.with_values(conll.approved(own), values)["misc"]
                at = line_of[id(own)]
                source[at] = _with_cell(source[at], names.index("misc") if names else 9, misc)
    return encoding.encoded("".join(source), file)


def _changes(word: Word, parts: Sequence[Word], token: Token) -> list[tuple[Word, dict[str, str]]]:
    """What each line of a token is to have, once it is rid of any earlier guess."""
    token = guesses.without(token, ["tag"])
    if not token.analysis:
        [cell] = cells.cells_of(token.guess, cells.JOINED) if token.guess else [cells.Cell("", {})]
        values = {
            "MSeg": cell.morph,
            "MGloss": cell.labels.get("gloss", ""),
            conll.MARK: guesses.mark_of(token),
        }
        return [(word, {key: _plain(value) for key, value in values.items()})]
    sources = conll.sources_of(word, parts)
    found = [conll.analysis_of(each) for each in sources]
    if sum(len(each.morphs) for each in found) != len(token.analysis.morphs):
        return []
    given = iter(guesses.labels(token.analysis, "gloss", len(token.analysis.morphs)))
    proposed, changes = iter(guesses.guessed(token, "gloss")), []
    confidence = token.guess.confidence if token.guess else None
    for source, own in zip(sources, found, strict=True):
        glosses, guess = (tuple(itertools.islice(each, len(own.morphs))) for each in (given, proposed))
        part = Token(
            own.word, own._replace(glosses=glosses), guess=own._replace(glosses=guess, confidence=confidence)
        )
        changes.append((source, _glossed(conll.approved(source), own, part)))
    return changes


def _glossed(source: Word, own: Analysis, part: Token) -> dict[str, str]:
    """The values that gloss the morphs of one line, around any glosses that a person gave there."""
    if not (mark := guesses.mark_of(part)):
        return {}
    written = conll.value_of(source, "MGloss")
    cell = cells.Cell(conll.value_of(source, "MSeg") or "-".join(own.morphs), {"gloss": written})
    column = cells.with_guess(cells.Column(own.word, [cell]), part._replace(gloss=written), cells.JOINED)
    gloss = column.cells[0].labels["gloss"] if column else written
    return {"MGloss": _plain(gloss), conll.MARK: mark} if gloss != written else {}


def _plain(value: str) -> str:
    """A bar would end the value, and two spaces the column."""
    return " ".join(value.split()).replace("|", "/")


def _with_cell(line: str, index: int, cell: str) -> str:
    text = line.rstrip("\r\n")
    found = text.split("\t")
    found += ["_"] * (index + 1 - len(found))
    return "\t".join([*found[:index], cell, *found[index + 1 :]]) + line[len(text) :]

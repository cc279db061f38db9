"""The review sheet that `morph segment` writes, after someone has been through it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morph.data.formats.columns import Columns, heading
from morph.data.formats.entries import Entry, Word
from morph.data.formats.likeness import Row
from morph.data.formats.notation import Notation
from morph.data.formats.wordlists import count_in
from morph.errors import UserError

# A spreadsheet saved as CSV spells its booleans in the user's language.
_TICKS = {"x", "х", "×", "✓", "✔", "✅", "☑", "√", "v", "+", "1", "ok", "y", "yes", "ja", "oui", "si", "sí",
          "sim", "да", "true", "wahr", "vrai", "verdadero", "verdadeiro", "истина"}  # fmt: skip
_NO_TICKS = {"", "?", "-", "✗", "✘", "❌", "☐", "0", "n", "no", "nein", "non", "não", "нет", "false",
             "falsch", "faux", "falso", "ложь"}  # fmt: skip


class Marks(NamedTuple):
    """The columns that the reviewer fills."""

    ok: int
    correction: int


def columns_in(columns: Columns) -> Marks | None:
    headings = list(map(heading, columns.header))
    if columns.word is None or columns.analysis is None or not set(Marks._fields) <= set(headings):
        return None
    return Marks(*map(headings.index, Marks._fields))


def entries(
    rows: Iterable[tuple[int, Row]], columns: Columns, marks: Marks, notation: Notation, name: str
) -> Iterator[Entry]:
    for line, row in rows:
        word, correction = row[columns.word or 0], row[marks.correction]
        if correction:
            # Typed by hand, so it has its own divider, and says nothing of roles unless it has marks.
            own = notation if notation.literal else Notation.of([(word, correction)])
            analysis = own.analyse(word, correction)
        else:
            ticked = _is_ticked(row[marks.ok], f"{name}:{line}")
            analysis = notation.analyse(word, row[columns.analysis or 0] if ticked else "")
        tokens = 1 if columns.tokens is None else count_in(row[columns.tokens])
        yield analysis if word and analysis.morphs else Word(word, tokens)


def _is_ticked(cell: str, place: str) -> bool:
    mark = cell.casefold().removesuffix("\ufe0f")  # which makes a tick an emoji
    if mark not in _TICKS and mark not in _NO_TICKS:
        raise UserError(
            f'{place}: is "{cell[:40]}" a tick? Write x if the analysis is right, or leave it blank.'
        )
    return mark in _TICKS

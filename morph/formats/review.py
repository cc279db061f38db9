"""The review sheet that `morph segment` writes, after someone has been through it."""

import re
from collections.abc import Collection, Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.document import Token
from morph.data.spelling import distance, folded
from morph.errors import UserError
from morph.formats.entries import Correction, Entry, File, LeftOut, Reading
from morph.formats.notation import Notation
from morph.formats.table.cells import Row, Rows
from morph.formats.table.headers import heading
from morph.formats.table.notations import find_notation
from morph.formats.wordlist import count_in

# A spreadsheet saved as CSV spells its booleans in the user's language.
_TICKS = {"x", "х", "×", "✓", "✔", "✅", "☑", "√", "v", "+", "1", "ok", "y", "yes", "ja", "oui", "si", "sí",
          "sim", "да", "true", "wahr", "vrai", "verdadero", "verdadeiro", "истина"}  # fmt: skip
_NO_TICKS = {"", "?", "-", "✗", "✘", "❌", "☐", "0", "n", "no", "nein", "non", "não", "нет", "false",
             "falsch", "faux", "falso", "ложь"}  # fmt: skip
READ = ("word", "analysis", "ok", "correction")
_GUESS = heading("proposed gloss")
_AFFIX = re.compile(r"(?<!\S)[-=]\w+|\w+[-=](?!\S)|(?<= )\w{1,3}$")


def is_sheet(header: Row) -> bool:
    """Even one that has lost a column, whose guesses must not be taken for gold."""
    names = set(map(heading, header))
    has_proposals = not names.isdisjoint(("analysis", "proposed"))
    return has_proposals and (
        len(names & {"analysis", "correction", "proposed"}) > 1 or {"ok", "confidence"} <= names
    )


def read(rows: Rows, header: Row, file: File) -> Reading:
    names = list(map(heading, header))
    if lost := [name for name in READ if name not in names]:
        raise UserError(f"{file.name} is a review sheet without its column {lost[0]}; put that heading back.")
    records = [(line, dict(zip(names, row, strict=False))) for line, row in rows]
    return Reading(
        "review",
        _entries(records, file),
        "ticked, edited or corrected rows",
        "no ticked or corrected row; put an x in the column ok",
    )


def _entries(records: Sequence[tuple[int, dict[str, str]]], file: File) -> Iterator[Entry]:
    # The hidden column `proposed` has what the model wrote, so that an edit to `analysis` shows.
    proposals = [(row["word"], row.get("proposed") or row["analysis"]) for _, row in records]
    notation = find_notation(
        [pair for pair in proposals[:: len(proposals) // 300 + 1] if all(pair)], file.config.divider
    )
    affixes = {affix.strip("-=") for _, cell in proposals for affix in _AFFIX.findall(cell)}
    # A row of a glossed text speaks of its example, and so overrules no other use of its word.
    is_of_text = any(_GUESS in row for _, row in records)
    if not is_of_text and any(row.get("gloss") for _, row in records):
        yield LeftOut('columns of glosses without the hidden column "proposed gloss"')
    for (line, row), (word, proposed) in zip(records, proposals, strict=True):
        place, edit = f"{file.name}:{line}", row["analysis"] * (row["analysis"].split() != proposed.split())
        ticked = not row["correction"] and _is_ticked(row["ok"], place)
        guess, gloss = row.get(_GUESS, ""), row.get("gloss", "") * is_of_text
        reglossed = gloss.split() != guess.split() and gloss and not row["ok"]
        if typed := word and (row["correction"] or edit):
            # It has its own divider, and says nothing of roles unless it has marks.
            own = notation if notation.literal else find_notation([(word, typed)])
            analysis = (Notation() if own.tags else own).analyse(word, typed)
            has_marks = set(typed) & set("()[]?!") - set(word)  # as remarks do
            if has_marks or not (ticked or _is_analysis(analysis, affixes)):
                remedy = "move a remark to another column; if it is one, type it under analysis and tick ok"
                file.doubt(f'"{typed[:40]}" does not look like an analysis of "{word[:40]}"; {remedy}', line)
            if analysis.morphs and not is_of_text:
                yield Correction(notation.analyse(word, proposed), analysis)
        else:
            analysis = notation.analyse(word, proposed * (bool(ticked or reglossed)))
        # A gloss that was guessed for other morphs is not approved with their correction.
        if analysis.morphs and gloss and (reglossed or _is_ticked(row["ok"], place)):
            analysis = analysis._replace(glosses=_glosses(gloss, len(analysis.morphs), place))
        yield (
            Token(word, analysis)
            if word and analysis.morphs
            else Token(word, None, count_in(row.get("count", "")) or 1)
        )


def _glosses(cell: str, morphs: int, place: str) -> tuple[str, ...]:
    found = re.split(r"\s+[-–—]\s+", cell)  # a spreadsheet may make a dash of the hyphen
    found = re.split(r"\s*[-=~]+\s*", cell) if len(found) == 1 < morphs else found
    if len(found) != morphs:
        raise UserError(f'{place}: "{cell[:40]}" must have {morphs} gloss(es), with a hyphen between them.')
    return tuple(gloss * bool(gloss.strip("?")) for gloss in found)


def _is_analysis(analysis: Analysis, affixes: Collection[str]) -> bool:
    """It keeps most letters and adds few; or, like `go ed` for `went`, it is short and has a known affix."""
    word = folded(analysis.word)
    for morphs in (analysis.morphs, *analysis.alternatives):
        spelled = folded("".join(morphs))
        added = (distance(word, spelled) + len(spelled) - len(word)) // 2
        regular = 2 * (len(spelled) - added) >= len(word) and added <= max(2, len(morphs) + len(word) // 8)
        regular = regular and not (
            len(morphs) > 1 and folded("".join(morphs[:-1])) == word and morphs[-1] not in affixes
        )
        irregular = (
            len(morphs) > 1
            and len(spelled) <= len(word) + 3
            and not {morphs[0], morphs[-1]}.isdisjoint(affixes)
        )
        if not (regular or irregular) or (
            analysis.word.islower() and any(m.istitle() and m[1:] for m in morphs[1:])
        ):
            return False
    return True


def _is_ticked(cell: str, place: str) -> bool:
    mark = cell.casefold().removesuffix("\ufe0f")  # which makes a tick an emoji
    if mark not in _TICKS and mark not in _NO_TICKS:
        raise UserError(
            f'{place}: is "{cell[:40]}" a tick? Write x if the analysis is right, or leave it blank.'
        )
    return mark in _TICKS

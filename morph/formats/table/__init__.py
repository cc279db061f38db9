"""Tables of words or sentences, with their analyses or counts.

`cells` splits the lines, `headers` reads the top, and `columns` and `notations` choose among the possible
readings of a sample. `rows` then reads the whole table in that way, and checks it.
"""

import contextlib
import dataclasses
from collections.abc import Sequence

from morph.data.spelling import PLAUSIBLE
from morph.errors import UserError
from morph.formats import ending_of
from morph.formats.entries import File, Reading
from morph.formats.table import headers, rows
from morph.formats.table.cells import NUMBER, Row, Separator, column, is_numeric, separators
from morph.formats.table.columns import choose
from morph.formats.table.notations import are_tagged

_WEIGHED = 30  # lines, by which a separator is chosen
_LONGEST = 16  # words of a line that is taken for a row of a table, unless it has a usual separator
# How much sense a separator makes. Analyses come between the first two, by how well they spell their words.
_HEADED, _COUNTED, _MERELY_DIVIDED = 1.0, 0.5, 0.1
_UNUSUALLY_PLAUSIBLE = 0.75  # any text has spaces and marks, so analyses must spell more to show a table


def recognise(file: File) -> bool:
    flagged = file.config.word_column or file.config.analysis_column or file.config.divider
    if not flagged and len(file.sample) == 1 and file.sample[0].count(",") > _LONGEST:
        return False  # a list on one line
    return bool(file.sample and (flagged or ending_of(file.name) == ".csv" or _separator(file)))


def read(file: File) -> Reading:
    separator = _separator(file) or (
        Separator(",", True) if ending_of(file.name) == ".csv" else Separator("\t")
    )
    reading = rows.read(separator.rows(file.lines, file.name), file)
    return reading._replace(detail=f"{separator}, {reading.detail}")


def _separator(file: File) -> Separator | None:
    """The one under which the start of the file makes most sense, if any does."""
    found = [each for each in separators(file.sample) if each.mark != file.config.divider]
    if are_tagged(file.sample) or 2 * sum("\t" in line for line in file.sample) > len(file.sample):
        return next((each for each in found if each.mark == "\t"), Separator("\t"))
    sense, best = max(
        ((_sense(file, each), each) for each in found), key=lambda pair: pair[0], default=(0, None)
    )
    return best if sense else None


def _sense(file: File, separator: Separator) -> float:
    """Zero if it makes no table of the file."""
    table: list[Row] = []
    with contextlib.suppress(UserError):  # the sample may end inside quotes; a real fault is met again later
        table.extend(row for _, row in separator.rows(file.sample, ""))
    config, is_csv, usual = file.config, ending_of(file.name) == ".csv", separator.mark in "\t,;"
    start, header = headers.find_header(table, config, spreadsheet=is_csv)
    if headers.is_known(header, config) and separator.cuts > 1:
        return _HEADED + usual
    body = table[start if usual else 0 :][:: len(table) // _WEIGHED + 1]
    full = [
        cells
        for row in body
        if len(cells := list(filter(None, row))) > 1 and (usual or len(" ".join(row).split()) < _LONGEST)
    ]
    declared = separator.mark == "\t" or (usual and is_csv)
    if not full or (2 * len(full) <= len(body) and not declared):
        return 0
    if 2 * sum(
        len(" ".join(c for c in cells if not NUMBER.fullmatch(c)).split()) == 1 for cells in full
    ) > len(full):
        return _COUNTED * (separator.mark not in " -.'’/")
    least = PLAUSIBLE if usual else _UNUSUALLY_PLAUSIBLE
    first = (
        None if usual or separator.mark == "|" else "2" if is_numeric(column(body, 0)) else "1"
    )  # elsewhere the word must lead
    with contextlib.suppress(UserError):  # a flag names a column that it lacks
        guess = choose(body, header, dataclasses.replace(config, word_column=config.word_column or first), "")
        # Of the many clauses of some prose, two may be alike by chance. They do not hold up as analyses.
        is_prose = not declared and guess.fault and _are_phrases(column(body, guess.word or 0))
        if guess.word is not None and guess.score >= least and (usual or guess.divides) and not is_prose:
            return guess.score * (0.8 if separator.mark == " " else 1)  # spaces stand beside other marks too
    return _MERELY_DIVIDED * (usual and (is_csv or config.format != "auto" or bool(config.word_column)))


def _are_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(len(cell.split()) > 1 for cell in cells) > sum(map(bool, cells))

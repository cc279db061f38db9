"""Tables of words or sentences, with their analyses or counts.

`cells` splits the lines, `headers` reads the top, and `columns` and `notations` choose among the possible
readings of a sample. `rows` then reads the whole table in that way, and checks it.
"""

import contextlib
import dataclasses

from morph.data.spelling import PLAUSIBLE
from morph.errors import UserError
from morph.formats import ending_of
from morph.formats.entries import File, Reading
from morph.formats.table import headers, rows
from morph.formats.table.cells import NUMBER, Row, Separator, column, is_numeric, separators
from morph.formats.table.columns import choose
from morph.formats.table.notations import are_tagged

_WEIGHED = 30  # lines, by which a separator is chosen


def recognise(file: File) -> bool:
    flagged = file.config.word_column or file.config.analysis_column or file.config.divider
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
    """Over 1 for a header that we know, under 1 for analyses, less for counts, and 0 for no table."""
    table: list[Row] = []
    with contextlib.suppress(UserError):  # the sample may end inside quotes; a real fault is met again later
        table.extend(row for _, row in separator.rows(file.sample, ""))
    config, is_csv, usual = file.config, ending_of(file.name) == ".csv", separator.mark in "\t,;"
    start, header = headers.find_header(table, config, spreadsheet=is_csv)
    if headers.is_known(header, config) and separator.cuts > 1:
        return 1 + usual
    body = table[start if usual else 0 :][:: len(table) // _WEIGHED + 1]
    full = [
        cells
        for row in body
        if len(cells := list(filter(None, row))) > 1 and (usual or len(" ".join(row).split()) < 16)
    ]
    if 2 * len(full) <= len(body) * (separator.mark != "\t" and not (usual and is_csv)):
        return 0
    if 2 * sum(
        len(" ".join(c for c in cells if not NUMBER.fullmatch(c)).split()) == 1 for cells in full
    ) > len(full):
        return 0.5 * (separator.mark not in " -.'’/")
    first = None if usual else "2" if is_numeric(column(body, 0)) else "1"  # elsewhere the word must lead
    with contextlib.suppress(UserError):  # a flag names a column that it lacks
        guess = choose(body, header, dataclasses.replace(config, word_column=config.word_column or first), "")
        if guess.word is not None and guess.score >= (PLAUSIBLE if usual else 0.75 if guess.divides else 2):
            return guess.score * (0.8 if separator.mark == " " else 1)  # spaces stand beside other marks too
    return 0.1 * (usual and (is_csv or config.format != "auto" or bool(config.word_column)))

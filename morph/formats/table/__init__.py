"""Tables of words or sentences, with their analyses or counts.

`cells` splits the lines, `headers` reads the top, and `columns` and `notations` choose among the possible
readings of a sample. `rows` then reads the whole table in that way, and checks it.
"""

import contextlib
import dataclasses
import functools
import re

from morph.errors import UserError
from morph.formats import ending_of
from morph.formats.entries import File, Reading
from morph.formats.table import headers, rows
from morph.formats.table.cells import NUMBER, Row, Separator, column, is_numeric, separators
from morph.formats.table.columns import choose

_ALL_TAGGED = re.compile(r"(?:[^\s<>\[\]]++(?:<\w++>|\[\w++\]))++(?:, |$)")
_WEIGHED = 30  # lines, by which a separator is chosen


def recognise(file: File) -> bool:
    config = file.config
    flagged = config.word_column or config.analysis_column or config.divider
    return bool(file.sample and (flagged or ending_of(file.name) == ".csv" or _separator(file)))


def read(file: File) -> Reading:
    is_csv = ending_of(file.name) == ".csv"
    separator = _separator(file) or (Separator(",", True) if is_csv else Separator("\t"))
    numbered = separator.rows(file.lines, file.name)
    reading = rows.read(numbered, file, spreadsheet=is_csv, alone=_is_all_tagged(file))
    return reading._replace(detail=f"{separator}, {reading.detail}")


def _is_all_tagged(file: File) -> bool:
    """Analyses without their words, as Ukwabelana has them."""
    return 2 * sum(map(bool, map(_ALL_TAGGED.match, file.sample))) > len(file.sample)


@functools.lru_cache(1)  # recognising a file and reading it both ask
def _separator(file: File) -> Separator | None:
    """The one under which the start of the file makes most sense, if any does."""
    if _is_all_tagged(file):
        return Separator("\t")
    found = [each for each in separators(file.sample) if each.mark != file.config.divider]
    if len(found) == 1 and 2 * sum("\t" in line for line in file.sample) > len(file.sample):
        return found[0]
    senses: dict[Separator, float] = {}
    for each in found:
        senses[each] = _sense(file, each)
        if senses[each] > 0.97:
            break
    return max(senses, key=senses.__getitem__) if any(senses.values()) else None


def _sense(file: File, separator: Separator) -> float:
    """Over 1 for a header that we know, under 1 for analyses, less for counts, and 0 for no table."""
    table: list[Row] = []
    with contextlib.suppress(UserError):  # the sample may end inside quotes; a real fault is met again later
        table.extend(row for _, row in separator.rows(file.sample, ""))
    is_csv, usual = ending_of(file.name) == ".csv", separator.quoting or separator.mark == "\t"
    start, header = headers.find_header(table, file.config, spreadsheet=is_csv)
    body = table[start:][:: len(table) // _WEIGHED + 1]
    full = [cells for row in body if len(cells := list(filter(None, row))) > 1]
    if headers.is_known(header, file.config) and separator.cuts > 1:
        return 1 + usual
    if not (
        full
        and (
            (2 * len(full) > len(body) and (usual or 2 * start < len(table)))
            or separator.mark == "\t"
            or (usual and is_csv)
        )
    ):
        return 0
    texts = ([cell for cell in cells if not NUMBER.fullmatch(cell)] for cells in full)
    if 2 * sum(len(each) == 1 and " " not in each[0] for each in texts) > len(full):
        return 0.5 * (separator.mark != " " and (usual or not re.search(r"[-.'’/]", separator.mark)))
    if not usual and 2 * sum(
        len(cells) > 12 or len(cells[1]) > 8 * len(cells[0]) + 20 for cells in full
    ) > len(full):
        return 0  # running text
    first = "2" if is_numeric(column(body, 0)) else "1"  # where anything may be a separator, the word leads
    config = (
        file.config
        if usual
        else dataclasses.replace(file.config, word_column=file.config.word_column or first)
    )
    try:
        guess = choose([row[:12] for row in body], header, config, file.name)
    except UserError:  # a flag names a column that it lacks
        return 0
    if guess.word is not None and guess.score >= (0.6 if usual else 0.75) and (usual or guess.divides):
        return guess.score
    return 0.1 * (usual and (is_csv or file.config.format != "auto" or bool(file.config.word_column)))

"""Between lines of text and rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from morph.errors import UserError
from morph.formats import FORMATS, ending_of
from morph.formats.notation import QUOTED

Row = Sequence[str]
Rows = Iterable[tuple[int, Row]]  # each with its line number

MAX_COLUMNS = 256  # any further ones are ignored
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?%?")
_GAP = regex.compile(r"(?<=\w)(?: [\p{P}\p{S}]{1,3} |[\p{P}\p{S}]{1,3} ?)(?=[\w\[(])")
_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}
# What a spreadsheet would run as a formula, at once or after taking off quotation marks.
_FORMULA = re.compile(r"""'*(?:["=+\-@]|#(?:N/A|[A-Z]+[?!])$)""")


class Separator(NamedTuple):
    mark: str
    quoting: bool = False
    cuts: int = MAX_COLUMNS

    def __str__(self) -> str:
        return _NAMES.get(self.mark, f'"{self.mark}"')

    def rows(self, lines: Iterable[str], name: str) -> Iterator[tuple[int, Row]]:
        if not self.quoting:
            mark = None if self.mark == " " else self.mark
            for line, text in enumerate(lines, 1):
                is_rule = mark == "|" and "---" in text and not text.strip("|-: \r\n")  # of Markdown
                yield line, [] if is_rule else list(map(str.strip, text.split(mark, self.cuts)))
            return
        reader, line = csv.reader(lines, delimiter=self.mark, skipinitialspace=True, strict=True), 1
        try:
            for row in reader:
                yield line, list(map(str.strip, row[:MAX_COLUMNS]))
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = "close the quotation mark, or save the table with tabs"
            raise UserError(f"{name}:{line}: this row is not CSV ({error}); {remedy}.") from error


def separators(sample: Sequence[str]) -> list[Separator]:
    """Those that these lines might have: the usual ones, and whatever most often follows their first word."""
    cells = [cell for line in sample for part in line.split("\t") if (cell := part.strip())]
    # A quote opens no field between tabs, unless a program has quoted all the text.
    tab = Separator("\t", len(sample) > 1 and all(QUOTED.fullmatch(c) or NUMBER.fullmatch(c) for c in cells))
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return [tab]
    gaps = Counter(gap[0] for line in sample if (gap := _GAP.search(line[:200])) and gap[0][0] not in ",;")
    if 2 * sum(line[0] == line[-1] == "|" for line in sample) > len(sample):
        return [Separator("|")]
    usual = [tab, Separator(";", True), Separator(",", True)]
    rare = [*(Separator(gap) for gap, _ in gaps.most_common(1)), Separator(" ", cuts=1), Separator(" ")]
    return [each for each in usual + rare if any(each.mark in line for line in sample)]


def column(rows: Iterable[Row], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def is_numeric(cells: Iterable[str]) -> bool:
    filled = list(filter(None, cells))[:40]
    return 2 * sum(map(bool, map(NUMBER.fullmatch, filled))) > len(filled)


def header(names: Sequence[str], ending: str) -> str:
    """What a table starts with. Without its byte-order mark, Excel takes a CSV file for a local encoding."""
    return f"\ufeff{','.join(names)}\r\n" if ending == ".csv" else ""


def written(cells: Sequence[str], ending: str) -> str:
    """A line of a `.csv` or `.tsv` file. An apostrophe keeps `-ness` and `=ka` text in a spreadsheet."""
    cells = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]
    if ending == ".tsv":
        return "\t".join(cells) + "\n"
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def unguarded(cell: str, name: str, word: str = "") -> str:
    """Takes off the apostrophe that `written` put in the file `name`, unless it is a letter of `word`."""
    if cell[:1] != "'" or ending_of(name) not in FORMATS["table"].endings:
        return cell
    own = cell.startswith(word[: len(word) - len(word.lstrip("'"))] + "'")
    return cell[1:] if own and _FORMULA.match(cell) else cell

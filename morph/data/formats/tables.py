"""Tables of words or sentences, with their analyses or counts."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from morph.config.read import ReadConfig
from morph.data.analysis import Analysis
from morph.data.formats import review, sentences, separators, tagged
from morph.data.formats.columns import Columns, find_columns, heading
from morph.data.formats.entries import Doubt, Entry, Gap, Reading, TextFile, Unused, Word
from morph.data.formats.likeness import NUMBER, Row, column
from morph.data.formats.notation import Example, Notation
from morph.data.formats.predictions import best_only
from morph.data.formats.wordlists import count_in, without_total
from morph.errors import UserError

SAMPLE_ROWS = 300
MAX_CELL = 2**16  # characters of analyses, which may be a sentence's
_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#N/A"})

Rows = Iterable[tuple[int, Row]]  # each with its line number


def read_text(file: TextFile, separator: separators.Separator) -> Reading:
    rows = separators.numbered_rows(file.lines, separator, file.name)
    reading = read(rows, file.name, file.config, spreadsheet=separators.is_csv(file))
    return reading._replace(detail=f"{separator}, {reading.detail}")


def read(rows: Rows, name: str, config: ReadConfig, *, spreadsheet: bool) -> Reading:
    rows = iter(rows)
    head = list(itertools.islice(rows, SAMPLE_ROWS))
    cells = [row for _, row in head]
    columns = find_columns(cells, name, config, spreadsheet=spreadsheet)
    if columns.analysis is None and (config.divider or config.format in tagged.PARSERS):
        columns = columns._replace(word=None, analysis=columns.word)  # its one column is of analyses
    start = columns.start if columns.header else _after_titles(cells, columns)
    titles = [Unused("title rows", line) for line, row in head[:start] if any(row) and row != columns.header]
    body = _padded(itertools.chain(head[start:], rows), columns, name)
    if columns.analysis is None:
        reading = Reading("table", without_total(_words(body, columns)), _detail(columns))
    else:
        reading = _read_analysed(body, columns, _examples(cells[start:], columns), name, config)
    return reading._replace(entries=itertools.chain(titles, reading.entries))


def _read_analysed(
    rows: Rows, columns: Columns, examples: list[Example], name: str, config: ReadConfig
) -> Reading:
    format = tagged.recognise(examples) if config.format == "auto" and not config.divider else config.format
    entries: Iterable[Entry]
    if format in tagged.PARSERS:
        entries = _analyses(rows, columns, functools.partial(tagged.analyse, format))
        entries = tagged.repeats_as_alternatives(entries) if format == "chipmunk" else entries
        return Reading(format, entries, _detail(columns))
    notation = Notation.of(examples, config.divider)
    if marks := review.columns_in(columns):
        return Reading(
            "review", review.entries(rows, columns, marks, notation, name), "ticked or corrected rows"
        )
    if notation.divider and columns.word is not None and _are_sentences(examples, columns):
        entries = _sentences(rows, columns, notation)
    else:
        entries = best_only(_analyses(rows, columns, notation.analyse))
    divider = f'"{notation.divider}"' if notation.divider else "spaces"
    return Reading(
        "table", itertools.chain(_doubts(columns), entries), f"{_detail(columns)} divided by {divider}"
    )


def _after_titles(rows: Sequence[Row], columns: Columns) -> int:
    """Above a table without a header, a title is a phrase with nothing beside it."""
    start = 0
    for index, row in enumerate(rows if columns.analysis is not None or columns.tokens is not None else ()):
        cells = list(filter(None, row))
        if len(cells) > 1 and cells[0] != "sep=":
            return start
        if cells and (" " in cells[0] or cells[0].startswith("sep=")):
            start = index + 1
        elif cells:
            return start
    return 0


def _examples(rows: Sequence[Row], columns: Columns) -> list[Example]:
    words = [""] * len(rows) if columns.word is None else column(rows, columns.word)
    return [
        pair
        for pair in zip(words, column(rows, columns.analysis or 0), strict=True)
        if 0 < len(pair[1]) <= MAX_CELL
    ]


def _are_sentences(examples: Sequence[Example], columns: Columns) -> bool:
    named = {"primarytext", "sentence"} & set(map(heading, columns.header))
    return bool(named) or 2 * sum(" " in word for word, _ in examples) > len(examples)


def _padded(rows: Rows, columns: Columns, name: str) -> Iterator[tuple[int, Row]]:
    """The rows of data, each long enough for every column that is read."""
    used = (columns.word, columns.analysis, columns.tokens, columns.confidence)
    texts = [index for index in (*used[:2], *(review.columns_in(columns) or ())) if index is not None]
    width = max(len(columns.header), *(index + 1 for index in used if index is not None))
    for line, row in rows:
        if columns.header and row == columns.header:  # again, as when files are joined
            continue
        row = row if len(row) >= width else [*row, *[""] * (width - len(row))]
        if not _FORMULA_ERRORS.isdisjoint(row) and any(row[index] in _FORMULA_ERRORS for index in texts):
            raise UserError(f"{name}:{line}: a spreadsheet took a cell for a formula; retype it as text.")
        if columns.analysis is not None and len(row[columns.analysis]) > MAX_CELL:
            raise UserError(f"{name}:{line}: the analysis is over {MAX_CELL:,} characters long; break it up.")
        yield line, row


def _words(rows: Rows, columns: Columns) -> Iterator[Entry]:
    for line, row in rows:
        count = "" if columns.tokens is None else row[columns.tokens]
        if count and not NUMBER.fullmatch(count):
            yield Unused("counts that are not numbers", line)
        yield Word(row[columns.word or 0], count_in(count))


def _sentences(rows: Rows, columns: Columns, notation: Notation) -> Iterator[Entry]:
    for line, row in rows:
        yield from sentences.entries(row[columns.word or 0], row[columns.analysis or 0], line, notation)


def _analyses(rows: Rows, columns: Columns, analyse: Callable[[str, str], Analysis]) -> Iterator[Entry]:
    for line, row in rows:
        word = "" if columns.word is None else row[columns.word]
        analysis = analyse(word, row[columns.analysis or 0])
        if not analysis.morphs:
            yield Gap(word, line) if word else Word("")
        elif columns.word is None:
            yield analysis._replace(word="".join(analysis.morphs))
        elif not word:
            yield Unused("analyses of no word", line)
        elif columns.confidence is None:
            yield analysis
        else:
            yield _with_confidence(analysis, row[columns.confidence])


def _with_confidence(analysis: Analysis, cell: str) -> Analysis:
    try:
        return analysis._replace(confidence=float(cell.replace(",", ".")))
    except ValueError:
        return analysis


def _doubts(columns: Columns) -> list[Doubt]:
    if not columns.doubtful or columns.analysis is None:
        return []
    number = columns.analysis + 1
    return [Doubt(f"column {number} does not look like analyses; if it is, give --analysis_column={number}")]


def _detail(columns: Columns) -> str:
    def label(index: int) -> str:
        return f'"{name}"' if (name := column([columns.header], index)[0]) else f"column {index + 1}"

    parts = [] if columns.word is None else [f"words in {label(columns.word)}"]
    if columns.analysis is not None:
        parts.append(f"analyses in {label(columns.analysis)}")
    elif columns.tokens is not None:
        parts.append(f"counts in {label(columns.tokens)}")
    return ", ".join(parts)

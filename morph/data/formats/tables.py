"""Tables of words or sentences, with their analyses or counts."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from morph.config.read import ReadConfig
from morph.data.analysis import Analysis
from morph.data.formats import review, sentences, separators
from morph.data.formats.columns import Columns, find_columns
from morph.data.formats.entries import Doubt, Entry, Gap, Reading, TextFile, Unused, Word
from morph.data.formats.likeness import Row, column
from morph.data.formats.notation import Example, Notation
from morph.data.formats.predictions import best_only
from morph.data.formats.wordlists import count_in
from morph.errors import UserError

SAMPLE_ROWS = 300
_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#N/A"})

Rows = Iterable[tuple[int, Row]]  # each with its line number


def read_text(file: TextFile, separator: separators.Separator) -> Reading:
    rows = separators.numbered_rows(file.lines, separator, file.name)
    reading = read(rows, file.name, file.config, spreadsheet=separators.is_csv(file))
    return reading._replace(detail=f"{separator}, {reading.detail}")


def read(rows: Rows, name: str, config: ReadConfig, *, spreadsheet: bool) -> Reading:
    rows = iter(rows)
    head = list(itertools.islice(rows, SAMPLE_ROWS))
    columns = find_columns([row for _, row in head], name, config, spreadsheet=spreadsheet)
    if columns.analysis is None and config.divider:  # then its one column is of analyses
        columns = columns._replace(word=None, analysis=columns.word)
    start = columns.start if columns.header else _after_titles([row for _, row in head], columns)
    titles = [Unused("title rows", line) for line, row in head[:start] if any(row) and row != columns.header]
    examples = _examples([row for _, row in head[start:]], columns)
    notation = Notation.of(examples, config.divider)
    body = _padded(itertools.chain(head[start:], rows), columns, name)
    entries: Iterable[Entry]
    if marks := review.columns_in(columns):
        return Reading(
            "review", review.entries(body, columns, marks, notation, name), "ticked or corrected rows"
        )
    if columns.analysis is None:
        entries = _words(body, columns)
    elif notation.divider and columns.word is not None and _are_sentences(examples, columns):
        entries = _sentences(body, columns.word, columns.analysis, notation)
    else:
        entries = _analyses(body, columns, columns.analysis, notation)
    if columns.confidence is not None:
        entries = best_only(entries)
    return Reading("table", itertools.chain(_doubts(columns), titles, entries), _detail(columns, notation))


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
    if columns.analysis is None:
        return []
    words = [""] * len(rows) if columns.word is None else column(rows, columns.word)
    return [pair for pair in zip(words, column(rows, columns.analysis), strict=True) if pair[1]]


def _are_sentences(examples: Sequence[Example], columns: Columns) -> bool:
    named = {"primary_text", "sentence"} & {cell.lower() for cell in columns.header}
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
        yield line, row


def _words(rows: Rows, columns: Columns) -> Iterator[Entry]:
    for _, row in rows:
        yield Word(row[columns.word or 0], 1 if columns.tokens is None else count_in(row[columns.tokens]))


def _sentences(rows: Rows, text: int, analysed: int, notation: Notation) -> Iterator[Entry]:
    for line, row in rows:
        yield from sentences.entries(row[text], row[analysed], line, notation)


def _analyses(rows: Rows, columns: Columns, index: int, notation: Notation) -> Iterator[Entry]:
    for line, row in rows:
        word = "" if columns.word is None else row[columns.word]
        analysis = notation.analyse(word, row[index])
        if not analysis.morphs:
            yield Gap(word, line) if word else Word("")
        elif columns.word is None:
            yield analysis._replace(word="".join(analysis.morphs))
        elif not word:
            yield Unused("analyses of no word", line)
        else:
            yield (
                analysis
                if columns.confidence is None
                else _with_confidence(analysis, row[columns.confidence])
            )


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


def _detail(columns: Columns, notation: Notation) -> str:
    def label(index: int) -> str:
        return f'"{name}"' if (name := column([columns.header], index)[0]) else f"column {index + 1}"

    parts = [] if columns.word is None else [f"words in {label(columns.word)}"]
    if columns.analysis is not None:
        divider = f'"{notation.divider}"' if notation.divider else "spaces"
        parts.append(f"analyses in {label(columns.analysis)} divided by {divider}")
    elif columns.tokens is not None:
        parts.append(f"counts in {label(columns.tokens)}")
    return ", ".join(parts)

"""Reads a table's rows in the way that suits a sample of them, and checks that it suits them all."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from morph.data.analysis import Analysis
from morph.data.document import Token
from morph.data.spelling import PLAUSIBLE, folded, similarity
from morph.data.words import INVISIBLE
from morph.errors import UserError
from morph.formats import ending_of, review, tiers, wordlist
from morph.formats.entries import SAMPLE_LINES, Entry, File, LeftOut, Reading
from morph.formats.json_lines import best_only
from morph.formats.notation import Notation
from morph.formats.table import headers
from morph.formats.table.cells import Row, Rows, column, is_numeric, unguarded
from morph.formats.table.columns import PLACEHOLDERS, Guess, choose, joined
from morph.formats.table.layout import Layout
from morph.formats.table.notations import MARK, NAMED

MAX_CELL = 2**16  # characters of analyses, which may be a sentence's
_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#N/A"})
_COUNT = re.compile(r"^\d+ (?=\w)")
_SLIPPED = 5  # rows in a row that are unlike their words
_STRETCH = 40  # rows that are checked together


def read(rows: Rows, file: File, *, workbook: bool = False) -> Reading:
    """In a `workbook`, it is no mistake if a word lacks its analysis."""
    head = list(itertools.islice(rows := iter(rows), SAMPLE_LINES))
    sample = _visible(head)
    start, header = headers.find_header(
        sample, file.config, spreadsheet=workbook or ending_of(file.name) == ".csv"
    )
    above = head[: start - headers.is_known(header, file.config)]
    titles = [LeftOut("rows of titles or headings", line) for line, row in above if any(row)]
    if (
        header
        and {len(row) for row in sample[start:] if any(row)} == {len(header) + 1}
        and is_numeric(column(sample[start:], 0))
    ):
        header = ["", *header]  # R writes no heading over its rows' names
    body: Rows = itertools.chain(head[start:], rows)
    if header:  # it comes again where files were joined
        body = (each for each in body if each[1] != head[start - 1][1])
    sample = [row for row in sample[start:] if any(row)]
    if review.is_sheet(header):
        reading = review.read(
            _padded(body, headers.named(header, review.READ) or [0], file, [len(header) - 1]), header, file
        )
    elif not sample and len(head) < SAMPLE_LINES:
        reading = Reading("table", ())
    else:
        if file.need != "stream" and not (
            max(map(len, sample), default=0) == 2 and is_numeric(column(sample, 1))
        ):
            sample = _visible(_spread(body := list(body)))
        layout = Layout.of(choose(sample, header, file.config, file.name), header, sample)
        reading = _read_as(layout, body, sample, file, workbook)
    return reading._replace(entries=itertools.chain(titles, reading.entries))


def _visible(rows: Rows) -> list[Row]:
    return [[cell if cell.isascii() else INVISIBLE.sub("", cell) for cell in row] for _, row in rows]


def _spread(rows: Sequence[tuple[int, Row]]) -> Rows:
    """Rows from all over, with one for each number of cells and each punctuation mark, however rare."""
    texts = ["\t".join(row).rstrip().replace("\n", " ") for _, row in rows]
    whole, widths = "\n".join(texts), [(len(row), row.count(""), row.count("NA")) for _, row in rows]
    marked = (
        whole.count("\n", 0, whole.find(mark)) for mark in sorted(MARK.findall("".join(set(whole))))[:64]
    )
    chosen = {0, 1, 2, *range(0, len(rows), len(rows) // 100 + 1), *map(widths.index, set(widths)), *marked}
    return [rows[index] for index in sorted(chosen) if index < len(rows) and texts[index]]


def _read_as(layout: Layout, rows: Rows, sample: Sequence[Row], file: File, gaps: bool) -> Reading:
    guess, word = layout.guess, layout.guess.word or 0
    lack = guess.fault * (file.need != "predictions")
    if lack and (guess.score >= PLAUSIBLE or headers.named(layout.header, headers.ANALYSES)):
        file.doubt(lack)
    rows = _padded(rows, [word, *guess.analysis[:1]], file, layout.others.values())
    if lack or not guess.analysis:
        at = layout.others.get("count")
        counted = (
            (line, unguarded(row[word], file.name), "" if at is None else row[at]) for line, row in rows
        )
        entries = wordlist.counted(counted, [] if at is None else column(sample, at))
        return Reading("table", entries, layout.describe(analysed=False), lack)
    format = next((name for name, notation in NAMED.items() if notation is guess.notation), "table")
    gaps = gaps or "gloss" in layout.others  # as in any glossed text, a word may be unanalysed
    entries = _sentences(rows, layout, file) if layout.sentences else _words(rows, layout, file, gaps)
    entries = best_only(entries) if "confidence" in layout.others else entries
    entries = _repeats_as_alternatives(entries) if format == "chipmunk" else entries
    return Reading(format, entries, layout.describe(analysed=True))


def _padded(rows: Rows, texts: Sequence[int], file: File, others: Iterable[int] = ()) -> Rows:
    """Each row, long enough for the columns of `texts`, whose last is of analyses, and for the `others`."""
    width = max([*texts, *others]) + 1
    errors = frozenset() if file.need == "predictions" else _FORMULA_ERRORS  # those are scored as they are
    for line, row in rows:
        row = row if len(row) >= width else [*row, *[""] * (width - len(row))]
        if not errors.isdisjoint(row) and any(row[index] in errors for index in texts):
            raise UserError(
                f"{file.name}:{line}: a spreadsheet took a cell for a formula; retype it as text."
            )
        if len(row[texts[-1]]) > MAX_CELL:
            raise UserError(f"{file.name}:{line}: the analysis is over {MAX_CELL:,} characters; break it up.")
        yield line, row


def _sentences(rows: Rows, layout: Layout, file: File) -> Iterator[Entry]:
    word, span, notation = layout.guess[:3]
    lines = []
    for number, row in rows:
        labels: dict[str, Any] = {k: row[i] for k, i in layout.others.items() if k in tiers.Line._fields}
        text = unguarded(row[word or 0], file.name)
        lines.append(tiers.Line(text, unguarded(joined(row, span), file.name, text), number, **labels))
    return tiers.read(
        lines,
        notation if notation.divider else Notation("-", roles=notation.roles),
        file,
        "analysis_column",
        scored_whole=True,
    )


def _words(rows: Rows, layout: Layout, file: File, gaps: bool) -> Iterator[Entry]:
    (at, span, notation), alone = layout.guess[:3], len(layout.guess.analysis) == 1
    labelled = layout.roles or layout.others.keys() - {"count"}
    stretch: list[Analysis] = []
    line = 0
    for line, row in rows:
        word, cell = "" if at is None else row[at], row[span.start] if alone else joined(row, span)
        if at is None:
            cell = _COUNT.sub("", cell)  # as Morfessor writes before an analysis
        elif cell[:1] == "'" or word[:1] == "'":
            cell = unguarded(cell, file.name, word := unguarded(word, file.name))
        analysis = notation.analyse(word, cell if cell.isascii() else INVISIBLE.sub("", cell))
        if at is None:
            analysis = analysis._replace(word=(word := "".join(analysis.morphs)))
        if cell in PLACEHOLDERS and cell not in word:
            analysis = Analysis(word, ())
        if word and analysis.morphs:
            yield _labelled(analysis, row, layout, file.name) if labelled else analysis
            stretch.append(analysis)
        elif word and not gaps and file.wants_analyses:
            remedy = 'expected word<TAB>morphemes. For a plain word list, use "morph induce"'
            raise UserError(f'{file.name}:{line}: no analysis after "{word[:60]}"; {remedy}.')
        else:
            yield LeftOut("analyses of no word", line) if analysis.morphs else word
        if len(stretch) == _STRETCH:
            _check(stretch, layout.guess, file, line)
            stretch = []
    _check(stretch, layout.guess, file, line)


def _check(stretch: Sequence[Analysis], guess: Guess, file: File, line: int) -> None:
    """A sample cannot show that the layout changes somewhere, as when two files were joined."""
    changed = [(i, a, spelled) for i, a in enumerate(stretch) if a.word != (spelled := "".join(a.morphs))]
    if guess.trusted or len(changed) < _SLIPPED:
        return
    uncut = sum(len(a.morphs) == 1 and folded(a.word.replace(" ", "-")) != folded(s) for _, a, s in changed)
    far = [
        i for i, a, s in changed if a.word[:3] != s[:3] and similarity([folded(a.word)], [folded(s)]) < 0.5
    ]
    slipped = any(last - first < _SLIPPED + 1 for first, last in zip(far, far[_SLIPPED - 1 :], strict=False))
    if slipped or 2 * uncut > max(len(stretch), _STRETCH // 2):
        remedy = f"split the file, or give --analysis_column={guess.label} if they are right"
        file.doubt(
            f"the analyses just above this line fit their words far worse than the others; {remedy}", line
        )


def _labelled(analysis: Analysis, row: Row, layout: Layout, name: str) -> Token:
    span, cells = layout.guess.analysis, {k: unguarded(row[i], name) for k, i in layout.others.items()}
    roles = [role for role, i in zip(layout.roles, span, strict=False) for _ in column([row], i)[0].split()]
    if len(roles) == len(analysis.morphs):
        analysis = analysis._replace(roles=tuple(roles), marks=())
    with contextlib.suppress(KeyError, ValueError):
        analysis = analysis._replace(confidence=float(cells["confidence"].replace(",", ".")))
    if glosses := tiers.of_morphs(cells.get("gloss", ""), joined(row, span), analysis):
        analysis = analysis._replace(glosses=glosses)
    return Token(analysis.word, analysis, gloss=cells.get("gloss", ""), tag=cells.get("tag", ""))


def _repeats_as_alternatives(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Makes a word's later lines alternatives to its first."""
    lines: dict[str, list[Analysis]] = {}
    for entry in entries:
        if isinstance(found := getattr(entry, "analysis", entry), Analysis):
            lines.setdefault(found.word, []).append(found)
        else:
            yield entry
    for analyses in lines.values():
        _, *others = dict.fromkeys(morphs for a in analyses for morphs in (a.morphs, *a.alternatives))
        yield analyses[0]._replace(alternatives=tuple(others))

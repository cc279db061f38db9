"""Reads a table's rows in the way that suits a sample of them, and checks that it suits them all."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.document import Token
from morph.data.spelling import folded, similarity
from morph.data.words import INVISIBLE
from morph.errors import UserError
from morph.formats import review, tiers, wordlist
from morph.formats.entries import SAMPLE_LINES, Entry, File, LeftOut, Reading
from morph.formats.json_lines import best_only
from morph.formats.notation import Notation, role_named
from morph.formats.table import headers
from morph.formats.table.cells import Row, Rows, column, is_numeric, unguarded
from morph.formats.table.columns import Guess, choose, joined
from morph.formats.table.notations import MARK, NAMED

MAX_CELL = 2**16  # characters of analyses, which may be a sentence's
_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#N/A"})
_PROBABILITY = re.compile(r"0[.,]\d+|1[.,]0+|\d(?:[.,]\d+)?[eE]-\d+")
_CHIPMUNK = re.compile(r"\S{1,99}:\S{0,300}\b(?:ROOT|PREFIX|SUFFIX|UNK)\b")
_STRETCH = 40  # rows that are checked together
_LABELS = {
    "gloss": ("gloss", "glosse"),
    "tag": ("pos", "partofspeech"),
    "translation": ("translation", "translatedtext"),
}


def read(rows: Rows, file: File, *, spreadsheet: bool, alone: bool = False, gaps: bool = False) -> Reading:
    """`alone` says that the one column is of analyses; `gaps`, that a word may lack its own."""
    rows = iter(rows)
    head = list(itertools.islice(rows, SAMPLE_LINES))
    start, header = headers.find_header(_visible(head), file.config, spreadsheet=spreadsheet)
    titles = [LeftOut("title rows", line) for line, row in head[: start - bool(header)] if any(row)]
    body: Rows = itertools.chain(head[start:], rows)
    if header:  # it comes again where files were joined
        body = (each for each in body if each[1] != head[start - 1][1])
    sample = [row for row in _visible(head[start:]) if any(row)]
    widest = max(sample, key=len, default=[])
    if file.need != "stream" and not (len(widest) == 2 and is_numeric(column(sample, 1))):
        sample = _visible(_spread(body := list(body)))
    config = (
        dataclasses.replace(file.config, format="ukwabelana")
        if alone and "<" in sample[0][0]
        else file.config
    )
    guess = choose(sample, header, config, file.name)
    if alone and not guess.analysis:
        guess = Guess(None, range(1), Notation(tags=r"\[(\w+)\]"))
    reading = _read_as(guess, body, sample, header, file, gaps)
    return reading._replace(entries=itertools.chain(titles, reading.entries))


def _visible(rows: Rows) -> list[Row]:
    return [[cell if cell.isascii() else INVISIBLE.sub("", cell) for cell in row] for _, row in rows]


def _spread(rows: Sequence[tuple[int, Row]]) -> Rows:
    """Rows from all over the table, with a few of each width and each punctuation mark, however rare."""
    texts = ["\t".join(row).rstrip() for _, row in rows]
    whole, widths = "\n".join(texts), list(map(str.count, texts, itertools.repeat("\t")))
    chosen = {*range(0, len(rows), len(rows) // 100 + 1), *map(widths.index, set(widths))}
    if len(rows) > 100:
        for mark in MARK.findall("".join(set(whole)))[:64]:
            chosen.add(min(whole.count("\n", 0, whole.find(mark)), len(rows) - 1))
    return [rows[index] for index in sorted(chosen) if texts[index]]


def _read_as(guess: Guess, rows: Rows, sample: Sequence[Row], header: Row, file: File, gaps: bool) -> Reading:
    def label(index: int) -> str:
        return f'"{name}"' if (name := column([header], index)[0]) else f"column {index + 1}"

    detail = [] if guess.word is None else [f"words in {label(guess.word)}"]
    numbers = [i for i in range(max(map(len, sample), default=0)) if is_numeric(column(sample, i))]
    numbers = [i for i in numbers if i != guess.word and i not in guess.analysis]
    if review.is_sheet(header):
        return review.read(_checked(rows, len(header), range(len(header)), file), header, file)
    lack = ""
    if guess.fault and file.need != "predictions":
        remedy = f"if it holds analyses, give --analysis_column={guess.label}, and --divider if need be"
        lack = f"column {guess.label} does not look like analyses: {guess.fault}; {remedy}"
        lack = f"{guess.fault}; choose with --analysis_column" if guess.fault.startswith("columns") else lack
        if guess.score >= 0.6 or headers.named(header, headers.ANALYSES):
            file.doubt(lack)
    if lack or not guess.analysis:
        ranks = [str(rank) for rank in range(len(sample) + 1)]
        counts = [
            i
            for i in numbers[::-1]
            if len(sample) < 3 or column(sample, i)[:20] not in (ranks[:-1][:20], ranks[1:21])
        ]
        counts = (headers.named(header, headers.COUNTS) or ([] if header and guess.analysis else counts))[:1]
        counts = [
            i
            for i in counts
            if headers.heading(column([header], i)[0]) not in ("id", "rank", "") or not header
        ]
        used = [guess.word or 0, *guess.analysis[:1]]
        pairs = (
            (line, unguarded(row[guess.word or 0], file.name), row[counts[0]] if counts else "")
            for line, row in _checked(rows, max([*used, *counts]) + 1, used, file)
        )
        entries = wordlist.counted(pairs, column(sample, counts[0]) if counts else [])
        return Reading("table", entries, ", ".join(detail + [f"counts in {label(i)}" for i in counts]), lack)
    confidences = headers.named(header, ["confidence"]) if header else numbers[:1]
    confidences = [i for i in confidences if header or _PROBABILITY.fullmatch(column(sample, i)[0])]
    labels = {kind: found[0] for kind, names in _LABELS.items() if (found := headers.named(header, names))}
    width = max([guess.word or 0, guess.analysis.start, *confidences, *labels.values()]) + 1
    rows = _checked(rows, width, [guess.word or 0, guess.analysis.start], file)
    place = label(guess.analysis.start) if len(guess.analysis) == 1 else f"columns {guess.label}"
    divider = f'"{guess.notation.divider}"' if guess.notation.divider else "spaces"
    how = "with tags" if guess.notation.tags else f"divided by {divider}"
    summary = ", ".join([*detail, f"analyses in {place} {how}"])
    if guess.word is not None and _are_sentences(guess, sample, header):
        return Reading("table", _sentences(rows, guess, labels, file), summary)
    roles = [role_named(column([header], i)[0]) for i in guess.analysis]
    entries = _words(
        rows, guess, confidences[:1], labels, roles if all(roles) and roles[1:] else [], file, gaps
    )
    chipmunk = 2 * sum(bool(_CHIPMUNK.match(joined(row, guess.analysis))) for row in sample) > len(sample)
    if file.config.format == "chipmunk" or (chipmunk and guess.notation.tags and not guess.notation.divider):
        return Reading("chipmunk", _repeats_as_alternatives(entries), summary)
    format = "labels" if guess.notation is NAMED["labels"] else "table"
    return Reading(format, best_only(entries) if confidences else entries, summary)


def _checked(rows: Rows, width: int, texts: Sequence[int], file: File) -> Rows:
    """Each row, at least `width` long."""
    for line, row in rows:
        row = row if len(row) >= width else [*row, *[""] * (width - len(row))]
        if not _FORMULA_ERRORS.isdisjoint(row) and any(row[index] in _FORMULA_ERRORS for index in texts):
            raise UserError(
                f"{file.name}:{line}: a spreadsheet took a cell for a formula; retype it as text."
            )
        if len(row[texts[-1]]) > MAX_CELL:
            raise UserError(
                f"{file.name}:{line}: the analysis is over {MAX_CELL:,} characters long; break it up."
            )
        yield line, row


def _are_sentences(guess: Guess, sample: Sequence[Row], header: Row) -> bool:
    if headers.named(header, ("primarytext", "sentence")):
        return bool(guess.notation.divider or headers.named(header, ["analyzedword"]))
    return bool(guess.notation.divider) and 2 * sum(" " in c for c in column(sample, guess.word or 0)) > len(
        sample
    )


def _sentences(rows: Rows, guess: Guess, labels: dict[str, int], file: File) -> Iterator[Entry]:
    line_of: Callable[..., tiers.Line] = tiers.Line
    lines = (
        line_of(
            row[guess.word or 0], joined(row, guess.analysis), line, **{k: row[i] for k, i in labels.items()}
        )
        for line, row in rows
    )
    notation = guess.notation if guess.notation.divider else Notation("-")
    return tiers.read(list(lines), notation, file, "analysis_column", scored_whole=True)


def _words(
    rows: Rows,
    guess: Guess,
    confidences: Sequence[int],
    labels: dict[str, int],
    roles: Sequence[str],
    file: File,
    gaps: bool,
) -> Iterator[Entry]:
    analyse, span, at = guess.notation.analyse, guess.analysis, guess.word
    trusted = (
        at is None or guess.notation is NAMED["labels"] or file.config.analysis_column or file.config.divider
    )
    stretch: list[Analysis] = []
    for line, row in rows:
        typed, cell = "" if at is None else row[at], row[span.start] if len(span) == 1 else joined(row, span)
        if cell[:1] == "'" or typed[:1] == "'":
            typed = unguarded(typed, file.name)
            cell = unguarded(cell, file.name, typed)
        analysis = analyse(typed, cell if cell.isascii() else INVISIBLE.sub("", cell))
        if not analysis.morphs:
            if typed and not gaps:
                remedy = 'expected word<TAB>morphemes. For a plain word list, use "morph induce"'
                file.doubt(f'no analysis after "{typed[:60]}"; {remedy}', line)
            yield Token(typed)
            continue
        if at is None:
            analysis = analysis._replace(word="".join(analysis.morphs))
        elif not typed:
            yield LeftOut("analyses of no word", line)
            continue
        if confidences or labels or roles:
            yield _labelled(analysis, row, span, confidences, labels, roles)
        else:
            yield Token(analysis.word, analysis)
        stretch.append(analysis)
        if len(stretch) == _STRETCH and not trusted:
            _check(stretch, guess, file, line)
        if len(stretch) == _STRETCH:
            stretch = []
    if len(stretch) >= _STRETCH // 4 and not trusted:
        _check(stretch, guess, file, line)


def _check(stretch: Sequence[Analysis], guess: Guess, file: File, line: int) -> None:
    """A sample cannot show that the layout changes somewhere, as when two files were joined."""
    words, spelled = [a.word for a in stretch], ["".join(a.morphs) for a in stretch]
    if words == spelled:
        return
    swapped = sum(len(a.morphs) <= a.word.count(guess.notation.divider or " ") for a in stretch)
    if 4 * swapped > 3 * len(stretch) or similarity([*map(folded, words)], [*map(folded, spelled)]) < 0.5:
        remedy = f"split the file, or give --analysis_column={guess.label} if they are right"
        file.doubt(
            f"the analyses just above this line do not fit their words as the others do; {remedy}", line
        )


def _labelled(
    analysis: Analysis,
    row: Row,
    span: range,
    confidences: Sequence[int],
    labels: dict[str, int],
    roles: Sequence[str],
) -> Token:
    filled = [role for role, i in zip(roles, span, strict=False) for _ in column([row], i)[0].split()]
    if len(filled) == len(analysis.morphs):
        analysis = analysis._replace(roles=tuple(filled), marks=())
    for index in confidences:
        try:
            analysis = analysis._replace(confidence=float(row[index].replace(",", ".")))
        except ValueError:
            break
    gloss, tag = (row[labels[kind]] if kind in labels else "" for kind in ("gloss", "tag"))
    if glosses := gloss and tiers.of_morphs(gloss, joined(row, span), analysis):
        analysis = analysis._replace(glosses=glosses)
    return Token(analysis.word, analysis, gloss=gloss, tag=tag)


def _repeats_as_alternatives(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Makes a word's later lines alternatives to its first."""
    lines: dict[str, list[Analysis]] = {}
    for entry in entries:
        if isinstance(entry, Token) and entry.analysis:
            lines.setdefault(entry.word, []).append(entry.analysis)
        else:
            yield entry
    for word, analyses in lines.items():
        _, *others = dict.fromkeys(morphs for a in analyses for morphs in (a.morphs, *a.alternatives))
        yield Token(word, analyses[0]._replace(alternatives=tuple(others)))

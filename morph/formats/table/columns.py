"""Weighs the ways to read a table's columns by how much of each word its morphs spell."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from morph.data.analysis import Analysis
from morph.data.spelling import PLAUSIBLE, coverage, distance, folded, letters_of, similarity
from morph.data.words import APOSTROPHES
from morph.formats.config import ReadConfig
from morph.formats.notation import Notation, role_named
from morph.formats.table import headers
from morph.formats.table.cells import NUMBER, Row, column, is_numeric
from morph.formats.table.notations import MARK, NAMED, are_tagged, find_notation

PLACEHOLDERS = frozenset({"-", "_", "?", "NA", "N/A", "NaN", "None", "NULL", "TODO"})
_WIDEST = 16  # columns of text that are compared with each other
_BREAK = regex.compile(r"[\p{P}\p{S}\p{Zs}]")
_PLAIN = Notation()
_ROUGH = 30  # rows, on which a column is ruled out


class Guess(NamedTuple):
    word: int | None  # without one, a word is its morphs joined
    analysis: range  # several columns hold a morph each
    notation: Notation = Notation()
    score: float = 0.0
    divides: bool = False  # whether any word has several morphs
    morphs: Sequence[Sequence[str]] = ()  # of each row that was weighed
    fault: str = ""  # why it cannot be trusted, and what to do
    trusted: bool = False  # whatever it spells

    @property
    def label(self) -> str:
        """As `--analysis_column` takes it."""
        return "-".join(dict.fromkeys(str(index + 1) for index in (self.analysis[0], self.analysis[-1])))


def joined(row: Row, columns: range) -> str:
    """The analysis of a row, from its one cell or its several."""
    if len(columns) == 1:
        return row[columns.start] if columns.start < len(row) else ""
    return " ".join(
        [cell for cell in row[columns.start : columns.stop : columns.step] if _is_morph(cell, row)]
    )


def _is_morph(cell: str, row: Row) -> bool:
    """A count, or what a program writes for an empty cell, is none unless the word has it."""
    if cell in PLACEHOLDERS or NUMBER.fullmatch(cell):
        return any(
            cell in other and other not in PLACEHOLDERS and not NUMBER.fullmatch(other) for other in row[:3]
        )
    return bool(cell)


def choose(rows: Sequence[Row], header: Row, config: ReadConfig, name: str) -> Guess:
    """The best reading of `rows`. Flags, and then the header, narrow the choice."""
    width = max(map(len, [header, *rows]))
    texts = [i for i in range(width) if any(cells := column(rows, i)) and not is_numeric(cells)]
    fixed = headers.given("analysis_column", config.analysis_column, header, width, name)
    starts = fixed[:1] or headers.named(header, headers.ANALYSES)
    names = sorted(headers.named(header, headers.WORDS), key=lambda i: i not in texts)[:1]
    words = headers.given("word_column", config.word_column, header, width, name) or names
    free = texts[:_WIDEST] if len(texts) > 1 or width > 2 else range(width)  # the words may be numbers
    breaks = [len(_BREAK.findall("\t".join(column(rows, i)))) for i in range(width)]
    guesses = [
        _weighed(rows, word, span, config)
        for word in words or [i for i in free if i not in starts]
        for span in ([fixed] if fixed else _spans(rows, header, word, starts or free))
        if fixed or span[1:] or breaks[span.start] >= 0.8 * breaks[word]  # no less divided than its word
    ]
    if (starts or names) and not fixed and not any(g.divides and not g.fault for g in guesses):
        unnamed = choose(
            rows, (), dataclasses.replace(config, word_column=None), name
        )  # its names may mislead
        if unnamed.divides and not unnamed.fault and unnamed.word is not None and not config.word_column:
            return unnamed
    if plausible := [guess for guess in guesses if guess.score >= PLAUSIBLE]:
        best = _best(plausible, rows, config.tier, len(starts) == 1)
        if best.analysis[1:] and re.search("stem.*prefix", " ".join(map(role_named, header))):
            return best._replace(fault="its column of prefixes is after that of stems; put them in order")
        return best
    word = words[0] if words else _most_varied(rows, [i for i in texts if i not in starts])
    if others := list(starts) or [i for i in texts if i > (word or 0)]:
        alone = header and starts and not words
        return _weighed(rows, None if alone else word, fixed or range(others[0], others[0] + 1), config)
    if config.divider or config.format in NAMED or are_tagged(column(rows, word or 0)):
        return _weighed(rows, None, range(word or 0, (word or 0) + 1), config)
    return Guess(word or 0, range(0))


def _most_varied(rows: Sequence[Row], texts: Sequence[int]) -> int | None:
    """The first column that could be words. Ids differ only in their digits, or are all of one length."""

    def variety(cells: Sequence[str]) -> int:
        coded = len(cells) > 3 and len(set(map(len, cells))) == 1 and re.search(r"\d", "".join(cells))
        return 0 if coded else len({re.sub(r"\d", "", cell) for cell in cells})

    varieties = {i: variety(list(filter(None, column(rows, i)))) for i in texts}
    return next((i for i in texts if 2 * varieties[i] > max(varieties.values())), next(iter(texts), None))


def _spans(rows: Sequence[Row], header: Row, word: int, starts: Sequence[int]) -> list[range]:
    """From each start, the run of columns, or of every other one, that spells the words best."""
    found, some, width = list[range](), rows[:: len(rows) // _ROUGH + 1], max(map(len, rows), default=0)
    for start, step in itertools.product(sorted(set(starts) - {word}), (1, 2)):
        span = range(start, start + 1)
        for index in range(start + step, word if start < word else width, step):
            more, longer = (
                [row for row in rows if index < len(row) and _is_morph(row[index], row)],
                range(start, index + 1, step),
            )
            before, after = (similarity(*_letters(more[:_ROUGH], word, each)) for each in (span, longer))
            # A morph that few words have need not show in their spelling, if it follows on from the others.
            names = {headers.heading(column([header], i)[0]) for i in (span[-1], index)}
            follows = (
                span[1:] and len(names) == 1 and 4 * len(more) < len(rows) and all(column(more, span[-1]))
            )
            if more and after <= before and not follows:
                break
            span = longer if more else span
        letters, without_first = (
            _letters(some, word, span),
            _letters(some, word, span[1:]) if span[1:] else ([], []),
        )
        if coverage(*letters) >= PLAUSIBLE and similarity(*letters) >= similarity(*without_first):
            found.append(span)
    return [span for span in dict.fromkeys(found) if not any(set(span) < set(other) for other in found)]


def _letters(rows: Sequence[Row], word: int, span: range) -> tuple[list[str], list[str]]:
    cells = zip(column(rows, word), (joined(row, span) for row in rows), strict=True)
    pairs = [(a[:200], _PLAIN.untagged(a, b[:2048])[0][:400]) for a, b in cells if a and b]
    return [letters_of(a) or a for a, _ in pairs], [letters_of(b) or b for _, b in pairs]


def _weighed(rows: Sequence[Row], word: int | None, span: range, config: ReadConfig) -> Guess:
    words = [""] * len(rows) if word is None else column(rows, word)
    cells = [joined(row, span)[: 2**16] for row in rows]
    pairs = [(a, b) for a, b in zip(words, cells, strict=True) if b and (a or word is None)]
    notation = NAMED.get(config.format) or find_notation(pairs, config.divider)
    found = [notation.analyse(*pair) for pair in pairs]
    divided = sum(len(a.morphs) > len(a.word.split()) for a in found)
    trusted = word is None or notation is NAMED["labels"] or bool(config.analysis_column or config.divider)
    typed, spelled = [folded(a.word) for a in found], [folded("".join(a.morphs)) for a in found]
    unlike = [(a, w, s) for a, w, s in zip(found, typed, spelled, strict=True) if w != s]
    score, cause = 1.0 if notation is NAMED["labels"] else similarity(typed, spelled), ""
    remedy = ""
    left = [marks for _, w, s in unlike if (marks := set(MARK.findall(s)) - set(f"{w}{APOSTROPHES}-"))]
    if score < PLAUSIBLE or sum(len(a.morphs) <= len(a.word.split()) for a, _, _ in unlike) > divided:
        score, cause = score * (notation is NAMED["labels"]), "its morphs do not spell the words"
    elif 4 * len(left) > len(found):
        cause = f'what "{min(left[0])}" means there is not clear'
    elif 20 * sum(folded("".join(a.morphs[::-1])) == w for a, w, _ in unlike) > len(found):
        cause = "some of its morphs are out of order"
    elif 5 * max(sum(_is_idle(a, w, s, end) for a, w, s in unlike) for end in (0, -1)) > 2 * len(found):
        cause = "many rows start or end with something that their word lacks"
    elif span[1:] and word is not None and (other := _completing(rows, word, span)):
        cause, remedy = f"column {other} has morphs too", "put all their columns side by side, in order"
    guess = Guess(word, span, notation, score, divided > 0, [a.morphs for a in found], "", trusted)
    remedy = remedy or f"if it holds analyses, give --analysis_column={guess.label}, and --divider if need be"
    fault = f"column {guess.label} does not look like analyses: {cause}; {remedy}"
    return guess._replace(fault=fault) if cause and not trusted else guess


def _is_idle(analysis: Analysis, word: str, spelled: str, end: int) -> bool:
    """Whether none of the letters of the morph at that `end` helps to spell the word."""
    size = len(folded(analysis.morphs[end])) if analysis.morphs[1:] else 0
    return (
        size > 0
        and distance(word, spelled[:-size] if end else spelled[size:]) == distance(word, spelled) - size
    )


def _completing(rows: Sequence[Row], word: int, span: range) -> int:
    """The number of another column whose cells spell what those of `span` lack; 0 if there is none."""
    for index in sorted(set(range(min(max(map(len, rows)), 4 * _WIDEST))) - {word, *span}):
        filled = [row for row in rows if max(index, word) < len(row) and _is_morph(row[index], row)][:_ROUGH]
        each = [
            (letters_of(row[word]), letters_of(joined(row, span)), letters_of(row[index])) for row in filled
        ]
        gains = sum(min(distance(w, more + s), distance(w, s + more)) < distance(w, s) for w, s, more in each)
        if 3 * gains > 2 * len(each):
            return index + 1
    return 0


def _best(guesses: Sequence[Guess], rows: Sequence[Row], tier: str, named: bool) -> Guess:
    best = max(guesses, key=lambda g: (g.divides, not g.fault, round(g.score, 2)))
    best = next(g for g in guesses if g.analysis == best.analysis and _ends_alike(rows, g, best))
    rivals = [g for g in guesses if g.word == best.word and g.divides and not g.fault and _differ(g, best)]
    rivals = [g for g in rivals if set(g.analysis).isdisjoint(best.analysis) or g.score > best.score - 0.03]
    if not rivals or named:
        return best
    rival = max(rivals, key=lambda g: g.score)
    tiers = best.score >= max(0.97, rival.score + 0.01) and len(best.analysis) == len(rival.analysis) == 1
    if tiers and not any(_differ(g, rival) for g in rivals):
        return best if tier == "surface" else rival
    low, high = sorted([best.label, rival.label])
    return best._replace(fault=f"columns {low} and {high} both hold analyses; choose with --analysis_column")


def _differ(first: Guess, second: Guess) -> bool:
    pairs = zip(first.morphs, second.morphs, strict=False)
    return 10 * sum(folded("/".join(a)) != folded("/".join(b)) for a, b in pairs) > len(first.morphs)


def _ends_alike(rows: Sequence[Row], first: Guess, second: Guess) -> bool:
    """A word differs from its morphs joined in the middle; a lemma differs from its word at an end."""
    columns = (map(folded, column(rows, guess.word or 0)) for guess in (first, second))
    alike = [a[0] == b[0] and a[-1] == b[-1] for a, b in zip(*columns, strict=True) if a and b and a != b]
    return first.divides == second.divides and 3 * sum(alike) >= 2 * len(alike)

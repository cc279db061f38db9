"""Weighs the ways to read a table's columns by how much of each word its morphs spell."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from morph.data.spelling import PLAUSIBLE, coverage, folded, letters_of, similarity
from morph.data.words import APOSTROPHES
from morph.formats.config import ReadConfig
from morph.formats.notation import Notation
from morph.formats.table import headers
from morph.formats.table.cells import NUMBER, Row, column, is_numeric
from morph.formats.table.notations import MARK, NAMED, find_notation

_WIDEST = 16  # columns of text that are compared with each other
_BREAK = regex.compile(r"[\p{P}\p{S}\p{Zs}]")
_ROUGH = 30  # rows, on which a column is ruled out


class Guess(NamedTuple):
    word: int | None  # without one, a word is its morphs joined
    analysis: range  # several columns hold a morph each
    notation: Notation = Notation()
    score: float = 0.0
    divides: bool = False  # whether any word has several morphs
    morphs: Sequence[Sequence[str]] = ()  # of each row that was weighed
    fault: str = ""  # why it cannot be trusted

    @property
    def label(self) -> str:
        """As `--analysis_column` takes it."""
        return "-".join(dict.fromkeys(str(index + 1) for index in (self.analysis[0], self.analysis[-1])))


def joined(row: Row, columns: range) -> str:
    """The cell of analyses. A count or a confidence after a row's last morph is none of them."""
    if len(columns) == 1:
        return row[columns.start] if columns.start < len(row) else ""
    first, *rest = row[columns.start : columns.stop : columns.step] or [""]
    return " ".join(
        [first, *(c for c in rest if c and not (NUMBER.fullmatch(c) and c not in row[0]))]
    ).strip()


def choose(rows: Sequence[Row], header: Row, config: ReadConfig, name: str) -> Guess:
    """The best reading of `rows`. Flags, and then the header, narrow the choice."""
    width = max(map(len, [header, *rows]))
    texts = [i for i in range(width) if any(cells := column(rows, i)) and not is_numeric(cells)]
    fixed = headers.given("analysis_column", config.analysis_column, header, width, name)
    starts = fixed[:1] or headers.named(header, headers.ANALYSES)
    names = headers.named(header, headers.WORDS)
    words = headers.given("word_column", config.word_column, header, width, name)
    words_known = words or [i for i in names if i in texts][:1] or names[:1]
    free = texts or range(min(width, 2))  # the words may be numbers
    # Of a column with more marks and spaces than another, that one cannot be the analysis.
    pieces = {i: len(_BREAK.findall("\t".join(column(rows, i)))) for i in range(width)}
    guesses = [
        _weighed(rows, word, span, config)
        for word in words_known or [i for i in free[:_WIDEST] if i not in starts]
        for span in ([fixed] if fixed else _spans(rows, word, starts or free[:_WIDEST], width))
        if fixed or span[1:] or pieces[span.start] >= 0.8 * pieces[word]
    ]
    forced = bool(fixed or config.divider or config.format in NAMED)
    if plausible := [guess for guess in guesses if guess.score >= PLAUSIBLE]:
        best = _best(plausible, rows, config.tier, len(starts) == 1)
        return best._replace(fault="") if fixed or (forced and len(plausible) == 1) else best
    word = words_known[0] if words_known else _most_varied(rows, [i for i in texts if i not in starts])
    others = list(starts) or [i for i in texts if word is None or i > word]
    if not others and not forced:
        return Guess(word or 0, range(0))
    if not others or (header and starts and not words_known):  # its one column is of analyses
        return _weighed(rows, None, fixed or range(first := (others or [word or 0])[0], first + 1), config)
    guess = _weighed(rows, word, fixed or range(others[0], others[0] + 1), config)
    return guess._replace(fault="") if forced else guess


def _most_varied(rows: Sequence[Row], texts: Sequence[int]) -> int | None:
    """The first column that could be words. Ids differ only in their digits, or are all of one length."""

    def variety(cells: Sequence[str]) -> int:
        coded = len(cells) > 3 and len(set(map(len, cells))) == 1 and re.search(r"\d", "".join(cells))
        return 0 if coded else len({re.sub(r"\d", "", cell) for cell in cells})

    varieties = {i: variety(list(filter(None, column(rows, i)))) for i in texts}
    return next((i for i in texts if 2 * varieties[i] > max(varieties.values())), next(iter(texts), None))


def _spans(rows: Sequence[Row], word: int, starts: Sequence[int], width: int) -> list[range]:
    """From each start, the run of columns, or of every other one, that spells the words best."""
    found, some = list[range](), rows[:: len(rows) // _ROUGH + 1]
    for start, step in itertools.product(set(starts) - {word}, (1, 2)):
        span = range(start, start + 1)
        for index in range(start + step, word if start < word else width, step):
            if more := [row for row in rows if any(row[index : index + 1])][:_ROUGH]:
                longer = range(start, index + 1, step)
                if similarity(*_letters(more, word, longer)) <= similarity(*_letters(more, word, span)):
                    break
                span = longer
        letters, idle = (
            _letters(some, word, span),
            similarity(*_letters(some, word, span[1:])) if span[1:] else 0,
        )
        if (
            coverage(*letters) >= PLAUSIBLE and similarity(*letters) >= idle
        ):  # or the first column adds nothing
            found.append(span)
    return sorted(
        (s for s in dict.fromkeys(found) if not any(set(s) < set(other) for other in found)),
        key=lambda s: s.start,
    )


def _letters(rows: Sequence[Row], word: int, span: range) -> tuple[list[str], list[str]]:
    pairs = [
        (a[:200], b[:400])
        for a, row in zip(column(rows, word), rows, strict=True)
        if a and (b := joined(row, span))
    ]
    return [letters_of(a) or a for a, _ in pairs], [letters_of(b) or b for _, b in pairs]


def _weighed(rows: Sequence[Row], word: int | None, span: range, config: ReadConfig) -> Guess:
    words = [""] * len(rows) if word is None else column(rows, word)
    cells = [joined(row, span)[:2048] for row in rows]
    pairs = [(a, b) for a, b in zip(words, cells, strict=True) if b and (a or word is None)]
    notation = NAMED.get(config.format) or find_notation(pairs, config.divider)
    if word is None:
        return Guess(None, span, notation, 1.0, True)
    found = [notation.analyse(*pair) for pair in pairs]
    typed, spelled = [folded(a.word) for a in found], [folded("".join(a.morphs)) for a in found]
    divided = sum(len(a.morphs) > len(a.word.split()) for a in found)
    score = 1.0 if notation is NAMED["labels"] else similarity(typed, spelled)
    guess = Guess(word, span, notation, score, divided > 0, [a.morphs for a in found])
    unlike = [(a, w, s) for a, w, s in zip(found, typed, spelled, strict=True) if w != s and score < 1]
    left = [set(MARK.findall(s)) - set(f"{w}{APOSTROPHES}-") for _, w, s in unlike]
    if score < PLAUSIBLE or sum(len(a.morphs) <= len(a.word.split()) for a, _, _ in unlike) > divided:
        return guess._replace(score=min(score, PLAUSIBLE - 0.01), fault="its morphs do not spell the words")
    if 4 * sum(map(bool, left)) > len(found):
        return guess._replace(fault=f'what "{min(next(filter(None, left)))}" means there is not clear')
    backwards = sum(folded("".join(a.morphs[::-1])) == w for a, w, _ in unlike)
    return guess._replace(fault="some of its morphs are out of order" * (20 * backwards > len(found)))


def _best(guesses: Sequence[Guess], rows: Sequence[Row], tier: str, named: bool) -> Guess:
    best = max(guesses, key=lambda g: (g.divides, not g.fault, round(g.score, 2)))
    earlier = (g for g in guesses if g.analysis == best.analysis and _ends_alike(rows, g, best))
    best = next(earlier, best)
    rivals = [g for g in guesses if g.word == best.word and g.divides and not g.fault and _differ(g, best)]
    if not rivals or named:
        return best
    rival = max(rivals, key=lambda g: g.score)
    exact = best.score >= 0.97 and rival.score < best.score - 0.01
    if (
        exact
        and len(best.analysis) == len(rival.analysis) == 1
        and not any(_differ(g, rival) for g in rivals)
    ):
        return best if tier == "surface" else rival
    low, high = sorted([best.label, rival.label])
    return best._replace(fault=f"columns {low} and {high} both hold analyses")


def _differ(first: Guess, second: Guess) -> bool:
    pairs: Iterator[tuple[Sequence[str], ...]] = zip(first.morphs, second.morphs, strict=False)
    return 10 * sum(folded("/".join(a)) != folded("/".join(b)) for a, b in pairs) > len(first.morphs)


def _ends_alike(rows: Sequence[Row], first: Guess, second: Guess) -> bool:
    """A word differs from its morphs joined in the middle; a lemma differs from its word at an end."""
    columns = (map(folded, column(rows, guess.word or 0)) for guess in (first, second))
    alike = [a[0] == b[0] and a[-1] == b[-1] for a, b in zip(*columns, strict=True) if a and b and a != b]
    return first.divides == second.divides and 3 * sum(alike) >= 2 * len(alike)

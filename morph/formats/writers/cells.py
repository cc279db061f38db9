"""An interlinear line as columns of cells, into which guesses go. Toolbox and ELAN share it."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from morph.data import leipzig
from morph.data.analysis import Analysis
from morph.data.document import Token
from morph.data.leipzig import PIECE
from morph.data.spelling import letters_of
from morph.formats import aligning, guesses, tiers
from morph.formats.guesses import LABELS, NO_LABEL
from morph.formats.notation import is_empty

_MARKS = "-=~"
_WHOLE = re.compile(r"[^-=~\s](?:.*[^-=~\s])?")  # a cell, without the marks at its edges
_JOINED = re.compile(r"[^-=~\s][-=~]+[^-=~\s]")
_NO_MORPH = "*"  # before a word that has no analysis, as in Toolbox


class Cell(NamedTuple):
    morph: str  # with its marks; or all the morphs of a word, where they are written together
    labels: Mapping[str, str]  # what each lower tier has under it: "gloss", "tag" and any others
    origin: int = -1  # its number among the cells that the line had, if it is not new
    is_stray: bool = False  # it is no morph of the word that it stands under


class Column(NamedTuple):
    word: str  # as written, with its punctuation
    cells: Sequence[Cell] = ()


class Style(NamedTuple):
    """How a file writes an analysis."""

    divider: str = ""  # between morphs that share a cell; "-" is any Leipzig mark, and "" gives each a cell
    marks_morphs: bool = True  # an affix in a cell of its own is `-ed`
    marks_labels: bool = True  # and its gloss `-PST`

    @classmethod
    def of(cls, cells: Iterable[tuple[str, str]], divider: str | None, default: "Style") -> "Style":
        """That of these `cells` of morphs and their glosses, given the flag --divider."""
        if divider:
            return cls("" if divider == "space" else divider.strip(), False, False)
        found = [(morph, gloss) for morph, gloss in cells if letters_of(morph)]
        affixes = [gloss for morph, gloss in found if morph != morph.strip(_MARKS)]
        if sum(bool(_JOINED.search(morph)) for morph, _ in found) > len(affixes):
            return JOINED
        if not affixes:
            return default
        return cls("", True, 2 * sum(gloss == gloss.strip(_MARKS) != "" for gloss in affixes) <= len(affixes))


JOINED = Style("-")
BARE = Style("", False, False)


def with_roles(analysis: Analysis) -> Analysis:
    """Where nothing says which morph is the stem, takes the longest, so that the others can bear marks."""
    if analysis.roles or not analysis.morphs:
        return analysis
    stem = analysis.morphs.index(max(analysis.morphs, key=len))
    is_stem = [index == stem for index in range(len(analysis.morphs))]
    return analysis._replace(roles=leipzig.roles_around(is_stem, analysis.marks))


def cells_of(analysis: Analysis, style: Style) -> list[Cell]:
    labels = {kind: guesses.labels(analysis, kind, len(analysis.morphs)) for kind in LABELS}
    if style.divider:
        cell = leipzig.written(analysis, "") if style == JOINED else style.divider.join(analysis.morphs)
        return [Cell(cell, {kind: joined(analysis, each) for kind, each in labels.items()})]
    forms = leipzig.written(with_roles(analysis), "\0").split("\0") if style.marks_morphs else analysis.morphs
    return [
        Cell(form, {kind: _like(form, [_spaceless(each[i])], style) for kind, each in labels.items()})
        for i, form in enumerate(forms)
    ]


def joined(analysis: Analysis, labels: Sequence[str]) -> str:
    """The `labels` of the morphs as one item, with the word's marks between them."""
    marks = [mark if mark in _MARKS else "-" for mark in leipzig.marks_of(analysis)]
    pieces = [_one_piece(label) or NO_LABEL for label in labels]
    return "".join(map("".join, zip(["", *marks], pieces, strict=False))) if any(labels) else ""


def _spaceless(label: str) -> str:
    return ".".join(label.split())


def _one_piece(label: str) -> str:
    return ".".join(PIECE.findall(label))


def _like(morph: str, labels: Sequence[str], style: Style) -> str:
    """A label for each piece of the cell `morph`, or one for all of it, among the same marks."""
    if not any(labels):
        return ""
    if len(labels) == 1:
        return _WHOLE.sub(lambda _: labels[0], morph) if style.marks_labels else labels[0]
    each = iter(labels)
    return PIECE.sub(lambda _: _one_piece(next(each)) or NO_LABEL, morph)


def with_guess(column: Column, token: Token, style: Style) -> Column | None:
    """`column` with the guess of `token` for any earlier one. None if that would lose a person's note."""
    own = [cell for cell in column.cells if not cell.is_stray]
    if token.analysis:
        for kind in LABELS:
            own = _relabelled(own, token, token.analysis, kind, style)
        each = iter(own)
        return column._replace(cells=[cell if cell.is_stray else next(each) for cell in column.cells])
    if any(label.strip(f"*{_MARKS}") for c in own for tier, label in c.labels.items() if tier not in LABELS):
        return None
    new = cells_of(token.guess, style) if token.guess else []
    strays = [cell for cell in column.cells if cell.is_stray]
    before = len(list(itertools.takewhile(lambda cell: cell.is_stray, column.cells))) if own else 0
    return column._replace(cells=[*strays[:before], *new, *strays[before:]])


def _relabelled(cells: list[Cell], token: Token, analysis: Analysis, kind: str, style: Style) -> list[Cell]:
    """A person's morphs, with a guessed gloss or tag wherever that person gave none."""
    size, proposed = len(analysis.morphs), guesses.guessed(token, kind)
    given = guesses.labels(analysis, kind, size)
    if getattr(token, kind) and not any(given):  # a person's, but not one for each morph
        return cells
    for pattern in (PIECE, _WHOLE):
        pieces = [pattern.findall(cell.morph) for cell in cells]
        if sum(not is_empty(piece, token.word) for each in pieces for piece in each) == size:
            break
    else:
        whole = itertools.chain([joined(analysis, proposed)], itertools.repeat(""))
        return cells if any(given) else [_labelled(cell, kind, next(whole)) for cell in cells]
    numbers, found = itertools.count(), []
    for cell, own in zip(cells, pieces, strict=True):
        places = [None if is_empty(piece, token.word) else next(numbers) for piece in own]
        old = (PIECE if len(own) > 1 else _WHOLE).findall(cell.labels.get(kind, ""))
        if len(old) != len(own) and not any(given[i] for i in places if i is not None):
            old = [""] * len(own)
        if len(old) == len(own):
            new = [
                o if i is None or given[i] else _spaceless(proposed[i])
                for o, i in zip(old, places, strict=True)
            ]
            cell = cell if new == old else _labelled(cell, kind, _like(cell.morph, new, style))
        found.append(cell)
    return found


def _labelled(cell: Cell, tier: str, label: str) -> Cell:
    return cell._replace(labels={**cell.labels, tier: label})


def with_guesses(
    columns: Sequence[Column], old: Sequence[Token], new: Sequence[Token], marks: str, style: Style
) -> tuple[list[Column], str]:
    """A line's `columns` and its line of `marks`, once its tokens have the guesses of `new`."""
    columns, words = list(columns), [token.word for token in old]
    kept = guesses.marks_on(marks, words) or [""] * len(old)
    for at, index in enumerate(guesses.places([column.word for column in columns], old)):
        if index is None or old[index].guess == new[index].guess:
            continue
        if column := with_guess(columns[at], new[index], style):
            columns[at], kept[index] = column, guesses.mark_of(new[index])
    return columns, guesses.line_of(words, kept)


def columns_of(
    line: tiers.Line, how: tiers.Tiers, others: Mapping[str, Sequence[str]]
) -> list[Column] | None:
    """`line` as the reader takes it; None if its glosses or tags cannot be told apart.

    `others` has what a tier says under each cell of morphs, where the caller knows that.
    """
    written, morphs = line.text.split(), line.morphs.split()
    words, kept, spans = tiers.shares(line, how, written, morphs)
    glosses, tags = (under(line.morphs, tier, kept) for tier in (line.gloss, line.tag))
    by_word = tiers.glosses_by_word(line) if glosses is None else ()
    if tags is None or (glosses is None and not by_word):
        return None
    lower = {"gloss": glosses or [""] * len(morphs), "tag": tags, **others}
    owners = {kept[i]: word for word, span in zip(words, spans, strict=True) for i in span or ()}
    cells: list[list[Cell]] = [[] for _ in written]
    for i, place in enumerate(_places(line, owners) if written else ()):
        is_stray = i not in owners and not morphs[i].startswith(_NO_MORPH)
        cells[place].append(Cell(morphs[i], {tier: each[i] for tier, each in lower.items()}, i, is_stray))
    for found, gloss in zip(cells, by_word, strict=False):
        if own := [index for index, cell in enumerate(found) if not cell.is_stray]:
            found[own[0]] = _labelled(found[own[0]], "gloss", gloss)
        elif gloss != NO_LABEL:
            found.append(Cell("", {"gloss": gloss}, is_stray=True))
    return list(map(Column, written, cells))


def _places(line: tiers.Line, owners: Mapping[int, int]) -> list[int]:
    """The word that each cell stands under. One that has no owner goes between those of its neighbours."""
    written, morphs = line.text.split(), line.morphs.split()
    if len(owners) == len(morphs):
        return [owners[index] for index in range(len(morphs))]
    seen = aligning.columns(line.text, line.morphs)
    places: list[int] = []
    for is_owned, group in itertools.groupby(range(len(morphs)), owners.__contains__):
        run = list(group)
        if is_owned:
            places += [owners[index] for index in run]
            continue
        before, after = places[-1] if places else -1, owners.get(run[-1] + 1, len(written))
        free = range(before + 1, after) or range(max(before, 0), max(before, 0) + 1)
        wanted = [seen[index] for index in run] if seen else range(free[0], free[0] + len(run))
        places += [min(max(place, free[0]), free[-1]) for place in wanted]
    return places


def under(upper: str, lower: str, kept: Sequence[int] = (), owners: Sequence[int] = ()) -> list[str] | None:
    """What `lower` has under each item of `upper`, which is perhaps only under those that are `kept`.

    `owners` gives the upper item of each lower one, if that is known. None if it cannot be told.
    """
    size, items = len(upper.split()), lower.split()
    counted = (each for each in (owners, kept, range(size)) if len(each) == len(items))
    found = next(counted, None) or (aligning.columns(upper, lower) if items and size else ())
    if items and not found:
        return None
    labels = [""] * size
    for index, item in zip(found, items, strict=False):
        labels[max(index, 0)] = f"{labels[max(index, 0)]} {item}".lstrip()
    return labels


def with_placeholders(columns: Sequence[Column], tokens: Sequence[Token], *, padded: bool) -> list[Column]:
    """Fills the gaps, since the items of two tiers are matched by their count.

    Where a line is not `padded` into columns, that takes the punctuation too, and words without morphs.
    """
    cells = [cell for column in columns for cell in column.cells]
    kinds = [kind for kind in LABELS if any(cell.labels.get(kind, "").strip(f"*{_MARKS}") for cell in cells)]
    is_new = bool(cells) and all(cell.origin < 0 for cell in cells)
    found = []
    for column, index in zip(columns, guesses.places([c.word for c in columns], tokens), strict=True):
        # Whatever has letters will be read as a word, so a copy of it would pass for a person's analysis.
        own, is_word = list(column.cells), index is not None or any(map(str.isalpha, column.word))
        if is_new and not own and not padded:
            own = [Cell(_NO_MORPH * is_word + column.word, {})]
        for kind in kinds:
            own = [_labelled(c, kind, c.labels.get(kind) or _placeholder(c, is_word, padded)) for c in own]
        found.append(column._replace(cells=own))
    return found


def _placeholder(cell: Cell, is_of_word: bool, padded: bool) -> str:
    if not cell.morph.strip(_MARKS):
        return cell.morph
    if not letters_of(cell.morph) and cell.is_stray and padded:
        return ""
    return NO_LABEL if is_of_word and (letters_of(cell.morph) or not cell.is_stray) else cell.morph


def items_of(columns: Sequence[Column], tier: str) -> list[str]:
    """All that the `columns` have on a tier: "morphs", or one below it."""
    cells = (cell for column in columns for cell in column.cells)
    return [item for cell in cells if (item := cell.morph if tier == "morphs" else cell.labels.get(tier))]

"""Guesses in an ELAN file: on its own tiers where it has them, and their marks on a dependent tier."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from morph.data.document import Sentence, Token
from morph.formats import annotations, elan, guesses, markup, tiers
from morph.formats.annotations import Annotations
from morph.formats.entries import File
from morph.formats.guesses import LABELS
from morph.formats.writers import cells, encoding
from morph.formats.writers.cells import Cell, Column, Style
from morph.formats.writers.eaf import MANY, ONE, Eaf


class _Speaker(NamedTuple):
    """Where and how one speaker's analyses are written."""

    words: str  # their tier; empty if the morphs are under whole lines
    morphs: str
    labels: Mapping[
        str, str
    ]  # the tier of each kind of label that can be written; empty if it is yet to be added
    style: Style
    is_divided: bool  # each cell is an annotation, where otherwise one holds them all


def rewritten(file: File, old: Sequence[Sentence], new: Sequence[Sentence]) -> bytes:
    *_, root = markup.elements(dataclasses.replace(file, data=iter([file.start])), "ANNOTATION_DOCUMENT")
    document, eaf = annotations.load(file), Eaf(root)
    units = elan.units_of(document, file)
    notation = tiers.notation_of([unit.line for unit in units], file.config.divider)
    how = tiers.tiers_of([unit.line for unit in units], notation, file, "morph_tier")
    speakers: dict[tuple[str, str], _Speaker] = {}
    for unit, before, after in zip(units, old, new, strict=True):
        if before != after:
            key = document.tier_of[unit.annotation], unit.tiers.get("morphs", "")
            speaker = speakers[key] = speakers.get(key) or _speaker(eaf, document, unit, file.config.divider)
            lacking = [kind for kind in LABELS if kind not in speaker.labels]
            tokens = [guesses.without(token, lacking) for token in after.tokens]
            if eaf.constraint(speaker.morphs) not in (ONE, MANY):  # a guess has no times
                continue
            if speaker.words:
                _write_words(eaf, document, unit, before.tokens, tokens, speaker)
            else:
                _write_line(eaf, document, unit, before.tokens, tokens, speaker, how)
    return encoding.serialised(root, file)


def _speaker(eaf: Eaf, document: Annotations, unit: elan.Unit, divider: str | None) -> _Speaker:
    """Adds the tiers of words and morphs, for a speaker who has none."""
    words = unit.tiers.get("words", "") if unit.tiers else eaf.tier_for(eaf.tier_of(unit.annotation), "words")
    morphs = unit.tiers.get("morphs") or eaf.tier_for(words, "morphs")
    labels = {kind: unit.tiers.get(kind) or eaf.find_tier(morphs, kind) for kind in LABELS}
    ids = document.tiers.get(morphs, ())
    wanted = {kind for kind, tier in labels.items() if tier or kind == "gloss" or not ids}
    labels = {k: t for k, t in labels.items() if k in wanted and (not t or eaf.constraint(t) in (ONE, MANY))}
    is_divided = eaf.constraint(morphs) == MANY and (not ids or not document.is_single(morphs))
    found = [(document.values[i], document.text(i, labels.get("gloss", ""))) for i in ids]
    if not is_divided:
        found = [
            pair for cell, gloss in found for pair in zip(cell.split(), gloss.split() or [""], strict=False)
        ]
    default = (cells.BARE if ids else Style()) if is_divided else cells.JOINED
    return _Speaker(words, morphs, labels, Style.of(found, divider, default), is_divided)


def _write_words(
    eaf: Eaf,
    document: Annotations,
    unit: elan.Unit,
    old: Sequence[Token],
    new: Sequence[Token],
    speaker: _Speaker,
) -> None:
    words = list(document.found(unit.annotation, speaker.words))
    if not words and eaf.constraint(speaker.words) == MANY:
        words = [eaf.add(speaker.words, unit.annotation, word) for word in unit.line.text.split()]
        eaf.chain(words)
    for word, index in zip(words, guesses.places(list(map(eaf.value, words)), old), strict=True):
        if index is None or old[index].guess == new[index].guess:
            continue
        morphs = document.found(word, speaker.morphs) if word in document.values else ()
        found = [
            Cell(eaf.value(morph), _labels(eaf, document, morph, speaker), origin)
            for origin, morph in enumerate(morphs)
        ]
        column = cells.with_guess(Column(eaf.value(word), found), new[index], speaker.style)
        if column and _put(eaf, document, word, morphs, column.cells, speaker):
            _mark(eaf, word, guesses.mark_of(new[index]))


def _write_line(
    eaf: Eaf,
    document: Annotations,
    unit: elan.Unit,
    old: Sequence[Token],
    new: Sequence[Token],
    speaker: _Speaker,
    how: tiers.Tiers,
) -> None:
    morphs, line = document.found(unit.annotation, speaker.morphs), unit.line
    others: dict[str, list[str]] = defaultdict(lambda: [""] * len(morphs))
    if speaker.is_divided:
        if any(len(eaf.value(morph).split()) != 1 for morph in morphs):
            return
        for index, morph in enumerate(morphs):
            for tier, label in _labels(eaf, document, morph, speaker).items():
                others[tier][index] = label
    if (columns := cells.columns_of(line, how, others)) is None:
        return
    columns, marks = cells.with_guesses(columns, old, new, line.guess, speaker.style)
    columns = columns if speaker.is_divided else cells.with_placeholders(columns, old, padded=False)
    found = [cell for column in columns for cell in column.cells]
    if _put(eaf, document, unit.annotation, morphs, found, speaker):
        _mark(eaf, unit.annotation, marks)


def _labels(eaf: Eaf, document: Annotations, morph: str, speaker: _Speaker) -> dict[str, str]:
    """All that is written of `morph`: by the kind of label, or else by the tier."""
    others = {eaf.tier_of(each): eaf.value(each) for each in eaf.descendants(morph) if eaf.value(each)}
    others = {f"@{tier}": value for tier, value in others.items() if tier not in speaker.labels.values()}
    return others | {kind: document.text(morph, tier) for kind, tier in speaker.labels.items()}


def _owner(eaf: Eaf, document: Annotations, annotation: str, tier: str) -> str:
    """The one annotation from which those of `annotation` on `tier` hang, or ""."""
    if eaf.tier_of(annotation) == eaf.parent(tier):
        return annotation
    found = document.found(annotation, eaf.parent(tier)) if annotation in document.values else ()
    return found[0] if len(found) == 1 else ""


def _put(
    eaf: Eaf,
    document: Annotations,
    text: str,
    morphs: Sequence[str],
    found: Sequence[Cell],
    speaker: _Speaker,
) -> bool:
    """Makes `found` the morphs of `text`, a word or a line, in place of `morphs`. Says whether it could."""
    if not (owner := _owner(eaf, document, text, speaker.morphs)):
        return False
    if speaker.is_divided:
        for origin in set(range(len(morphs))) - {cell.origin for cell in found}:
            eaf.remove(morphs[origin])
        ids = [morphs[c.origin] if c.origin >= 0 else eaf.add(speaker.morphs, owner, c.morph) for c in found]
        eaf.chain(ids)
    else:
        found = [_together(found, eaf.value(morphs[0]) if morphs else "")]
        ids = [eaf.put(speaker.morphs, owner, found[0].morph)]
    for morph, cell in zip(ids, found, strict=True):
        for kind, tier in speaker.labels.items():
            label = cell.labels.get(kind, "")
            given = document.text(morph, tier) if morph in document.values else ""
            if morph and label.split() != given.split():
                tier = tier or eaf.tier_for(speaker.morphs, kind)
                if above := _owner(eaf, document, morph, tier) or _owner(eaf, document, text, tier):
                    eaf.put(tier, above, label)
    return True


def _together(found: Sequence[Cell], written: str) -> Cell:
    """One cell for all those `found`. Morphs that are still as `written` keep their spacing."""
    morphs = " ".join(cell.morph for cell in found)
    labels = {kind: " ".join(cells.items_of([Column("", found)], kind)) for kind in LABELS}
    return Cell(written if written.split() == morphs.split() else morphs, labels)


def _mark(eaf: Eaf, annotation: str, mark: str) -> None:
    parent = eaf.tier_of(annotation)
    if tier := eaf.tier_for(parent, "guess") if mark else eaf.find_tier(parent, "guess"):
        eaf.put(tier, annotation, mark)

"""Guesses in a Toolbox text, or in the glossed text of SIGMORPHON 2023."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.data.document import Sentence, Token
from morph.formats import guesses, tiers, toolbox
from morph.formats.entries import File
from morph.formats.toolbox import Field
from morph.formats.writers import cells, encoding, layout
from morph.formats.writers.cells import Column, Style

# For a file that has no such line yet, by the marker of its text; in the order in which they are added.
_SHORT = {"morphs": "m", "gloss": "g", "tag": "p", "guess": guesses.NAME}
_LONG = {"morphs": "mb", "gloss": "ge", "tag": "ps", "guess": guesses.NAME}
_LINED_UP = 0.6  # of a field's items, for it to be a tier. The first of a note's is under a word too

Block = dict[str, list[Field]]  # the fields from one line of text to the next, by their kind or else marker


class _Habits(NamedTuple):
    """How one file is written."""

    markers: Mapping[str, str]
    how: tiers.Tiers
    style: Style
    width: layout.Width | None  # None if its tiers are not in columns
    lacking: Sequence[str]  # the kinds of label that it has no line for
    of_words: Sequence[str]  # its further tiers, which morph only keeps in line
    of_morphs: Sequence[str]


def rewritten(file: File, old: Sequence[Sentence], new: Sequence[Sentence]) -> bytes:
    source = list(file.lines)
    fields = list(toolbox.fields_of(source))
    markers = toolbox.markers_of(file, list(dict.fromkeys(field.marker for field in fields)))
    lines, blocks = toolbox.lines_of(fields, markers)[0], _blocks(fields, markers)
    habits = _habits(file, lines, blocks, markers)
    starts = [field.line for field in fields]
    ends = dict(zip(starts, [*starts[1:], len(source) + 1], strict=True))
    edited, end = list(source), encoding.line_end(source[0])
    for line, block, before, after in zip(
        lines, blocks, _by_line(lines, old), _by_line(lines, new), strict=True
    ):
        if before != after:
            texts = _texts(line, block, before, after, habits)
            _put(texts, block, edited, ends, habits.markers, end)
    text = "".join(edited)
    return encoding.encoded(text if source[-1].endswith(("\n", "\r")) else text.removesuffix(end), file)


def _blocks(fields: Sequence[Field], markers: dict[str, str]) -> list[Block]:
    kinds = {marker: kind for kind, marker in reversed(markers.items())}
    blocks: list[Block] = []
    for field in fields:
        kind = kinds.get(field.marker, f"\\{field.marker}")
        blocks += [{}] * (kind == "text")
        if blocks:
            blocks[-1].setdefault(kind, []).append(field)
    return blocks


def _by_line(lines: Sequence[tiers.Line], sentences: Sequence[Sentence]) -> Iterator[list[Token]]:
    """The tokens of each line, where a sentence may wrap over several."""
    each, start = iter(sentences), 0
    tokens: Sequence[Token] = ()
    for line in lines:
        if not line.continues:
            tokens, start = next(each).tokens, 0
        yield [token for token in tokens if 0 <= token.start - start < len(line.text)]
        start += len(line.text) + 1


def _habits(
    file: File, lines: Sequence[tiers.Line], blocks: Sequence[Block], markers: dict[str, str]
) -> _Habits:
    is_short = markers["text"].lower() == "t"
    is_toolbox = not is_short or file.sample[0].startswith("\\_sh ")
    width = layout.width_of(lines, encoding.codec_of(file)[1], default=is_toolbox)
    notation = tiers.notation_of(lines, file.config.divider)
    labelled = (
        pair
        for line in lines
        for pair in itertools.zip_longest(line.morphs.split(), line.gloss.split(), fillvalue="")
        if pair[0]
    )
    is_fresh = not any(line.morphs for line in lines)
    return _Habits(
        (_SHORT if is_short else _LONG) | markers,
        tiers.tiers_of(lines, notation, file, "morph_marker"),
        Style.of(labelled, file.config.divider, Style() if width else cells.JOINED),
        width,
        [] if "tag" in markers or (is_fresh and width) else ["tag"],
        *(_further_tiers(lines, blocks, width) if width else ([], [])),
    )


def _further_tiers(
    lines: Sequence[tiers.Line], blocks: Sequence[Block], usual: layout.Width
) -> tuple[list[str], list[str]]:
    """The other fields that usually stand under the words, and those that stand under the morphs."""
    fits: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    step = len(lines) // layout.WEIGHED + 1
    for line, block in zip(lines[::step], blocks[::step], strict=True):
        width = layout.fitted([line], usual)
        for name, (field, *_) in block.items():
            if name.startswith("\\") and len(field.text.split()) > 1:
                fits[name].append(
                    tuple(layout.fit(upper, field.text, width) for upper in (line.text, line.morphs))
                )
    means = {name: tuple(map(statistics.fmean, zip(*each, strict=True))) for name, each in fits.items()}
    found = {
        name: words >= morphs for name, (words, morphs) in means.items() if max(words, morphs) > _LINED_UP
    }
    return [name for name in found if found[name]], [name for name in found if not found[name]]


def _texts(
    line: tiers.Line, block: Block, old: Sequence[Token], new: Sequence[Token], habits: _Habits
) -> dict[str, str]:
    """The new text of each tier of a line that has one. A further tier that is out of line stays as it is."""
    width = layout.fitted([line], habits.width or len)  # files that were joined may differ in it

    def further(names: Sequence[str], upper: str) -> dict[str, list[str]]:
        found = ((n, layout.under(upper, block[n][0].text, width)) for n in names if n in block)
        return {name: items for name, items in found if items}

    of_words, of_morphs = further(habits.of_words, line.text), further(habits.of_morphs, line.morphs)
    if (columns := cells.columns_of(line, habits.how, of_morphs)) is None:
        return {}
    new = [guesses.without(token, habits.lacking) for token in new]
    columns, marks = cells.with_guesses(columns, old, new, line.guess, habits.style)
    columns = cells.with_placeholders(columns, old, padded=bool(habits.width))
    if habits.width:
        texts = layout.padded(columns, of_words, [*guesses.LABELS, *of_morphs], width)
    else:
        items = {tier: cells.items_of(columns, tier) for tier in ("morphs", *guesses.LABELS)}
        if habits.style == cells.JOINED and items["gloss"] and _is_by_word(line, habits.how):
            items["gloss"] = list(map(_one_gloss, columns))
        texts = {tier: " ".join(own) for tier, own in items.items() if own != getattr(line, tier).split()}
    return texts | {"guess": marks}


def _is_by_word(line: tiers.Line, how: tiers.Tiers) -> bool:
    """Whether the glosses are new, or already follow the text where its morphs do not."""
    if not line.gloss.strip():
        return True
    kept = tiers.shares(line, how, line.text.split(), line.morphs.split()).kept
    return cells.under(line.morphs, line.gloss, kept) is None


def _one_gloss(column: Column) -> str:
    """The task's scorer matches glosses to words by their places, whatever the line of morphs has."""
    own = [cell for cell in column.cells if not cell.is_stray] or column.cells[-1:]
    labels = [label for cell in own if (label := cell.labels.get("gloss", "")).strip("*")]
    if len(labels) > 1:
        return "-".join(label.strip("-") for label in labels)
    return labels[0] if labels else guesses.NO_LABEL if any(map(str.isalpha, column.word)) else column.word


def _put(
    texts: Mapping[str, str],
    block: Block,
    source: list[str],
    ends: Mapping[int, int],
    markers: Mapping[str, str],
    end: str,
) -> None:
    """Writes the `texts` of a block's tiers into `source`, whose lines keep their numbers.

    `ends` gives the line of the field after each, and `end` ends a line.
    """

    def lines_of(field: Field) -> list[int]:
        return [index for index in range(field.line - 1, ends[field.line] - 1) if index in filled]

    fields = [field for each in block.values() for field in each]
    filled = {i for field in fields for i in range(field.line - 1, ends[field.line] - 1) if source[i].strip()}
    for tier, text in texts.items():
        for field in block.get(tier, [])[: None if tier == "guess" else 1]:
            first, *rest = lines_of(field)
            if tier == "guess" and (not text or field != block[tier][0]):
                source[first] = ""
            elif text != field.text:
                margin = source[first].partition("\\")[0]
                source[first] = f"{margin}\\{field.marker} {text}".rstrip() + end
            else:
                continue
            for index in rest:
                source[index] = ""
    # A new line goes after the tiers above it; the marks after them all, where the task's scorer skips them.
    above = ["text", *(tier for tier in texts if tier[0] == "\\" and "morphs" not in block)]
    for tier in _LONG:
        if tier not in block and texts.get(tier):
            after = [*above, *texts] if tier == "guess" else above
            last = max(lines_of(block[each][0])[-1] for each in after if each in block)
            source[last] += end * (not source[last].endswith(("\n", "\r")) and bool(source[last]))
            source[last] += f"\\{markers[tier]} {texts[tier]}{end}"
        above.append(tier)

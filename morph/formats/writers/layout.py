"""Interlinear lines with their items padded into columns, as Toolbox lays them out."""

import bisect
from collections.abc import Callable, Mapping, Sequence

from morph.formats import aligning, tiers
from morph.formats.writers import cells
from morph.formats.writers.cells import Column

Width = Callable[[str], int]

WEIGHED = 500  # lines
_MOST = 0.8  # of a tier's items


def width_of(lines: Sequence[tiers.Line], codec: str, *, default: bool) -> Width | None:
    """The measure by which `lines` are in columns, or None. `default` decides if none shows it."""
    telling = [line for line in lines if len(line.morphs.split()) > 1]
    telling = telling[:: len(telling) // WEIGHED + 1]
    padded = sum(any("  " in tier.strip() for tier in (t.text, t.morphs, t.gloss)) for t in telling)
    if not (3 * padded > len(telling) if telling else default):
        return None
    by_characters, by_bytes, *_ = aligning.WIDTHS
    # Toolbox counts bytes, and outside Unicode a character is one.
    return fitted(telling, by_bytes) if codec == "utf-8" else by_characters


def fitted(lines: Sequence[tiers.Line], usual: Width) -> Width:
    """The measure under which most items of `lines` line up; the `usual` one unless another is better."""

    def agreement(width: Width) -> int:
        each = ([set(aligning.starts_of(tier, width)) for tier in (t.text, t.morphs, t.gloss)] for t in lines)
        return sum(len(text & morphs) + len(morphs & gloss) for text, morphs, gloss in each)

    return max([usual, *aligning.WIDTHS], key=agreement)


def fit(upper: str, lower: str, width: Width) -> float:
    """The share of the items of `lower` that start where one of `upper` does; more if they are as many."""
    tops, bottoms = aligning.starts_of(upper, width), aligning.starts_of(lower, width)
    share = len(set(tops) & set(bottoms)) / len(bottoms)
    return max(share, _MOST) + 0.05 if len(tops) == len(bottoms) else share


def under(upper: str, lower: str, width: Width) -> list[str] | None:
    """Like `cells.under`, trusting columns over counts: these tiers have gaps where a guess was put in."""
    tops, bottoms = aligning.starts_of(upper, width), aligning.starts_of(lower, width)
    is_lined_up = len(set(tops) & set(bottoms)) >= _MOST * len(bottoms)
    owners = [bisect.bisect(tops, start) - 1 for start in bottoms] if is_lined_up else []
    return cells.under(upper, lower, owners=owners)


def padded(
    columns: Sequence[Column], of_words: Mapping[str, Sequence[str]], of_morphs: Sequence[str], width: Width
) -> dict[str, str]:
    """The text of each tier: "text", "morphs", those `of_words` with their items, and those `of_morphs`."""
    lines = dict.fromkeys(("text", "morphs", *of_words, *of_morphs), "")
    ends = dict.fromkeys(lines, 0)

    def put(items: Mapping[str, str], start: int) -> int:
        for tier, item in items.items():
            if item:
                lines[tier] += " " * (start - ends[tier]) + item
                ends[tier] = start + width(item)
        return start + max(map(width, items.values())) + 1

    start = 0
    for index, column in enumerate(columns):
        end = put({"text": column.word} | {tier: items[index] for tier, items in of_words.items()}, start)
        for cell in column.cells:
            start = put(
                {"morphs": cell.morph} | {tier: cell.labels.get(tier, "") for tier in of_morphs}, start
            )
        start = max(start, end)
    return lines

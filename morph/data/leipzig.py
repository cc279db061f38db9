"""The marks of the Leipzig Glossing Rules, `ka=b<um>i~bili-an`, and the roles that they stand for."""

import re
from collections.abc import Sequence

from morph.data.analysis import Analysis

BOUNDARY = re.compile(r"[-=~<>]")
PIECE = re.compile(r"[^-=~\s]+")  # a morph or a gloss, with any infix still in it

_AROUND = {
    "prefix": ("", "-"),
    "suffix": ("-", ""),
    "proclitic": ("", "="),
    "enclitic": ("=", ""),
    "infix": ("<", ">"),
    "reduplicant": ("", "~"),
}
_BEFORE_STEM = {"=": "proclitic", "~": "reduplicant"}
_AFTER_STEM = {"=": "enclitic", "~": "reduplicant"}


def written(analysis: Analysis, divider: str = " ") -> str:
    """`la- stem -la =ka`, or with no divider `la-stem-la=ka`."""
    before, after = _around(analysis)
    for i in range(1, len(before)) if not divider else ():  # one mark stands between two morphs
        if before[i] != "<" and after[i - 1] != ">":
            before[i], after[i - 1] = _stronger(after[i - 1], before[i]), ""
    return divider.join(map("".join, zip(before, analysis.morphs, after, strict=True)))


def marks_of(analysis: Analysis) -> tuple[str, ...]:
    """What stands between each two morphs, by its marks or else by its roles."""
    before, after = _around(analysis)
    return analysis.marks or tuple(map(_stronger, after, before[1:]))


def _stronger(first: str, second: str) -> str:
    return max(first, second, "-", key=lambda mark: (mark in ("<", ">"), mark not in ("", "-"), mark == "-"))


def _around(analysis: Analysis) -> tuple[list[str], list[str]]:
    """The marks before each morph, and those after."""
    roles = analysis.roles or ("stem",) * len(analysis.morphs)
    pairs = [_AROUND.get(role, ("", "")) for role in roles]
    pairs = [
        pair[::-1] if pair[1] == "~" and i and "stem" not in roles[i:] else pair
        for i, pair in enumerate(pairs)
    ]
    before, after = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    for i, mark in enumerate(analysis.marks):
        if mark not in ("-", "<", ">", after[i], before[i + 1]):
            after[i], before[i + 1] = (mark, before[i + 1]) if after[i] == "-" else (after[i], mark)
    return before, after


def roles_around(is_stem: Sequence[bool], marks: Sequence[str]) -> tuple[str, ...]:
    """The role of each morph, given which are stems and the `marks` between them, if those are known."""
    gaps = ["", *(marks or "-" * (len(is_stem) - 1)), ""]
    infixes = [gaps[i] == "<" or gaps[i + 1] == ">" for i in range(len(is_stem))]
    stems = [
        stem or any(infixes[max(0, i - 1) : i + 2]) for i, stem in enumerate(is_stem)
    ]  # or its two halves
    first = stems.index(True)
    affixes = [
        _BEFORE_STEM.get(gaps[i + 1], "prefix") if i < first else _AFTER_STEM.get(gaps[i], "suffix")
        for i in range(len(stems))
    ]
    return tuple("infix" if infixes[i] else "stem" if stems[i] else affixes[i] for i in range(len(stems)))

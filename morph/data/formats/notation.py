"""How the morphemes of one word are written: dividers, Leipzig marks, empty morphs and alternatives."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from morph.data.analysis import Analysis

Example = tuple[str, str]  # a word, and its analysis as it is written
Morph = tuple[str, str]  # bare, and its role; "" if the file does not say

_COMMON = "-=+|~<>"  # these may turn up late in a file, or beside its main divider
_DIVIDERS = "-=+|‐‑–—·•_/.#"
_EMPTY_MORPHS = frozenset({"∅", "Ø", "ø", "0", "^0", "*0"})
_SPECIAL = re.compile(f'[{re.escape(_COMMON + _DIVIDERS)},;"@∅Øø0]')
_ROLES = {  # by the marks before and after a morph
    ("<", ">"): "infix",
    ("-", "-"): "infix",
    ("-", ""): "suffix",
    ("", "-"): "prefix",
    ("=", ""): "enclitic",
    ("", "="): "proclitic",
    ("~", ""): "reduplicant",
    ("", "~"): "reduplicant",
    ("+", ""): "",
    ("", "+"): "",
}
_INFIX = re.compile(r"<[^<>\s]+>")
_MOST_MORPHS_TO_SEARCH = 8


def unmarked(token: str, marks: str = "-=~<>") -> Morph:
    """Takes the Leipzig marks off `la-`, `-la`, `=la` or `<la>`. A morph without any is a stem."""
    if token[:1] in marks or token[-1:] in marks:
        for (before, after), role in _ROLES.items():
            bare = token[len(before) : len(token) - len(after)]
            if bare and before + bare + after == token and all(mark in marks for mark in before + after):
                return bare, role
    return token, "stem"


def is_empty(morph: str, word: str) -> bool:
    return morph in _EMPTY_MORPHS and morph.lower() not in word.lower() and (morph != "0" or word.isalpha())


@dataclass(frozen=True)
class Notation:
    divider: str = ""  # spaces divide as well
    spaced: bool = False  # spaces are the main divider, so a hyphen within a morph is a letter
    roles: bool = False  # affixes bear marks, so a morph without one is a stem
    literal: bool = False  # the user named the divider, and nothing else is special

    @classmethod
    def of(cls, examples: Sequence[Example], divider: str | None = None) -> "Notation":
        if divider:
            return cls("" if divider == "space" else divider.strip(), literal=True)
        if any("@@" in cell and "@@" not in word for word, cell in examples):
            return cls("@@", spaced=True)
        marked = sum(_has_marks(*example) for example in examples)
        bare = [(word, " ".join(unmarked(token)[0] for token in cell.split())) for word, cell in examples]
        spaced = sum(
            len(cell.split()) > len(word.split()) for word, cell in bare if _adds_no_mark(word, cell)
        )
        divider = max(_DIVIDERS, key=lambda mark: _divided_by(mark, bare))
        if _divided_by(divider, bare) >= max(spaced, 1):
            return cls(divider)
        return cls(spaced=spaced > 0, roles=2 * marked > spaced)

    def analyse(self, word: str, cell: str) -> Analysis:
        """Its morphs are empty if `cell` holds none."""
        if not (self.literal or self.roles or _SPECIAL.search(cell)):
            return Analysis(word, tuple(cell.split()))
        options = [morphs for text in _alternatives(word, cell) if (morphs := self._morphs(word, text))]
        if not options:
            return Analysis(word, ())
        first, *others = dict.fromkeys(tuple(morph for morph, _ in option) for option in options)
        roles = tuple(role for _, role in options[0])
        known = all(roles) and (self.roles or set(roles) != {"stem"})
        return Analysis(word, first, roles=roles if known else (), alternatives=tuple(others))

    def _morphs(self, word: str, text: str) -> list[Morph]:
        if self.literal or ("@@" in text and "@@" not in word):
            divider = self.divider if self.literal else "@@"
            return [(morph, "") for morph in _split(text, [divider] if divider == "@@" else divider)]
        dividers = self._dividers(word, text)
        if "<" in dividers:
            text = _INFIX.sub(r" \g<0> ", text)
        morphs = []
        for morph, role in self._unmarked(word, text):
            parts = _split(morph, dividers)
            morphs += [(morph, role)] if parts == [morph] else [(part, "") for part in parts or [""]]
        if not all(morph for morph, _ in morphs):  # a divider on its own points at neither neighbour
            morphs = [(morph, "") for morph, _ in morphs if morph]
        return [(morph, role) for morph, role in morphs if not is_empty(morph, word)]

    def _dividers(self, word: str, text: str) -> str:
        extra = "".join(mark for mark in _COMMON if mark in text and mark not in word)
        spelled = "".join(morph for morph in _split(text, extra) if not is_empty(morph, word))
        if self.spaced and (" " in text or spelled.lower() != word.lower()):
            return ""
        return extra + self.divider.strip("@")

    def _unmarked(self, word: str, text: str) -> list[Morph]:
        tokens = text.split()
        marks = _surplus(word, text) + self.divider + ("-=" if self.roles else "")
        stripped = [unmarked(token, marks) for token in tokens]
        if self.divider or not set(marks) & set(word) or len(tokens) > _MOST_MORPHS_TO_SEARCH:
            return stripped
        # The word has a hyphen of its own, so one at the edge of a morph may be that letter.
        choices = [
            dict.fromkeys([morph, (token, "stem")]) for morph, token in zip(stripped, tokens, strict=True)
        ]
        spelled = (each for each in itertools.product(*choices) if "".join(m for m, _ in each) == word)
        return list(next(spelled, stripped))


def _alternatives(word: str, cell: str) -> list[str]:
    if '"' not in word:
        cell = cell.strip('"')  # as Excel wraps a cell with a comma in it, even between tabs
    for mark in ",;":
        if mark in cell and mark not in word:
            return [text.strip() for text in cell.split(mark)]
    return [cell]


def _split(text: str, dividers: Sequence[str]) -> list[str]:
    for divider in dividers:
        text = text.replace(divider, " ")
    return text.split()


def _surplus(word: str, cell: str, marks: str = _COMMON) -> str:
    return "".join(mark for mark in marks if cell.count(mark) > word.count(mark))


def _adds_no_mark(word: str, cell: str) -> bool:
    return not _surplus(word, cell, _DIVIDERS)


def _has_marks(word: str, cell: str) -> bool:
    return any(unmarked(token, _surplus(word, cell))[1] not in ("stem", "") for token in cell.split())


def _divided_by(mark: str, examples: Sequence[Example]) -> int:
    """How many examples `mark` divides; none unless removing it brings the analyses closer to their words."""
    counts = [(word.count(mark), cell.count(mark)) for word, cell in examples]
    closer = sum(abs(in_cell - in_word) - in_word for in_word, in_cell in counts) > 0
    return sum(in_cell > in_word for in_word, in_cell in counts) if closer else 0

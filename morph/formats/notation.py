"""How the morphemes of one word are written: dividers, Leipzig marks, tags, lists and alternatives."""

import ast
import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from morph.data.analysis import ROLES, Analysis
from morph.data.spelling import distance, letters_of

Morph = tuple[str, str]  # bare, and its role; "" if the file does not say

COMMON = "-=+|~<>"  # these divide beside any main divider
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_EMPTY_MORPHS = frozenset({"∅", "Ø", "ø", "0", "^0", "*0", "~"})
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
_NAMED_ROLE = re.compile(
    r"(?:(?P<stem>(?i:root|stem))|(?P<prefix>(?i:pref(?:ix)?|pfx))|(?P<suffix>(?i:suf(?:f|fix)?|sfx))"
    r"|(?P<infix>(?i:infix))|(?P<proclitic>(?i:procl(?:itic)?))|(?P<enclitic>(?i:encl(?:itic)?))"
    r"|(?P<reduplicant>(?i:redup(?:licant)?)))(?:e?s)?(?![a-z])"
)
_INFIX = re.compile(r"<[^<>\s]+>")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_LIST = re.compile(rf"c?[\[({{](?:{_STRING.pattern}|[\s,()\[\]])*+\}}?")
_INNER_LIST = re.compile(rf"(?:(?:{_STRING.pattern})[\s,]*+)++")
_MOST_MORPHS_TO_SEARCH = 8


def unmarked(token: str, marks: str = "-=~<>") -> Morph:
    """Takes the Leipzig marks off `la-`, `-la`, `=la` or `<la>`. A morph without any is a stem."""
    first, last = (mark if mark in marks else "" for mark in (token[:1], token[-1:]))
    for before, after in ((first, last), (first, ""), ("", last)):
        if (before, after) in _ROLES and (bare := token[len(before) : len(token) - len(after)]):
            return bare, _ROLES[before, after]
    return token, "stem"


@functools.lru_cache(2**16)
def _leipzig(token: str) -> Morph | None:
    """The usual token of a file with roles, which is worth remembering: letters, and marks at their edges."""
    bare, role = unmarked(token)
    return (bare, role) if bare.isalpha() and bare not in _EMPTY_MORPHS else None


def is_empty(morph: str, word: str) -> bool:
    return morph in _EMPTY_MORPHS and morph.lower() not in word.lower() and (morph != "0" or word.isalpha())


@functools.lru_cache(4096)
def role_named(tag: str) -> str:
    """The role that a tag or a heading names, as `Suff` and `VRoot` do; "" if none."""
    found = {match.lastgroup for match in _NAMED_ROLE.finditer(tag)}
    return next((role for role in ROLES if role in found), "")


@dataclass(frozen=True)
class Notation:
    divider: str = ""  # spaces divide as well; if they alone do, a hyphen within a morph is a letter
    others: str = COMMON  # these divide too, in a word that does not have them
    tags: str = ""  # a pattern, whose group is the tag of a morph
    roles: bool = False  # affixes bear marks, so a morph without one is a stem
    literal: bool = False  # nothing is special but the divider

    @classmethod
    def named(cls, divider: str) -> "Notation":
        """That of the flag --divider."""
        return cls("" if divider == "space" else divider.strip(), literal=True)

    def analyse(self, word: str, cell: str) -> Analysis:
        """Reads `cell` as the analysis of `word`. The morphs are empty if it holds none."""
        if self.literal or not (self.roles or self.tags or self._special.search(cell)):
            return Analysis(word, self._split(cell))
        if self.roles and word.isalpha() and all(found := list(map(_leipzig, cell.split()))) and found:
            morphs, roles = zip(*found, strict=True)
            return Analysis(word, morphs, None, roles)
        text, tags = self.untagged(word, cell)
        if len(morphs := self._split(text)) == len(tags) and not self._special.search(text):
            roles = tuple(map(role_named, tags))
            return Analysis(word, morphs, None, roles if all(roles) else (), tags=tuple(tags))
        texts = self.alternatives(word, text)
        options = [morphs for text in texts if (morphs := self._morphs(word, text))] or [[]]
        first, *others = dict.fromkeys(tuple([morph for morph, _ in option]) for option in options)
        tags = tags[: len(first)] if len(tags) == sum(map(len, options)) else []
        roles = tuple(map(role_named, tags) if tags else [role for _, role in options[0]])
        roles = roles if all(roles) and (self.roles or tags or set(roles) != {"stem"}) else ()
        marks = (
            ()
            if roles or not self.others or not self._special.search(texts[0])
            else self._marks(texts[0], first)
        )
        return Analysis(word, first, None, roles, tuple(others), marks=marks, tags=tuple(tags))

    def _split(self, text: str) -> tuple[str, ...]:
        return tuple((text.replace(self.divider, " ") if self.divider else text).split())

    @functools.cached_property
    def _special(self) -> re.Pattern[str]:
        marks = "".join(set(self.others + '~,;/"[({∅Øø0') - set(self.divider))
        edges = r"|\s|^\W|\W$" * (self.divider in ("-", "=", "~"))  # there, these may give roles
        return re.compile(f"[{re.escape(marks)}]{edges}" + "|[=~]" * (self.divider in ("=", "~")))

    def untagged(self, word: str, cell: str) -> tuple[str, list[str]]:
        """The text of `cell`, out of any quotation marks or list, and its tags apart."""
        if cell[-1:] in '")]}' and "".join(cell.split()) != word:
            if '"' not in word and QUOTED.fullmatch(cell):  # as spreadsheets write, even between tabs
                cell = cell[1:-1].replace('""', '"')
            if _LIST.fullmatch(cell):
                return _listed(word, cell)
        if not self.tags:
            return cell, []
        parts = self._tags.split(cell)
        return " ".join(parts[::2]).replace("\\:", ":"), parts[1::2]

    @functools.cached_property
    def _tags(self) -> re.Pattern[str]:
        return re.compile(self.tags)

    def alternatives(self, word: str, text: str) -> list[str]:
        """Semicolons or commas stand between whole analyses, unless the parts spell the word together."""
        for mark in (";", ",", " / "):
            if mark in text and mark.strip() not in word and mark.strip() != self.divider:
                parts, spelling = text.split(mark), letters_of(word)
                whole = distance(spelling, letters_of(text))
                if any(distance(spelling, letters_of(part)) <= whole for part in parts):
                    return parts
        return [text]

    def _morphs(self, word: str, text: str) -> list[Morph]:
        text = text.strip()
        if not (self.others and (self.roles or self._special.search(text))):
            return [(morph, "stem") for morph in self._split(text) if not is_empty(morph, word)]
        dividers = [mark for mark in self.others if mark in text and mark not in word]
        dividers = dividers if self.divider or " " not in text else []
        dividers += [mark for mark in ",;" if mark in text and mark not in word] + [self.divider] * bool(
            self.divider
        )
        if "<" in dividers:
            text = _INFIX.sub(r" \g<0> ", text)
        morphs = []
        for morph, role in self._unmarked(word, text):
            parts = functools.reduce(lambda rest, mark: rest.replace(mark, " "), dividers, morph).split()
            morphs += [(morph, role)] if parts == [morph] else [(part, "") for part in parts or [""]]
        if not all(morph for morph, _ in morphs):  # a divider on its own points at neither neighbour
            morphs = [(morph, "") for morph, _ in morphs if morph]
        return [(morph, role) for morph, role in morphs if not is_empty(morph, word)]

    def _unmarked(self, word: str, text: str) -> list[Morph]:
        tokens = text.split()
        marks = surplus(word, text) + self.divider + "-=" * self.roles
        stripped = [unmarked(token, marks) for token in tokens]
        if self.divider or set(marks).isdisjoint(word) or len(tokens) > _MOST_MORPHS_TO_SEARCH:
            return stripped
        # The word has a hyphen of its own, so one at the edge of a morph may be that letter.
        choices = [dict.fromkeys([m, (token, "stem")]) for m, token in zip(stripped, tokens, strict=True)]
        spelled = (each for each in itertools.product(*choices) if "".join(m for m, _ in each) == word)
        return list(next(spelled, stripped))

    def _marks(self, text: str, morphs: Sequence[str]) -> tuple[str, ...]:
        """What stands between the morphs, if that is more than the plain divider."""
        marks, end, plain = [], 0, "" if self.divider in ("=", "~") else self.divider
        for morph in morphs:
            start = text.find(morph, end)
            between = [mark for mark in text[end:start] if mark in self.others and mark not in plain]
            marks.append(between[-1] if between else "-")
            end = start + len(morph)
        return tuple(marks[1:]) if set(marks[1:]) - {"-"} else ()


def surplus(word: str, cell: str, marks: str = COMMON) -> str:
    """Those of `marks` that `cell` has more of than its word."""
    return "".join([mark for mark in marks if mark in cell and cell.count(mark) > word.count(mark)])


def _listed(word: str, cell: str) -> tuple[str, list[str]]:
    """A list of strings in Python or JSON. Lists within it are alternatives, or each a morph and its tag."""
    lists = [list(map(_string, _STRING.findall(inner))) for inner in _INNER_LIST.findall(cell)]
    if lists and all(len(each) == 2 for each in lists):
        morphs, tags = zip(*lists, strict=True)
        whole, first = (distance(letters_of(word), letters_of("".join(each))) for each in (morphs, lists[0]))
        if whole < first and (len(lists) > 1 or cell[1] in "(["):
            return " ".join(morphs), list(tags)
    return ", ".join(map(" ".join, lists)), []


def _string(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    try:  # JSON writes a rare character as two halves
        return (
            ast.literal_eval(literal.replace("\\/", "/")).encode("utf-16", "surrogatepass").decode("utf-16")
        )
    except (SyntaxError, ValueError):
        return literal

"""The XML of an ELAN file, with the edits that a guess needs. All that is added refers to its parent."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from morph.formats import annotations, elan, guesses
from morph.formats.markup import Element
from morph.formats.writers import trees

ONE, MANY = "Symbolic_Association", "Symbolic_Subdivision"  # annotations for each of the parent tier's
_NAMES = {"words": "wd", "morphs": "mb", "gloss": "ge", "tag": "ps", "guess": guesses.NAME}
_BEFORE_CONSTRAINTS = ("LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")


class Eaf:
    """Edits `root` in place. Tiers and annotations go by their ids."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.tiers = {tier.get("TIER_ID"): tier for tier in root.iterchildren("TIER")}
        self._types = {each.get("LINGUISTIC_TYPE_ID"): each for each in root.iterchildren("LINGUISTIC_TYPE")}
        found = root.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
        self._annotations = {each.get("ANNOTATION_ID"): each for each in found}
        self._children: dict[str, list[str]] = defaultdict(list)
        for name, each in self._annotations.items():
            self._children[each.get("ANNOTATION_REF")].append(name)
        self._counter = root.find("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
        used = [*self._annotations, "" if self._counter is None else self._counter.text or ""]
        numbers = (int(match[1]) for name in used if (match := re.fullmatch(r"a?(\d{1,18})", name or "")))
        self._numbers = itertools.count(max(numbers, default=0) + 1)

    def parent(self, tier: str) -> str:
        return self.tiers[tier].get("PARENT_REF", "")

    def constraint(self, tier: str) -> str:
        kind = self._types.get(self.tiers[tier].get("LINGUISTIC_TYPE_REF"))
        return "" if kind is None else kind.get("CONSTRAINTS", "")

    def value(self, annotation: str) -> str:
        return (self._annotations[annotation].findtext("ANNOTATION_VALUE") or "").strip()

    def tier_of(self, annotation: str) -> str:
        return self._annotations[annotation].getparent().getparent().get("TIER_ID")

    def children(self, annotation: str, tier: str) -> list[str]:
        return [child for child in self._children[annotation] if self.tier_of(child) == tier]

    def descendants(self, annotation: str) -> Iterator[str]:
        for child in self._children[annotation]:
            yield from (child, *self.descendants(child))

    def find_tier(self, parent: str, kind: str) -> str:
        """The tier below `parent` that is meant for this `kind`, or "". Only one of words may be in use."""
        below = {
            n: t.get("LINGUISTIC_TYPE_REF", "") for n, t in self.tiers.items() if self.parent(n) == parent
        }
        if own := [name for name in below if below[name] == annotations.OWN_TYPE.format(kind)]:
            return own[0]
        free = {
            name: below[name]
            for name in below
            if (self.constraint(name) not in ("", ONE) if kind == "words" else not len(self.tiers[name]))
        }
        return "" if kind == "guess" else elan.named(free, kind)

    def tier_for(self, parent: str, kind: str) -> str:
        """Like `find_tier`, and adds one where there is none."""
        if found := self.find_tier(parent, kind):
            return found
        above = self.tiers[parent]
        speaker = parent.partition("@")[2] or above.get("PARTICIPANT", "")
        names = (
            f"{_NAMES[kind]}{f'-{n}' * (n > 1)}{f'@{speaker}' * bool(speaker)}" for n in itertools.count(1)
        )
        name = next(name for name in names if name not in self.tiers)
        attributes = {"LINGUISTIC_TYPE_REF": self._type_for(kind), "PARENT_REF": parent}
        attributes |= {"PARTICIPANT": above.get("PARTICIPANT", ""), "TIER_ID": name}
        self.tiers[name] = self._add(trees.element("TIER", attributes), "TIER")
        return name

    def _type_for(self, kind: str) -> str:
        name, constraint = annotations.OWN_TYPE.format(kind), MANY if kind in ("words", "morphs") else ONE
        if name not in self._types:
            attributes = {"CONSTRAINTS": constraint, "LINGUISTIC_TYPE_ID": name, "TIME_ALIGNABLE": "false"}
            self._types[name] = self._add(
                trees.element("LINGUISTIC_TYPE", attributes), "TIER", "LINGUISTIC_TYPE"
            )
        if self.root.find(f"CONSTRAINT[@STEREOTYPE='{constraint}']") is None:
            attributes = {"DESCRIPTION": constraint.replace("_", " "), "STEREOTYPE": constraint}
            self._add(trees.element("CONSTRAINT", attributes), *_BEFORE_CONSTRAINTS)
        return name

    def _add(self, element: Element, *after: str) -> Element:
        """Puts `element` after the last with one of these tags, since the schema fixes their order."""
        return trees.insert(self.root, element, next(self.root.iterchildren(*after, reversed=True)))

    def add(self, tier: str, owner: str, value: str) -> str:
        name = f"a{(number := next(self._numbers))}"
        if self._counter is not None:
            self._counter.text = str(number)
        text = trees.element("ANNOTATION_VALUE", {}, text=value)
        made = trees.element("REF_ANNOTATION", {"ANNOTATION_ID": name, "ANNOTATION_REF": owner}, text)
        trees.insert(self.tiers[tier], trees.element("ANNOTATION", {}, made))
        self._annotations[name] = made
        self._children[owner].append(name)
        return name

    def remove(self, annotation: str) -> None:
        """With all that is below it."""
        for each in reversed([annotation, *self.descendants(annotation)]):
            element = self._annotations.pop(each)
            self._children[element.get("ANNOTATION_REF")].remove(each)
            trees.remove(element.getparent())

    def put(self, tier: str, owner: str, value: str) -> str:
        """Makes `value` that of the one annotation that `owner` has on `tier`. An empty one goes."""
        found = self.children(owner, tier)
        if found and (value or self._children[found[0]]):
            if value != self.value(found[0]):
                self._annotations[found[0]].find("ANNOTATION_VALUE").text = trees.allowed(value)
            return found[0]
        if found and self.value(found[0]):
            self.remove(found[0])
        return self.add(tier, owner, value) if value else ""

    def chain(self, parts: Sequence[str]) -> None:
        """Puts the `parts` of a subdivision in this order, in which each names the one before it."""
        for before, part in zip(["", *parts], parts, strict=False):
            element = self._annotations[part]
            if before:
                element.set("PREVIOUS_ANNOTATION", before)
                if (previous := self._annotations[before].getparent()).getnext() is not element.getparent():
                    trees.remove(moved := element.getparent())
                    trees.insert(previous.getparent(), moved, previous)
            else:
                element.attrib.pop("PREVIOUS_ANNOTATION", None)

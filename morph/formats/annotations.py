"""The annotations of an ELAN file as a tree, whether they hang from their parents by reference or by time."""

import bisect
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from morph.errors import UserError
from morph.extras import require
from morph.formats import guesses, markup
from morph.formats.entries import File

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_MOST_TIERS = 500
OWN_TYPE = "morph-{}"  # the linguistic type of each kind of tier that morph adds


@dataclass(frozen=True)
class Annotations:
    tiers: Mapping[str, Sequence[str]]  # the ids of the annotations of each tier that has any
    parents: Mapping[str, str]  # of tiers
    kinds: Mapping[str, str]  # the linguistic type of each tier
    speakers: Mapping[str, str]
    values: Mapping[str, str]  # by id, like the next three
    tier_of: Mapping[str, str]
    owners: Mapping[str, str]
    times: Mapping[str, float]
    children: Mapping[tuple[str, str], Sequence[str]]  # by the owner's id and their own tier, in order
    guesses: Mapping[str, str]  # the mark of each annotation that has one; those tiers are not among `tiers`

    def lineage(self, tier: str) -> list[str]:
        """`tier`, its parent, and so on."""
        found = [tier]
        while (parent := self.parents.get(found[-1])) and parent not in found:
            found.append(parent)
        return found

    def root(self, tier: str) -> str:
        return self.lineage(tier)[-1]

    def is_beside(self, tier: str, other: str) -> bool:
        """Whether `other` has at most one annotation for each of `tier`, as its child or as its sibling."""
        parent = self.parents.get(other)
        related = parent == tier or (parent and parent == self.parents.get(tier) and self.is_single(tier))
        return bool(related) and other != tier and self.is_single(other)

    def is_single(self, tier: str) -> bool:
        """Whether no two of its annotations have the same owner."""
        return len(set(map(self.owners.get, self.tiers[tier]))) == len(self.tiers[tier])

    def reaches(self, tier: str, other: str) -> bool:
        """Whether each annotation of `tier` has annotations of `other` for its own."""
        lineage, parent = self.lineage(other), self.parents.get(tier)
        return other != tier and (tier in lineage or (parent in lineage[1:] and self.is_single(tier)))

    def found(self, annotation: str, tier: str) -> Sequence[str]:
        """The annotations of `tier` that are below this one, or else below its owner."""
        lineage = self.lineage(tier)
        if self.tier_of[annotation] not in lineage:
            annotation = self.owners.get(annotation, annotation)
        if self.tier_of[annotation] not in lineage:
            return ()
        ids = [annotation]
        for step in reversed(lineage[: lineage.index(self.tier_of[annotation])]):
            ids = [child for each in ids for child in self.children.get((each, step), ())]
        return ids

    def text(self, annotation: str, tier: str) -> str:
        return " ".join(filter(None, map(self.values.__getitem__, self.found(annotation, tier))))

    def time(self, annotation: str) -> float:
        for _ in self.lineage(self.tier_of[annotation]):
            annotation = annotation if annotation in self.times else self.owners.get(annotation, annotation)
        return self.times.get(annotation, 0)


def load(file: File) -> Annotations:
    eaf = _parsed(file)
    filled = {name: tier for name, tier in eaf.tiers.items() if tier[0] or tier[1]}
    marking = [filled.pop(name) for name in list(filled) if is_for_marks(eaf.tiers[name][2])]
    marks = {each[0]: each[1].strip() for tier in marking for each in tier[1].values()}
    if len(filled) > _MOST_TIERS:
        raise UserError(f"{file.name} has over {_MOST_TIERS} tiers; export only those of the text.")
    parents = {
        name: tier[2]["PARENT_REF"] for name, tier in filled.items() if tier[2].get("PARENT_REF") in filled
    }
    spans = {name: _spans(tier[0], eaf.timeslots) for name, tier in filled.items()}
    values, owners, tiers = dict[str, str](), dict[str, str](), dict[str, list[str]]()
    for name, (aligned, referring, *_) in filled.items():
        tiers[name] = [*(each for *_, each in spans[name]), *_chained(referring)]
        values |= {i: each[2].strip() for i, each in aligned.items()}
        values |= {i: each[1].strip() for i, each in referring.items()}
        owners |= {i: each[0] for i, each in referring.items() if each[0] in eaf.annotations}
        above = spans.get(parents.get(name, ""), [])
        for start, _, each in spans[name] if above else ():
            owners[each] = above[max(0, bisect.bisect(above, start, key=lambda span: span[0]) - 1)][2]
    children = defaultdict(list)
    for name, ids in tiers.items():
        for each in filter(owners.__contains__, ids):
            children[owners[each], name].append(each)
    kinds = {name: tier[2].get("LINGUISTIC_TYPE_REF", "") for name, tier in filled.items()}
    speakers = {name: tier[2].get("PARTICIPANT") or name.partition("@")[2] for name, tier in filled.items()}
    times = {each: start for tier in spans.values() for start, _, each in tier}
    return Annotations(
        tiers, parents, kinds, speakers, values, eaf.annotations, owners, times, children, marks
    )


def is_for_marks(attributes: Mapping[str, str]) -> bool:
    """Whether the tier with these `attributes` marks the annotations that have a guess beneath them."""
    return attributes.get("LINGUISTIC_TYPE_REF") == OWN_TYPE.format(guesses.NAME)


def _parsed(file: File) -> Any:
    """pympi takes only a path, and only a file that names its schema."""
    pympi = require("pympi", "linguist")
    *_, root = markup.elements(file, "ANNOTATION_DOCUMENT")
    root.set(_SCHEMA, root.get(_SCHEMA, ""))
    with tempfile.TemporaryDirectory() as folder:
        root.getroottree().write(path := Path(folder, "text.eaf"))
        try:
            return pympi.Eaf(str(path), suppress_version_warning=True)
        except Exception as error:  # it lets out whatever its parts raise
            raise UserError(f"{file.name} is not a valid ELAN file; save it from ELAN again.") from error


def _spans(aligned: Mapping[str, tuple], slots: Mapping[str, int | None]) -> list[tuple[float, int, str]]:
    """In order. A part of a subdivision may have no time, and then comes just after the part before it."""
    starting = {each[0]: i for i, each in aligned.items()}
    spans: list[tuple[float, int, str]] = []
    for first, (slot, *_) in aligned.items():
        time, current = slots.get(slot), first
        while time is not None and current:
            spans.append((time, len(spans), current))
            slot = aligned[current][1]
            current = starting.pop(slot, "") if slots.get(slot) is None else ""
    return sorted(spans)


def _chained(referring: Mapping[str, tuple]) -> list[str]:
    """In order: each names the one before it, wherever that stands in the file."""
    following = {each[2]: i for i, each in referring.items() if each[2] in referring}
    ordered: dict[str, None] = {}
    for current in [i for i, each in referring.items() if each[2] not in referring]:
        while current and current not in ordered:
            ordered[current], current = None, following.get(current, "")
    return list(ordered | dict.fromkeys(referring))

"""Finds the notation in which a column's cells spell their words best."""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from morph.data.spelling import coverage, letters_of, similarity
from morph.data.words import APOSTROPHES
from morph.formats.notation import COMMON, Notation, surplus, unmarked

Example = tuple[str, str]  # a word, and its analysis as it is written

MARK = regex.compile(r"[\p{P}\p{S}--∅]", regex.V1)
_BRACKETS = {"[": "]", "<": ">", "(": ")", "{": "}"}
_TAGGED = re.compile(r"(?:[^\s<>\[\],;|:]++(?:<\w++>|\[\w++\]))++(?:, |$)")
_LABEL = re.compile(r"\w_[A-Z]\b.*\s\+|\s\+[A-Z0-9]")
_CHIPMUNK = re.compile(r"[^\s:]+:[\w:|]*?\b(?:ROOT|PREFIX|SUFFIX|UNK)\b[\w:|]*(?: |$)")
_TRIED = 24  # examples, on which each way to write tags is tried
NAMED = {  # by --format
    "chipmunk": Notation(others="", tags=r"(?<=\S):(?=[A-Za-z])(\S*)"),
    "morphochallenge": Notation(others="", tags=r"(?<!\\):((?:(?!,\s)\S)*)"),
    "ukwabelana": Notation(others="", tags=r"[<\[]([^<>\[\]]*)[>\]]"),
    "labels": Notation(others=""),
}


def are_tagged(cells: Sequence[str]) -> bool:
    """Whether they are analyses even with no words beside them, as Ukwabelana's `a<hort>k<s1>` are."""
    return 2 * sum(map(bool, map(_TAGGED.match, cells))) > len(cells)


def find_notation(examples: Sequence[Example], divider: str | None = None) -> Notation:
    """The notation of `examples`; or that of the `divider` which the user named."""
    if divider:
        return Notation.named(divider)
    if any("@@" in cell and "@@" not in word for word, cell in examples):
        return Notation("@@", others="")
    if not any(word for word, _ in examples) and are_tagged([cell for _, cell in examples]):
        return NAMED["ukwabelana"]
    if 2 * sum(bool(_CHIPMUNK.match(cell[:300])) and " " in cell for _, cell in examples) > len(examples) / 2:
        return NAMED["chipmunk"]
    some = examples[:: len(examples) // _TRIED + 1]
    words = [letters_of(word) for word, _ in some]

    def spelled(tags: str) -> list[str]:
        notation = Notation(tags=tags)
        texts = ((word, notation.untagged(word, cell)[0]) for word, cell in some)
        return [letters_of(notation.alternatives(*each)[0]) for each in texts]

    plain = spelled("")
    labelled = sum(bool(_LABEL.search(cell[:300])) and word.islower() for word, cell in examples)
    scores = {"": similarity(words, plain) + 0.03}  # tags must earn their place
    if scores[""] < coverage(words, plain):  # the cells add letters
        scores |= {tags: similarity(words, spelled(tags)) for tags in _ways_to_tag(some)}
    tags = max(scores, key=scores.__getitem__)
    if 4 * labelled > len(examples) and scores[tags] < 0.95:  # Morpho Challenge's cat_N +PL
        return NAMED["labels"]
    untagged = Notation(tags=tags).untagged
    return dataclasses.replace(_divided([(w, untagged(w, cell)[0]) for w, cell in examples]), tags=tags)


def _ways_to_tag(examples: Sequence[Example]) -> Iterator[str]:
    """In brackets; or after or before one mark, as far as a space or another mark."""
    found = Counter(mark for word, cell in examples for mark in set(MARK.findall(cell)) - set(word))
    marks = [re.escape(mark) for mark, count in found.most_common(4) if 4 * count > len(examples)]
    for left, right in _BRACKETS.items():
        if found[left]:
            yield rf"\{left}([^\{left}\{right}]*)\{right}"
    for divider, mark in itertools.product(["", *marks], marks):
        if mark != divider and mark[-1] not in f",;{COMMON}":
            yield rf"(?<=[^\s\\{divider}]){mark}(?!{mark})((?:(?![,;]\s)[^\s{divider}])*)"
            yield rf"(?<![^\s{divider}])([^\s{mark}{divider}]+){mark}"


def _divided(examples: Sequence[Example]) -> Notation:
    """The main divider is the mark, or the space, that divides most cells and that their words lack."""
    in_words = set(MARK.findall("".join(word for word, _ in examples)))
    marks = "".join(sorted(set(MARK.findall("".join(cell for _, cell in examples)))))
    uses: Counter[str] = Counter()
    spaced = marked = 0
    for word, cell in examples:
        cell = Notation().alternatives(word, cell)[0]
        extra = surplus(word, cell, marks)
        morphs = [unmarked(token, extra) for token in cell.split()]
        uses.update(inside := surplus(word, " ".join(morph for morph, _ in morphs).strip(extra), extra))
        spaced += not inside and len(morphs) > len(word.split())
        marked += any(role not in ("stem", "") for _, role in morphs)
    others = COMMON + "".join(sorted(set(uses) - set(f"{COMMON},;{APOSTROPHES}") - in_words))
    main = max(uses, key=lambda mark: (uses[mark], mark not in "=~"), default="")
    return (
        Notation(main, others)
        if uses[main] >= max(spaced, 1)
        else Notation("", others, roles=2 * marked > spaced)
    )

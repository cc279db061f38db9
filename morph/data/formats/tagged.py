"""Published corpora whose morphs bear tags: Morpho Challenge, Chipmunk, Ukwabelana and Farasa."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from morph.data.analysis import Analysis
from morph.data.formats.entries import Entry, Reading, TextFile, Unused
from morph.data.formats.notation import Example

Parsed = tuple[tuple[str, ...], tuple[str, ...]]  # morphs, and their roles if all are known

FARASA_HEADER = "refTok(Farasa)"
_SIGNS = {  # how most analyses of each begin, in the order they are tried
    "chipmunk": re.compile(r"\S+:\S*\b(?:ROOT|PREFIX|SUFFIX|UNK)\b"),
    "morphochallenge": re.compile(r"[^\s:]+:\S+(?:$|\s[^\s:]+:)"),
    "ukwabelana": re.compile(r"(?:[^\s<>]+<[a-z][a-z0-9]*>)+(?:,|$)"),
    "labels": re.compile(r".*(?:\w_[A-Z]\b|\s\+[A-Z0-9])"),
}
_CHIPMUNK_ROLES = {"ROOT": "stem", "PREFIX": "prefix", "SUFFIX": "suffix"}


def recognise(examples: Sequence[Example]) -> str | None:
    """A mark is no sign of a tag if the word has it too, and nor are capitals."""
    cells = [cell[:300] for word, cell in examples if not word.isupper() and set(word).isdisjoint(":<_+")]
    found = (
        name for name, sign in _SIGNS.items() if 2 * sum(map(bool, map(sign.match, cells))) > len(examples)
    )
    return next(found, None)


def analyse(format: str, word: str, cell: str) -> Analysis:
    options = [option for text in re.split(r",\s", cell) if (option := PARSERS[format](text))[0]] or [
        ((), ())
    ]
    first, *others = dict.fromkeys(morphs for morphs, _ in options)
    return Analysis(word, first, roles=options[0][1], alternatives=tuple(others))


def _labels(text: str) -> Parsed:
    return tuple(text.split()), ()


def _morphochallenge(text: str) -> Parsed:
    morphs = (re.split(r"(?<!\\):", pair)[0].replace("\\:", ":") for pair in text.split())
    return tuple(morph for morph in morphs if morph not in ("~", "")), ()


def _ukwabelana(text: str) -> Parsed:
    return tuple(re.sub("<[^<>]*>", " ", text).split()), ()


def _chipmunk(text: str) -> Parsed:
    morphs, roles = [], []
    for token in text.split():
        morph, *tags = re.split(r"(?<=.):(?=[A-Z])|(?<=[A-Z])\|", token)
        morphs.append(morph)
        roles.append(next((role for tag, role in _CHIPMUNK_ROLES.items() if tag in tags), ""))
    return tuple(morphs), tuple(roles) if all(roles) else ()


PARSERS: dict[str, Callable[[str], Parsed]] = {
    "chipmunk": _chipmunk,
    "morphochallenge": _morphochallenge,
    "ukwabelana": _ukwabelana,
    "labels": _labels,
}


def repeats_as_alternatives(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Makes a word's later lines alternatives to its first."""
    lines: dict[str, list[Analysis]] = {}
    for entry in entries:
        if isinstance(entry, Analysis):
            lines.setdefault(entry.word, []).append(entry)
        else:
            yield entry
    for analyses in lines.values():
        _, *others = dict.fromkeys(analysis.morphs for analysis in analyses)
        yield analyses[0]._replace(alternatives=tuple(others))


def read_farasa(file: TextFile) -> Reading:
    cells = enumerate((line.partition("\t")[0].strip() for line in file.lines), 1)
    return Reading("farasa", (_farasa(cell, line) for line, cell in cells if cell not in ("", FARASA_HEADER)))


def _farasa(segments: str, line: int) -> Entry:
    if not any(map(str.isalpha, segments)):
        return Unused("tokens without a letter", line)
    # The file lacks the written word. After li- the article loses its alif, and before a lam all of itself.
    written = re.sub(r"(?<![^+])ل\+ال\+ل?", "لل", segments).replace("+", "")
    return Analysis(written, tuple(segments.replace("+", " ").split()))

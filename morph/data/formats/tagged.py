"""Published corpora whose morphs bear tags. Each has a word, a tab and an analysis on a line."""

import re
from collections.abc import Callable, Iterable, Iterator

from morph.data.analysis import Analysis
from morph.data.formats.entries import Entry, Gap, Reading, TextFile, Unused, Word

_FARASA_HEADER = "refTok(Farasa)"
_SIGNS = {  # what most lines of each have after the word, in the order they are tried
    "chipmunk": re.compile(r"\t\S+:\S*\b(?:ROOT|PREFIX|SUFFIX|UNK)\b"),
    "morphochallenge": re.compile(r"\t[^\s:]+:[^\s:]+(?: [^\s:]+:[^\s:]+)*$"),
    "ukwabelana": re.compile(r"(?:\t|^)(?:[^\s<>]+<[a-z][a-z0-9]*>)+(?:,|$)"),
    "labels": re.compile(r"\t(?:.* )?(?:\S+_[A-Z]\b|\+[A-Z0-9])"),
}
_CHIPMUNK_ROLES = {"ROOT": "stem", "PREFIX": "prefix", "SUFFIX": "suffix"}
FORMATS = (*_SIGNS, "farasa")


def recognise(sample: list[str]) -> str | None:
    if sample[0].startswith(_FARASA_HEADER):
        return "farasa"
    lines = [line[:300].rpartition(" ")[0] if len(line) > 300 else line for line in sample]
    plain = [line for line in lines if "\t" not in line or not re.match(r"[^\t]*[:<_+]|[A-Z]+\t", line)]
    found = (
        name for name, sign in _SIGNS.items() if 2 * sum(map(bool, map(sign.search, plain))) > len(lines)
    )
    return next(found, None)


def read(file: TextFile, format: str) -> Reading:
    rows = ((number, *_cells(line)) for number, line in enumerate(file.lines, 1))
    if format == "farasa":
        return Reading(format, _farasa(rows))
    if format == "chipmunk":
        return Reading(format, _merged(_entries(rows, _chipmunk)))
    if format == "ukwabelana":  # its list of analyses has no column of words
        rows = ((n, a, b) if b else (n, "".join(_ukwabelana(a)[0]), a) for n, a, b in rows)
    parse = {"labels": _labels, "morphochallenge": _morphochallenge, "ukwabelana": _ukwabelana}[format]
    return Reading(format, _entries(rows, parse))


def _cells(line: str) -> tuple[str, str]:
    word, cell, *_ = *line.split("\t"), ""
    return word.strip(), cell.strip()


Rows = Iterable[tuple[int, str, str]]
Parsed = tuple[tuple[str, ...], tuple[str, ...]]  # morphs and their roles


def _entries(rows: Rows, parse: Callable[[str], Parsed]) -> Iterator[Entry]:
    for line, word, cell in rows:
        options = [option for text in cell.split(", ") if (option := parse(text))[0]]
        if word and options:
            first, *others = dict.fromkeys(morphs for morphs, _ in options)
            yield Analysis(word, first, roles=options[0][1], alternatives=tuple(others))
        else:
            yield Gap(word, line) if word else Unused("analyses of no word", line) if cell else Word("")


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


def _merged(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Makes a word's later lines alternatives to its first."""
    analyses: dict[str, Analysis] = {}
    for entry in entries:
        if not isinstance(entry, Analysis):
            yield entry
            continue
        first = analyses.setdefault(entry.word, entry)
        if entry.morphs not in (first.morphs, *first.alternatives):
            analyses[entry.word] = first._replace(alternatives=(*first.alternatives, entry.morphs))
    yield from analyses.values()


def _farasa(rows: Rows) -> Iterator[Entry]:
    for line, segments, _ in rows:
        if not segments or segments.startswith(_FARASA_HEADER):
            continue
        if not any(map(str.isalpha, segments)):
            yield Unused("tokens without a letter", line)
            continue
        # The file lacks the written word. The article loses its alif after li-, and its lam too before another.
        written = re.sub(r"(?<![^+])ل\+ال\+ل?", "لل", segments)
        yield Analysis(written.replace("+", ""), tuple(filter(None, segments.split("+"))))

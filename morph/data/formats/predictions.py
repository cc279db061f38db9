"""What `morph segment` writes beyond a plain table: n-best lists and JSON Lines."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from morph.data.analysis import ROLES, Analysis
from morph.data.formats.entries import Entry, Reading, TextFile, Unused, Word
from morph.errors import UserError


def best_only(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Keeps the first of a word's ranked analyses. Where that line comes again, another token starts."""
    best = None
    for entry in entries:
        if isinstance(entry, Analysis) and entry.confidence is not None:
            if best and best.word == entry.word and (best.morphs, best.roles) != (entry.morphs, entry.roles):
                entry = Unused("later lines of n-best lists")
            else:
                best = entry
        yield entry


def read_json_lines(file: TextFile) -> Reading:
    entries = (_entry(line, f"{file.name}:{number}") for number, line in enumerate(file.lines, 1))
    return Reading("jsonl", best_only(entries))


def _entry(line: str, place: str) -> Entry:
    try:
        return _from_record(json.loads(line)) if line.strip() else Word("")
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        expected = '{"word": "walked", "morphs": ["walk", "ed"]}'
        raise UserError(f"{place}: expected an object on each line, such as {expected}.") from error


def _from_record(record: dict[str, Any]) -> Entry:
    word, morphs = record["word"].strip(), _morphs(record.get("morphs") or [])
    others = tuple(map(_morphs, record.get("alternatives") or ()))
    roles = tuple(record.get("roles") or ())
    # JSON can spell half a surrogate pair, which is no text.
    "".join(itertools.chain(word, morphs, *others)).encode()
    if not word or not morphs:
        return Word(word)
    if isinstance(record.get("alternatives"), str) or not all(a and all(a) for a in (morphs, *others)):
        raise ValueError(record)
    if roles and (len(roles) != len(morphs) or not set(roles) <= set(ROLES)):
        raise ValueError(record)
    confidence = None if record.get("confidence") is None else float(record["confidence"])
    return Analysis(word, morphs, confidence, roles, others, dict(record.get("scores") or {}) or None)


def _morphs(given: str | list[str]) -> tuple[str, ...]:
    return tuple(given.split() if isinstance(given, str) else map(str.strip, given))

"""JSON Lines, an object for each analysis."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from morph.data.analysis import ROLES, Analysis
from morph.data.document import Token
from morph.errors import UserError
from morph.formats.entries import Entry, File, LeftOut, Reading

_JSON = re.compile(r'\[?\s*\{\s*"[^"\t]*"\s*:|"word"\s*:')
_LABELS = ("marks", "glosses", "tags", "homographs")


def recognise(file: File) -> bool:
    return any(map(_JSON.match, file.sample[:3]))


def read(file: File) -> Reading:
    entries = (_entry(line, file.name, number) for number, line in enumerate(file.lines, 1))
    return Reading("jsonl", best_only(entries))


def best_only(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Keeps the first of a word's ranked analyses. Where that line comes again, another token starts."""
    best = None
    for entry in entries:
        found = entry.analysis if isinstance(entry, Token) else entry
        if isinstance(found, Analysis) and found.confidence is not None:
            if best and best.word == found.word and (best.morphs, best.roles) != (found.morphs, found.roles):
                entry = LeftOut("later lines of n-best lists")
            else:
                best = found
        yield entry


def _entry(line: str, name: str, number: int) -> Entry:
    try:
        return _from_record(json.loads(line)) if line.strip() else ""
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        expected = '{"word": "walked", "morphs": ["walk", "ed"]}'
        raise UserError(f"{name}:{number}: expected an object on each line, such as {expected}.") from error


def _from_record(record: dict[str, Any]) -> Entry:
    word, morphs, roles = (
        record["word"].strip(),
        _strings(record.get("morphs")),
        _strings(record.get("roles")),
    )
    others = tuple(map(_strings, record.get("alternatives") or ()))
    # JSON can spell half a surrogate pair, which is no text.
    "".join(itertools.chain([word], morphs, *others)).encode()
    if not word or not morphs:
        return word
    labels: dict[str, Any] = {name: _strings(record[name]) for name in record.keys() & _LABELS}
    confidence = None if record.get("confidence") is None else float(record["confidence"])
    analysis = Analysis(
        word, morphs, confidence, roles, others, dict(record.get("scores") or {}) or None, **labels
    )
    if isinstance(record.get("alternatives"), str) or not (
        all(morphs) and all(others) and all(map(all, others))
    ):
        raise ValueError(record)
    if (roles and (len(roles) != len(morphs) or set(roles) - set(ROLES))) or len(analysis.marks) not in (
        0,
        len(morphs) - 1,
    ):
        raise ValueError(record)
    return analysis


def _strings(given: str | list[str] | None) -> tuple[str, ...]:
    return tuple(given.split() if isinstance(given, str) else map(str.strip, given)) if given else ()


def written(analysis: Analysis) -> str:
    """One object, without its line end."""
    record: dict[str, object] = {
        "word": analysis.word,
        "morphs": analysis.morphs,
        "roles": analysis.roles,
        "confidence": _number(analysis.confidence),
        "scores": {name: _number(score) for name, score in (analysis.scores or {}).items()},
        "boundaries": list(map(_number, analysis.boundaries)),
    }
    record |= {name: value for name in ("alternatives", *_LABELS) if (value := getattr(analysis, name))}
    return json.dumps(record, ensure_ascii=False)


def _number(value: float | None) -> float | None:
    return round(float(value), 6) if value is not None and math.isfinite(value) else None

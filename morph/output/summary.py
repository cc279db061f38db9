"""What there is to tell of a model, and the same as plain text."""

import dataclasses
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from morph.api import segmenting
from morph.data import leipzig
from morph.data.analysis import ROLES, Analysis
from morph.metrics import evaluate
from morph.model import Model, Morpheme
from morph.output.lexicon import Listing, listings
from morph.output.mistakes import Kind, by_kind

_ORIGINS = {"train": "trained on analysed words", "induce": "induced from bare words"}
_METRICS = {"train": "morpheme", "induce": "boundary"}  # as each field reports


class Group(NamedTuple):
    title: str
    morphemes: list[Morpheme]  # with their Leipzig marks, most frequent first


class Test(NamedTuple):
    tokens: int
    scores: dict[str, str]
    kinds: list[Kind]


class Summary(NamedTuple):
    name: str
    description: str
    settings: dict[str, str]
    scores: dict[str, str]
    groups: list[Group]
    listings: list[Listing]
    test: Test | None


def summarise(name: str, model: Model, gold: Sequence[Analysis] | None = None) -> Summary:
    """What to tell of `model`, which is called `name`; given `gold`, with its errors on those words."""
    origin = _ORIGINS[model.config.method.verb]
    settings = {
        key: value for key, value in dataclasses.asdict(model.config).items() if value not in (None, ())
    } | {f"selected_{key}": value for key, value in model.selected.items()}
    return Summary(
        name,
        f"A model {origin}, with {len(model.morphemes):,} morphemes.",
        {key: _shown(value) for key, value in settings.items()},
        {key: _shown(value) for key, value in model.scores.items()},
        _groups(model),
        listings(model.context.lexicon) if model.context else [],
        _test(model, gold) if gold else None,
    )


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return textwrap.shorten(", ".join(map(str, value)), 80, placeholder=" …")
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def _groups(model: Model) -> list[Group]:
    """Affixes first, stems last."""
    by_role = defaultdict(list)
    for morpheme in model.morphemes:
        marked = leipzig.written(Analysis("", (morpheme.morph,), roles=(morpheme.role,)))
        by_role[morpheme.role].append(morpheme._replace(morph=marked))
    roles = (*ROLES[1:], *sorted(by_role.keys() - {"", *ROLES}), ROLES[0])
    titles = {role: f"{role}es" if role.endswith("x") else f"{role}s" for role in roles}
    titles[""] = "other morphemes" if len(by_role) > 1 else "morphemes"
    return [Group(title.capitalize(), by_role[role]) for role, title in titles.items() if role in by_role]


def _test(model: Model, gold: Sequence[Analysis]) -> Test:
    predicted = segmenting.segment(model, [analysis.word for analysis in gold])
    metric = _METRICS[model.config.method.verb]
    scores = evaluate(gold, predicted, metrics=("accuracy", metric))
    shown = {"accuracy": f"{scores['accuracy']:.4f}", f"{metric} F": f"{scores[metric]['f']:.4f}"}
    return Test(len(gold), shown, by_kind(model.orthography, gold, predicted))


def as_text(summary: Summary, top: int) -> Iterator[str]:
    """The lines of `summary`, with the `top` morphemes of each role."""
    yield f"{summary.name}: {summary.description}"
    flags = "  ".join(f"{name}={value}" for name, value in summary.settings.items())
    yield from ("", "Settings", *textwrap.wrap(flags, 100, initial_indent="  ", subsequent_indent="  "))
    yield from _table("Scores", list(summary.scores.items()))
    for title, morphemes in summary.groups:
        rows = [(m.morph, f"{m.types:>7,}", ", ".join(m.examples)) for m in morphemes[:top]]
        yield from _table(f"{title}: {len(rows)} of {len(morphemes):,}, by the words that have them", rows)
    for title, _, listed in summary.listings:
        shown = [(first, ";  allomorphs: ".join(filter(None, rest))) for first, *rest in listed[:top]]
        yield from _table(f"{title}: {len(shown)} of {len(listed):,}", shown)
    if test := summary.test:
        yield from _table(f"On {test.tokens:,} gold words", list(test.scores.items()))
        yield from _table("Errors", [(k.name, f"{k.tokens:>7,}", _example(k)) for k in test.kinds])


def _example(kind: Kind) -> str:
    word, gold, predicted, _ = kind.mistakes[0]
    return f'{word}: "{" ".join(predicted)}" for "{" ".join(gold)}"'


def _table(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", title)
        width = max(len(first) for first, *_ in rows)
        yield from ("  ".join(["", first.ljust(width), *rest]) for first, *rest in rows)

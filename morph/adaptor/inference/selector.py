"""Chooses a grammar and a setting from a short run's affixes (Eskander, Rambow and Muresan, 2018)."""

import logging
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morph.adaptor.grammar.rule_files import SHIPPED, shipped_name
from morph.adaptor.grammar.rules import AFFIXES
from morph.data.alphabet import letters
from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.formats import records

PROBE, SWEEPS = "PrStSu+SM", 50
FEATURES = tuple(f"F{number:02}" for number in range(1, 15))
SHIPPED_TABLE = Path(__file__).parents[1] / "selector.csv"
FEWEST = 3  # languages in a table

_COUNTS = ("F05", "F06", "F07", "F12", "F13", "F14")  # these grow with the word list
_WORDS = 50_000  # about the size of each list in the table
_RARE = 10  # an affix is counted if it occurs more often
_NEIGHBOURS = 1  # the paper gives no k, but finds a class that has one other member
_NUMBER = re.compile(r"\d{0,9}[.,]?\d{1,20}(e[-+]?\d\d?)?", re.I)
_WHOLE = re.compile(r"\d{1,9}([.,]0{1,2}|[.,]0{4,})?")  # "1,200" could be read in two ways

log = logging.getLogger(__name__)


class Choice(NamedTuple):
    grammar: str
    setting: str


class Example(NamedTuple):
    features: Mapping[str, float]
    best: Choice


def sample_of(words: Sequence[str]) -> Sequence[str]:
    """`words`, or a fixed random sample if they are many more than the table's lists had."""
    return words if len(words) <= 1.2 * _WORDS else random.Random(0).sample(words, _WORDS)


def features(analyses: Sequence[Analysis]) -> dict[str, float]:
    """The paper's 14 features of a word list's `analyses`.

    Seven are of simple affixes, and seven of complex ones: all that a word has on one side of its stem.
    """
    simple: Counter[tuple[str, str]] = Counter()
    complex_: Counter[tuple[str, str]] = Counter()
    for analysis in analyses:
        for side in AFFIXES:
            morphs = [
                morph for morph, role in zip(analysis.morphs, analysis.roles, strict=False) if role == side
            ]
            simple.update((morph, side) for morph in morphs)
            complex_["".join(morphs), side] += bool(morphs)
    values = [*_summary(simple, len(analyses)), *_summary(complex_, len(analyses))]
    return dict(zip(FEATURES, values, strict=True))


def _summary(counts: Counter[tuple[str, str]], words: int) -> list[float]:
    common = {affix: count for affix, count in counts.items() if count > _RARE}
    sides = [
        [count for (_, side), count in common.items() if side in wanted]
        for wanted in (AFFIXES, AFFIXES[:1], AFFIXES[1:])
    ]
    length = sum(len(letters(affix)) * count for (affix, _), count in common.items()) / max(sum(sides[0]), 1)
    return [*(sum(side) / words for side in sides), length, *map(len, sides)]


def select(
    table: Sequence[Example], features: Mapping[str, float], classifier: str, words: int = _WORDS
) -> Choice:
    """The grammar and setting for a list of so many `words` with these `features`.

    Each of the two is predicted by its own `classifier`, fitted on the languages in `table`.
    """
    names = [name for name in FEATURES if name not in _COUNTS or 2 * words >= _WORDS]
    if len(names) < len(FEATURES):
        log.info("With under %d words, the counts of distinct affixes are not compared.", _WORDS // 2)
    known = np.array([[example.features[name] for name in names] for example in table])
    mean, deviation = known.mean(0), known.std(0) + 1e-9
    scaled = (known - mean) / deviation, ([[features[name] for name in names]] - mean) / deviation
    labels = zip(*(example.best for example in table), strict=True)
    return Choice(*(str(_classifier(classifier).fit(scaled[0], y).predict(scaled[1])[0]) for y in labels))


def _classifier(name: str) -> Any:
    from sklearn import ensemble, naive_bayes, neighbors

    return {
        "knn": neighbors.KNeighborsClassifier(_NEIGHBOURS),
        "bayes": naive_bayes.GaussianNB(),
        "forest": ensemble.RandomForestClassifier(random_state=0),
    }[name]


def read_table(path: str | None = None, encoding: str | None = None) -> list[Example]:
    """The languages in the table at `path`, by default the shipped one, whose text is in `encoding`.

    It has a row for each, with the columns F01 to F14, grammar and setting.
    """
    source = path or str(SHIPPED_TABLE)
    rows = records.read(source, (*FEATURES, *Choice._fields), encoding, "selector_table_encoding")
    table = [_example(row, f"{source}:{line}") for line, row in rows.items()]
    if len(table) < FEWEST:
        raise UserError(f"{source}: the selector needs at least {FEWEST} languages; add to {SHIPPED_TABLE}.")
    return table


def _example(row: Mapping[str, str], place: str) -> Example:
    for name in FEATURES:
        if not (_WHOLE if name in _COUNTS else _NUMBER).fullmatch(row[name]):
            form = "a whole number, such as 1200" if name in _COUNTS else "a number, such as 1.25"
            raise UserError(f'{place}: {name} is "{row[name]}"; it must be {form}.')
    grammar, setting = shipped_name(row["grammar"]) or row["grammar"], row["setting"].lower()
    if grammar not in SHIPPED and not Path(grammar).is_file():
        raise UserError(f'{place}: the grammar "{grammar}" is no file; choose from {", ".join(SHIPPED)}.')
    if setting not in ("standard", "cascaded"):
        raise UserError(f'{place}: the setting is "{row["setting"]}"; it must be standard or cascaded.')
    return Example({name: float(row[name].replace(",", ".")) for name in FEATURES}, Choice(grammar, setting))

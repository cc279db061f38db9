"""What the commands for the tables of Eskander, Rambow and Muresan (2018) share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import morph
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language
from morph.adaptor.inference import selector
from morph.adaptor.inference.selector import Choice, Example

LIMS = Choice("PrStSu+SM", "cascaded")
CANDIDATES = [
    Choice(grammar, setting)
    for grammar in ("PrStSu+SM", "PrStSu2a+SM")
    for setting in ("standard", "cascaded")
]
PAPER_BEST = {
    "english": Choice("PrStSu+SM", "standard"),
    "german": Choice("PrStSu+SM", "standard"),
    "finnish": Choice("PrStSu2a+SM", "cascaded"),
    "turkish": Choice("PrStSu+SM", "standard"),
    "estonian": Choice("PrStSu2a+SM", "cascaded"),
    "zulu": LIMS,
}

Run = tuple[str, Choice | str]  # a language and a system
Scores = Mapping[Choice, Mapping[str, float]]


class Measured(NamedTuple):
    scores: dict[str, Scores]  # of the four configurations, by language
    features: dict[str, dict[str, float]]  # F01 to F14
    workdirs: dict[Run, Path]


def measure(
    grid: runs.Grid, more: Mapping[Run, runs.Settings] | None = None, probed: Iterable[str] = PAPER_BEST
) -> Measured:
    """Samples all that a table needs, with any `more` cells, as one grid. The `probed` get features too."""
    names, probe = grid.flags.languages, {"grammar": selector.PROBE, "sweeps": selector.SWEEPS}
    probed = list(dict.fromkeys([*names, *probed]))
    cells = {(name, c): {**grid.words(name), **grid.named(*c)} for name in names for c in CANDIDATES}
    probes = {(name, "probe"): {**grid.words(name), **probe} for name in probed}
    workdirs = grid.run({**cells, **probes, **(more or {})})

    def scores(name: str, choice: Choice) -> dict[str, float]:
        return runs.scores(language(name), runs.predictions(workdirs[name, choice], language(name)))

    def features(name: str) -> dict[str, float]:
        words = language(name).cut_to(grid.flags.words).words
        return selector.features(morph.segment(morph.load(workdirs[name, "probe"]), words))

    return Measured(
        {name: {choice: scores(name, choice) for choice in CANDIDATES} for name in names},
        {name: features(name) for name in probed},
        workdirs,
    )


def best(scores: Scores) -> Choice:
    return max(scores, key=lambda choice: scores[choice]["emma_f"])


def left_out(
    name: str,
    features: Mapping[str, Mapping[str, float]],
    labels: Mapping[str, Choice],
    classifier: str = "knn",
) -> Choice:
    """What is selected for a language by a table that lacks it."""
    table = [Example(features[other], label) for other, label in labels.items() if other != name]
    return selector.select(table, features[name], classifier)

"""What the commands for the tables of Eskander, Rambow and Muresan (2018) share."""

from collections.abc import Mapping

import morph
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language
from morph.adaptor import selector
from morph.adaptor.selector import Choice, Example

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

Scores = Mapping[Choice, Mapping[str, float]]


def candidates(grid: runs.Grid) -> dict[str, Scores]:
    """The scores of the four configurations in each language."""
    pairs = [(name, choice) for name in grid.flags.languages for choice in CANDIDATES]
    workdirs = grid.run([{**grid.words(name), **grid.named(*choice)} for name, choice in pairs])
    found: dict[str, dict[Choice, Mapping[str, float]]] = {name: {} for name in grid.flags.languages}
    for (name, choice), workdir in zip(pairs, workdirs, strict=True):
        found[name][choice] = runs.scores(language(name), runs.predictions(workdir, language(name)))
    return dict(found)


def best(scores: Scores) -> Choice:
    return max(scores, key=lambda choice: scores[choice]["emma_f"])


def features(grid: runs.Grid) -> dict[str, dict[str, float]]:
    """F01 to F14, of the paper's languages too, and always of the whole lists."""
    names = list(dict.fromkeys([*grid.flags.languages, *PAPER_BEST]))
    lists = [grid.file(f"{name}.all.txt", language(name).words) for name in names]
    probes = [{"data": data, "grammar": selector.PROBE, "sweeps": selector.SWEEPS} for data in lists]
    return {
        name: selector.features(morph.segment(morph.load(workdir), language(name).words))
        for name, workdir in zip(names, grid.run(probes), strict=True)
    }


def left_out(
    name: str,
    features: Mapping[str, Mapping[str, float]],
    labels: Mapping[str, Choice],
    classifier: str = "knn",
) -> Choice:
    """What is selected for a language by a table that lacks it."""
    table = [Example(features[other], label) for other, label in labels.items() if other != name]
    return selector.select(table, features[name], classifier)

"""Table 3 of Eskander, Rambow and Muresan (2018): the best of four configurations, and the features' ranking.

python -m experiments.paper2018_table3
"""

import numpy as np
from sklearn.feature_selection import r_regression

from experiments import figures, paper2018
from experiments.unsupervised import runs
from experiments.unsupervised.languages import LANGUAGES
from morph.adaptor.inference.selector import FEATURES, Choice


def ranking(features: dict[str, dict[str, float]], labels: dict[str, Choice]) -> dict[str, float]:
    """Each feature's absolute correlation with a class, averaged over the classifiers that have two."""
    values = np.array([[features[name][feature] for feature in FEATURES] for name in labels])
    classes = [np.array(column) == column[0] for column in zip(*labels.values(), strict=True)]
    found = [np.abs(r_regression(values, each)) for each in classes if not each.all()]
    return dict(zip(FEATURES, np.mean(found, 0).tolist(), strict=True)) if found else {}


def main(grid: runs.Grid) -> None:
    scores, features, _ = paper2018.measure(grid)
    labels = {name: paper2018.best(found) for name, found in scores.items()}
    means = {choice: figures.mean([s[choice] for s in scores.values()]) for choice in paper2018.CANDIDATES}
    rows: list[figures.Row] = [
        {"language": name, **choice._asdict(), **found[choice], **grid.protocol}
        | {"best": choice == paper2018.best(found), "paper_best": choice == paper2018.PAPER_BEST.get(name)}
        for name, found in (scores | {"mean": means}).items()
        for choice in found
    ]
    grid.write("paper2018_table3", rows)
    papers, ours = ranking(features, paper2018.PAPER_BEST), ranking(features, labels)
    order = sorted(papers, key=papers.__getitem__, reverse=True)
    grid.write(
        "paper2018_features",
        [{"feature": name, "paper_labels": papers[name], "own_labels": ours.get(name)} for name in order],
    )


if __name__ == "__main__":
    main(runs.Grid(*runs.parser(__doc__, LANGUAGES).parse_known_args()))

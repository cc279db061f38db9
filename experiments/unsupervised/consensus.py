"""The default model: boundary F at each threshold, and how well its confidence ranks its analyses.

python -m experiments.unsupervised.consensus
"""

import dataclasses

import numpy as np
from sklearn.metrics import roc_auc_score

import morph
from experiments import figures
from experiments.unsupervised import runs
from experiments.unsupervised.languages import LANGUAGES, MEANS, language

THRESHOLDS = (0.3, 0.4, 0.45, 0.5, 0.6)


def measure(model: morph.Model, gold: list[morph.Analysis]) -> dict[str, float]:
    words, row = [analysis.word for analysis in gold], {}
    for threshold in THRESHOLDS:
        other = dataclasses.replace(
            model, segmenter=dataclasses.replace(model.segmenter, threshold=threshold)
        )
        scores = morph.evaluate(gold, morph.segment(other, words), metrics="boundary")
        row[f"boundary_f_at_{threshold}"] = scores["boundary"]["f"]
    found = morph.segment(model, words)
    right = np.array([a.morphs in (g.morphs, *g.alternatives) for a, g in zip(found, gold, strict=True)])
    confidence = np.array([analysis.confidence for analysis in found])
    unsure, sure = np.array_split(right[confidence.argsort(kind="stable")], 2)
    return row | {
        "confidence_auc": roc_auc_score(right, confidence),
        "mean_confidence": confidence.mean(),
        "right_in_surer_half": sure.mean(),
        "right_in_other_half": unsure.mean(),
    }


def main(grid: runs.Grid) -> None:
    workdirs = grid.run({name: grid.words(name) for name in grid.flags.languages}).items()
    rows = {name: measure(morph.load(workdir), language(name).surface) for name, workdir in workdirs}
    for title, group in MEANS.items():
        if rows.keys() >= set(group):
            rows[title] = figures.mean([rows[name] for name in group])
    size = {"words": grid.flags.words or "all"}
    grid.write("unsupervised_consensus", [{"language": name, **size, **row} for name, row in rows.items()])


if __name__ == "__main__":
    main(runs.Grid(*runs.parser(__doc__, LANGUAGES).parse_known_args()))

"""Table 5 of Eskander, Rambow and Muresan (2018): the selector, leaving out one language at a time.

It is run with the paper's labels, and with those that the runs here give. With --selector_table, the labels
with which KNN loses less EMMA F are written as a training table:

python -m experiments.paper2018_table5 --sweeps=100 --cascade_sweeps=50 --selector_table=selector.csv
"""

from pathlib import Path
from statistics import fmean

from experiments import figures, paper2018
from experiments.unsupervised import runs
from experiments.unsupervised.languages import LANGUAGES
from morph.adaptor.inference import selector


def main(grid: runs.Grid) -> None:
    scores, features, _ = paper2018.measure(grid)
    best = {name: paper2018.best(found) for name, found in scores.items()}
    labellings, rows, lost = {"paper": paper2018.PAPER_BEST, "own": best}, [], {}
    for source, labels in labellings.items():
        for classifier in ("knn", "bayes", "forest"):
            chosen = {name: paper2018.left_out(name, features, labels, classifier) for name in features}
            ours, oracle, lims = (
                fmean(scores[name][choices[name]]["emma_f"] for name in scores)
                for choices in (chosen, best, dict.fromkeys(scores, paper2018.LIMS))
            )
            lost[source, classifier] = oracle - ours
            rows.append(
                {"labels": source, "classifier": classifier, "languages": len(labels)}
                | {"accuracy": fmean(chosen[name] == label for name, label in labels.items())}
                | {"emma_lost_to_best": oracle - ours, "emma_lost_to_lims": lims - ours}
                | {name: f"{choice.setting} {choice.grammar}" for name, choice in chosen.items()}
            )
    grid.write("paper2018_table5", rows)
    if grid.flags.selector_table:
        labels = labellings[min(labellings, key=lambda source: lost[source, "knn"])]
        table = [{"language": name, **features[name], **label._asdict()} for name, label in labels.items()]
        figures.write_csv(grid.flags.selector_table, table)


if __name__ == "__main__":
    parser = runs.parser(__doc__, LANGUAGES)
    parser.add_argument("--selector_table", type=Path, metavar="FILE", help="where to write that table")
    grid = runs.Grid(*parser.parse_known_args())
    if len(grid.flags.languages) < selector.FEWEST:
        parser.error(f"leaving one language out takes at least {selector.FEWEST} of them.")
    if grid.flags.selector_table and grid.flags.words:
        parser.error("the selector's table has the features of whole lists; drop --words.")
    main(grid)

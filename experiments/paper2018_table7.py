"""Table 7 of Eskander, Rambow and Muresan (2018): LIMS, the selector and consensus, beside Morfessor.

python -m experiments.paper2018_table7 --morfessor=PATH

The selector is trained on the languages of its table other than the one that it selects for.
"""

from experiments import figures, paper2018
from experiments.unsupervised import runs
from experiments.unsupervised.languages import HELD_OUT, LANGUAGES, language
from experiments.unsupervised.morfessor import Morfessor
from morph.adaptor import selector

# The paper's selector less its Morfessor, in EMMA F.
PAPER_MARGIN = {
    "english": 0.016,
    "german": 0.05,
    "finnish": 0.058,
    "turkish": 0.096,
    "zulu": 0.197,
    "arabic": -0.078,
}


def main(grid: runs.Grid) -> None:
    names, table = grid.flags.languages, figures.read_csv(selector.SHIPPED_TABLE)
    labels = {row["language"]: selector.Choice(row["grammar"], row["setting"]) for row in table}
    candidates, features, scores = paper2018.candidates(grid), paper2018.features(grid), {}
    for name, pooled in zip(names, grid.run([grid.words(name) for name in names]), strict=True):
        gold, own = language(name).cut_to(grid.flags.words), candidates[name]
        peer = Morfessor.on(grid.flags.morfessor, grid.flags.workdir, gold.words)
        found = runs.controls(gold) | {
            "Morfessor": peer.segment(gold.gold_words),
            "consensus": runs.predictions(pooled, gold),
        }
        scores[name] = {system: runs.scores(gold, analyses) for system, analyses in found.items()} | {
            "PrStSu+SM": own[paper2018.CANDIDATES[0]],
            "LIMS": own[paper2018.LIMS],
            "selector": own[paper2018.left_out(name, features, labels)],
            "best of four": own[paper2018.best(own)],
        }
    for title, group in {"mean": names, "held-out mean": [n for n in names if n in HELD_OUT]}.items():
        if group:
            scores[title] = {s: figures.mean([scores[name][s] for name in group]) for s in scores[group[0]]}
    for name in set(names) & set(grid.flags.unseen.split(",")):
        gold = language(name).cut_to(grid.flags.words)
        data = grid.file(f"{name}.unseen.txt", sorted(set(gold.listed) - set(gold.gold_words)))
        [blind] = grid.run([{"data": data, **grid.named("PrStSu+SM")}])
        scores[name]["PrStSu+SM, gold words unseen"] = runs.scores(gold, runs.predictions(blind, gold))
    rows: list[figures.Row] = [
        {"language": name, "system": system, **grid.protocol, **scored}
        | {"emma_over_morfessor": scored["emma_f"] - systems["Morfessor"]["emma_f"]}
        | {"paper_margin": PAPER_MARGIN.get(name) if system == "selector" else None}
        for name, systems in scores.items()
        for system, scored in systems.items()
    ]
    grid.write("paper2018_table7", rows)


if __name__ == "__main__":
    parser = runs.parser(__doc__, LANGUAGES)
    parser.add_argument("--morfessor", required=True, metavar="PATH", help="its command")
    parser.add_argument("--unseen", default="finnish", metavar="A,B", help="also run without the gold words")
    main(runs.Grid(*parser.parse_known_args()))

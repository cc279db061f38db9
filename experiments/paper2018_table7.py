"""Table 7 of Eskander, Rambow and Muresan (2018): LIMS and the selector, beside Morfessor.

python -m experiments.paper2018_table7 --morfessor=PATH

The selector is trained on the languages of its table other than the one that it selects for.
"""

from collections.abc import Mapping

from experiments import figures, paper2018
from experiments.unsupervised import morfessor, runs
from experiments.unsupervised.languages import LANGUAGES, language
from morph.adaptor.inference import selector

# The paper's EMMA F, on its own word lists. Its selector's figure on Arabic is from its Table 6.
QUOTED = ("Morfessor", "MorphoChain", "LIMS", "selector", "best of four")
PAPER = {
    "english": (0.805, 0.746, 0.809, 0.821, 0.826),
    "german": (0.740, 0.625, 0.777, 0.790, 0.790),
    "finnish": (0.675, 0.621, 0.727, 0.733, 0.733),
    "turkish": (0.551, 0.551, 0.591, 0.647, 0.647),
    "zulu": (0.414, 0.390, 0.611, 0.611, 0.611),
    "estonian": (0.779, 0.679, 0.805, 0.828, 0.847),
    "arabic": (0.779, None, 0.682, 0.701, 0.701),
}
LABELS = {
    row["language"]: selector.Choice(row["grammar"], row["setting"])
    for row in figures.read_csv(selector.SHIPPED_TABLE)
}
UNSEEN = "PrStSu+SM, gold words unseen"


def own_cells(grid: runs.Grid) -> dict[paper2018.Run, runs.Settings]:
    cells = {}
    for name in sorted(set(grid.flags.languages) & set(grid.flags.unseen)):
        gold = language(name).cut_to(grid.flags.words)
        file = f"{name}.{grid.flags.words or 'all'}.unseen.txt"
        data = grid.file(file, sorted(set(gold.listed) - set(gold.gold_words)))
        cells[name, UNSEEN] = {"data": data, **grid.named("PrStSu+SM")}
    return cells


def systems(grid: runs.Grid, name: str, measured: paper2018.Measured) -> dict[str, Mapping[str, float]]:
    gold, own = language(name).cut_to(grid.flags.words), measured.scores[name]
    peer = morfessor.Morfessor.on(grid.flags.morfessor, grid.flags.workdir, gold.words)
    found = runs.controls(gold) | {"Morfessor": peer.segment(gold.gold_words)}
    if workdir := measured.workdirs.get((name, UNSEEN)):
        found[UNSEEN] = runs.predictions(workdir, gold)
    return {system: runs.scores(gold, analyses) for system, analyses in found.items()} | {
        "PrStSu+SM": own[paper2018.CANDIDATES[0]],
        "LIMS": own[paper2018.LIMS],
        "selector": own[paper2018.left_out(name, measured.features, LABELS)],
        "best of four": own[paper2018.best(own)],
    }


def main(grid: runs.Grid) -> None:
    names, measured = grid.flags.languages, paper2018.measure(grid, own_cells(grid), LABELS)
    scores = {name: systems(grid, name, measured) for name in names}
    shared = [system for system in scores[names[0]] if system != UNSEEN]
    scores["mean"] = {system: figures.mean([scores[name][system] for name in names]) for system in shared}
    quoted = {
        name: {system: {"emma_f": f} for system, f in zip(QUOTED, row, strict=True) if f}
        for name, row in PAPER.items()
    }
    rows: list[figures.Row] = [
        {"language": name, "system": system, **origin, **scored}
        | {"emma_over_morfessor": scored["emma_f"] - found["Morfessor"]["emma_f"]}
        for table, origin in ((scores, {"quoted": False, **grid.protocol}), (quoted, {"quoted": True}))
        for name, found in table.items()
        for system, scored in found.items()
    ]
    grid.write("paper2018_table7", rows)


if __name__ == "__main__":
    parser = runs.parser(__doc__, LANGUAGES)
    morfessor.add_flag(parser)
    parser.add_argument(
        "--unseen",
        type=runs.language_names,
        default="finnish",
        metavar="A,B",
        help="also run without the gold words",
    )
    main(runs.Grid(*parser.parse_known_args()))

"""Table 6 of Eskander, Rambow and Muresan (2018): nine grammars in two settings, on Arabic.

python -m experiments.paper2018_table6
"""

import itertools

from experiments import figures
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language

# EMMA F on the Penn Arabic Treebank: standard, cascaded.
PAPER = {
    "Morph+SM": (0.647, 0.642),
    "Simple": (0.651, 0.593),
    "Simple+SM": (0.680, 0.631),
    "PrStSu": (0.642, 0.646),
    "PrStSu+SM": (0.701, 0.692),
    "PrStSu+Co+SM": (0.648, 0.628),
    "PrStSu2a+SM": (0.676, 0.682),
    "PrStSu2b+SM": (0.682, 0.688),
    "PrStSu2b+Co+SM": (0.532, 0.532),
}
SETTINGS = ("standard", "cascaded")


def main(grid: runs.Grid) -> None:
    systems = itertools.product(grid.flags.languages, PAPER, SETTINGS)
    workdirs = grid.run({system: {**grid.words(system[0]), **grid.named(*system[1:])} for system in systems})
    rows: list[figures.Row] = [
        {"language": name, "grammar": grammar, "setting": setting, **grid.protocol}
        | runs.scores(language(name), runs.predictions(workdir, language(name)))
        | {"paper_emma_f": PAPER[grammar][SETTINGS.index(setting)] if name == "arabic" else None}
        for (name, grammar, setting), workdir in workdirs.items()
    ]
    for name in grid.flags.languages:
        for control, found in runs.controls(language(name)).items():
            rows.append({"language": name, "grammar": control, **runs.scores(language(name), found)})
    grid.write("paper2018_table6", rows)


if __name__ == "__main__":
    main(runs.Grid(*runs.parser(__doc__, ["arabic"]).parse_known_args()))

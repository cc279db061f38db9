"""Semi-supervised Morfessor, with a thousand analysed words and a whole word list.

python -m experiments.unsupervised.chipmunk --morfessor=PATH

The test words are not added to the lists. Morfessor runs with its defaults, and again with a fifth of the
analyses set aside for it to tune its corpus weight on.
"""

import itertools
import random
from collections.abc import Callable

import morph
from experiments import figures
from experiments.unsupervised import morfessor, runs
from experiments.unsupervised.languages import language
from experiments.unsupervised.morfessor import Morfessor

CODES = {
    "english": "eng",
    "finnish": "fin",
    "german": "ger",
    "indonesian": "ind",
    "turkish": "tur",
    "zulu": "zul",
}
SYSTEMS = ("morfessor", "morfessor_tuned")


def segmenter(grid: runs.Grid, name: str, system: str) -> Callable[[list[str]], list[morph.Analysis]]:
    training, listed = f"chipmunk:{CODES[name]}/trn", language(name).cut_to(grid.flags.words).listed
    analysed = list(morph.read(training))
    words = list(dict.fromkeys([*listed, *(analysis.word for analysis in analysed)]))
    random.Random(0).shuffle(analysed)
    aside = len(analysed) // 5 if system == "morfessor_tuned" else 0
    return Morfessor.on(
        grid.flags.morfessor, grid.flags.workdir, words, analysed[aside:], analysed[:aside]
    ).segment


def main(grid: runs.Grid) -> None:
    rows: dict[str, dict[str, float]] = {name: {} for name in grid.flags.languages}
    for name, system in itertools.product(rows, grid.flags.systems):
        gold = morph.read(f"chipmunk:{CODES[name]}/tst")
        found = segmenter(grid, name, system)(list(gold.words))
        rows[name][f"{system}_boundary_f"] = morph.evaluate(gold, found, metrics="boundary")["boundary"]["f"]
    rows["mean"] = figures.mean(list(rows.values()))
    size = grid.flags.words or "all"
    grid.write(f"unsupervised_chipmunk_{size}", [{"language": name, **row} for name, row in rows.items()])


if __name__ == "__main__":
    parser = runs.parser(__doc__, list(CODES))
    morfessor.add_flag(parser)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    main(runs.Grid(*parser.parse_known_args()))

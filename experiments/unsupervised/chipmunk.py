"""A thousand analysed words and a word list: `morph induce --annotations` and semi-supervised Morfessor.

python -m experiments.unsupervised.chipmunk --morfessor=PATH --words=2000

The test words are not added to the lists. Morfessor runs with its defaults, and again with a fifth of the
analyses set aside for it to tune its corpus weight on.
"""

import random

import morph
from experiments import figures
from experiments.unsupervised import runs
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


def main(grid: runs.Grid) -> None:
    rows = {}
    for name in grid.flags.languages:
        training, listed = f"chipmunk:{CODES[name]}/trn", language(name).cut_to(grid.flags.words).listed
        analysed, gold = list(morph.read(training)), morph.read(f"chipmunk:{CODES[name]}/tst")
        words = list(dict.fromkeys([*listed, *(analysis.word for analysis in analysed)]))
        cell = {"data": grid.file(f"{name}.chipmunk.txt", words)}
        [workdir] = grid.run([cell | {"annotations": training}])
        found = {"induce": morph.segment(morph.load(workdir), gold.words)}
        random.Random(0).shuffle(analysed)
        fifth = len(analysed) // 5
        for system, parts in {
            "morfessor": [analysed],
            "morfessor_tuned": [analysed[fifth:], analysed[:fifth]],
        }.items():
            peer = Morfessor.on(grid.flags.morfessor, grid.flags.workdir, words, *parts)
            found[system] = peer.segment(list(gold.words))
        rows[name] = {
            f"{system}_boundary_f": morph.evaluate(gold, analyses, metrics="boundary")["boundary"]["f"]
            for system, analyses in found.items()
        }
    rows["mean"] = figures.mean(list(rows.values()))
    protocol = {"words": grid.flags.words or "all"}
    grid.write("unsupervised_chipmunk", [{"language": name, **protocol, **row} for name, row in rows.items()])


if __name__ == "__main__":
    parser = runs.parser(__doc__, list(CODES))
    parser.add_argument("--morfessor", required=True, metavar="PATH", help="its command")
    main(runs.Grid(*parser.parse_known_args()))

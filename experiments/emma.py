"""Our EMMA beside the original program's (Spiegler and Monson, 2010), on the default model's predictions.

python -m experiments.emma --emma="python2 EMMA.py" --words=10000

The original needs Python 2 with numpy, and lp_solve.
"""

import random
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import morph
from experiments import figures
from experiments.unsupervised import runs
from experiments.unsupervised.languages import language
from morph import Analysis

_SCORES = ("precision", "recall", "f")


def original(command: str, gold: Sequence[Analysis], found: Sequence[Analysis]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("gold", "found")]
        for path, analyses in zip(paths, (gold, found), strict=True):
            lines = (f"{a.word}\t{', '.join(map(' '.join, (a.morphs, *a.alternatives)))}\n" for a in analyses)
            path.write_text("".join(lines), "utf-8")
        printed = subprocess.check_output([*shlex.split(command), "-g", paths[0], "-p", paths[1], "-s"])
    return [float(figure) for figure in printed.split()[-len(_SCORES) :]]


def main(grid: runs.Grid) -> None:
    rows: list[figures.Row] = []
    for name, workdir in grid.run({name: grid.words(name) for name in grid.flags.languages}).items():
        labelled = language(name).labelled
        gold = random.Random(0).sample(labelled, min(grid.flags.gold_words, len(labelled)))
        found = morph.segment(morph.load(workdir), [analysis.word for analysis in gold])
        ours = morph.evaluate(gold, found, metrics="emma")["emma"]
        theirs = zip(_SCORES, original(grid.flags.emma, gold, found), strict=True)
        rows.append({"language": name, "words": len(gold), **ours} | {f"original_{k}": v for k, v in theirs})
    grid.write("emma", rows)


if __name__ == "__main__":
    parser = runs.parser(__doc__, ["english", "turkish", "zulu"])
    parser.add_argument("--emma", required=True, metavar="COMMAND", help="what runs the original")
    parser.add_argument("--gold_words", type=int, default=500, help="the original is slow on many more")
    main(runs.Grid(*parser.parse_known_args()))

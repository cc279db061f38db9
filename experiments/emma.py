"""Our EMMA beside the original program's (Spiegler and Monson, 2010), on the default model's predictions.

python -m experiments.emma --emma="python2 EMMA.py"

The original needs Python 2 with numpy, and lp_solve.
"""

import random
import re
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
from morph.metrics import emma
from morph.metrics.pairs import pair_up
from morph.metrics.tallies import summarise


def original(
    command: str, gold: Sequence[Analysis], found: Sequence[Analysis]
) -> tuple[float, dict[str, str]]:
    """Its F, and the gold name that it gives each predicted label."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("gold", "found")]
        for path, analyses in zip(paths, (gold, found), strict=True):
            lines = (f"{a.word}\t{', '.join(map(' '.join, (a.morphs, *a.alternatives)))}\n" for a in analyses)
            path.write_text("".join(lines), "utf-8")
        printed = subprocess.check_output([*shlex.split(command), "-g", paths[0], "-p", paths[1], "-s", "-a"])
        assigned = re.findall(r"(?m)^(\S+)\t=>\t(\S+)$", Path(folder, "found.assignment").read_text("utf-8"))
    return float(printed.split()[-1]), {label: name for name, label in assigned}


def compared(command: str, gold: Sequence[Analysis], found: Sequence[Analysis]) -> figures.Row:
    """Matchings may tie, so their weights are compared too, and the original's is scored by our code."""
    pairs, (f, theirs) = pair_up(gold, found), original(command, gold, found)
    weights = emma.cooccurrence(pairs)
    return {
        "f": summarise(emma.emma_tallies(pairs))["f"],
        "original_f": f,
        "f_with_its_renaming": summarise(emma.renamed_tallies(pairs, theirs))["f"],
        "weight": sum(weights[edge] for edge in emma.renaming(weights).items()),
        "original_weight": sum(weights.get(edge, 0) for edge in theirs.items()),
    }


def main(grid: runs.Grid) -> None:
    rows: list[figures.Row] = []
    for name, workdir in grid.run({name: grid.words(name) for name in grid.flags.languages}).items():
        labelled = language(name).labelled
        gold = random.Random(0).sample(labelled, min(grid.flags.gold_words, len(labelled)))
        found = morph.segment(morph.load(workdir), [analysis.word for analysis in gold])
        rows.append({"language": name, "words": len(gold), **compared(grid.flags.emma, gold, found)})
    grid.write("emma", rows)


if __name__ == "__main__":
    parser = runs.parser(__doc__, ["english", "turkish", "zulu"])
    parser.add_argument("--emma", required=True, metavar="COMMAND", help="what runs the original")
    parser.add_argument("--gold_words", type=int, default=500, help="the original is slow on many more")
    main(runs.Grid(*parser.parse_known_args()))

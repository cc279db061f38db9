"""Draws accuracy against training time, from the rows of the benchmark that have a score.

python -m experiments.bench.plot
"""

import argparse
from collections import defaultdict
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.bench.goals import Rows
from experiments.bench.measuring import PEER
from experiments.figures import RESULTS, read_csv

_PANELS = {"train": ("analysed words", "Word accuracy"), "induce": ("bare words", "Boundary F")}
_NAMES = {"tagger": "morph train", "ced_lm": "cED+LM", "smt": "cSMT", "": "morph induce"}
_OURS, _THEIRS = "#0b62a4", "#777777"


def _panel(axes: Axes, rows: Rows, verb: str) -> None:
    systems = defaultdict(list)
    for row in rows:
        if row["score"] and row["what"].partition(" ")[0] == verb:
            systems[row["what"].partition(" ")[2]].append(row)
    for name, own in systems.items():
        seconds, scores = ([float(row[column]) for row in own] for column in ("seconds", "score"))
        colour, best = _THEIRS if own[0]["how"] == PEER else _OURS, scores.index(max(scores))
        axes.plot(seconds, scores, "o-", color=colour, markersize=3 if own[1:] else 7, linewidth=1)
        place = {"xytext": (-4, 7), "textcoords": "offset points"}
        axes.annotate(_NAMES.get(name, name), (seconds[best], scores[best]), color=colour, **place)
        title = f"{int(own[0]['size']):,} {own[0]['language'].title()} {_PANELS[verb][0]}"
        axes.set(title=title, xlabel="Seconds of training", ylabel=_PANELS[verb][1])
    axes.margins(0.2)
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)


def draw(rows: Rows, path: Path) -> None:
    # Text stays text, and the file changes only when its figures do.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "morph", "font.family": "sans-serif"}):
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        for axes, verb in zip(figure.subplots(1, 2), _PANELS, strict=True):
            _panel(axes, rows, verb)
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--csv", type=Path, default=RESULTS / "speed.csv")
    parser.add_argument("--output", type=Path, default=RESULTS.parents[1] / "docs" / "speed.svg")
    flags = parser.parse_args()
    draw(read_csv(flags.csv), flags.output)

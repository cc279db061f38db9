import os
import subprocess
import sys
from pathlib import Path

import pytest

import morph

ROOT = Path(__file__).parents[2]


def test_a_grid_trains_reuses_scores_and_plots(real_lab, monkeypatch):
    monkeypatch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")  # compiling is nearly all of the time
    Path("train.tsv").write_text("".join(f"{word}s\t{word} s\n" for word in real_lab.words))
    Path("mine.py").write_text("def score(word, morphs):\n    return open('asked', 'a').write(word + ' ')\n")
    grid = """
        model = "ced"
        dev = "test.tsv"
        ensemble = 1
        epochs = 1
        embedding = 8
        hidden = 8
        beam = 1
        [grid]
        scorer = ["", "mine:score"]
        [evaluate]
        gold = "test.tsv"
    """
    status, _, err = real_lab.write(grid).run()
    assert status == 0, err
    first, second = (Path("out", row["folder"]).absolute() for row in real_lab.rows())
    assert f"--network_from={first / 'run'}" in (second / "flags.txt").read_text()
    assert "balked" in Path("asked").read_text().split()
    scores = morph.evaluate(morph.read("test.tsv"), morph.read(next(second.glob("predictions-*"))))
    assert float(real_lab.rows()[1]["morpheme_f"]) == scores["morpheme"]["f"]
    assert Path("out/results.png").read_bytes().startswith(b"\x89PNG")
    assert Path("out/results.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("table", "flags", "cells"),
    [
        ("table1", [], 45),
        ("ablations", ["--splits=0", "--languages=german"], 14),
        ("table2", ["--data=test.tsv", "--dev=test.tsv", "--gold=test.tsv", "--systems=cED comparative"], 1),
    ],
)
def test_the_tables_of_the_2017_paper_are_valid_grids(real_lab, table, flags, cells):
    command = [sys.executable, "-m", f"experiments.paper2017_{table}", "--dry_run", *flags]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert len(printed.splitlines()) == cells

import csv
import json
import sys
import textwrap
from pathlib import Path

import pytest

from morph.grid import cells, plots


class Lab:
    """A folder with twenty analysed words, in which grids run with a stand-in for the slow verbs."""

    program = (sys.executable, str(Path(__file__).with_name("stand_in.py")))

    def __init__(self, command):
        self._command = command
        self.words = [f"{first}{vowel}lk" for first in "bdfmt" for vowel in "aeio"]
        Path("train.tsv").write_text("walked\twalk ed\n")
        Path("test.tsv").write_text("".join(f"{word}ed\t{word} ed\n" for word in self.words))

    def write(self, toml, flags='data = "train.tsv"'):
        Path("grid.toml").write_text(f'verb = "train"\n[flags]\n{flags}\n{textwrap.dedent(toml)}', "utf-8")
        return self

    def run(self, *flags):
        return self._command("grid", "--grid=grid.toml", "--workdir=out", *flags)

    def rows(self, name="results.csv"):
        return list(csv.DictReader(Path("out", name).read_text("utf-8").splitlines()))

    def calls(self):
        """The trainings since the last time of asking."""
        path = Path("calls.jsonl")
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]


@pytest.fixture
def real_lab(tmp_path, monkeypatch, morph_command):
    monkeypatch.chdir(tmp_path)
    return Lab(morph_command)


@pytest.fixture
def lab(real_lab, monkeypatch):
    monkeypatch.setattr(cells, "PROGRAM", Lab.program)
    monkeypatch.setattr(plots, "save", lambda *_: None)
    return real_lab

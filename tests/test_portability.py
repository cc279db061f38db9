"""What Windows lacks or does otherwise, as far as Unix can pretend it; and an install without extras."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import morph

# Every Python that a verb starts runs this first.
WITHOUT_UNIX = """
import os, signal, sys, warnings
sys.modules.update(dict.fromkeys(["fcntl", "termios", "resource"]))
for name in ("fork", "forkpty", "symlink", "killpg", "setsid", "sched_getaffinity", "sched_setaffinity"):
    vars(os).pop(name, None)
del signal.SIGUSR2
warnings.filterwarnings("error", category=EncodingWarning, module=r"morph\\.")
"""
NOT_UTF_8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
WORDS = {f"{stem}{end}": f"{stem} {end}" for stem in ("кот", "дом", "сад") for end in ("ы", "ам", "ов")}
GRID = 'verb = "train"\n[flags]\ndata = "words.tsv"\nmodel = "smt"\n[[zip]]\nname = "первый"\nseed = 1\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sitecustomize.py").write_text(WITHOUT_UNIX)
    Path("words.tsv").write_text("".join(f"{word}\t{cut}\n" for word, cut in WORDS.items()), "utf-8")
    paths = os.pathsep.join(map(str, [tmp_path, Path(morph.__file__).parents[1]]))
    variables = os.environ | NOT_UTF_8 | {"PYTHONPATH": paths, "PYTHONWARNDEFAULTENCODING": "1"}

    def run(*arguments, typed=""):
        command = [sys.executable, "-m", "morph", *arguments]
        done = subprocess.run(command, input=typed.encode(), capture_output=True, env=variables)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(), done.stderr.decode()

    return run


def test_a_grid_trains_segments_and_scores_without_unix_or_a_utf8_locale(run):
    Path("grid.toml").write_text(f'{GRID}[evaluate]\ngold = "words.tsv"\n', "utf-8")
    assert "первый" in run("grid", "--grid=grid.toml", "--workdir=grid")[0]
    assert list(morph.read(next(Path("grid").glob("cells/*/predictions*"))).words) == list(WORDS)


def test_so_do_induction_and_pipes(run):
    assert "коты" in run("induce", "--data=words.tsv", "--workdir=a", "--grammar=Simple", "--sweeps=1")[1]
    assert run("segment", "--workdir=a", "--text", "--marker=", typed="Сады 猫\r\n")[0] == "Сады 猫\r\n"
    assert "дом" in run("inspect", "--workdir=a", "--html=a.html")[0]


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("openpyxl", "linguist", ["segment", "--workdir=a", "--output=new.xlsx"]),
        ("openpyxl", "linguist", ["train", "--workdir=a", "--data=old.xlsx"]),
        ("submitit", "grid", ["grid", "--workdir=a", "--grid=grid.toml", "--executor=slurm"]),
        ("jax_plugins", "cuda", ["train", "--workdir=a", "--data=words.tsv", "--device=gpu"]),
    ],
)
def test_a_missing_extra_gives_its_command(run, morph_command, monkeypatch, module, extra, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr("jax.default_backend", lambda: "cpu")
    Path("grid.toml").write_text(GRID, "utf-8")
    with zipfile.ZipFile("old.xlsx", "w") as book:
        book.writestr("sheet", "")
    status, _, error = morph_command(*arguments)
    assert status == 2
    assert f'pip install ".[{extra}]"' in error.splitlines()[-1]

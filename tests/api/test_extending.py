"""Runs the example of docs/extending.md as its reader would."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import morph
from morph import store

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)[1]


def write_mine(text):
    Path("mine.py").write_text(text)
    sys.modules.pop("mine", None)


@pytest.fixture(autouse=True)
def mine(tiny, tmp_path, monkeypatch):
    for name in ("train.tsv", "test.tsv"):
        shutil.copy(tiny.folder / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write_mine(block("python"))
    yield
    sys.modules.pop("mine", None)


def test_the_example_is_short():
    assert len(block("python").splitlines()) < 60


def test_a_network_alone_gets_the_rest_of_the_tagger_and_is_refused_once_edited(tiny, morph_command):
    small = ["--epochs=12", "--ensemble=1", "--folds=2", "--hidden=16", "--batch=8", "--learning_rate=0.02"]
    assert morph_command(*shlex.split(block("sh").splitlines()[0])[1:], *small)[0] == 0
    model = morph.load("runs/convolutions", trust=["mine"])
    found = morph.segment(model, tiny.words)
    assert morph.evaluate(tiny.test, found)["accuracy"] > 0.7
    assert all(0 < a.confidence < 1 and "reranker" in a.scores for a in found)
    module, params = morph.networks(model)
    assert (module.encoder.layers, params["params"]["encoder"]["Dense_1"]["kernel"].shape) == (
        2,
        (1, 80, 16),
    )

    for old, new in [("nn.gelu", "nn.tanh"), ("range(5)", "range(3)")]:
        write_mine(block("python").replace(old, new))
        flags = ["--workdir=runs/convolutions", "--trust=mine", "--input=test.tsv"]
        status, out, err = morph_command("segment", *flags)
        assert (status, out, "morph or mine has changed" in err.splitlines()[-1]) == (2, "", True)


def test_a_method_trains_with_its_own_flags_and_segments_when_trusted(tiny, morph_command):
    _, train, segment = (shlex.split(line)[1:] for line in block("sh").splitlines())
    assert morph_command(*train)[0] == 0
    status, out, _ = morph_command(*segment)
    right = [f"{a.word}\t{' '.join(a.morphs)}" in out.splitlines() for a in tiny.test]
    assert (status, sum(right) > len(right) / 3) == (0, True)
    assert "--trust=mine" in morph_command("inspect", "--workdir=runs/perceptron")[2]
    assert "window=4" in morph_command("inspect", "--workdir=runs/perceptron", "--trust=mine")[1]
    assert "--window=4, not 2" in morph_command(*train, "--window=2")[2]
    assert "no use for --beam" in morph_command(*segment, "--beam=2")[2]
    assert morph_command(*segment, "--confidence")[1].endswith("\t0.0000\n")
    assert "--window=N" in morph_command(*train, "--help")[1]


def test_a_method_resumes(tiny, monkeypatch):
    config, save = morph.TrainConfig(model="mine:Perceptron", window=2), store.Workdir.save

    def interrupted(self, stage, step, tree, last):
        save(self, stage, step, tree, last=True)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store.Workdir, "save", interrupted)
        morph.train(tiny.train, config, workdir="run")
    assert Path("run/checkpoints/perceptron/1").exists()
    resumed, unbroken = morph.train(tiny.train, config, workdir="run"), morph.train(tiny.train, config)
    assert resumed.segmenter.weights == unbroken.segmenter.weights


def test_a_method_is_an_axis_of_a_grid_that_follows_its_source(morph_command):
    Path("grid.toml").write_text(block("toml").replace("layers = 2", "layers = 2, window = 4"))
    command = ["grid", "--grid=grid.toml", "--workdir=out"]
    assert morph_command(*command, "--only=model=mine:Perceptron")[0] == 0
    [result] = Path("out").glob("cells/*/result-*.json")
    assert json.loads(result.read_text())["scores"]["accuracy"] > 0.3
    assert morph.load(result.with_name("run"), trust=["mine"]).config.window == 4
    before = morph_command(*command, "--dry_run")[1].splitlines()
    write_mine(block("python") + "# edited\n")
    after = morph_command(*command, "--dry_run")[1].splitlines()
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, False]


@pytest.mark.parametrize(
    ("flag", "edit", "message"),
    [
        ("--model=mine:Nothing", (), "has no attribute 'Nothing'"),
        ("--model=yours:Method", (), "put yours.py in this folder"),
        ("--model=mine:learn", (), "must be a morph.Method"),
        ("--model=adaptor", (), "choose from tagger"),
        ("--layers=2", (), "--layers is not a flag"),
        ("--hidden=8", (), "no use for --hidden"),
        ("--dev=test.tsv", (), "no use for --dev"),
        ("--seed=1", ("window: int", "data: int"), "--data is already a flag"),
        ("--seed=1", ("window: int", "beam: int"), "Settings.beam has the name of"),
        ("--seed=1", ("window: int = 3", "window: int"), "Settings.window has no default"),
        ("--seed=1", ('"epochs": 5', '"passes": 5'), '"passes" is no setting'),
        ("--seed=1", ("morph.Learned(cutter)", "cutter"), "must return morph.Learned"),
        ("--seed=1", ("return self.weights\n", "return {'seen': set()}\n"), "seen cannot be saved"),
        ("--model=mine:Convolutions", ("mask, train):", "mask):"), "__call__(self, letters, mask, train)"),
        ("--model=mine:Convolutions", ("train)(x)", "train)(x[0])"), "a vector for each"),
    ],
)
def test_a_mistake_in_a_method_gets_one_line(flag, edit, message, morph_command):
    write_mine(block("python").replace(*edit or ("", "")))
    status, _, err = morph_command(
        "train", "--data=train.tsv", "--workdir=run", "--model=mine:Perceptron", flag
    )
    assert (status, message in err.splitlines()[-1]) == (2, True), err

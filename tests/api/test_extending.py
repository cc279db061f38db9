"""Runs the example of docs/extending.md as its reader would."""

import dataclasses
import hashlib
import json
import pickle
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import morph
from morph import store
from morph.grid import identity

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)[1]


def write_mine(text):
    Path("mine.py").write_text(text)
    sys.modules.pop("mine", None)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_settings(*fields):
    """The example, with more `fields` in its method's settings."""
    typing = "from typing import Literal, Optional\n"
    return typing + block("python").replace("window: int = 3", "\n    ".join(["window: int = 3", *fields]))


PERCEPTRON = ["train", "--data=train.tsv", "--workdir=run", "--model=mine:Perceptron"]
LISTS = "[[morph.Analysis(word, tuple(text.split()))] for word, text in zip(words, spaced)]"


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
    train = [*shlex.split(block("sh").splitlines()[0])[1:], *small]
    assert morph_command(*train)[0] == 0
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

    # Nor can its checkpoints be used, whether or not the model is still there.
    run, lent = Path("runs/convolutions"), ["--workdir=other", "--network_from=runs/convolutions"]

    def is_refused(*flags):
        before = contents(run)
        status, _, err = morph_command(*train, *flags)
        return (status, "mine has changed" in err.splitlines()[-1], contents(run)) == (2, True, before)

    write_mine(block("python").replace("return nn.Dropout", "return -nn.Dropout"))
    assert [is_refused(), is_refused("--epochs=13"), is_refused(*lent)] == [True] * 3
    (run / "model.safetensors").unlink()
    assert is_refused()
    write_mine(block("python").replace("train)(x)", "train)(nn.Dense(4)(x))"))
    assert is_refused("--epochs=13")
    write_mine(block("python"))
    assert morph_command(*train)[0] == 0
    assert morph.segment(morph.load(run, trust=["mine"]), tiny.words) == found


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


def test_lists_that_are_too_long_are_cut_down(tiny):
    write_mine(block("python").replace("tuple(text.split()))]", "text.split())] * 5"))
    model = morph.train(tiny.train, morph.TrainConfig(model="mine:Perceptron"))
    assert morph.nbest(model, ["a"], 2) == [[morph.Analysis("a", ("a",), 0.0)] * 2]


def test_settings_of_every_type_are_flags(morph_command):
    fields = ["cap: Optional[int] = None", "top: None | int = None", "kind: Literal['a', 'b'] = 'a'"]
    fields += [
        "sizes: tuple[int, ...] = (1, 2)",
        "tags: tuple[str, ...] = dataclasses.field(default_factory=tuple)",
    ]
    write_mine(with_settings(*fields))
    assert "Default: 1,2." in morph_command(*PERCEPTRON, "--help")[1]
    assert "choose from a, b" in morph_command(*PERCEPTRON, "--kind=c")[2]
    assert morph_command(*PERCEPTRON, "--sizes=x")[0] == 2
    assert morph_command(*PERCEPTRON, "--cap=1", "--top=2", "--kind=b", "--sizes=3,4", "--tags=x")[0] == 0
    config = morph.load("run", trust=["mine"]).config
    assert (config.cap, config.top, config.kind, config.sizes, config.tags) == (1, 2, "b", (3, 4), ("x",))
    assert morph_command("inspect", "--workdir=run", "--trust=yours,mine")[0] == 0


def test_a_new_setting_with_a_default_strands_no_run(morph_command):
    assert morph_command(*PERCEPTRON)[0] == 0
    write_mine(with_settings("extra: int = 0"))
    assert "already finished" in morph_command(*PERCEPTRON)[2]
    assert "--extra=0, not 1" in morph_command(*PERCEPTRON, "--extra=1")[2]
    assert "from step 5" in morph_command(*PERCEPTRON, "--epochs=6")[2]


def test_own_settings_are_pickled_and_stay_with_their_method(tiny, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    model = morph.train(tiny.train, config := morph.TrainConfig(model="mine:Perceptron", window=2))
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.config, morph.segment(copy, tiny.words)) == (config, morph.segment(model, tiny.words))
    assert dataclasses.replace(config, seed=1).window == 2
    assert dataclasses.replace(config, model="smt") == morph.TrainConfig(model="smt")


def test_methods_of_one_family_lend_to_each_other(morph_command):
    write_mine(
        block("python")
        + "Other = dataclasses.replace(Perceptron, inputs=('network_from',))\n"
        + "Perceptron = Kin = dataclasses.replace(Other, network_family='cutters')\n"
    )
    assert morph_command(*PERCEPTRON)[0] == 0
    borrow = [*PERCEPTRON, "--workdir=borrowed", "--network_from=run"]
    assert "has no networks for" in morph_command(*borrow, "--model=mine:Other")[2]
    assert morph_command(*borrow, "--model=mine:Kin")[0] == 0


def test_a_grid_follows_the_module_that_is_imported(tmp_path, monkeypatch):
    (installed := tmp_path / "installed").mkdir()
    (installed / "mine.py").write_text("")
    monkeypatch.setattr(sys, "path", [str(installed)])
    assert identity.source_digest("mine:Perceptron") == hashlib.sha256(b"").hexdigest()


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
        ("--model=mine:Convolutions", ("mask, train):", "mask):"), "__call__(self, x, mask, train)"),
        ("--model=mine:Convolutions", ("train)(x)", "train)(x[0])"), "a vector for each"),
        ("--model=mine:Convolutions", ("nn.Dropout(0.1, deterministic=", "nn.BatchNorm("), "use LayerNorm"),
        ("--seed=1", ("window: int = 3", "window: dict = None"), "Settings.window has a type that no flag"),
        ("--window=4", ("int = 3", "int = morph.setting(3, '', choices=(2, 3))"), "choose from 2, 3"),
        ("--seed=1", ("Learned(cutter)", "Learned(cutter, {'kind': 'greedy'})"), "a dict of numbers"),
        ("--seed=1", ("restore=Cutter", "restore=Cutter, verb='induce'"), "drop the verb"),
        ("--seed=1", ("restore=Cutter", "restore=lambda *_: open('gone')"), "could never be loaded ([Errno"),
        ("--seed=1", ("return self.weights\n", "return {}\n"), "could never be loaded (its probe"),
        ("--seed=1", (LISTS, f"{LISTS}[::-1]"), "in the order of the words"),
        ("--seed=1", (LISTS, f"{LISTS}[1:]"), "one entry for each word"),
        ("--seed=1", (LISTS, f"sum({LISTS}, [])"), "a list of at least one"),
        ("--seed=1", (LISTS, "[[] for word in words]"), "a list of at least one"),
        ("--seed=1", ("tuple(text.split())", "text"), "a tuple of strings"),
        ("--seed=1", ("text.split())", "text.split()), scores={'x': float('nan')}"), "not NaN"),
    ],
)
def test_a_mistake_in_a_method_gets_one_line(flag, edit, message, morph_command):
    write_mine(block("python").replace(*edit or ("", "")))
    status, _, err = morph_command(*PERCEPTRON, flag)
    assert (status, message in err.splitlines()[-1]) == (2, True), err

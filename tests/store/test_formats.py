"""format1.zip holds a small model of every kind as that format stored it, and what each then gave.

runs_of_format1.zip holds whole workdirs of release 0.1.0, two of them killed, and what unbroken runs gave.
"""

import json
import shutil
from pathlib import Path

import pytest

import morph
from morph.tokenizing import Tokenizer

HERE = Path(__file__).parent


def assert_analyses(model, expected):
    words, morphs, confidences = zip(*json.loads(expected.read_text("utf-8")), strict=True)
    found = morph.segment(model, words)
    assert [list(analysis.morphs) for analysis in found] == list(morphs)
    assert [analysis.confidence for analysis in found] == pytest.approx(confidences, abs=1e-3)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("kind", ["tagger", "ced_lm", "smt", "induced"])
@pytest.mark.parametrize("archive", sorted(HERE.glob("format*.zip")), ids=lambda path: path.stem)
def test_a_stored_model_analyses_as_it_did_and_is_left_as_it_was(archive, kind, tmp_path, morph_command):
    shutil.unpack_archive(archive, tmp_path)
    before = contents(tmp_path / kind)
    assert_analyses(model := morph.load(tmp_path / kind), tmp_path / f"{kind}.json")
    assert "seed=0" in morph_command("inspect", f"--workdir={tmp_path / kind}")[1]
    assert contents(tmp_path / kind) == before
    morph.save(model, tmp_path / "new.safetensors")
    assert_analyses(morph.load(tmp_path / "new.safetensors"), tmp_path / f"{kind}.json")


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(HERE / "runs_of_format1.zip", tmp_path)
    return tmp_path


def test_a_killed_tagger_goes_on_and_makes_up_the_networks_that_its_folds_need(old, tiny, caplog):
    caplog.set_level("INFO")
    resumed = morph.train(morph.read(old / "train.tsv"), tiny.config(), workdir=old / "killed_tagger")
    assert "resuming network from step 2" in caplog.text
    found, expected = (morph.segment(model, tiny.words) for model in (resumed, tiny.model("tagger")))
    assert [a.morphs for a in found] == [a.morphs for a in expected]
    assert [a.confidence for a in found] == pytest.approx([a.confidence for a in expected], abs=0.01)


def test_a_killed_induction_goes_on(old, caplog):
    caplog.set_level("INFO")
    words = list(morph.read(old / "train.tsv").words)
    (old / "killed_induced/checkpoints/sampling/3.partial").mkdir(exist_ok=True)
    morph.induce(words, morph.InduceConfig(sweeps=5), workdir=old / "killed_induced")
    assert list((old / "killed_induced").rglob("*.partial")) == []
    assert "resuming sampling from step 2" in caplog.text
    # That release drew otherwise from a seed. Had its trees been lost, the third sweep would be like a first.
    records = map(json.loads, (old / "killed_induced/metrics.jsonl").read_text("utf-8").splitlines())
    first, second, third, *_ = (record["log_probability"] for record in records)
    assert first + 500 < second < third
    words, morphs, _ = zip(*json.loads((old / "induced.json").read_text("utf-8")), strict=True)
    found = morph.segment(morph.load(old / "killed_induced"), words)
    assert morph.evaluate(zip(words, morphs, strict=True), found, metrics="boundary")["boundary"]["f"] > 0.8


def test_a_finished_run_is_repeated_and_lent_unchanged_and_can_be_extended(old, tiny):
    data, run = morph.read(old / "train.tsv"), old / "ced_lm"
    before = contents(run)
    assert_analyses(morph.train(data, tiny.config("ced_lm"), workdir=run), old / "ced_lm.json")
    assert_analyses(morph.train(data, tiny.config("ced_lm"), network_from=run), old / "ced_lm.json")
    assert contents(run) == before
    morph.train(data, tiny.config("ced_lm", epochs=13), workdir=run)
    assert morph.load(run).config.epochs == 13


def test_a_saved_tokenizer_opens(old):
    tokens = Tokenizer.load(old / "tokenizer.json").tokens("She unlocked the walkers")
    assert tokens == json.loads((old / "tokens.json").read_text())

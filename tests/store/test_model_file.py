import dataclasses
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import morph
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.store import model_file, schema
from morph.supervised.tagger import features


@pytest.fixture
def file(tiny, tmp_path):
    return shutil.copy(tiny.workdir("tagger") / "model.safetensors", tmp_path / "given.safetensors")


def rewritten(file, change):
    """Changes what the file holds, and gives it the hash to match."""
    change(stored := model_file.read(file))
    model_file.write(file, stored, overwrite=True)
    return file


def refusal(morph_command, file):
    status, out, err = morph_command("segment", f"--model={file}", "--input=wordfreq:en:5")
    assert (status, out, err.splitlines()[-1].startswith("morph: ")) == (2, "", True)
    return err.splitlines()[-1]


def test_the_file_alone_segments_and_needs_no_orbax(tiny, file):
    program = f"""
import sys
from morph import cli
cli.main(["segment", r"--model={file}"])
print([name for name in ("orbax", "optax") if name in sys.modules])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], input="walked\n", text=True)
    assert printed.splitlines() == ["walked\twalk ed", "[]"]


def test_a_model_always_gives_the_same_bytes_and_replaces_no_file(file, tmp_path):
    morph.save(morph.load(file), copy := tmp_path / "new" / "copy.safetensors")
    assert copy.read_bytes() == file.read_bytes()
    with pytest.raises(morph.UserError, match="already exists"):
        morph.save(morph.load(file), copy)


def test_output_never_replaces_the_model(file, morph_command):
    before = file.read_bytes()
    assert morph_command("segment", f"--model={file}", "--input=wordfreq:en:5", f"--output={file}")[0] == 2
    assert morph_command("inspect", f"--model={file}", f"--html={file}")[0] == 2
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"walked\twalk ed\n" * 9,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b'"F32"', b'"I32"', 1),
        lambda data: data.replace(b"format", b"formal", 1),
        lambda data: safetensors.numpy.save({"weights": np.ones(3)}),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_in_a_line(file, damage, morph_command):
    file.write_bytes(damage(file.read_bytes()))
    assert "damaged" in refusal(morph_command, file)


def test_a_file_of_a_later_release_asks_for_an_upgrade(tmp_path, morph_command):
    header = json.dumps({"format": schema.FORMAT + 1})
    safetensors.numpy.save_file({"other": np.ones(3)}, tmp_path / "later", {"morph": header})
    assert "upgrade morph" in refusal(morph_command, tmp_path / "later")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.pop("scores"), "lacks the field 'scores'"),
        (lambda m: m["orthography"].update(dotless="no"), "orthography.dotless is not of type bool"),
        (lambda m: m["morphemes"]["morphs"].pop(), "morphemes.types is not an array"),
        (lambda m: m["segmenter"]["proposer"]["reranker"].update(slots=np.ones(3, int)), "slot_weights"),
        (lambda m: m["segmenter"]["proposer"]["analyses"].update(a=[1]), "analyses[][] is not of type str"),
        (lambda m: m["settings"].update(depth=3), "settings that this code does not know"),
        (lambda m: m["settings"].update(hidden=17), "no longer computes"),
    ],
)
def test_a_file_that_breaks_the_schema_is_refused_by_field(file, change, message, morph_command):
    assert message in refusal(morph_command, rewritten(file, change))


def test_a_model_that_the_code_computes_otherwise_is_refused_and_cannot_be_saved_anew(
    file, tmp_path, monkeypatch
):
    monkeypatch.setattr(features, "paired", lambda one, other: one * 31 + other)
    model = morph.load(file)
    for use in (lambda: morph.segment(model, ["walked"]), lambda: morph.save(model, tmp_path / "anew")):
        with pytest.raises(morph.UserError, match="no longer computes"):
            use()


def test_probes_are_checked_once_and_in_the_models_own_beam_if_need_be(file, monkeypatch):
    model, asked = morph.load(file), []
    analyse = type(model.segmenter).analyse

    def otherwise_in_a_narrow_beam(self, words, nbest, beam):
        asked.append(beam)
        lists = analyse(self, words, nbest, None)
        return [[a._replace(confidence=0.5) for a in found] for found in lists] if beam == 1 else lists

    monkeypatch.setattr(type(model.segmenter), "analyse", otherwise_in_a_narrow_beam)
    for _ in range(2):
        morph.segment(model, ["walked"], beam=1)
    assert asked == [1, 4, 1, 1]


def test_a_new_group_of_features_breaks_no_stored_model(tiny, file, monkeypatch):
    expected = morph.segment(tiny.model("tagger"), tiny.words)
    monkeypatch.setitem(features.GROUPS, "new", features.Group(["lm"], ["place end2"]))
    assert morph.segment(morph.load(file), tiny.words) == expected


def test_an_induced_model_holds_no_folder_and_parses_only_when_it_must(tiny, tmp_path, caplog):
    caplog.set_level("INFO")
    (rules := tmp_path / "private" / "auto").parent.mkdir()
    shutil.copy(SHIPPED["PrStSu+SM"], rules)
    words, config = [a.word for a in tiny.train], morph.InduceConfig(grammar=str(rules), sweeps=2)
    for _ in range(2):
        morph.induce(words, config, workdir=tmp_path / "run")
    assert "already finished" in caplog.text
    file = tmp_path / "run/model.safetensors"
    assert b"private" not in file.read_bytes()

    model = morph.load(rewritten(file, lambda m: [g["weight"].fill(0) for g in m["segmenter"]["members"]]))
    assert model.config == dataclasses.replace(config, grammar="file:auto")
    assert morph.segment(model, words[:1])[0].word == words[0]
    with pytest.raises(morph.UserError, match="no longer computes"):
        morph.segment(model, ["newish"])


@pytest.mark.parametrize("settings", [{"model": "planted:Method"}, {"scorer": ["planted:score"]}])
def test_a_strangers_module_is_not_imported_on_a_models_word(
    tiny, file, settings, tmp_path, monkeypatch, morph_command
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "planted.py").write_text("open('ran', 'w')")
    rewritten(file, lambda stored: stored["settings"].update(settings))
    assert "--trust=planted" in refusal(morph_command, file)
    with pytest.raises(morph.UserError, match="--trust=planted"):
        morph.load(file, trust=["plant", "other"])

    run = shutil.copytree(tiny.workdir("tagger"), tmp_path / "run")
    record = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(record | {"settings": record["settings"] | settings}))
    assert morph_command("train", *tiny.flags(workdir=run))[0] == 2
    morph_command("train", *tiny.flags(workdir="other", network_from=run, seed=1))
    assert not (tmp_path / "ran").exists()

import shutil
import time

import pytest

import morph


def lists(workdir, tiny):
    return morph.nbest(morph.load(workdir), tiny.words, 3)


def test_a_killed_run_resumes_to_the_model_of_an_unbroken_one(tiny, tmp_path, start_morph, morph_command):
    arguments = ["train", *tiny.flags(), f"--workdir={tmp_path}"]
    expected = lists(tiny.workdir("tagger"), tiny)
    with start_morph(*arguments) as process:
        while process.poll() is None and not (tmp_path / "checkpoints/network/1").exists():
            time.sleep(0.01)
        process.kill()
    status, _, err = morph_command("segment", f"--workdir={tmp_path}")
    assert (status, "has not finished" in err) == (2, True)
    status, _, err = morph_command(*arguments)
    assert (status, "resuming network from step" in err) == (0, True)
    assert lists(tmp_path, tiny) == expected
    assert "already finished" in morph_command(*arguments)[2]


def test_more_epochs_extend_a_run_to_the_same_model(tiny, tmp_path, morph_command):
    assert morph_command("train", *tiny.flags(epochs=5), f"--workdir={tmp_path}")[0] == 0
    assert "from step 5" in morph_command("train", *tiny.flags(), f"--workdir={tmp_path}")[2]
    assert lists(tmp_path, tiny) == lists(tiny.workdir("tagger"), tiny)


def test_the_first_of_two_members_is_the_ensemble_of_one(tiny, tmp_path, morph_command):
    flags, lender = tiny.flags("ced", ensemble=1), f"--network_from={tiny.workdir('ced_lm')}"
    assert morph_command("train", *flags, f"--workdir={tmp_path / 'own'}")[0] == 0
    status, _, err = morph_command("train", *flags, lender, f"--workdir={tmp_path / 'borrowed'}")
    assert (status, "loss" in err, "too few to calibrate" in err) == (0, False, True)
    assert lists(tmp_path / "borrowed", tiny) == lists(tmp_path / "own", tiny)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 1}, "--seed=0, not 1"),
        ({"ensemble": 3}, "only 2 network"),
        ({"dev": "test.tsv"}, "other data"),
        ({"network_from": "tagger/model.safetensors"}, "give its run's folder"),
    ],
)
def test_networks_of_another_run_are_refused(tiny, tmp_path, morph_command, monkeypatch, changes, message):
    monkeypatch.chdir(tiny.folder)
    flags = tiny.flags(**{"network_from": tiny.workdir("tagger"), "workdir": tmp_path} | changes)
    status, _, err = morph_command("train", *flags)
    assert (status, message in err) == (2, True)


def test_a_users_scorer_gets_a_weight_and_is_used(tiny, tmp_path, morph_command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = {analysis.word: analysis.morphs for analysis in tiny.train + tiny.test}
    (tmp_path / "oracle.py").write_text(f"def knows(word, morphs):\n    return {gold}.get(word) == morphs\n")
    flags = tiny.flags(scorer="oracle:knows", network_from=tiny.workdir("tagger"), workdir="run")
    assert morph_command("train", *flags)[0] == 0
    with_it, without = (
        morph.segment(morph.load(run, trust=["oracle"]), tiny.words)
        for run in ("run", tiny.workdir("tagger"))
    )
    assert morph.evaluate(tiny.test, with_it)["accuracy"] > morph.evaluate(tiny.test, without)["accuracy"]


def test_a_damaged_model_is_named_and_then_rebuilt(tiny, tmp_path, morph_command):
    run = shutil.copytree(tiny.workdir("tagger"), tmp_path / "moved")
    (run / "model.safetensors").write_text("{}")
    status, _, err = morph_command("segment", f"--workdir={run}")
    assert (status, "damaged" in err) == (2, True)
    assert morph_command("train", *tiny.flags(), f"--workdir={run}")[0] == 0
    assert lists(run, tiny) == lists(tiny.workdir("tagger"), tiny)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("walked\twalk ed\n", [], "fewer than two distinct words"),
        ("walked\ntalked\n", [], "morph induce"),
        ("", [], "empty"),
        ("as\ta s\nbs\tb s\n", ["--model=ced", "--word_list=data.tsv"], "no use for --word_list"),
        ("as\ta s\nbs\tb s\n", ["--model=ced", "--lm_order=3"], "no use for --lm_order"),
        ("as\ta s\nbs\tb s\n", ["--model=ced_lm", "--folds=2"], "no use for --folds"),
        ("as\ta s\nbs\tb s\n", ["--model=smt", "--noshuffle"], "no use for --shuffle"),
        ("as\ta s\nbs\tb s\n", ["--model=smt", "--network_from=a"], "no use for --network_from"),
        ("as\ta s\nbs\tb s\n", ["--synchronise"], "no use for --synchronise"),
        ("as\ta s\nbs\tb s\n", ["--epochs=2", "--updates=9"], "takes the place of --epochs"),
        ("as\ta s\nbs\tb s\n", ["--dev_encoding=cp1252"], "does nothing without --dev"),
        ("as\ta s\nbs\tb s\n", ["--epoch=3"], "did you mean --epochs"),
        ("as\ta s\nbs\tb s\n", ["--scorer=nowhere:f"], "nowhere"),
        ("as\ta s\nbs\tb s\n", ["--device=gpu"], "[cuda]"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_workdir(
    tmp_path, morph_command, monkeypatch, text, flags, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.tsv").write_text(text)
    status, _, err = morph_command("train", "--data=data.tsv", "--workdir=run", *flags)
    assert (status, message in err.splitlines()[-1]) == (2, True)
    assert not (tmp_path / "run").exists()

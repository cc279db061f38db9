import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph import TrainConfig
from morph.grid import launching, local, running
from morph.store.runs import write_run

GOLD = '[evaluate]\ngold = "test.tsv"\nmetrics = ["accuracy"]\n'


def test_running_again_runs_only_new_cells(lab):
    assert lab.write("").run()[0] == 0
    assert len(lab.calls()) == 1
    lab.write("[grid]\nseed = [0, 1]\nmodel = ['tagger']").run()
    assert [call["seed"] for call in lab.calls()] == ["1"]
    lab.run()
    assert lab.calls() == []
    assert [(row["seed"], row["status"]) for row in lab.rows()] == [("0", "done"), ("1", "done")]


@pytest.mark.parametrize("module", ["mine.py", "mine/__init__.py"])
def test_cells_follow_the_contents_of_their_data_and_scorer(lab, module):
    Path(module).parent.mkdir(exist_ok=True)
    Path(module).write_text("def score(word, morphs): ...")
    lab.write('scorer = "mine:score"').run()
    Path("train.tsv").rename("moved.tsv")
    lab.write('scorer = "mine:score"', flags='data = "moved.tsv"').run()
    assert len(lab.calls()) == 1
    for edited in ("moved.tsv", module):
        Path(edited).write_text("talked\ttalk ed\n")
        lab.run()
        assert len(lab.calls()) == 1


def test_a_cell_made_under_another_default_is_not_mistaken_for_this_one(lab):
    lab.write("beam = 12").run()
    (run,) = Path("out").glob("cells/*/run/run.json")
    write_run(run.parent, TrainConfig(beam=5), "", "")
    lab.run()
    lab.run()
    assert len({call["workdir"] for call in lab.calls()}) == 2


def test_another_gold_is_scored_with_the_same_run(lab):
    Path("dev.tsv").write_text("walked\twalk ed\n")
    lab.write('[grid]\ngold = ["test.tsv", "dev.tsv"]\n[evaluate]\nmetrics = "accuracy"').run()
    assert [row["accuracy"] for row in lab.rows()] == ["0.6", "1.0"]
    assert len(list(Path("out/cells").iterdir())) == 1


def test_failures_are_recorded_and_tried_again_while_the_others_go_on(lab):
    Path("deadly.tsv").write_text("die")
    assert lab.write('[grid]\ndata = ["absent.tsv", "deadly.tsv", "train.tsv"]', flags="").run()[0] == 1
    assert [row["status"] for row in lab.rows()] == ["failed", "failed", "done"]
    assert lab.rows()[0]["error"] == "absent.tsv: No such file or directory."
    assert "signal 9" in lab.rows()[1]["error"]
    status, out, _ = lab.run("--status")
    assert (status, out.count("failed\t"), out.count("No such file")) == (1, 2, 1)
    Path("absent.tsv").write_text("a\ta")
    Path("deadly.tsv").write_text("b\tb")
    assert lab.run()[0] == 0
    assert len(lab.calls()) == 3


def test_the_status_tells_of_a_failure_though_nobody_reads_the_list(lab, monkeypatch):
    def unread(_):
        raise BrokenPipeError

    lab.write("", flags='data = "absent.tsv"').run()
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", unread)
        assert lab.run("--status")[0] == 1


def test_rerun_starts_the_chosen_cells_afresh_and_touches_nothing_else(lab):
    lab.write("[grid]\nseed = [0, 1]\nepochs = [1, 2]").run()
    notes = Path("out", lab.rows()[3]["folder"], "notes.txt")
    notes.write_text("mine")
    lab.calls()
    chosen = ["--rerun=seed=1", "--rerun=epochs=2"]
    listed = lab.run(*chosen, "--dry_run")[1].splitlines()
    assert [line.split()[0] for line in listed] == ["done", "done", "done", "rerun"]
    for mistake in (["--rerun=seed=1,7"], ["--rerun=sead=1"], ["--rerun=seed"], [*chosen, "--status"]):
        assert lab.run(*mistake)[0] == 2
    assert lab.run()[0] == 0
    assert lab.calls() == []
    assert lab.run(*chosen)[0] == 0
    assert [(call["seed"], call["epochs"], call["resumed"]) for call in lab.calls()] == [("1", "2", False)]
    assert [row["status"] for row in lab.rows()] == ["done"] * 4
    assert notes.read_text() == "mine"


def test_rerunning_a_gold_keeps_the_model_that_another_gold_scores(lab):
    Path("dev.tsv").write_text("walked\twalk ed\n")
    lab.write('[grid]\ngold = ["test.tsv", "dev.tsv"]\n[evaluate]\nmetrics = "accuracy"').run()
    lab.calls()
    lab.run("--rerun=gold=dev.tsv", "--only=gold=dev.tsv")
    lab.run()
    assert [call["resumed"] for call in lab.calls()] == [True]
    assert [row["accuracy"] for row in lab.rows()] == ["0.6", "1.0"]


def test_a_rerun_cell_trains_only_a_network_that_was_its_own(lab, monkeypatch):
    lab.write("[grid]\nbeam = [1, 2]").run()
    lab.calls()
    monkeypatch.setattr(running, "code_version", lambda: "9.9")
    lab.run("--rerun=beam=2")
    assert ["network_from" in call for call in lab.calls()] == [True]
    assert [row["other_code"] for row in lab.rows()] == ["true", "true"]
    lab.run("--rerun=beam=1,2")
    assert ["network_from" in call for call in lab.calls()] == [False, True]
    assert [row["other_code"] for row in lab.rows()] == ["false", "false"]


def trained_and_reused(lab):
    calls = lab.calls()
    return [c for c in calls if "network_from" not in c], [c for c in calls if "network_from" in c]


def test_the_largest_ensemble_trains_and_the_others_reuse_it(lab):
    lab.write('[grid]\nmodel = ["ced", "ced_lm"]\nensemble = [1, 3]\nseed = [0, 1]').run("--jobs=2")
    trained, reused = trained_and_reused(lab)
    assert sorted((call["seed"], call["ensemble"]) for call in trained) == [("0", "3"), ("1", "3")]
    lenders = {call["seed"]: call["workdir"] for call in trained}
    assert [call["network_from"] == lenders[call["seed"]] for call in reused] == [True] * 6

    lab.write('model = "ced"\nensemble = 2\nbeam = 4').run()
    assert [call["network_from"] for call in lab.calls()] == [lenders["0"]]
    shutil.rmtree(lenders["0"])
    lab.run("--set=beam=5")
    lab.run("--set=ensemble=4")
    assert trained_and_reused(lab)[1] == []


def test_a_tagger_whose_corpus_decides_its_sizes_shares_no_network_with_one_that_names_them(lab):
    lab.write('model = "tagger"\n[grid]\nhidden = ["", 96]\nensemble = ["", 4]\nbeam = [1, 2]').run()
    trained, reused = trained_and_reused(lab)
    sizes = {call["workdir"]: (call.get("hidden"), call.get("ensemble")) for call in trained}
    assert len(set(sizes.values())) == len(reused) == 4
    assert all(sizes[call["network_from"]] == (call.get("hidden"), call.get("ensemble")) for call in reused)


def test_a_cell_that_borrowed_its_network_is_never_asked_to_lend_it(lab):
    lab.write("[grid]\nbeam = [1, 2]").run()
    shutil.rmtree(Path("out", lab.rows()[0]["folder"]))
    lab.write("[grid]\nbeam = [2, 3]\n" + GOLD).run()
    assert [row["status"] for row in lab.rows()] == ["done", "done"]


def test_a_word_list_changes_the_cell_and_not_its_network(lab):
    lab.write('[grid]\nword_list = ["", "test.tsv"]').run()
    assert [call["word_list"] for call in trained_and_reused(lab)[1]] == [str(Path("test.tsv").absolute())]


def test_other_data_and_smt_share_no_network(lab):
    lab.write('[grid]\ndev = ["", "test.tsv"]\nmodel = ["ced", "smt"]\nbeam = [1, 2]').run()
    assert [(call["model"], call["beam"]) for call in trained_and_reused(lab)[1]] == [("ced", "2")] * 2


def test_the_next_cell_trains_if_the_first_fails(lab):
    lab.write('[grid]\nscorer = ["no:such", ""]').run()
    assert [row["status"] for row in lab.rows()] == ["failed", "done"]
    assert trained_and_reused(lab)[1] == []


def test_cells_and_networks_of_other_code_are_marked(lab, monkeypatch):
    lab.write('model = "ced"\n' + GOLD).run()
    monkeypatch.setattr(running, "code_version", lambda: "9.9")
    out = lab.write('model = "ced"\n[[zip]]\nbeam = [12, 1, 12]\nepochs = [20, 20, 1]\n' + GOLD).run()[1]
    assert [row["other_code"] for row in lab.rows()] == ["true", "true", "false"]
    assert out.count("1 †") == 2


def test_named_data_is_fetched_once_before_any_cell(lab, monkeypatch):
    fetched = []
    monkeypatch.setattr(launching, "fetch", lambda name: fetched.append((name, Path("calls.jsonl").exists())))
    lab.write('dev = "some:set"\n[grid]\nseed = [0, 1]').run()
    assert fetched.count(("some:set", False)) == 1


def test_a_foreign_or_busy_folder_is_refused(lab):
    Path("out").mkdir()
    Path("out/results.csv").write_text("mine")
    assert "not a morph grid" in lab.write("").run()[2]
    lab.run("--status")
    assert Path("out/results.csv").read_text() == "mine"
    Path("out/results.csv").unlink()
    lab.run()
    with filelock.FileLock("out/lock"):
        assert "in use" in lab.run()[2]


def test_jobs_run_side_by_side_each_on_its_own_cores_and_gpu(lab, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    Path("train.tsv").write_text("dawdle")
    lab.write("[grid]\nseed = [0, 1, 2, 3]").run()
    calls = lab.calls()
    pairs = [(a, b) for a in calls for b in calls if a is not b and a["start"] <= b["start"] < a["end"]]
    assert pairs
    for a, b in pairs:
        assert {a["gpus"], b["gpus"]} == {"3", "5"}
        assert set(a["cores"]).isdisjoint(b["cores"]) or len(local._cores()) == 1


@given(st.integers(1, 20), st.integers(1, 20))
def test_slots_divide_the_cores_evenly(jobs, count):
    slots = local.slots(jobs, range(count), [])
    users = [sum(core in slot.cores for slot in slots) for core in range(count)]
    sizes = [len(slot.cores) for slot in slots]
    assert min(users) >= 1 and min(sizes) >= 1
    assert max(users) == -(-jobs // count)
    assert max(sizes) - min(sizes) <= 1


def test_pool_runs_where_processes_cannot_be_pinned(lab, monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.delattr(os, "sched_setaffinity", raising=False)
    assert lab.write("[grid]\nseed = [0, 1]").run()[0] == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_grid_leaves_nothing_running_and_resumes(lab, stop):
    Path("train.tsv").write_text("hang")
    lab.write("[grid]\nbeam = [1, 2]")
    script = f"""if True:
        import signal, sys, morph.cli, morph.grid.cells
        signal.signal(signal.SIGINT, signal.default_int_handler)
        morph.grid.cells.PROGRAM = {lab.program}
        sys.exit(morph.cli.main())"""
    with subprocess.Popen(
        [sys.executable, "-c", script, "grid", "--grid=grid.toml", "--workdir=out"]
    ) as grid:
        while not (pids := [path.read_text() for path in Path("out").glob("cells/*/run/pid")]) or not pids[0]:
            assert grid.poll() is None
            time.sleep(0.02)
        assert [line.split()[0] for line in lab.run("--status")[1].splitlines()] == ["running", "pending"]
        grid.send_signal(stop)
        assert grid.wait(20) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(pids[0]), 0)
    assert lab.run("--status")[1].count("pending") == 2
    assert lab.run("--only=beam=1")[0] == 0
    assert [call["resumed"] for call in lab.calls()] == [True]


def test_cells_that_coincide_are_counted_once(lab):
    err = lab.write('[grid]\nmodel = ["tagger", "smt"]\nhidden = [8, 9]').run()[2]
    assert ("4 cell(s), 3 of them to run" in err, len(lab.calls())) == (True, 3)


def test_context_and_given_morphs_are_axes_of_one_model(lab):
    rows = "".join(f"{word}ed\t{word} ed\tgo PST\n" for word in lab.words)
    Path("glossed.tsv").write_text(f"word\tmorphs\tgloss\n{rows}")
    grid = """
        [grid]
        context = [true, false]
        redo = ["glosses", "all"]
        [evaluate]
        gold = "glossed.tsv"
        metrics = "gloss"
        [report]
        baseline = { context = false }
    """
    status, _, error = lab.write(grid).run()
    assert (status, len({call["workdir"] for call in lab.calls()})) == (0, 1), error
    assert [float(row["gloss_accuracy"]) for row in lab.rows()] == [1, 0.9, 0.95, 0.85]

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import morph
from morph import TrainConfig, UserError, store
from morph.api import training
from morph.grid import identity
from morph.store import format1, runs

CONFIG = TrainConfig(epochs=3)


def run(path, config=CONFIG, data="data"):
    return store.open_workdir(path, config, data)


@pytest.fixture
def two_steps(tmp_path):
    with run(tmp_path) as checkpointer:
        for step in (1, 2):
            tree = {"weights": np.full(500, step, np.float32), "none": np.zeros((0, 3)), "word": "süß"}
            checkpointer.save("stage", step, tree, last=True)
    return tmp_path


def flip_a_bit(folder):
    path = max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1]))


def test_a_checkpoint_reads_back(two_steps):
    with run(two_steps) as checkpointer:
        step, tree = checkpointer.restore("stage")
    assert (step, tree["word"], tree["none"].shape) == (2, "süß", (0, 3))
    assert np.array_equal(tree["weights"], np.full(500, 2))


def test_a_damaged_checkpoint_gives_way_to_the_one_before_and_then_to_an_error(two_steps):
    flip_a_bit(two_steps / "checkpoints/stage/2")
    with run(two_steps) as checkpointer:
        assert checkpointer.restore("stage").step == 1
        flip_a_bit(two_steps / "checkpoints/stage/1")
        with pytest.raises(UserError, match="damaged"):
            checkpointer.restore("stage")


def test_a_full_disk_costs_no_earlier_checkpoint(two_steps, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with run(two_steps) as checkpointer:
        monkeypatch.setattr(os, "fsync", full)
        with pytest.raises(UserError, match="No space left"):
            checkpointer.save("stage", 3, {"weights": np.ones(3)}, last=True)
        assert checkpointer.restore("stage").step == 2
    assert sorted(path.name for path in (two_steps / "checkpoints/stage").iterdir()) == ["1", "2"]


@pytest.mark.parametrize(
    ("config", "data", "message"),
    [
        (TrainConfig(epochs=3, seed=1), "data", "--seed=0, not 1"),
        (TrainConfig(epochs=2), "data", "--epochs=3, not 2"),
        (CONFIG, "other", "other data"),
    ],
)
def test_another_run_is_refused(two_steps, config, data, message):
    before = (two_steps / "run.json").read_text()
    with pytest.raises(UserError, match=message), run(two_steps, config, data):
        pass
    assert (two_steps / "run.json").read_text() == before


def test_a_second_writer_is_kept_out(tmp_path):
    with run(tmp_path), pytest.raises(UserError, match="in use"), run(tmp_path):
        pass


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(UserError, match="not a morph run"), run(tmp_path):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_newer_format_asks_for_an_upgrade(two_steps):
    (two_steps / "run.json").write_text(json.dumps(store.read_run(two_steps) | {"format": 99}))
    with pytest.raises(UserError, match="upgrade"):
        store.read_model(two_steps)


def test_what_a_killed_writer_left_is_cleared_away(two_steps):
    (two_steps / "checkpoints/stage/.3.0a0a.partial/arrays").mkdir(parents=True)
    with run(two_steps) as checkpointer:
        checkpointer.save("stage", 3, {}, last=True)
    assert list(two_steps.rglob("*.partial")) == []


def edits(record):
    """`record` with a key added, and with each of its keys missing or holding something else."""
    yield record | {"unheard_of": 1}
    for key, value in record.items():
        yield {name: record[name] for name in record if name != key}
        others = [
            None,
            True,
            -1,
            1,
            1e400,
            "a\nb",
            "a:b",
            [],
            [{}],
            {},
            *(edits(value) if key == "settings" else ()),
        ]
        yield from (record | {key: other} for other in others)


@pytest.mark.parametrize("version", [1, 2])
def test_no_edit_to_run_json_gives_a_traceback(tiny, tmp_path, monkeypatch, version):
    """Each edit is harmless, or is refused in one line."""
    shutil.unpack_archive(Path(__file__).with_name("runs_of_format1.zip"), tmp_path)
    path = tmp_path / "ced_lm" if version == 1 else shutil.copytree(tiny.workdir("ced_lm"), tmp_path / "new")
    model, data, config = store.read_model(path), tiny.train, tiny.config("ced_lm")
    monkeypatch.setattr(format1, "read_model", lambda _: model)
    monkeypatch.setattr(training, "fit", lambda *_, **__: None)
    uses = [
        lambda: store.read_model(path),
        lambda: runs.check_same_run(path, config, model["data_hash"]),
        lambda: morph.train(data, config, network_from=path),
        lambda: identity.disagrees(path, [config]),
    ]
    texts = [json.dumps(edited).encode() for edited in edits(json.loads((path / "run.json").read_text()))]
    refusals = []
    for text in [*texts, b"", b"[]", b"null", b"\xff", b"[" * 10**5]:
        (path / "run.json").write_bytes(text)
        for use in uses:
            try:
                use()
            except UserError as error:
                refusals.append(str(error))
    assert len(refusals) > len(texts)
    assert [message for message in refusals if "\n" in message or str(path) not in message] == []


def test_bad_lines_of_metrics_are_passed_over(tiny, tmp_path, morph_command):
    path = shutil.copytree(tiny.workdir("tagger"), tmp_path / "run")
    before = store.read_metrics(path)
    bad = [b"", b"3", b"[]", b"null", b"{}", b'{"stage": "net', b"\xff\xfe", b'{"stage": [], "step": 1}']
    bad += [b'{"stage": "network", "step": "1"}', b'{"stage": "network", "step": NaN}', b"[" * 10**5]
    bad += [b'{"stage": "\\ud800", "step": 1, "loss": 1}']
    odd = [{"stage": "odd", "step": n, "a": "high", "b": None, "c": 10**400, "d": n * 1e308} for n in (-1, 1)]
    with (path / "metrics.jsonl").open("ab") as file:
        file.write(b"\n".join([*bad, *(json.dumps(record).encode() for record in odd)]))
    assert store.read_metrics(path) == [*before, {"stage": "odd", "step": -1}, {"stage": "odd", "step": 1}]
    assert morph_command("inspect", f"--workdir={path}", f"--html={tmp_path / 'page.html'}")[0] == 0
    assert "network: loss" in (tmp_path / "page.html").read_text("utf-8")

import errno
import json
import os

import numpy as np
import pytest

from morph import TrainConfig, UserError, store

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

    monkeypatch.setattr(os, "fsync", full)
    with run(two_steps) as checkpointer:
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

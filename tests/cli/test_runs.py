import os
import subprocess
import sys

import jax
import pytest

from morph import UserError
from morph.cli import compilation_cache
from morph.cli.runs import Hardware, start_jax


def test_a_damaged_compilation_cache_is_repaired_and_an_unwritable_one_changes_nothing(tiny, tmp_path):
    def segment(cache):
        command = [
            sys.executable,
            "-m",
            "morph",
            "segment",
            f"--workdir={tiny.workdir('smt')}",
            "--confidence",
        ]
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(cache)}
        done = subprocess.run(command, input="walked\n", capture_output=True, text=True, env=environment)
        return done.returncode, done.stdout, done.stderr

    expected = segment(tmp_path)
    entries = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert expected[0] == 0
    assert {path.parent == tmp_path for path in entries} == {True, False}  # compiled and traced
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:20])
    assert segment(tmp_path) == expected
    assert min(entry.stat().st_size for entry in entries) > 20
    assert segment(entries[0] / "under a file") == expected


@pytest.mark.parametrize(("named", "kept"), [(False, ["new", "used"]), (True, ["new", "old", "used"])])
def test_only_our_own_cache_is_trimmed_and_what_was_used_last_stays(tmp_path, monkeypatch, named, kept):
    (folder := tmp_path / "jax").mkdir()
    for name, read_and_written in {"used": (4, 1), "old": (2, 2), "new": (3, 3)}.items():
        (folder / name).write_bytes(bytes(100))
        os.utime(folder / name, read_and_written)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(compilation_cache, "MAX_BYTES", 250)
    before = jax.config.jax_compilation_cache_dir
    try:
        jax.config.update("jax_compilation_cache_dir", str(folder) if named else None)
        compilation_cache.enable()
    finally:
        jax.config.update("jax_compilation_cache_dir", before)
    assert sorted(path.name for path in folder.iterdir()) == kept


JOIN = """
import jax, jax._src.distributed as distributed, unittest.mock
from morph.cli import runs
distributed._jax = unittest.mock.Mock()  # the service and its client, so that no port is opened
runs._join_hosts("127.0.0.1:1", None, None)
state = distributed.global_state
print(state.process_id, state.num_processes, jax.config.read("jax_cuda_visible_devices"))
"""


@pytest.mark.parametrize(("nodes", "local_index", "gpus"), [(4, 0, "all"), (2, 1, "1")])
def test_a_slurm_task_gets_all_its_gpus_unless_it_shares_its_node(nodes, local_index, gpus):
    step = {"JOB_ID": 7, "NTASKS": 4, "STEP_NUM_TASKS": 4, "STEP_NUM_NODES": nodes, "STEP_NODELIST": "n[1-4]"}
    task = step | {"PROCID": 3, "LOCALID": local_index}
    variables = os.environ | {f"SLURM_{name}": str(value) for name, value in task.items()}
    printed = subprocess.check_output([sys.executable, "-c", JOIN], env=variables, text=True)
    assert printed.split() == ["3", "4", gpus]


def test_mistakes_in_naming_the_hosts_are_explained(monkeypatch):
    with pytest.raises(UserError, match="not HOST:PORT"):
        Hardware(coordinator="127.0.0.1")

    def refuse(*_, **__):
        raise ValueError("Number of processes must be defined.")

    monkeypatch.setattr(jax.distributed, "initialize", refuse)
    with pytest.raises(UserError, match="needs --hosts"):
        start_jax(Hardware(coordinator="127.0.0.1:1"))

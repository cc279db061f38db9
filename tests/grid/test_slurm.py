"""Against stand-ins for Slurm. launch/prove_slurm.sh uses a real one, and requeues too."""

import os
import subprocess
from pathlib import Path

import pytest

COMMANDS = {
    "sbatch": 'cp "$1" batch.sh; echo 7_0 7_1 > queue; echo x >> submissions; echo Submitted batch job 7',
    "squeue": "cat queue",
    "srun": 'while [ ! -x "$1" ]; do echo "$1" >> srun.txt; shift; done; exec "$@"',
}
GRID = """
[grid]
seed = [0, 1]
beam = [1, 2]
[slurm]
partition = "long"
time = "1-02:00:00"
memory = 1.5
cpus = 3
parallelism = 1
setup = ["export CUDA_VISIBLE_DEVICES=6"]
"""
SUBMIT = ("--executor=slurm", "--nowait")


@pytest.fixture
def cluster(lab, monkeypatch):
    Path("bin").mkdir()
    for name, script in COMMANDS.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")
    return lab.write(GRID)


def test_an_array_has_a_task_for_each_network_and_is_submitted_once(cluster):
    assert cluster.run(*SUBMIT)[0] == cluster.run(*SUBMIT)[0] == 0
    assert Path("submissions").read_text() == "x\n"
    assert [row["status"] for row in cluster.rows()] == ["queued"] * 4
    for flag in ("array=0-1%1", "partition=long", "time=1560", "mem=1536M", "cpus-per-task=3", "requeue"):
        assert f"#SBATCH --{flag}\n" in Path("batch.sh").read_text()

    task = {"SLURM_JOB_ID": "8", "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "0"}
    subprocess.run(["bash", "batch.sh"], env=os.environ | task, check=True)
    assert [(call["gpus"], "network_from" in call) for call in cluster.calls()] == [("6", False), ("6", True)]
    assert "--cpus-per-task=3" in Path("srun.txt").read_text().split()
    Path("queue").write_text("")  # the other task vanishes, as when its node runs out of memory
    assert cluster.run("--status")[0] == 1
    assert [row["status"] for row in cluster.rows()] == ["done", "done", "failed", "failed"]
    assert "Slurm job 7_1 ended" in cluster.rows()[2]["error"]


def test_a_queued_cell_is_not_rerun(cluster):
    cluster.run(*SUBMIT)
    status, _, err = cluster.run(*SUBMIT, "--rerun=seed=1")
    assert (status, "seed=1 beam=1 is queued" in err) == (2, True)
    assert Path("submissions").read_text() == "x\n"


def test_a_refusal_by_slurm_is_one_line(cluster):
    Path("bin/sbatch").write_text("#!/bin/sh\necho 'sbatch: error: invalid partition' >&2; exit 1\n")
    status, _, err = cluster.run(*SUBMIT)
    assert status == 2
    assert "invalid partition" in err.splitlines()[-1]


def test_without_slurm_nothing_is_written(lab, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, err = lab.write("").run(*SUBMIT)
    assert (status, "--executor=local" in err, Path("out").exists()) == (2, True, False)

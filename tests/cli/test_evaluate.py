import json
import subprocess
import sys

import pytest


@pytest.fixture
def files(tmp_path):
    (tmp_path / "gold").write_text("cafés\tcafé s\ndogs\tdog s\n", "utf-8")
    (tmp_path / "predicted").write_text("dogs\tdog s\t0.9\ndogs\tdogs\t0.1\ncafés\tcafés\t0.5\n", "utf-8")
    (tmp_path / "latin").write_text("cafés\tcafé s\n", "latin1")
    (tmp_path / "words").write_text("dogs\n")
    return lambda **names: [f"--{flag}={tmp_path / name}" for flag, name in names.items()]


def test_json_from_a_pipe_without_jax(files):
    code = "import sys, morph.cli; morph.cli.main(); assert not {'jax', 'numpy'} & set(sys.modules)"
    command = [sys.executable, "-c", code, "evaluate", *files(gold="gold"), "--predictions=-", "--json"]
    scores = json.loads(
        subprocess.run(command, input=b"dogs\tdog s\n", capture_output=True, check=True).stdout
    )
    assert list(scores) == ["accuracy", "boundary", "morpheme", "emma"]
    assert scores["boundary"] == {"precision": 0.5, "recall": 0.5, "f": 0.5}


def test_table_with_subsets(morph_command, files):
    flags = files(gold="gold", predictions="predicted", train="latin")
    status, out, _ = morph_command("evaluate", *flags, "--train_encoding=latin1", "--metrics=accuracy")
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "accuracy 0.5000",
        "seen accuracy 0.0000 share 0.5000",
        "new combinations share 0.0000",
        "new morphemes accuracy 1.0000 share 0.5000",
    ]


@pytest.mark.parametrize("flag", ["gold", "predictions", "train"])
@pytest.mark.parametrize(("name", "remedy"), [("latin", "--{}_encoding"), ("words", "--{} takes")])
def test_an_error_names_the_files_own_flag(morph_command, files, flag, name, remedy):
    status, out, err = morph_command(
        "evaluate", *files(**{"gold": "gold", "predictions": "gold", flag: name})
    )
    assert (status, out) == (2, "")
    assert remedy.format(flag) in err.splitlines()[-1]

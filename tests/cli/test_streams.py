import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses a Unix shell")


@pytest.fixture
def unread():
    """A pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def run(*arguments, redirection="", stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "morph", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=stderr, text=True)


@pytest.fixture
def evaluate(tmp_path):
    (gold := tmp_path / "gold.tsv").write_text("walked\twalk ed\n")
    return ["evaluate", "--metrics=accuracy", f"--gold={gold}", f"--predictions={gold}"]


def test_a_run_finishes_though_nobody_reads_its_log(tiny, tmp_path, unread, morph_command):
    tiny.model("smt")  # compiles what the run needs
    flags = tiny.flags("smt", workdir=tmp_path)
    assert run("train", *flags, redirection="<&- >&-", stderr=unread).returncode == 0
    assert morph_command("inspect", f"--workdir={tmp_path}")[0] == 0


def test_results_that_nobody_reads_are_no_error(evaluate, unread):
    done = run(*evaluate, stdout=unread)
    assert (done.returncode, "pipe" in done.stderr.lower()) == (0, False)


@pytest.mark.parametrize(("redirection", "stream"), [(">&-", "output"), ("<&-", "input")])
def test_a_closed_stream_that_is_needed_gets_one_line(evaluate, redirection, stream):
    done = run(*evaluate, *["--predictions=-"] * (stream == "input"), redirection=redirection)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(f"morph: standard {stream} is closed")


@pytest.mark.parametrize("redirection", ["2>&-", ""], ids=["closed", "unread"])
def test_a_lost_log_changes_neither_results_nor_status(evaluate, unread, redirection):
    done = run(*evaluate, redirection=redirection, stderr=unread)
    assert (done.returncode, done.stdout.split()) == (0, ["accuracy", "1.0000"])
    done = run("evaluate", "--oops", redirection=redirection, stderr=unread)
    assert (done.returncode, done.stdout) == (2, "")

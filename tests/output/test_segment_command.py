import csv
import gzip
import io
import json
import os
import sys
from pathlib import Path

import pytest

import morph
from morph.data import files


@pytest.fixture
def segment(morph_command, workdir, monkeypatch):
    """Runs the verb on `typed` as standard input, and gives its output if it succeeds, or else its error."""

    def run(*flags, typed="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        result = morph_command("segment", workdir, *flags)
        assert result[0] == status, result[2]
        return result[2 if status else 1]

    return run


def test_a_line_for_each_line_in_order(segment):
    typed = "walked\n\nUnhappiness\tanything else\r\nwalked\n3 kinds\nhome"
    assert segment(typed=typed).splitlines() == [
        "walked\twalk ed",
        "",
        "Unhappiness\tUn happy ness",
        "walked\twalk ed",
        "3 kinds\t3 kind s",
        "home\thome",
    ]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--confidence"], "unhappiness\tun happy ness\t0.5833\n"),
        (["--nbest=5"], "unhappiness\tun happy ness\t0.5833\nunhappiness\tunhappiness\t0.0100\n"),
        (["--surface"], "unhappiness\tun happi ness\n"),
        (["--marker=+"], "unhappiness\tun+happy+ness\n"),
        (["--style=stems"], "unhappiness\thappy\n"),
        (["--style=leipzig"], "unhappiness\tun- happy -ness\n"),
        (["--style=leipzig", "--marker="], "unhappiness\tun-happy-ness\n"),
        (["--text"], "un@@ happy@@ ness\n"),
        (["--text", "--surface", "--style=leipzig"], "un-happi-ness\n"),
    ],
)
def test_forms_of_output(segment, flags, expected):
    assert segment(*flags, typed="unhappiness\n") == expected


@pytest.mark.parametrize(
    "flag", ["--confidence", "--nbest=2", "--style=leipzig", "--style=jsonl", "--marker=+"]
)
def test_output_reads_back_as_data_and_as_input(segment, flag):
    segment(flag, "--output=out.txt", typed="unhappiness\n\nreplayings\nhome\n")
    expected = [("unhappiness", ("un", "happy", "ness")), ("replayings", ("re", "play", "ing", "s"))]
    assert [a[:2] for a in morph.read("out.txt")] == [*expected, ("home", ("home",))]
    assert segment("--input=out.txt").split("\n")[0] == "unhappiness\tun happy ness"


def test_the_name_of_the_output_chooses_its_form(segment):
    segment("--output=out.jsonl.gz", typed="walked\n")
    assert json.loads(gzip.decompress(Path("out.jsonl.gz").read_bytes())) == {
        "word": "walked",
        "morphs": ["walk", "ed"],
        "roles": ["stem", "suffix"],
        "confidence": pytest.approx(0.5 + 1 / 7, abs=1e-6),
        "scores": {"rules": -1.5},
        "boundaries": [],
    }


@pytest.mark.parametrize("flags", [[], ["--text"]])
def test_empty_input_gives_empty_output(segment, flags):
    Path("empty.txt").touch()
    assert segment("--input=empty.txt", *flags) == ""


def test_the_input_is_never_the_output(segment):
    Path("words.txt").write_text("walked\n")
    os.link("words.txt", "other.txt")
    assert "also the input" in segment("--input=words.txt", "--output=other.txt", status=2)
    assert Path("words.txt").read_text() == "walked\n"


def test_a_failure_midway_leaves_the_old_output_and_nothing_else(segment):
    Path("text.txt").write_bytes(b"She walked.\n" * 200_000 + b"caf\xe9\n")
    Path("out.txt").write_text("old")
    assert "text.txt:200001" in segment("--text", "--input=text.txt", "--output=out.txt", status=2)
    assert Path("out.txt").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"run", "text.txt", "out.txt"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output=missing/out.tsv"], "missing/out.tsv cannot be written"),
        (["--input=missing.txt"], "missing.txt"),
        (["--text", "--nbest=2"], "--style=jsonl"),
        (["--marker=\t"], "--marker"),
        (["--output=a.xlsx", "--style=stems"], "--style"),
    ],
)
def test_mistakes_get_one_line(segment, flags, message):
    (line,) = segment(*flags, status=2).splitlines()
    assert message in line


@pytest.mark.parametrize(("flags", "answer"), [([], "walked\twalk ed\n"), (["--text"], "walk@@ ed\n")])
def test_a_pipe_is_answered_before_it_is_read_again(
    morph_command, workdir, monkeypatch, capsys, flags, answer
):
    heard = []

    class Typist(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            heard.append(capsys.readouterr().out)
            buffer[:7] = b"walked\n"
            return 7 if len(heard) < 3 else 0

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Typist())))
    morph_command("segment", workdir, *flags)
    assert heard == ["", answer, answer]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_running_text_keeps_its_byte_order_mark(segment, encoding):
    Path("text.txt").write_bytes("Walked\r\n".encode(encoding))
    assert segment("--text", "--input=text.txt") == "\ufeffWalk@@ ed\r\n"
    assert json.loads(segment("--text", "--input=text.txt", "--style=jsonl"))["words"][0]["start"] == 0


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.CSV.gz"])
@pytest.mark.parametrize("flags", [[], ["--style=leipzig", "--confidence"]])
def test_a_table_is_text_to_a_spreadsheet_and_reads_back(segment, name, flags):
    words = ["-ness", "=ka", "walked", "@home", "+1", "'=ka", "'ola", '"=1+1"', "a,b", "a;=b", "word"]
    segment(f"--output={name}", *flags, typed="\n".join(words))
    lines = files.lines(name)
    rows = csv.reader(lines) if "csv" in name.lower() else csv.reader(lines, delimiter="\t")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert [(a.word, "".join(a.morphs)) for a in morph.read(name)] == [(word, word) for word in words]


def test_a_text_gives_a_table_of_its_words(segment):
    segment("--text", "--output=out.csv", typed="She walked, slowly.\n")
    assert [a.morphs for a in morph.read("out.csv")] == [("She",), ("walk", "ed"), ("slow", "ly")]


@pytest.mark.parametrize("name", ["x.eaf", "x.flextext", "x.conllu", "x.html", "x.xlsx.gz"])
def test_an_ending_that_cannot_be_written_is_refused(segment, name):
    assert ".tsv, .csv, .jsonl, .xlsx" in segment(f"--output={name}", status=2)
    assert not Path(name).exists()


@pytest.mark.parametrize(
    "text", ["\\tx walked\n\\mb walk-ed\n", '<?xml version="1.0"?><document/>', "1\twalked" + "\t_" * 8]
)
def test_an_interlinear_file_is_no_running_text(segment, text):
    assert "--text would damage" in segment("--text", typed=text, status=2)
    assert segment("--text", "--format=text", "--marker=", typed=text) == text


def test_markers_in_a_list_pass_through(segment):
    assert segment(typed="<unkinds>\n[UNKINDS]\n") == "<unkinds>\t<unkinds>\n[UNKINDS]\t[UNKINDS]\n"

import io
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import morph
from morph.output import review

HEADER = ("word", "analysis", "ok", "correction", "confidence", "count", "example", "alternatives")


@pytest.fixture
def sheet(morph_command, workdir):
    def write(content, *flags):
        Path("in.txt").write_text(content, "utf-8")
        status, _, error = morph_command("segment", workdir, "--input=in.txt", "--output=review.xlsx", *flags)
        assert status == 0, error
        return openpyxl.load_workbook("review.xlsx").worksheets[0]

    return write


def test_words_come_least_sure_first_with_counts_and_examples(sheet):
    assert [row[:8] for row in sheet("Walked home.\nShe walked in unhappiness.\n", "--text").values][:4] == [
        HEADER,
        (
            "unhappiness",
            "un- happy -ness",
            None,
            None,
            0.5833,
            1,
            "She walked in unhappiness.",
            "unhappiness",
        ),
        ("walked", "walk -ed", None, None, 0.6429, 2, "She walked in unhappiness.", "walked"),
        ("home", "home", None, None, 0.7, 1, "Walked home.", None),
    ]


def test_a_word_list_keeps_its_counts(sheet):
    assert [(row[0], row[5]) for row in sheet("7 home\n3 walked\n").values][1:] == [
        ("walked", 3),
        ("home", 7),
    ]


def test_an_example_is_the_neighbourhood_of_its_word(sheet):
    example = next(
        r[6] for r in sheet("so " * 500 + "walked" + " on" * 500, "--text").values if r[0] == "walked"
    )
    assert example.startswith("… so so") and example.endswith("on on …")
    assert "so walked on" in example and len(example) < 100


def test_cells_are_text_and_stay_so_when_typed_in(sheet):
    row = sheet("=SUM(1)\x07\n", "--text")[2]
    assert (row[6].value, row[6].data_type) == ("=SUM(1)\ufffd", "s")
    assert row[3].number_format == "@"


def test_only_ticked_and_corrected_rows_train_and_they_override(sheet):
    page = sheet("unhappiness\nwalked\nhome\n")
    page["C2"], page["D3"] = "x", "walke =d"
    page.parent.save("review.xlsx")
    Path("old.tsv").write_text("walked\twalk ed\nslowly\tslow ly\n")
    assert {a.word: (a.morphs, a.roles) for a in morph.read("review.xlsx")} == {
        "unhappiness": (("un", "happy", "ness"), ("prefix", "stem", "suffix")),
        "walked": (("walke", "d"), ("stem", "enclitic")),
    }
    assert [a.morphs for a in morph.read(["old.tsv", "review.xlsx"]) if a.word == "walked"] == [
        ("walke", "d")
    ]


def test_a_sheet_is_never_overwritten(morph_command, workdir):
    Path("review.XLSX").write_text("a week of work")
    status, _, error = morph_command("segment", workdir, "--output=review.XLSX")
    assert (status, Path("review.XLSX").read_text()) == (2, "a week of work")
    assert "exists" in error


def test_more_words_than_a_sheet_holds_are_refused(make_model, monkeypatch):
    monkeypatch.setattr(review, "MAX_WORDS", 2)
    with pytest.raises(morph.UserError, match="at most 2 words"):
        review.concordance(make_model(), ["one two three"])


FLEX = """<document><phrase><words>
<word><item type="txt">she</item></word><word><item type="txt">walked</item></word>
<word><item type="punct">!</item></word>
</words></phrase><phrase><words><word><item type="txt">home</item></word></words></phrase></document>"""


@pytest.mark.parametrize(
    "text", [FLEX, "\\t she walked !\n\\m she walk-ed\n\n\\t home\n"], ids=["flex", "toolbox"]
)
def test_interlinear_words_have_their_sentences_for_examples(sheet, text):
    examples = {row[0]: row[6] for row in sheet(text).values}
    assert examples == {"word": "example", "she": "she walked !", "walked": "she walked !", "home": "home"}


@pytest.mark.parametrize("text", ["she walked home\n", "\\t she walked home\n\\m she walk-ed home\n"])
def test_a_pipe_which_can_be_read_only_once_gives_examples_too(morph_command, workdir, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert morph_command("segment", workdir, "--output=review.xlsx")[0] == 0
    _, *rows = openpyxl.load_workbook("review.xlsx").worksheets[0].values
    assert [row[6] for row in rows] == ["she walked home"] * 3


def test_an_edit_to_the_analysis_is_read_back(sheet):
    page = sheet("walked\nhome\n")
    page["B2"] = "wal -ked"
    page.parent.save("review.xlsx")
    assert [a[:2] for a in morph.read("review.xlsx")] == [("walked", ("wal", "ked"))]


@pytest.mark.parametrize("words", [3, 3000])  # the file fills the disk, or the sheet on its way there
def test_a_full_disk_gets_one_line(tmp_path, words):
    program = f"""
import resource, signal, pathlib
from morph import atomic, errors
from morph.output import workbook
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
try:
    with atomic.whole_file(pathlib.Path("a.xlsx")) as file:
        workbook.write_workbook([workbook.SheetRow("a", "a", 0.5, 1, "", "")] * {words}, file)
except (OSError, errors.UserError):
    print("refused")
"""
    done = subprocess.run([sys.executable, "-Bc", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("refused\n", "", [])

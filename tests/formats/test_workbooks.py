import csv

import openpyxl
import pytest

from morph.data import files
from morph.errors import UserError
from morph.formats.reading import read, read_analysed

HEADER = [
    "word",
    "analysis",
    "ok",
    "correction",
    "confidence",
    "count",
    "example",
    "alternatives",
    "proposed",
]


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture(params=["xlsx", "csv"])
def review(request, book, tmp_path):
    def save(*rows):
        if request.param == "xlsx":
            return book(review=[HEADER, *rows])
        with (tmp_path / "review.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows([HEADER, *rows])
        return tmp_path / "review.csv"

    return save


def test_the_sheet_with_the_words_is_found(book):
    rows = [
        ["Verbs"],
        [],
        [None, "Word", "Analysis"],
        [None, "dogs", "dog-s"],
        [None, True, True],
        [None, "later"],
    ]
    path = book(notes=[["Read me first"]], words=rows, more=[["cats", "cat s"]])
    assert [a.morphs for a in read(path)] == [("dog", "s"), ("true",)]
    assert read(path).unanalysed == {"later": 1}
    assert read(path, sheet="More")[0].word == "cats"
    with pytest.raises(UserError, match="notes, words, more"):
        read(path, sheet="other")


def test_damaged_and_oversized_workbooks(book, saved, monkeypatch):
    path = book(words=[["a" * 30_000]])
    with pytest.raises(UserError, match="damaged"):
        read(saved(path.read_bytes()[:-99]))
    monkeypatch.setattr(files, "MAX_WHOLE", 30_000)
    with pytest.raises(UserError, match="holds over"):
        read(path)


def test_only_ticked_or_corrected_rows_train_and_they_override(review, saved):
    sheet = review(
        ["dogs", "dog -s", "X", None, 0.5, 4],
        ["redo", "re- do", True],
        ["cats", "ca -ts", "no", "cat -s"],
        ["walked", "wal -ked", None, "walk-ed"],
        ["boxes", "bo -xes", False, None, 0.9, 7],
        ["hats", "ha -ts"],
    )
    other = saved("Cats\tC ats\ncats\tc ats\nhats\that s\n")
    for corpus in (read([sheet, other]), read([other, sheet])):
        assert [" ".join(a.morphs) for a in corpus] == ["hat s", "dog s", "re do", "cat s", "walk ed"]
        assert corpus[3].roles == ("stem", "suffix")
        assert corpus.unanalysed == {"boxes": 7, "hats": 1}


def test_a_review_is_never_guessed_at(review):
    with pytest.raises(UserError, match=':2: is "maybe" a tick'):
        read(review(["dogs", "dog s", "maybe"]))
    with pytest.raises(UserError, match="no ticked or corrected row"):
        read_analysed(review(["dogs", "dog s"]))


def test_a_correction_without_marks_says_nothing_of_roles(review):
    corpus = read(review(["dogs", "dog -s", "x"], ["unkind", "unk -ind", None, "un kind"]))
    assert [a.roles for a in corpus] == [("stem", "suffix"), ()]


def test_a_homograph_keeps_its_other_readings(review, saved):
    other = saved("leaves\tleaf s\nleaves\tleaf s\nleaves\tleave s\n")
    ticked = read([other, review(["leaves", "leaf s", "x"])])
    assert [" ".join(a.morphs) for a in ticked] == ["leaf s", "leaf s", "leave s", "leaf s"]
    corrected = read([other, review(["leaves", "leaf s", None, "leaf es"])])
    assert [" ".join(a.morphs) for a in corrected] == ["leaf es", "leaf es", "leave s", "leaf es"]


def test_an_edited_analysis_is_a_correction(review, saved):
    sheet = review(["dogs", "dog s", *[None] * 6, "do gs"], ["cats", "ca ts", *[None] * 6, "ca ts"])
    corpus = read([saved("dogs\td ogs\n"), sheet])
    assert ([a.morphs for a in corpus], corpus.unanalysed) == ([("dog", "s")], {"cats": 1})


@pytest.mark.parametrize(
    "remark", ["not sure", "?", "loan", "ask about this one", "walk ed?", "walk ed maybe", "walked ok"]
)
@pytest.mark.parametrize("tick", [None, "x"])
def test_a_remark_is_no_analysis(review, remark, tick):
    with pytest.raises(UserError, match=r":2: .* does not look like an analysis"):
        read(review(["walked", "wal -ked", tick, remark]))


def test_an_irregular_correction(review):
    rows = ["walked", "walk -ed"], ["went", "went", None, "go ed"], ["was", "be", "x", *[None] * 5, "was"]
    assert [a.morphs for a in read(review(*rows))] == [("go", "ed"), ("be",)]


def test_a_sheet_that_has_lost_a_column_is_no_gold(saved):
    with pytest.raises(UserError, match="without its column ok"):
        read(saved("word,analysis,correction\nwalked,wal ked,walk ed\n", "a.csv"))

import openpyxl
import pytest

from morph import Analysis, UserError
from morph.adaptor.inference import selector
from morph.adaptor.inference.selector import FEATURES, Choice, Example


def test_features_count_affixes_that_occur_over_ten_times():
    analyses = [
        *[Analysis("", ("re", "play", "ing", "s"), roles=("prefix", "stem", "suffix", "suffix"))] * 12,
        *[Analysis("", ("un", "do", "s"), roles=("prefix", "stem", "suffix"))] * 8,
    ]
    simple = [44 / 20, 12 / 20, 32 / 20, (2 * 12 + 3 * 12 + 20) / 44, 3, 1, 2]
    complex_ = [24 / 20, 12 / 20, 12 / 20, 3, 2, 1, 1]
    assert list(selector.features(analyses).values()) == pytest.approx([*simple, *complex_])


@pytest.mark.parametrize("classifier", ["knn", "bayes", "forest"])
def test_a_language_gets_the_choice_of_those_like_it(classifier):
    low, high = Choice("PrStSu+SM", "standard"), Choice("PrStSu2a+SM", "cascaded")
    table = [Example(dict.fromkeys(FEATURES, x), low if x < 5 else high) for x in (1, 2, 3, 8, 9)]
    found = [selector.select(table, dict.fromkeys(FEATURES, x), classifier) for x in (2.2, 8.4)]
    assert found == [low, high]


def test_counts_of_affixes_are_not_compared_on_a_short_list():
    def features(rate, count):
        return {
            name: count if name in ("F05", "F06", "F07", "F12", "F13", "F14") else rate for name in FEATURES
        }

    table = [
        Example(features(1, 100), Choice("A", "standard")),
        Example(features(2, 200), Choice("B", "standard")),
    ]
    assert [selector.select(table, features(2, 5), "knn", words).grammar for words in (50_000, 500)] == [
        "A",
        "B",
    ]


ROWS = [line.split(",") for line in selector.SHIPPED_TABLE.read_text().splitlines()]


def saved(rows, mark=",", decimal="."):
    return "".join(mark.join(cell.replace(".", decimal) for cell in row) + "\r\n" for row in rows)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (saved(ROWS, ";", ","), "utf-8-sig"),
        (saved(ROWS, "\t", ","), "utf-16"),
        (saved([[f'"{cell}"' for cell in row] for row in ROWS], ",", ","), "utf-8"),
        (
            saved(
                [["Our languages; 2027, draft"], [], *ROWS[:3], [""] * 17, *ROWS[3:], ["As of 2 May 2027"]]
            ),
            "utf-8",
        ),
        (saved([row[::-1] for row in ROWS], " , ").swapcase(), "utf-8"),
        (saved([*ROWS[:4], ROWS[0], *ROWS[4:]]), "utf-8"),
    ],
    ids=["semicolons", "unicode text", "quoted", "title and gaps", "case and order", "joined"],
)
def test_a_table_is_read_however_it_was_saved(text, encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert selector.read_table(str(tmp_path / "t.csv")) == selector.read_table()


def test_a_table_may_be_any_sheet_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in ROWS:
        sheet.append([float(cell) if cell[0].isdigit() else cell for cell in row])
    book.save(tmp_path / "t.xlsx")
    assert selector.read_table(str(tmp_path / "t.xlsx")) == selector.read_table()


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (3, "", ':3: F03 is ""'),
        (3, "nan", ':3: F03 is "nan"'),
        (5, '"1,213"', ":3: F05 .* whole number"),
        (15, "PrStSu2+SM", ':3: the grammar "PrStSu2'),
        (15, "", ':3: the grammar ""'),
        (16, "scholar", ":3: the setting"),
        (0, "fran\xe7ais", "--selector_table_encoding"),
    ],
)
def test_a_faulty_cell_is_named(column, cell, message, tmp_path):
    rows = [list(row) for row in ROWS]
    rows[2][column] = cell
    (tmp_path / "t.csv").write_bytes(saved(rows).encode("cp1252"))
    with pytest.raises(UserError, match=message):
        selector.read_table(str(tmp_path / "t.csv"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (saved(ROWS).replace(",F03,", ",third,"), "no column headed F03;"),
        (saved(ROWS).replace("language,", "f01,"), ":1: two columns are headed F01"),
        *((saved(ROWS[:4]) + saved(ROWS[4:], mark), ":5: this row is not divided") for mark in " ;\t"),
        ("", "no column headed F01, "),
    ],
)
def test_a_faulty_layout_is_named(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        selector.read_table(str(tmp_path / "t.csv"))

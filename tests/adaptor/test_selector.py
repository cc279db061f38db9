import pytest

from morph import Analysis, UserError
from morph.adaptor import selector
from morph.adaptor.selector import FEATURES, Choice, Example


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


def test_a_faulty_table_is_refused_with_its_line(tmp_path):
    (tmp_path / "t.csv").write_text(selector.SHIPPED_TABLE.read_text().replace(",F03,", ",third,"))
    with pytest.raises(UserError, match=r"t\.csv:2: "):
        selector.read_table(str(tmp_path / "t.csv"))

import json

import pytest

from morph import Analysis
from morph.config.segment import SegmentConfig
from morph.data.orthography import Orthography
from morph.formats.json_lines import written
from morph.output.styles import Stylist, leipzig, on_surface


@pytest.mark.parametrize(
    ("roles", "spaced", "joined"),
    [
        ("prefix stem suffix", "a- b -c", "a-b-c"),
        ("proclitic stem enclitic", "a= b =c", "a=b=c"),
        ("stem stem suffix", "a b -c", "a-b-c"),
        ("reduplicant stem stem", "a~ b c", "a~b-c"),
        ("stem infix suffix", "a <b> -c", "a<b>-c"),
        ("prefix suffix prefix", "a- -b c-", "a-b-c-"),
        ("", "a b c", "a-b-c"),
    ],
)
def test_leipzig_marks(roles, spaced, joined):
    analysis = Analysis("abc", ("a", "b", "c"), roles=tuple(roles.split()))
    assert (leipzig(analysis), leipzig(analysis, "")) == (spaced, joined)


@pytest.mark.parametrize(
    ("word", "morphs", "cut"),
    [
        ("UNHAPPINESS", "un happy ness", "UN HAPPI NESS"),
        ("Cafe\u0301s", "café s", "Cafe\u0301 s"),
        ("sheep", "sheep ∅", "sheep"),
        ("happier days", "happy er day s", "happi er day s"),
    ],
)
def test_surface_cuts_are_of_the_typed_word(word, morphs, cut):
    analysis = Analysis(word, tuple(morphs.split()), roles=("stem",) * len(morphs.split()))
    projected = on_surface(Orthography(), analysis)
    assert projected.morphs == tuple(cut.split())
    assert len(projected.roles) == len(projected.morphs)


def test_a_model_without_roles_finds_stems_by_frequency(make_model):
    stylist = Stylist(make_model(roles=False), SegmentConfig(style="leipzig"))
    found = stylist.analyse(["Unkindness", "sadness", "reblorfings", "home"])
    assert [stylist.write(best) for best, *_ in found] == [
        "Un- kind -ness",
        "sad -ness",
        "re- blorf -ing -s",
        "home",
    ]


def test_json_has_no_infinity():
    assert json.loads(written(Analysis("a", ("a",), scores={"lm": float("-inf")})))["scores"] == {"lm": None}


@pytest.mark.parametrize("roles", [False, True])
def test_each_word_of_a_phrase_has_its_stem(make_model, roles):
    model = make_model(roles=roles)
    stylist = Stylist(model, SegmentConfig(style="leipzig"))
    [[phrase], [blank]] = stylist.analyse(["Unkindly  walked home", ""])
    assert (stylist.write(phrase), blank.word) == ("Un- kind -ly walk -ed home", "")
    assert model.segmenter.asked == [["unkindly", "walked", "home"]]

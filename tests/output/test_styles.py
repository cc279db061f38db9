import dataclasses
import json
import re

import pytest

import morph
from morph import Analysis
from morph.config.segment import SegmentConfig
from morph.data.leipzig import written as leipzig
from morph.data.orthography import Orthography
from morph.formats.json_lines import written
from morph.model import inventory
from morph.output.styles import Stylist, on_surface
from morph.supervised.marks import Marks
from morph.supervised.roles import Roles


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


def test_a_compound_keeps_every_stem(make_model):
    stylist = Stylist(make_model(roles=False), SegmentConfig(style="stems"))
    compound = Analysis("storytellings", ("story", "tell", "ing", "s"))
    stylist.model.segmenter.analyses = lambda word: [compound]
    assert stylist.write(stylist.analyse([compound.word])[0][0]) == "story tell"


CELLS = ["ka=bili", "b<um>ili", "bi~bili", "yerak~rak-im", "ka=s<um>ulat-an", "sulat=na", "sulat-an",
         "bili-an", "<um>alis", "ma-sulat=na", "su~sulat", "k<um>ain", "kain=na", "ma-kain"]  # fmt: skip


@pytest.mark.parametrize("cells", [CELLS, [cell for cell in CELLS if "=" not in cell and "~" not in cell]])
def test_the_marks_of_the_training_data_come_back(make_model, saved, cells):
    corpus = morph.read(saved("".join(f"{re.sub(r'[-=~<>]', '', cell)}\t{cell}\n" for cell in cells)))
    roles, marks = Roles.of(corpus), Marks.of(corpus)
    new = {"kumuha": "k<um>uha"} | ({"kuhana": "kuha=na", "kukuha": "ku~kuha"} if cells == CELLS else {})
    morphs = {a.word: a.morphs for a in corpus} | {w: tuple(re.findall(r"\w+", c)) for w, c in new.items()}
    model = dataclasses.replace(make_model(), morphemes=inventory(corpus))
    model.segmenter.analyses = lambda w: [
        Analysis(w, morphs[w], 1, roles.tag([morphs[w]])[0], marks=marks.between(morphs[w]))
    ]
    for marker in ("", " "):
        stylist = Stylist(model, SegmentConfig(style="leipzig", marker=marker))
        found = [stylist.write(best).replace(" ", "") for [best] in stylist.analyse(list(morphs))]
        assert [re.sub("-", "", each) for each in found] == [
            re.sub("-", "", c) for c in [*cells, *new.values()]
        ]
        assert marker or found == [*cells, *new.values()]


def test_a_reduplicant_points_at_its_stem():
    assert leipzig(Analysis("ab", ("a", "b", "c"), roles=("stem", "reduplicant", "suffix"))) == "a ~b -c"

import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import morph
from morph.config.segment import SegmentConfig
from morph.errors import UserError
from morph.output.memo import Memo
from morph.output.text import segment_text, word_finder

INPUTS = Path(__file__).parents[1] / "formats/inputs"
PIECES = [
    "Unhappiness",
    "WALKED",
    "cafe\u0301s",
    "İ",
    "ß",
    "\xad",
    " ",
    "\n",
    " \n ",
    "\r\n",
    "\t",
    "'",
    "猫",
    "1",
    ".",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_characters="¦"))).map("".join)


def segmented(model, *blocks, **settings):
    return "".join(segment_text(model, blocks, SegmentConfig(text=True, **settings)))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("She walked home,  slowly.\n\n", "She walk@@ ed home,  slow@@ ly.\n\n"),
        ('"Unhappiness," he said\t(walks).\r\n', '"Un@@ happy@@ ness," he said\t(walk@@ s).\r\n'),
        ("'Walked' well-formed", "'Walk@@ ed' well-form@@ ed"),
        ("https://example.org/walked walked@example.org 猫 🐈 walked2", None),
        ("a" * 300 + "ed", None),
    ],
)
def test_only_words_change(make_model, typed, expected):
    assert segmented(make_model(canonical=True), typed) == (expected or typed)


def test_an_apostrophe_is_a_letter_where_the_language_writes_it(make_model):
    model = make_model(words=["'ola", "walked"])
    segmented(model, "'ola' 'ola")
    assert model.segmenter.asked == [["'ola"]]


def test_words_of_an_unknown_script_never_reach_the_model(make_model):
    model = make_model()
    segmented(model, "ходил walked")
    assert model.segmenter.asked == [["walked"]]


@given(texts, st.booleans())
def test_deleting_surface_marks_gives_back_the_text(make_model, text, canonical):
    assert segmented(make_model(canonical), text, marker="¦", surface=canonical).replace("¦", "") == text


def test_each_distinct_word_is_analysed_once(make_model):
    model = make_model()
    segmented(model, "walked, (walked) home\n", "home walked! slowly\n", "slowly.\n")
    assert model.segmenter.asked == [["walked", "home"], ["slowly"]]


def test_text_that_holds_the_default_marker_is_refused(make_model):
    with pytest.raises(UserError, match="--marker"):
        segmented(make_model(), "walked\n", "c@@ d\n")
    assert segmented(make_model(), "c@@ walked\n", marker="@@ ") == "c@@ walk@@ ed\n"


def test_markers_pass_through(make_model):
    typed = (INPUTS / "text/markup.txt").read_text("utf-8")
    assert segmented(make_model(), typed) == typed.replace("walked", "walk@@ ed").replace("ies", "ie@@ s")
    assert segmented(make_model(), "<walked> [WALKED] <b>walked</b>") == "<walked> [WALKED] <b>walk@@ ed</b>"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("un\xadkindly", "un\xad|kind|ly"), ("\u200funhappiness\u200f", "\u200fun|happy|ness\u200f"),
     ("unhap\xadpi\xadness", "un|hap\xadpy\xad|ness")],
)  # fmt: skip
def test_invisible_characters_stay_where_they_stood(make_model, typed, expected):
    assert segmented(make_model(canonical=True), typed, marker="|") == expected


@given(texts)
def test_json_lines_place_each_word_in_its_line(make_model, text):
    for line in segmented(make_model(), f"{text} walked", style="jsonl", nbest=2).split("\n")[:-1]:
        record = json.loads(line)
        assert all(record["text"].startswith(word["word"], word["start"]) for word in record["words"])
    assert [word["morphs"] for word in record["words"][-2:]] == [["walk", "ed"], ["walked"]]


def test_a_full_memory_forgets_and_stays_right():
    asked = []
    upper = Memo(lambda keys: asked.extend(keys) or map(str.upper, keys), megabytes=0.001)
    assert upper(["a", "b", "a"]) + upper(["b"]) == list("ABAB")
    assert upper(list("cdefghij")) + upper(["a"]) == list("CDEFGHIJA")
    assert asked == list("abcdefghija")


def test_decomposed_syllables_are_still_known_letters(make_model):
    typed = unicodedata.normalize("NFD", "한국어")
    assert [span.word for span in word_finder(make_model(words=["한국어"]))(typed)] == [typed]


def test_each_training_word_is_one_token_of_a_text(make_model):
    words = list(morph.read(INPUTS / "text/odd-letters.tsv").words)
    model = make_model(words=words)
    typed = (INPUTS / "text/odd-letters.txt").read_text("utf-8")
    assert segmented(model, typed, marker="¦").replace("¦", "") == typed
    assert model.segmenter.asked == [[*words, "it", "cost", "at"]]
    assert morph.tokenizer(model, 300).runs(" ka:ti,") == [" ka:ti", ","]

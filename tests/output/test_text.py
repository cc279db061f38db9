import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.config.segment import SegmentConfig
from morph.output.memory import Memory
from morph.output.text import segment_text, word_finder

PIECES = [
    "Unhappiness",
    "WALKED",
    "cafe\u0301s",
    "İ",
    "ß",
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


def test_a_marker_that_is_already_in_the_text_is_reported_once(make_model, caplog):
    segmented(make_model(), "a@@ b\n", "c@@ d\n")
    assert caplog.text.count("--marker") == 1


@given(texts)
def test_json_lines_place_each_word_in_its_line(make_model, text):
    for line in segmented(make_model(), f"{text} walked", style="jsonl", nbest=2).split("\n")[:-1]:
        record = json.loads(line)
        assert all(record["text"].startswith(word["word"], word["start"]) for word in record["words"])
    assert [word["morphs"] for word in record["words"][-2:]] == [["walk", "ed"], ["walked"]]


def test_a_full_memory_forgets_and_stays_right():
    asked = []
    upper = Memory(lambda keys: asked.extend(keys) or map(str.upper, keys), megabytes=0.001)
    assert upper(["a", "b", "a"]) + upper(["b"]) == list("ABAB")
    assert upper(list("cdefghij")) + upper(["a"]) == list("CDEFGHIJA")
    assert asked == list("abcdefghija")


def test_decomposed_syllables_are_still_known_letters(make_model):
    typed = unicodedata.normalize("NFD", "한국어")
    assert [span.word for span in word_finder(make_model(words=["한국어"]))(typed)] == [typed]

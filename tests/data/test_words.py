import dataclasses
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph import Analysis
from morph.data.orthography import Orthography
from morph.data.words import WordDefinition
from morph.supervised.training_data import IN_DATA, unfolded

FILLER = [f"{a}{b}{c}" for a in "bcdfghjklm" for b in "aeiouywrln" for c in "bcdfghjklm"]


def words_in(definition, text):
    return [span.word for span in definition.find(text)]


def test_the_words_of_a_plain_text():
    text = "K'ab'a (amuq’dač) 'am, well-known हिन्दी www.a.org/b me@a.org 1990s mp3 3.5 <unk> ខ្ញុំ\u200bទៅ"
    assert words_in(WordDefinition(), text) == [
        "K'ab'a",
        "amuq’dač",
        "am",
        "well",
        "known",
        "हिन्दी",
        "ខ្ញុំ",
        "ទៅ",
    ]


@given(
    st.sets(
        st.from_regex(r"[3:!‘+.'<$-]{0,2}[aé]{1,2}([3:!·+.'&-]{1,2}[aé]){0,2}[3:!.'>?-]{0,2}", fullmatch=True)
    ),
    st.booleans(),
)
def test_a_training_word_is_one_token(words, among_many):
    definition = WordDefinition.of_words([*words, *FILLER * among_many])
    for word in words:
        assert words_in(definition, f'"{word}", ({word})') == [word, word]


def test_one_abbreviation_makes_no_letter_of_the_full_stop():
    assert words_in(WordDefinition.of_words(["etc.", "home"]), "Home. Etc. 25") == ["Home", "Etc."]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3ii3 hini3 wo3ee, 12 noh3ii", "3ii3 hini3 wo3ee noh3ii"),
        ("ma3 shi4 ni3hao3.", "ma3 shi4 ni3hao3"),
        ("ka:ti ma: !ao mi!a. ka!", "ka:ti ma: !ao mi!a ka"),
        ("'Go home,' he said. 'I don't.'", "Go home he said I don't"),
        ("one,two—three (four)five", "one two three four five"),
    ],
)
def test_a_text_shows_which_characters_are_letters(text, words):
    assert words_in(WordDefinition.of_text(Counter(text.split())), text) == words.split()


@pytest.mark.parametrize("unit", ["'", "a'", "a3", "a.", "<", "-", "\xad"])
def test_a_long_run_is_searched_once(unit):
    """A quadratic search of a million characters would not end."""
    definition = WordDefinition.of_words(["'a'a'", "a-a", "a.b.", "a3"])
    for each in (WordDefinition(), definition):
        assert sum(len(run) for _, run, _ in each.runs("a" + unit * 500_000 + "_")) >= 1


def test_a_casefolded_model_meets_words_as_they_are_typed():
    orthography = Orthography.of(["strasse", "λόγοσ"], casefolded=True)
    assert [orthography.plain(word) for word in ("Straße", "λόγος")] == ["strasse", "λόγοσ"]
    for morphs, typed in ((("strass", "e"), ("Straß", "e")), (("stras", "s", "e"), ("Stra", "ß", "e"))):
        assert orthography.as_typed("Straße", Analysis("strasse", morphs)).morphs == typed
    assert Orthography.from_json(json.loads(json.dumps(dataclasses.asdict(orthography)))) == orthography


def test_a_casefolded_list_matches_each_spelling():
    found = unfolded({"strasse": 3, "σωστόσ": 4, "straße": IN_DATA}, "straßeσωτός")
    assert found == {"strasse": 3, "straße": 3, "σωστόσ": 4, "σωστός": 4}

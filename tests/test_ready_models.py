"""The models that ship."""

import pytest

import morph
from morph import ready

EXPECTED = {
    "en": "un happy ness|run ing|city s|happy est|during|news|corner|the|do n’t|walk ed|teach er s",
    "fr": "l homme|aujourd’hui|maison s",
    "hu": "ház ak ban",
}
WORDS = {
    "en": "unhappiness running cities happiest during news corner the don’t walked teachers",
    "fr": "l’homme aujourd’hui maisons",
    "hu": "házakban",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_ordinary_words_are_right(name):
    found = morph.segment(morph.load(name), WORDS[name].split())
    assert "|".join(" ".join(each.morphs) for each in found) == EXPECTED[name]


def test_the_styles_know_stems_from_affixes(morph_command, saved):
    flags = ["segment", "--model=en", f"--input={saved('unhappiness')}"]
    assert morph_command(*flags, "--style=stems")[1].split() == ["unhappiness", "happy"]
    assert morph_command(*flags, "--style=leipzig")[1].split() == ["unhappiness", "un-", "happy", "-ness"]


@pytest.mark.parametrize("name", ["en", "cs", "fr", "it", "es", "hu", "la"])
def test_each_is_small_has_a_card_and_looks_up_only_its_corrections(name):
    assert ready.named(name).path.stat().st_size <= 5_000_000
    assert len(ready.card(name).accuracy) >= 3 and "CC BY-SA" in ready.card(name).licence
    assert len(morph.load(name).segmenter.seen.counts) < 500

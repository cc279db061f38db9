import pytest

from experiments.ready import corpora
from morph import Analysis
from morph.errors import UserError
from morph.supervised.derivations import further_analyses, with_roles

ENDINGS = ("amos", "aban", "ando")
VERBS = ("cantar", "saltar", "pintar", "montar", "juntar", "tentar", "rentar", "plantar")


def analysed(**words):
    return [Analysis(word, tuple(morphs.split())) for word, morphs in words.items()]


def suffixed(word, base, affix):
    return Analysis(word, (base, affix), roles=("stem", "suffix"))


def prefixed(word, affix, base):
    return Analysis(word, (affix, base), roles=("prefix", "stem"))


def conjugated(verbs=VERBS):
    return [Analysis(verb[:-2] + ending, (verb, ending)) for verb in verbs for ending in ENDINGS]


def further(*arguments, **keywords):
    origins = further_analyses(*arguments, **keywords)
    return {each.word: " ".join(each.morphs) for analyses in origins.values() for each in analyses}


def test_a_base_is_expanded_through_the_gold_and_other_derivations():
    derivations = [prefixed("unhappy", "un", "happy"), suffixed("unhappiness", "unhappy", "ness")]
    assert further(analysed(happy="hap y"), derivations)["unhappiness"] == "un hap y ness"


def test_a_cycle_ends():
    derivations = [suffixed("editor", "edit", "or"), suffixed("edit", "editor", "t")]
    assert further(analysed(cities="city s"), derivations)["editor"] == "edit or"


def test_a_chain_deeper_than_the_stack_ends():
    chain = [suffixed(f"w{n + 1}", f"w{n}", "x") for n in reversed(range(2000))]
    assert further(analysed(cities="city s"), chain)["w2000"].endswith(" x x")


def test_affixes_are_spelled_as_the_gold_spells_them():
    stems = ("real", "local", "final")
    derivations = [suffixed(stem + "ization", stem, "ization") for stem in stems]
    gold = analysed(realization="real ize ation", localization="local ize ation")
    assert further(gold, derivations)["finalization"] == "final ize ation"


def test_a_kind_of_derivation_that_the_gold_rejects_is_dropped():
    stems = ("ceive", "duce", "fer", "sist", "tain", "mit")
    derivations = [prefixed("re" + stem, "re", stem) for stem in stems]
    derivations += [suffixed(stem + "ly", stem, "ly") for stem in ("bad", "sad", "mad", "glad")]
    gold = [Analysis("re" + stem, ("re" + stem,)) for stem in stems[:-1]]
    found = further([*gold, *analysed(badly="bad ly", sadly="sad ly", madly="mad ly")], derivations)
    assert (found["gladly"], found.get("remit")) == ("glad ly", None)


def test_a_form_implies_its_lemma_and_its_sisters():
    found = further([*conjugated(), *analysed(alentamos="a lento ar amos")], inflected=100)
    assert found["alentar"] == "a lento ar"
    assert (found["alentaban"], found["alentando"]) == ("a lento ar aban", "a lento ar ando")


def test_a_derived_lemma_is_inflected_and_the_seed_decides_how():
    arguments = conjugated(), [prefixed("remontar", "re", "montar")]
    assert further(*arguments, inflected=100)["remontando"] == "re montar ando"
    assert further(*arguments, inflected=26, seed=3) == further(*arguments, inflected=26, seed=3)
    assert "remontando" not in further(*arguments)


@pytest.mark.parametrize(("count", "expected"), [(5, "comantar ando"), (5000, "comantando")])
def test_a_word_far_commoner_than_a_lemma_is_not_its_form(count, expected):
    gold = [*conjugated(), *analysed(comantar="comantar")]
    found = further(gold, attested={"comantando": count, "comantar": 5, "cantando": 5, "cantar": 5})
    assert found.get("comantando") == expected


def test_gold_and_excluded_words_are_never_returned_and_the_latter_are_no_bases():
    gold = [*conjugated(), *analysed(alentamos="a lento ar amos")]
    derivations = [prefixed("remontar", "re", "montar"), suffixed("remontable", "remontar", "ble")]
    arguments = gold, derivations, {"alentaban": 1, "alentar": 1}
    hidden = {"alentaban", "remontar", "remontable", "remontando"}
    assert hidden <= further(*arguments, inflected=200).keys()
    found = further(*arguments, excluded=["Alentaban", "remontar"], inflected=200)
    assert "alentando" in found
    assert not found.keys() & {*hidden, *(each.word for each in gold)}


def test_a_gold_that_only_cuts_gets_only_cuts():
    derivations = [suffixed("happiness", "happy", "ness"), suffixed("sadness", "sad", "ness")]
    found = further(analysed(walked="walk ed"), derivations)
    assert (found["sadness"], found.get("happiness")) == ("sad ness", None)


def test_roles_follow_from_derivations_and_inflections():
    derivations = [prefixed("re" + verb, "re", verb) for verb in VERBS]
    words = analysed(rebailamos="re bailar amos", saltamontes="saltar montes", sol="sol")
    roles = [" ".join(each.roles) for each in with_roles(words, conjugated(), derivations)]
    assert roles == ["prefix stem suffix", "stem stem", "stem"]


@pytest.fixture
def task(monkeypatch):
    """A small language in the place of French, whose test words are `remontar` and `alentaban`."""
    dev = [*conjugated(), *analysed(alentamos="a lento ar amos", comme="commer e")]
    files = {
        "fra.word.train": [["sol", "sol"]],
        "fra.word.dev": [[each.word, " @@".join(each.morphs)] for each in dev],
        "fra.word.test.gold": [["Remontar", "unread"], ["alentaban", "unread"]],
    }
    monkeypatch.setattr(corpora, "_rows", files.__getitem__)
    monkeypatch.setattr(corpora, "_derivations", lambda _: [prefixed("re" + v, "re", v) for v in VERBS])
    monkeypatch.setattr(corpora, "HELD_OUT", 3)
    monkeypatch.setitem(corpora.LANGUAGES, "fr", corpora.Language("fra", inflected=500, attested=0))


def test_a_corpus_has_no_test_word_and_no_held_out_one(task):
    data = corpora.corpus("fr")
    held_out, words = {each.word for each in data.held_out}, {each.word for each in data.train}
    assert len(held_out) == 3 and {"sol", "repintamos"} <= words
    assert not words & {*held_out, "remontar", "remontamos", "alentaban"}
    assert all(len(each.roles) == len(each.morphs) for each in data.train)


@pytest.mark.parametrize(("corrected", "expected"), [(True, ("comme",)), (False, ("commer", "e"))])
def test_corrections_win_unless_left_out(task, corrected, expected, monkeypatch):
    monkeypatch.setattr(corpora, "common_words", lambda _: ["comme"])
    data = corpora.corpus("fr", corrected=corrected)
    assert [each.morphs for each in data.train if each.word == "comme"] == [expected]


def test_a_correction_reaches_the_words_built_on_it():
    origins = corpora.correct({"gold": analysed(happily="hap y ly")}, *corpora.corrections("en"))
    assert origins["gold"] == analysed(happily="happy ly")


def test_an_unknown_language_gets_the_list():
    with pytest.raises(UserError, match="choose from en, cs"):
        corpora.corpus("tr")

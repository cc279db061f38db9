import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from morph import Analysis, UserError
from morph.data import alignment, batches
from morph.data.analysis import as_corpus
from morph.data.hashing import Strings, Table
from morph.data.orthography import Orthography
from morph.supervised import confidence, scorers, training_data
from morph.supervised.candidates import Candidates
from morph.supervised.edits import Edits, labels_of
from morph.supervised.roles import Roles
from morph.supervised.script import Script
from morph.supervised.seen import SeenAnalyses

words = st.text("ab{}é\u0301𝔞", min_size=1, max_size=6)


@given(words, st.lists(words, min_size=1, max_size=3).map(tuple))
def test_labels_spell_any_analysis(word, morphs):
    script = Script.of([(word, morphs)])
    labels = labels_of(script, (word, morphs))
    edits = Edits.of([labels])
    assert edits.apply(edits.encode(labels), script.letters(word)) == morphs
    assert "".join(alignment.surface(word, morphs)) == word


@pytest.mark.parametrize(
    ("morphs", "pieces"),
    [("un happy ness", "un happi ness"), ("effusion ive", "effus ive"), ("stop ed", "stopp ed")],
)
def test_edits_fall_at_the_ends_of_morphemes(morphs, pieces):
    assert alignment.surface(pieces.replace(" ", ""), morphs.split()) == tuple(pieces.split())


@given(st.lists(st.integers(1, 8), min_size=1, max_size=20), st.integers(0, 20))
def test_length_buckets_cost_the_least(lengths, price):
    def cost(tops):
        return price * len(tops) + sum(min(top for top in tops if top >= n) for n in lengths)

    bucket = batches.length_buckets(np.array(lengths), 3, price)
    every = ({*tops, max(lengths)} for n in range(3) for tops in itertools.combinations(set(lengths), n))
    assert cost({np.array(lengths)[bucket == b].max() for b in bucket}) == min(map(cost, every))


@given(st.lists(words, min_size=1), st.lists(words, min_size=1), st.integers(1, 7))
def test_hashed_substrings_are_found_as_strings_are(known, queries, n):
    counts, asked = Table.of(Strings.of(known).whole()), Strings.of(queries)
    assert counts.get(asked.first(n)).tolist() == [known.count(query[:n]) for query in queries]
    assert counts.get(asked.last(n)).tolist() == [known.count(query[-n:]) for query in queries]


def test_a_phrase_teaches_each_of_its_words():
    taught = training_data.usable(
        [Analysis("ice  creams", ("ice", "cream", "s")), Analysis("a" * 129, ("a",))], ""
    )
    assert [a[:2] for a in taught] == [("ice", ("ice",)), ("creams", ("cream", "s"))]


def test_confidence_recovers_the_odds_that_made_the_data():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(40000, 3))
    none = 0.3 * np.sqrt(stats.entropy(np.exp(scores), axis=1) + 0.05)
    odds = np.column_stack([np.exp(2 * (scores - scores.max(axis=1, keepdims=True))), none])
    chances = odds / odds.sum(axis=1, keepdims=True)
    right = (rng.multinomial(1, chances)[:, :3] == 1).ravel()
    found = Candidates([""] * 40000, np.repeat(np.arange(40000), 3), [], rng.normal(size=(120000, 1)))
    sure = confidence.confidences(confidence.fit(found, scores.ravel(), right), found, scores.ravel())
    assert np.abs(sure - chances[:, :3].ravel()).max() < 0.02


def test_a_frequent_training_analysis_beats_the_model():
    memory = SeenAnalyses.of([Analysis("leaves", ("leaf", "s"))] * 3 + [Analysis("leaves", ("leave", "s"))])
    ranked = memory.recall("leaves", [Analysis("leaves", ("leaves",), 0.99)])
    assert [a.morphs for a in ranked] == [("leaf", "s"), ("leave", "s"), ("leaves",)]
    assert 0.99 < sum(a.confidence for a in ranked) <= 1


def test_one_spelling_keeps_three_roles():
    stems = ["".join(random.Random(n).sample("bdgkmnpt", 4)) for n in range(20)]
    seen = [Analysis("", ("la", stem), roles=("prefix", "stem")) for stem in stems]
    seen += [Analysis("", (stem, "la"), roles=("stem", "suffix")) for stem in stems]
    roles = Roles.of([*seen, Analysis("", ("la",), roles=("stem",))])
    assert roles.tag([("la", "new", "la")]) == [("prefix", "stem", "suffix")]
    assert roles.tag([("la", "la", "la")]) == [("prefix", "stem", "suffix")]


@pytest.mark.parametrize("name", ["shutil:rmtree", "os", "nowhere:score", "pip.__main__:main", "os:nothing"])
def test_only_a_function_written_as_a_scorer_is_one(name):
    with pytest.raises(UserError, match="--scorer"):
        scorers.find(name)


def test_one_marked_correction_gives_no_roles_to_other_words():
    unmarked = [Analysis("", ("un", stem)) for stem in ("kind", "fair")]
    roles = Roles.of([*unmarked, Analysis("", ("slow", "ly"), roles=("stem", "suffix"))])
    assert roles.tag([("slow", "ly"), ("un", "happy")]) == [("stem", "suffix"), ()]


def test_unanalysed_words_leave_a_lists_frequencies_as_they_are():
    counts = {"rare": 100, "common": 100_000, "Name": 100}
    alone, joined = (
        training_data.word_list(counts, more, Orthography()) for more in ([], ["rare", "Ice cream"])
    )
    assert joined == alone | dict.fromkeys(["ice", "cream"], training_data.IN_DATA)


@pytest.mark.parametrize(
    ("word", "morphs"),
    [
        ("McNallies", "McNally s"),
        ("Went", "Go ed"),
        ("PARTIES", "PARTY S"),
        ("iPodies", "iPody s"),
        ("NGOs", "Non governmental organization s"),
        ("Ate", "Eat ed"),
        ("рекIиз", "ракI из"),
    ],
)
def test_capitals_return_to_a_respelled_analysis(word, morphs):
    plain = Analysis(word.lower(), tuple(morphs.lower().split()))
    assert Orthography().as_typed(word, plain).morphs == tuple(morphs.split())


def test_morphs_may_be_given_as_one_string():
    assert list(as_corpus([("walked", "walk ed")])) == [Analysis("walked", ("walk", "ed"))]

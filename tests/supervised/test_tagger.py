import dataclasses

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import morph
from morph import methods
from morph.supervised.candidates import Candidates
from morph.supervised.tagger import learning, repairs
from morph.supervised.tagger.lexicon import Lexicon


def test_every_training_word_keeps_its_analysis(tiny):
    found = morph.segment(tiny.model("tagger"), [analysis.word.title() for analysis in tiny.train])
    assert [" ".join(a.morphs).lower() for a in found] == [" ".join(a.morphs) for a in tiny.train]


def test_a_known_morph_is_offered_though_no_label_could_write_it():
    lexicon = Lexicon({"goose": ("goose",), "vater": ("vater",), "kindly": ("kind", "ly")}, 2)
    proposed = {"vätern": {("väter", "n"): -0.1}, "unkindly": {("un", "kindly"): -0.1}}
    assert ("vater", "n") in next(repairs.repaired(lexicon, proposed, surface=False))
    kept, expanded = repairs.repaired(lexicon, proposed, surface=True)
    assert list(kept) == [("väter", "n")] and ("un", "kind", "ly") in expanded


@given(*[st.lists(st.text("ab𝔞", min_size=1, max_size=4), min_size=1, unique=True)] * 2)
def test_near_morphemes_are_those_at_an_edit_distance_of_one(known, morphs):
    found = Lexicon({x: (x,) for x in known}, 0).near(morphs)
    for new in morphs:
        assert sorted(found.get(new, ())) == sorted(x for x in known if Levenshtein.distance(x, new) == 1)


def test_a_word_list_is_evidence_and_is_kept_in_the_model(tiny, tmp_path):
    stems = [max(analysis.morphs, key=len) for analysis in tiny.train + tiny.test]
    morph.train(
        tiny.train, tiny.config(), word_list=stems, workdir=tmp_path, network_from=tiny.workdir("tagger")
    )

    def mean_confidence_in_the_gold(model):
        lists = zip(morph.nbest(model, tiny.words, 4), tiny.test, strict=True)
        return np.mean([sum(a.confidence for a in found if a.morphs == gold.morphs) for found, gold in lists])

    assert (
        mean_confidence_in_the_gold(morph.load(tmp_path))
        > mean_confidence_in_the_gold(tiny.model("tagger")) + 0.02
    )


def test_it_does_not_matter_whether_a_new_word_was_among_the_unanalysed(tiny):
    stems = {max(analysis.morphs, key=len) for analysis in tiny.train}
    word = next(a.word for a in tiny.test if len(a.morphs) > 1)

    def lists(unanalysed):
        corpus = morph.Corpus(tiny.train, dict.fromkeys(unanalysed, 1))
        return morph.nbest(
            morph.train(corpus, tiny.config(), network_from=tiny.workdir("tagger")), [word], 4
        )[0]

    listed, unlisted = lists([*stems, word]), lists(stems)
    assert [a.morphs for a in listed] == [a.morphs for a in unlisted]
    assert np.allclose([a.confidence for a in listed], [a.confidence for a in unlisted], atol=0.01)


def test_the_size_of_the_ensemble_changes_neither_the_reranker_nor_the_first_member(tiny):
    two = tiny.model("tagger")
    for size in (1, 5):
        other = morph.train(tiny.train, tiny.config(ensemble=size))
        assert np.array_equal(*(model.segmenter.proposer.reranker.weights for model in (two, other)))
        assert other.scores == two.scores
        for ours, theirs in zip(*(jax.tree.leaves(morph.networks(m)[1]) for m in (other, two)), strict=True):
            assert (len(ours), np.array_equal(ours[0], theirs[0])) == (size, True)


def test_every_word_is_held_out_whatever_the_folds(tiny):
    model = morph.train(tiny.train, tiny.config(folds=5, epochs=1))
    assert model.scores["held_out_words"] == len({analysis.word for analysis in tiny.train})


def test_sizes_that_are_not_given_follow_the_corpus_or_the_run_that_goes_on():
    def sizes(config, words, *earlier):
        sized = config.sized(words, *earlier)
        return sized.ensemble, sized.hidden

    default, released = morph.TrainConfig(), {"ensemble": 4, "hidden": 96, "dropout": 0.25}
    assert (sizes(default, 5000), sizes(default, 5001)) == ((4, 96), (2, 64))
    assert sizes(morph.TrainConfig(hidden=96), 5001) == (2, 96)
    assert sizes(default, 5001, released) == (4, 96)
    assert sizes(default, 5001, released | {"ensemble": 8}) == (2, 96)
    assert sizes(default, 5001, released | {"hidden": 16}) == (4, 64)  # and so that run is refused


def test_a_run_with_the_sizes_for_few_words_resumes_and_lends_whatever_its_corpus(tiny, monkeypatch):
    given = tiny.model("tagger").config
    own = {name: getattr(given, name) for name in ("ensemble", "hidden", "dropout")}
    method = dataclasses.replace(given.method, sizes=lambda words: own | {"hidden": 5} if words else own)
    monkeypatch.setitem(methods.TRAINED, "tagger", method)
    for earlier in ("workdir", "network_from"):
        config = tiny.config(ensemble=None, hidden=None)
        assert morph.train(tiny.train, config, **{earlier: tiny.workdir("tagger")}).config == given


def test_a_fitted_margin_is_stored_and_drops_only_the_analyses_behind_it(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "FEW_WORDS", 0)
    monkeypatch.setattr(learning, "_LEAST_MARGIN", 2.0)
    monkeypatch.setattr(learning, "_GIVEN_UP", 0.5)
    morph.train(tiny.train, tiny.config(), network_from=tiny.workdir("tagger"), workdir=tmp_path)
    short, whole = (
        morph.nbest(model, tiny.words, 50, beam=4) for model in (morph.load(tmp_path), tiny.model("tagger"))
    )
    assert sum(map(len, short)) < sum(map(len, whole))
    for kept, every in zip(short, whole, strict=True):
        best = max(a.scores["network"] for a in every)
        assert {a.morphs for a in every if a.scores["network"] > best - 2} <= {a.morphs for a in kept}
        assert min(a.scores["network"] for a in kept) > best - 2


def test_the_margin_reaches_all_but_the_rarest_of_the_rerankers_right_choices():
    behind = np.linspace(0, 6.5, 10_000)
    components = np.column_stack(
        [np.column_stack([0 * behind, -behind]).ravel(), np.tile([0, 1], len(behind))]
    )
    words = list(map(str, range(len(behind))))
    found = Candidates(words, np.arange(len(behind)).repeat(2), [("a",), ("b",)] * len(behind), components)
    gold = {word: {("b" if gap < 6 else "a",): 1} for word, gap in zip(words, behind, strict=True)}
    assert learning._margin(found, gold) == pytest.approx(6, abs=0.01)

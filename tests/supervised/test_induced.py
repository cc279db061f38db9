import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morph
from morph import Analysis, UserError
from morph.adaptor import induction
from morph.adaptor.sampler.spans import Text, with_edges
from morph.adaptor.tailoring.describing import Sampled
from morph.checkpointer import Checkpointer
from morph.data.alphabet import Alphabet, letters
from morph.data.hashing import Strings
from morph.data.sample import generated_sample
from morph.supervised import training_data
from morph.supervised.tagger import features, induced, inducing, repairs, reranker
from morph.supervised.tagger.edges import WordEdges
from morph.supervised.training_data import TrainingData

SURFACE = {a.word: a.morphs for a in generated_sample(900) if "".join(a.morphs) == a.word}


@pytest.fixture
def sampled_lists(monkeypatch):
    """Stands in for the grammars, with ones that know the right cuts. Gives the lists that they sampled."""
    lists = []

    def pooled(data, config, checkpointer, stage):
        if not checkpointer.restore(stage):
            lists.append(data.words)
            checkpointer.save(stage, 1, {}, last=True)
        spellings = with_edges([letters(word) for word in data.words])
        text = Text.of(spellings, alphabet := Alphabet.of(spellings))
        evidence = np.zeros((4, len(text.letters)), np.float16)
        for word, start in zip(data.words, text.start, strict=True):
            evidence[0, [start + 1 + cut for cut in induced.cuts_in(SURFACE.get(word, ()))]] = 1
        return Sampled(data.words, np.ones(len(data.words)), alphabet, text, evidence), {}

    monkeypatch.setattr(induction, "pooled", pooled)
    return lists


@given(st.lists(st.floats(0.001, 0.999), max_size=5))
def test_the_likeliest_cuts_join_the_candidates_with_their_odds(chances):
    word = "abcdef"[: len(chances) + 1]
    found = induced.joined(word, {(word,): (-0.5, repairs.PROPOSED)}, induced.cut_odds(word, chances, 0.5))

    def log_chance(morphs):
        starts = {morph[0] for morph in morphs}
        return sum(math.log(p if x in starts else 1 - p) for x, p in zip(word[1:], chances, strict=True))

    assert found[word,] == (-0.5, repairs.PROPOSED, 0)
    for morphs, (_, _, odds) in found.items():
        assert odds == pytest.approx(log_chance(morphs) - log_chance((word,)), abs=1e-6)
    assert max(map(log_chance, found)) == pytest.approx(sum(math.log(max(p, 1 - p)) for p in chances))


@pytest.mark.parametrize("odds", [None, {2: 3.0, 4: -3.0}], ids=["another script", "a combining mark"])
def test_the_networks_judge_the_cuts_that_induction_cannot(odds):
    def best(chance):
        found = {("किताब", "ें"): chance, ("किताबें",): 1 - chance}
        joined = induced.joined("किताबें", {m: (math.log(p), repairs.PROPOSED) for m, p in found.items()}, odds)
        return list(induced.cuts_in(max(joined, key=lambda morphs: joined[morphs][2])))

    assert (best(0.8), best(0.2)) == (([2, 5], [2]) if odds else ([5], []))


@given(st.sets(st.text("ab", min_size=1, max_size=7), min_size=1), st.text("ab", min_size=6, max_size=6))
def test_edges_are_counted_over_the_list(words, word):
    words = sorted(words - {word})
    found = WordEdges(words).at(Strings.of([word]), np.array([3]))
    for name, string, test in [("starts3", word[3:], str.startswith), ("ends3", word[:3], str.endswith)]:
        uses = sum(each.startswith(string, place) for each in words for place in range(7))
        at_edge = sum(test(each, string) for each in words)
        assert found[name] == pytest.approx(math.log((10 * at_edge + 2) / (uses + 2)))
    assert found["starts5"] == found["ends5"] == 0


def test_only_few_surface_analyses_with_a_list_of_other_words_are_induced():
    def gains(analyses, words):
        return training_data.gains_by_induction(TrainingData(analyses, (), dict.fromkeys(words, 2)))

    surface = list(itertools.starmap(Analysis, SURFACE.items()))
    assert gains(surface[:10], SURFACE)
    assert not gains(surface[:10], list(SURFACE)[:50])
    assert not gains(surface, SURFACE)
    assert not gains(generated_sample(100), SURFACE)
    assert not gains([Analysis(f"{n}s", (str(n), "s")) for n in range(8000)], SURFACE)


def test_ten_words_do_not_move_the_reranker_far_from_induction():
    measures = np.tile(np.eye(len(names := features.measures_of(features.WITH_INDUCTION)))[:2], (10, 1))
    part = features.CandidateFeatures(
        measures, np.zeros((1, 0), int), np.zeros((1, 20), int), np.zeros(0, int)
    )
    owners, right = np.arange(20) // 2, np.arange(20) % 2 == 0
    [weights] = reranker.fit(features.WITH_INDUCTION, [part], owners, right, [np.ones(20, bool)])
    assert weights[: len(names)] == pytest.approx([float(name == "cuts") for name in names], abs=0.01)


def test_the_commonest_words_are_sampled(sampled_lists, monkeypatch):
    monkeypatch.setattr(inducing, "MOST_SAMPLED", 2)
    ranks = {"a" * 200: 8, "ice cream": 8, "own": training_data.IN_DATA, "rare": 2, "some": 3, "the": 8}
    inducing.sample(ranks, morph.InduceConfig(), Checkpointer())
    assert sampled_lists == [["the", "some"]]


def test_a_word_is_not_judged_by_its_own_analysis_even_in_another_script(sampled_lists):
    others = [Analysis(word, SURFACE[word]) for word in list(SURFACE)[:9]]

    def odds(*morphs):
        data = TrainingData([*others, Analysis("किताबें", morphs)], (), dict.fromkeys([*SURFACE, "किताब"], 2))
        return inducing.learn(data, 0, Checkpointer()).held_out

    one, other = odds("किताब", "ें"), odds("कि", "ताबें")
    assert list(one["किताबें"]) == [2, 4]
    assert one["किताबें"] == pytest.approx(other["किताबें"], abs=1e-3)
    assert one[others[0].word] != pytest.approx(other[others[0].word], abs=1e-3)


def test_induction_helps_is_kept_and_resumes(tiny, sampled_lists, monkeypatch, tmp_path):
    monkeypatch.setattr(training_data, "is_surface", lambda analyses: True)  # to share the tiny networks
    given = {"word_list": list(SURFACE), "workdir": tmp_path, "network_from": tiny.workdir("tagger")}
    model, words = morph.train(tiny.train, tiny.config(), **given), [w for w in tiny.words if w in SURFACE]

    def sureness(model):
        return np.mean([a.confidence * (a.morphs == SURFACE[a.word]) for a in morph.segment(model, words)])

    assert sureness(morph.load(tmp_path)) == pytest.approx(sureness(model))
    assert sureness(model) > sureness(tiny.model("tagger")) + 0.02
    assert [a[1:3] for a in morph.segment(model, ["книги"])] == [(("книги",), 0)]
    with pytest.raises(UserError, match="no finished networks"):
        morph.train(tiny.train, tiny.config(), network_from=tmp_path)
    (tmp_path / "model.safetensors").unlink()
    assert morph.train(tiny.train, tiny.config(), **given).scores == model.scores
    assert len(sampled_lists) == 1

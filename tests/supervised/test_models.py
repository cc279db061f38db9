import dataclasses
import itertools

import jax
import numpy as np
import pytest

import morph
from morph.data.alignment import align
from morph.data.batches import padded
from morph.ngram import kneser_ney
from morph.ngram.sentences import LanguageModel
from morph.supervised import candidates, epoch
from morph.supervised.smt import decoder, phrases
from morph.supervised.smt import learning as smt
from morph.supervised.tagger import network, packed

every_model = pytest.mark.parametrize("kind", ["tagger", "ced_lm", "smt"])


def member(stacked, index):
    return {"params": {name: leaf[index] for name, leaf in stacked["params"].items()}}


@pytest.mark.parametrize(("kind", "least"), [("tagger", 0.75), ("smt", 0.6), ("ced_lm", 0.2)])
def test_it_learns_to_segment_new_words(tiny, kind, least):
    assert morph.evaluate(tiny.test, morph.segment(tiny.model(kind), tiny.words))["accuracy"] >= least


@every_model
def test_a_saved_model_gives_the_same_lists(tiny, kind):
    lists = morph.nbest(tiny.model(kind), tiny.words, 3)
    assert morph.nbest(morph.load(tiny.workdir(kind)), tiny.words, 3) == lists
    for analyses in lists:
        confidences = [analysis.confidence for analysis in analyses]
        assert confidences == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1
        assert len({analysis.morphs for analysis in analyses}) == len(analyses)


@every_model
def test_a_word_is_analysed_alike_in_any_company(tiny, kind):
    together = morph.segment(tiny.model(kind), tiny.words)
    for expected in together[:6]:
        [alone] = morph.segment(tiny.model(kind), [expected.word])
        assert (alone.morphs, alone.confidence) == (expected.morphs, pytest.approx(expected.confidence))


@every_model
def test_no_word_or_unseen_letter_is_lost(tiny, kind):
    words = [
        "wałked",
        "cleañing",
        "привет",
        "x{}s",
        "e\u0331rs",
        "a",
        "",
        "walk" * 40,
        *["walk" * 32] * (kind != "ced_lm"),
    ]
    for word, analyses in zip(words, morph.nbest(tiny.model(kind), words, 4), strict=True):
        for analysis in analyses:
            written = "".join(analysis.morphs)
            assert analysis.word == word
            assert [c for c in written if not "a" <= c <= "z"] == [c for c in word if not "a" <= c <= "z"]
            assert len(written) >= len(word) - 1


def test_saving_never_replaces_a_model(tiny):
    with pytest.raises(morph.UserError, match="already holds a model"):
        morph.save(tiny.model("tagger"), tiny.workdir("tagger"))


@pytest.mark.parametrize("length_term", ["morpheme", "word"])
def test_the_search_scores_of_ced_lm_equal_those_computed_apart(tiny, length_term):
    config = tiny.config("ced_lm", length_term=length_term)
    ensemble = dataclasses.replace(tiny.model("ced_lm").segmenter.proposer, config=config)
    found = ensemble.propose(tiny.words[:3], np.array([1, 0.5, 0.5]), 4)
    pairs = [(found.words[owner], morphs) for owner, morphs in zip(found.owners, found.morphs, strict=True)]
    examples, score = ensemble.examples(pairs), jax.jit(epoch.word_scores, static_argnums=0)
    each = [score(ensemble.network, member(ensemble.members, i), examples)[0] for i in (0, 1)]
    lm = LanguageModel(ensemble.ngrams).score(found.morphs)
    letters = kneser_ney.estimate(known := ensemble.ngrams.vocabulary, 3)
    new = [[morph for morph in morphs if morph not in known] for morphs in found.morphs]
    lm += [LanguageModel(letters).score(morphs).sum() for morphs in new]
    assert any(new)
    measured = [(word, morphs if length_term == "morpheme" else ["".join(morphs)]) for word, morphs in pairs]
    length = [-sum(abs(len(part) / len(word) - 1) for part in parts) for word, parts in measured]
    assert np.allclose(found.components, np.column_stack([np.mean(each, axis=0), lm, length]), atol=1e-3)


def test_members_differ_under_identity_initialisation(tiny):
    model = tiny.model("ced_lm")
    first, second = model.segmenter.proposer.members["params"]["output"]
    assert model.config.init == "identity"
    assert np.abs(first - second).mean() > 0.1 * np.abs(first).mean()


def test_the_taggers_search_finds_the_labels_likelihood_whatever_the_padding(tiny):
    networks = tiny.model("tagger").segmenter.proposer.networks
    alone = {"params": {name: leaf[:1] for name, leaf in networks.members["params"].items()}}
    source, length = padded([networks.source("hoping")], (1, 9))
    found = jax.jit(network.decode)(
        (source, length), alone, networks.edits.keeps, network.Search(networks.network, 4)
    )
    labels = found.symbols[0, 0, :7]
    log_probs = jax.jit(networks.network.apply)(member(alone, 0), source[0, :7], 7, labels)
    # The search leaves out the label that stands for rare ones.
    expected = (log_probs[np.arange(7), labels] - np.log1p(-np.exp(log_probs[:, 0]))).sum()
    assert np.allclose(found.score[0, 0], expected, atol=1e-4)


@pytest.mark.parametrize("width", [1, 4])
def test_words_laid_end_to_end_get_the_lists_that_the_general_search_finds(tiny, width):
    networks = tiny.model("tagger").segmenter.proposer.networks
    words = [*tiny.words, "wałked", *"abcdefghij"] * 12  # more than a batch has room for
    sources = list(map(networks.source, words))
    shared = networks.members, networks.edits.keeps, network.Search(networks.network, width)
    expected = dict(candidates.search(network.decode, sources, 4, *shared))
    for found in packed.search(sources, *shared):
        rows = [(index, *each) for index in found.words for each in expected.pop(index)]
        assert [found.words[owner] for owner in found.owners] == [index for index, *_ in rows]
        assert found.labels.tolist() == [
            x for index, labels, _ in rows for x in labels[: len(sources[index])]
        ]
        assert np.allclose(found.log_probs, [score for *_, [score] in rows], atol=1e-4)
    assert not expected


def test_smt_finds_what_trying_every_link_and_every_division_finds():
    pairs = [
        ("abs", ("ab", "s")),
        ("bas", ("bas",)),
        ("aab", ("ae", "ab")),
        ("bs", ("b", "s")),
        ("sb", ("s",)),
    ]
    aligned = {tuple(zip(" " + w, map(tuple, align(w, m)), strict=True)): 1 for w, m in pairs}
    table, lm = phrases.phrase_table(aligned), kneser_ney.estimate([list(" ".join(m)) for _, m in pairs], 3)
    weights = np.array([1, 0.5, 0.3, 0.6, 0.2, 0.1, -0.4], np.float32)

    def best_division(links):
        firsts = [links[:end] for end in range(1, len(links) + 1) if links[:end] in table]
        return max((weights[2:] @ [*table[p], 1] + best_division(links[len(p) :]) for p in firsts), default=0)

    def score(links):
        written = [letter for _, letters in links for letter in letters]
        return LanguageModel(lm).score([written])[0] + 0.5 * len(written) + best_division(links)

    options = [{link for links in aligned for link in links if link[0] == letter} for letter in " absa"]
    translator = smt.translator(script := smt.Script.of(pairs), aligned, lm)
    source = padded([[1, *script.encode("absa")]], (1, 6))
    found = jax.jit(decoder.decode)(source, translator.tables, weights, decoder.PhraseSearch(40))
    expected = sorted(map(score, itertools.product(*options)), reverse=True)
    assert np.allclose(found.score[0, : len(expected)], expected, atol=1e-4)
    assert np.allclose(found.components[0, : len(expected), 1:] @ weights, expected, atol=1e-4)


def test_phrase_scores_are_relative_frequencies():
    plain, cut = ("a", ("a",)), ("a", ("a", " "))
    table = phrases.phrase_table({(plain,): 3, (cut,): 1, (("e", ("a",)),): 1})
    assert np.exp(table[plain,]) == pytest.approx([3 / 4, 3 / 4, 1, 4 / 5])

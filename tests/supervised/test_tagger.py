import jax
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import morph
from morph.supervised.tagger import repairs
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

import pytest

import morph
from morph import Analysis
from morph.supervised import loop


@pytest.mark.parametrize(("regime", "morphs"), [("types", ("mop", "a")), ("tokens", ("mopa",))])
def test_a_frequent_word_outweighs_several_rare_ones_only_as_tokens(regime, morphs):
    rare = [Analysis(f"{stem}a", (stem, "a")) for stem in ("kop", "lop", "top", "sop")]
    train = [*rare, *[Analysis("ropa", ("ropa",))] * 100, Analysis("m", ("m",))]
    config = morph.TrainConfig(model="smt", regime=regime, lm_order=2, beam=4)
    model = morph.train(train, config, dev=[Analysis("m", ("m",))])
    assert morph.segment(model, ["mopa"])[0].morphs == morphs


@pytest.mark.parametrize(("types", "epochs"), [(800, 25), (100, 200), (790, 25), (30_000, 1)])
def test_the_comparative_setting_makes_at_least_the_updates_asked_for(types, epochs):
    assert loop.epochs_for(morph.TrainConfig(model="ced", updates=1000, batch=20), types) == epochs


def test_smt_without_a_language_model_scores_none(tiny):
    model = morph.train(tiny.train, tiny.config("smt", lm_order=0), dev=tiny.test)
    assert {analysis.scores["lm"] for analysis in morph.segment(model, tiny.words)} == {0}
    assert model.scores["held_out_accuracy"] > 0.4

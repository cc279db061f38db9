import jax
import numpy as np
import pytest

import morph


@pytest.mark.parametrize("kind", ["tagger", "ced_lm"])
def test_new_parameters_are_used_and_saved(tiny, kind, tmp_path):
    model = morph.load(tiny.workdir(kind))
    _, params = morph.networks(model)
    found = morph.segment(model, tiny.words)
    assert morph.segment(morph.with_params(model, params), tiny.words) == found
    halved = morph.with_params(model, jax.tree.map(lambda leaf: leaf / 2, params))
    morph.save(halved, tmp_path / "halved.safetensors")
    loaded = morph.segment(morph.load(tmp_path / "halved.safetensors"), tiny.words)
    assert loaded == morph.segment(halved, tiny.words) != found


def test_parameters_may_have_other_members_but_no_other_shapes(tiny):
    _, params = morph.networks(model := tiny.model("tagger"))
    assert morph.with_params(model, jax.tree.map(lambda leaf: leaf[:1], params)).config.ensemble == 1
    for wrong in (jax.tree.map(lambda leaf: leaf[0], params), params["params"], np.ones(2)):
        with pytest.raises(morph.UserError, match="members on axis 0"):
            morph.with_params(model, wrong)


def test_a_model_without_networks_says_so(tiny):
    with pytest.raises(morph.UserError, match="no networks"):
        morph.networks(tiny.model("smt"))


def test_a_saved_model_has_no_stale_accuracy_and_is_not_trained_over(tiny, tmp_path):
    model = tiny.model("tagger")
    morph.save(morph.with_params(model, morph.networks(model)[1]), tmp_path)
    assert set(morph.load(tmp_path).scores) == {"network_weight", "reranker_weight"}
    before = {name: (tmp_path / name).read_bytes() for name in ("model.safetensors", "run.json")}
    with pytest.raises(morph.UserError, match="no checkpoints to go on from"):
        morph.train(tiny.train, tiny.config(epochs=13), workdir=tmp_path)
    assert {name: (tmp_path / name).read_bytes() for name in before} == before

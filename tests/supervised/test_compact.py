import dataclasses
import functools
import itertools
import json

import jax
import numpy as np
import pytest
import safetensors.numpy

import morph
from morph.data.batches import padded
from morph.supervised import epoch, loop, screen
from morph.supervised.layers import Extent
from morph.supervised.roles import Roles
from morph.supervised.tagger import compact, convolutions, network
from morph.supervised.tagger.known import KnownMorphemes
from morph.supervised.tagger.networks import Networks

SMALL = {"ensemble": 1, "ngram_rows": 512, "hidden": 24, "optimizer": "muon", "keep_words": False}


@pytest.fixture(scope="module")
def small(tiny):
    return morph.train(tiny.train, tiny.config("compact", **SMALL))


def test_it_learns_and_its_file_gives_the_same_lists_with_no_table_of_analyses(small, tiny, tmp_path):
    assert morph.evaluate(tiny.test, morph.segment(small, tiny.words))["accuracy"] >= 0.65
    morph.save(small, path := tmp_path / "small.safetensors")
    lists = morph.nbest(small, tiny.words, 3)
    assert morph.nbest(morph.load(path), tiny.words, 3) == lists
    assert [found[0] for found in lists] == morph.segment(small, tiny.words)
    for found in lists:
        sure = [each.confidence for each in found]
        assert sure == sorted(sure, reverse=True) and sum(sure) <= 1 + 1e-9
    stored = json.dumps(json.loads(safetensors.numpy.load_file(path)["json"].tobytes())["segmenter"])
    assert not any(" ".join(a.morphs) in stored for a in tiny.train if a.morphs[1:])


def test_the_network_runs_in_a_callers_jit_from_ids_to_cuts(small, tiny):
    (module, members), codec = morph.networks(small), morph.codec(small)

    @jax.jit
    def cuts(words):
        labels = network.decode(words, members, codec.edits.keeps, network.Search(module, 1)).symbols[:, 0]
        return jax.numpy.asarray(codec.edits.cuts)[labels]

    found = cuts(padded([codec.source(word) for word in tiny.words], (len(tiny.words), 20)))
    inside = [own[1 : len(word)].sum() for own, word in zip(np.asarray(found), tiny.words, strict=True)]
    assert (
        np.mean(np.equal(inside, [len(a.morphs) - 1 for a in morph.segment(small, tiny.words, beam=1)]))
        > 0.95
    )


def test_going_on_learns_a_new_convention_with_a_new_letter_and_edit(small, tiny, tmp_path):
    def marked(analyses):
        return [(a.word, (*a.morphs[:-1], "ð")) for a in analyses if a.morphs[-1] == "ed"]

    examples = [*marked(tiny.train), *(a for a in tiny.train[:60] if a.morphs[-1] != "ed"), ("wałk", "wałk")]
    config = morph.TrainConfig(learning_rate=0.02, batch=8)
    morph.train(examples, config, start_from=small, workdir=tmp_path)
    adapted, wanted = morph.load(tmp_path), marked(tiny.test)
    found = morph.segment(adapted, [word for word, _ in wanted])
    assert np.mean([a.morphs[-1] == "ð" for a in found]) > 0.7
    assert morph.evaluate(examples, morph.segment(adapted, [each[0] for each in examples]))["accuracy"] == 1
    with pytest.raises(morph.UserError, match="other data"):
        morph.train(examples[1:], config, start_from=small, workdir=tmp_path)


def test_a_full_tagger_that_goes_on_keeps_its_words(tiny):
    adapted = morph.train(tiny.test, morph.TrainConfig(epochs=1), start_from=tiny.workdir("tagger"))
    both = tiny.train + tiny.test
    assert morph.evaluate(both, morph.segment(adapted, [a.word for a in both]))["accuracy"] == 1


def test_going_on_refuses_what_it_cannot_change(small, tiny):
    with pytest.raises(morph.UserError, match="drop --hidden"):
        morph.train(tiny.test, morph.TrainConfig(hidden=7), start_from=small)
    with pytest.raises(morph.UserError, match="needs a tagger"):
        morph.train(tiny.test, start_from=dataclasses.replace(small, segmenter=object()))


def test_two_ngrams_of_a_kind_share_a_hash_only_if_they_are_the_same():
    words = np.random.default_rng(0).integers(0, 3, (30, 10))
    lengths = np.arange(30) % 10 + 1
    before, after = np.tile(np.arange(10), 30), np.maximum(lengths[:, None] - 1 - np.arange(10), -1).ravel()
    found = jax.jit(convolutions.ngram_hashes)(words.ravel(), Extent(before, after))
    hashes, sizes = (each.reshape(30, 10, -1) for each in found)
    pairs = set()
    for word, length, own, size in zip(words.tolist(), lengths, hashes.tolist(), sizes.tolist(), strict=True):
        for place in range(length):
            for kind, (before, after) in enumerate(convolutions._REACH):
                ngram = [*word[:length], "end"][max(0, place - before) : place + after + 1]
                assert size[place][kind] == len(ngram)
                pairs.add(((kind, *ngram), own[place][kind]))
    assert len(pairs) == len(dict(pairs)) == len({(kind, own) for (kind, *_), own in pairs})


def test_known_morphemes_are_counted_as_sets_would():
    rng = np.random.default_rng(0)
    old, new = ([tuple(f"m{x}" for x in rng.integers(0, 90, n % 3 + 1)) for n in range(60)] for _ in range(2))
    morphs = {"", *itertools.chain(*old)}
    pairs = {pair for each in old for pair in itertools.pairwise(("", *each, ""))}
    found = KnownMorphemes.of(old[:30]).also(old[30:]).features(old + new)
    for each, row in zip(old + new, found.tolist(), strict=True):
        unseen = [one for one in each if one not in morphs]
        apart = [pair for pair in itertools.pairwise(("", *each, "")) if pair not in pairs]
        assert row == [
            len(each),
            len(unseen),
            len("".join(unseen)),
            len(apart),
            sum(map(morphs.issuperset, apart)),
        ]


def test_rounding_is_close_and_final():
    table = np.random.default_rng(0).normal(size=(1, 500, 8)).astype(np.float32)
    once = compact.rounded({"params": {"ngram_table": table}})
    found = once["params"]["ngram_table"]
    assert np.square(found - table).mean() < 0.011  # the best 16 levels for a normal distribution give .0095
    assert np.array_equal(compact.rounded(once)["params"]["ngram_table"], found)


def test_an_accelerators_uniform_steps_learn_what_a_cpus_do(tiny, monkeypatch):
    monkeypatch.setattr(loop, "_BUCKET_PRICE", 100)
    config = tiny.config(encoder="convolutions", embedding=4, hidden=4, dropout=0.25)
    monkeypatch.setattr(loop, "_MOST_BUCKETS", 2)
    monkeypatch.setattr(convolutions, "_DILATIONS", (2,))
    blank, examples = Networks.blank(config, [a[:2] for a in tiny.train])
    plan = loop.prepare(blank.network, examples, config)
    assert len(plan.recipe.widths) > 1
    members, pools = loop.start(plan, 1).members, [np.arange(120)]
    plans = [
        plan._replace(recipe=epoch.Recipe(**vars(plan.recipe) | {"uniform": on})) for on in (False, True)
    ]
    ([one], _), ([other], _) = (loop._epoch(each, members, pools, 0) for each in plans)
    assert all(
        jax.tree.leaves(jax.tree.map(functools.partial(np.allclose, atol=2e-3), one.params, other.params))
    )


def test_the_screens_confidence_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    odds = rng.normal(1, 2, 20_000)
    right = rng.random(len(odds)) < 1 / (1 + np.exp(-0.6 * odds + 0.5))
    assert screen.fit(0, -np.logaddexp(0, -odds), right)[1:] == pytest.approx((0.6, -0.5), abs=0.05)


def test_roles_of_the_commonest_morphs_still_tag_the_rest():
    stems = [f"stem{number}" for number in range(50)]
    seen = [morph.Analysis("", ("un", stem, "s"), roles=("prefix", "stem", "suffix")) for stem in stems]
    seen += [morph.Analysis("", (stem, stems[0]), roles=("stem", "stem")) for stem in stems]
    roles = Roles.of(seen).of_commonest(4)
    assert "stem40" not in roles.spells["stem"]
    assert roles.tag([("un", "stem40"), ("new", "s")]) == [("prefix", "stem"), ("stem", "suffix")]


def test_derivations_are_learned_first_and_never_taken_for_the_users_analyses(tiny, tmp_path):
    shallow = [morph.Analysis("unquizzed", ("un", "quizzed"), roles=("prefix", "stem"))]
    data = [*tiny.train, morph.Analysis("quizzed", ("quiz", "ed"))]
    model = morph.train(data, tiny.config(epochs=1), derivations=shallow, workdir=tmp_path)
    stages = [json.loads(line)["stage"] for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert stages[:3] == ["pretraining", "pretraining", "network"]
    assert "unquizzed" not in model.segmenter.seen.counts

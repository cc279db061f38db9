import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import morph
from morph.tokenizing import Tokenizer

TRICKY = [
    "Unhappiness",
    "WALKED",
    " ",
    "\n",
    "\0",
    "İ",
    "ΑΣ",
    "ẞ",
    "e\u0301",
    "\u0958",
    "\u1100\u1161",
    "\ud83d",
    "ing",
]
texts = st.lists(st.sampled_from(TRICKY) | st.text()).map("".join)


@pytest.fixture(scope="module")
def tokenizer(make_model):
    return morph.tokenizer(make_model(canonical=True), 400)


@settings(max_examples=300)
@given(texts)
@example("a" * 100_000)
def test_any_text_comes_back(tokenizer, text):
    assert tokenizer.decode(tokenizer.encode(text)) == text


@given(st.lists(texts, max_size=4))
def test_a_batch_is_its_rows_padded(tokenizer, batch):
    ids, mask = tokenizer.encode(batch)
    assert [row[keep].tolist() for row, keep in zip(ids, mask, strict=True)] == [
        tokenizer.encode(text).ids.tolist() for text in batch
    ]
    assert tokenizer.decode(ids) == batch
    assert ids.dtype == np.int32 and ids.max(initial=0) < tokenizer.vocab_size <= 400


def test_pieces_are_surface_morphs_and_the_rest_is_bytes(tokenizer):
    assert tokenizer.tokens("Unhappiness, replayings") == [
        "Un",
        "happi",
        "ness",
        ",",
        " re",
        "play",
        "ing",
        "s",
    ]
    assert tokenizer.encode("猫").ids.tolist() == [byte + 1 for byte in "猫".encode()]


def test_new_stems_are_cut_by_analogy(make_model):
    stems = map("".join, itertools.product("cdgmpt", "aeiou", ("lk", "mp", "st")))
    words = [form.format(stem) for stem in stems for form in ("{}", "un{}", "{}ing")]
    tokenizer = morph.tokenizer(make_model(words=words), 300)
    assert tokenizer.morphs("Unblorfing") == ("Un", "blorf", "ing")


def test_given_words_get_the_models_cuts_and_the_commonest_pieces(make_model):
    model, counts = make_model(), {"blorfed": 1000, "bed": 900, "uncles": 5, "sing": 1}
    tokenizer = morph.tokenizer(model, 260, counts)
    assert set(tokenizer.pieces) == {" blorf", "ed", " bed"}
    assert list(map(tokenizer.morphs, counts)) == [a.morphs for a in morph.segment(model, counts)]


def test_bytes_alone_and_a_model_that_never_cuts(make_model):
    assert morph.tokenizer(make_model(words=["a", "home"]), 257).tokens("a home") == list("a home")


def test_a_fixed_length_pads_and_never_truncates(tokenizer):
    assert tokenizer.encode(["walked"], length=4).mask.tolist() == [[True, True, False, False]]
    with pytest.raises(morph.UserError, match="2 tokens"):
        tokenizer.encode("walked", length=1)


def test_generated_ids_decode_and_foreign_ones_are_refused(tokenizer):
    assert tokenizer.decode(tokenizer.encode("a猫").ids[:-1]) == "a\ufffd"
    with pytest.raises(morph.UserError, match="ids go from"):
        tokenizer.decode([-1])


@given(st.lists(texts, max_size=4), st.sampled_from([list, tuple, np.array]))
def test_ragged_rows_decode_without_ignored_labels_and_the_users_own_ids(tokenizer, batch, kind):
    own = tokenizer.vocab_size
    rows = [kind([-100, own, *tokenizer.encode(text).ids, own + 7, -100]) for text in batch]
    assert tokenizer.decode(rows) == (batch or "")


def test_saved_ids_are_the_same(tokenizer, tmp_path):
    tokenizer.save(tmp_path / "a.json")
    assert Tokenizer.load(tmp_path / "a.json") == tokenizer
    (tmp_path / "a.json").write_text("[]")
    with pytest.raises(morph.UserError, match="not a tokenizer"):
        Tokenizer.load(tmp_path / "a.json")


def test_a_worker_gets_the_same_ids_without_jax(tokenizer):
    expected = tokenizer.encode("Unkindly blorfed").ids.tolist()
    worker = (
        "import pickle, sys; tokenizer = pickle.load(sys.stdin.buffer);"
        "print(tokenizer.encode('Unkindly blorfed').ids.tolist(), 'jax' in sys.modules, end='')"
    )
    result = subprocess.run(
        [sys.executable, "-c", worker], input=pickle.dumps(tokenizer), capture_output=True
    )
    assert result.stdout.decode() == f"{expected} False", result.stderr

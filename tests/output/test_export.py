import itertools
import math

import numpy as np
import pytest
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st

import morph
from morph.data.words import WordDefinition
from morph.tokenizing import pipeline, scores

STEMS = list(map("".join, itertools.product("cdgmpt", "aeiou", ("lk", "mp", "ft"))))
SHAPES = [("", "{}"), ("un", "{}"), ("{}", "ing"), ("{}", "ing", "s"), ("re", "{}", "ed"), ("{}", "ly")]
MORPHS = [[part.format(stem) for part in shape if part] for stem in STEMS for shape in SHAPES]
UNSEEN = [morphs for morphs in MORPHS[::7] if morphs[0] in STEMS and len(morphs) > 1]
LISTED = ["".join(morphs) for morphs in MORPHS if morphs not in UNSEEN]
TEXT = ["So " + " ".join(LISTED) + ".\n", *["The happiness of walkings is (no) unhappiness!\n"] * 3]
TRICKY = [
    *pipeline.SPECIAL.values(),
    *("<0x41>", "<", "</", ">", pipeline.END, "▁", "Ġ", " ", "  ", "\r\n", "\0", "\ufeff", "\ufffd", "\xad"),
    *(
        "İ",
        "ı",
        "I",
        "ΑΣ",
        "ẞ",
        "e\u0301",
        "\u1100\u1161",
        "猫",
        "🐈",
        "a",
        "3",
        "'",
        ":",
        " .",
        " n't",
        "ing",
    ),
]
texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4)).map("".join)


@pytest.fixture(scope="module")
def folder(make_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer")
    morph.export_tokenizer(make_model(canonical=True), TEXT, 700, path)
    return path


@pytest.fixture(scope="module")
def library(folder):
    return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def auto(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        from transformers import AutoTokenizer

        yield lambda **options: AutoTokenizer.from_pretrained(folder, **options)


@pytest.fixture(scope="module")
def opened(auto):
    return auto()


@settings(max_examples=150)
@given(texts)
@example("a" * 20_000 + " " * 20_000 + "a'" * 20_000)
def test_any_text_comes_back_from_both_libraries(library, opened, text):
    ids = library.encode(text).ids
    assert opened(text).input_ids == ids and not set(ids) & set(opened.all_special_ids)
    assert library.decode(ids) == opened.decode(ids) == opened.decode(ids, skip_special_tokens=True) == text


@settings(max_examples=150)
@given(st.tuples(*[st.text("':3<>/-]\\^" + pipeline.END, max_size=4)] * 3), texts)
def test_text_comes_back_whatever_counts_as_a_letter(letters, text):
    tokenizer = pipeline.assemble(WordDefinition(*letters), {})
    assert tokenizer.decode([1, *tokenizer.encode(text).ids, 2, 0]) == text


def test_a_languages_own_letters_stay_in_its_words():
    chunks = pipeline.count_chunks(WordDefinition(":3", "'", "3"), {"'ka:ti ta3ki3: 1234": 1})
    assert list(chunks) == ["'ka:ti∎", " ta3ki3∎", ":", " 123", "4"]


def test_special_tokens_pad_and_end_a_text_and_are_skipped(library, auto):
    tokenizer, batch = auto(add_bos_token=True, add_eos_token=True), ["a </s>", "The happiness of walkings"]
    encoded = tokenizer(batch, padding="max_length", max_length=12, truncation=True, return_tensors="np")
    ids = encoded["input_ids"]
    assert (encoded["attention_mask"] == (ids != 0)).all() and len(tokenizer) == 700
    assert tokenizer.decode(ids[0]).startswith("<s>a </s></s><pad>")
    assert (
        tokenizer.batch_decode(ids, skip_special_tokens=True) == library.decode_batch(ids.tolist()) == batch
    )


def test_a_users_own_special_token_is_found_and_all_survives_saving(auto, tmp_path):
    tokenizer, text = auto(), "<|user|>İ </s>"
    tokenizer.add_tokens(["<|user|>"], special_tokens=True)
    tokenizer.save_pretrained(tmp_path)
    ids = type(tokenizer).from_pretrained(tmp_path)(text).input_ids
    assert ids[0] == 700 and tokenizer.decode(ids, skip_special_tokens=True) == "İ </s>"


def test_common_words_are_whole_and_unseen_ones_have_the_models_cuts(library):
    assert library.encode("The happiness of walkings").tokens == ["The∎", " happiness∎", " of∎", " walkings∎"]
    assert library.encode(" walkingly").tokens[-2:] == ["ing", "ly∎"]
    for morphs in UNSEEN:
        word = f" {''.join(morphs)}"
        cuts = {end - 1 for _, end in library.encode(word).offsets} - {0}
        assert cuts == set(itertools.accumulate(map(len, morphs))), word


def test_a_canonical_models_morphemes_become_the_words_own_letters(make_model):
    tokenizer = morph.export_tokenizer(make_model(canonical=True), ["unhappiness", "happily"], 300)
    assert tokenizer.encode(" unhappily").tokens == [" un", "happi", "ly∎"]


@settings(max_examples=15)
@given(st.lists(texts, max_size=6), st.integers(261, 330))
def test_the_size_is_exact_if_the_text_allows(make_model, data, size):
    data, model = [*data, "unkindly walkings"], make_model(canonical=True)
    most = morph.export_tokenizer(model, data, 100_000).get_vocab_size()
    tokenizer = morph.export_tokenizer(model, data, size)
    assert sorted(tokenizer.get_vocab().values()) == list(range(min(size, most)))
    assert tokenizer.decode_batch([tokenizer.encode(text).ids for text in data]) == data


def test_a_word_list_stands_for_its_words_as_a_text_has_them(make_model):
    turkish = make_model(words=["ılık", "iki"])
    tokenizer = morph.export_tokenizer(turkish, {"iki": 900, "ılık": 800, "zero": 0}, 300)
    assert tokenizer.encode("İki ılık Ilık iki").tokens == ["İki∎", " ılık∎", " Ilık∎", " iki∎"]


@given(st.integers(1, 6), st.integers(0, 9))
def test_marginals_are_those_of_every_path(length, seed):
    arcs = np.random.default_rng(seed).normal(size=(length + 1, length + 1))
    arcs[np.tril_indices(length + 1)] = -1e4
    expected = np.zeros_like(arcs)
    for cuts in itertools.product([False, True], repeat=length - 1):
        path = list(itertools.pairwise([0, *itertools.compress(range(1, length), cuts), length]))
        for arc in path:
            expected[arc] += math.exp(sum(arcs[each] for each in path))
    np.testing.assert_allclose(scores.marginals(arcs[None])[0], expected / expected[0].sum(), atol=1e-9)


def test_fitting_overrules_scores_that_cut_wrongly():
    initial = {" car": -1.0, "sing∎": -1.0, " cars": -2.0, "ing∎": -2.0}
    for pieces, first in ((initial, " car"), (scores.fit(initial, [[" cars", "ing∎"]] * 20), " cars")):
        assert pipeline.assemble(WordDefinition(), pieces).encode(" carsing").tokens[0] == first


def test_the_command_writes_the_same_folder_and_never_over_one(workdir, folder, morph_command, saved):
    flags = ["tokenizer", workdir, f"--data={saved(''.join(TEXT))}", "--vocab_size=700", "--output=out"]
    assert morph_command(*flags)[0] == 0
    status, _, err = morph_command(*flags[:3], "--vocab_size=300", "--output=out")
    assert status == 2 and "not a new or empty folder" in err
    assert tokenizers.Tokenizer.from_file("out/tokenizer.json").to_str() == (
        tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).to_str()
    )


def test_too_little_text_and_bad_input_are_explained(workdir, morph_command, saved, make_model):
    columns = saved("id\tword\n1\twalked\n2\ttalked\n3\tplays\n")
    flags = ["tokenizer", workdir, f"--data={columns}", "--output=out"]
    status, _, err = morph_command(*flags, f"--vocab_size={len(pipeline.RESERVED) - 1}")
    assert status == 2 and str(len(pipeline.RESERVED)) in err
    status, _, err = morph_command(*flags)
    assert status == 0 and "of the 32000 ids" in err and "--format=text" in err
    with pytest.raises(morph.UserError, match="no words"):
        morph.export_tokenizer(make_model(), ["1 + 2"], 300)
    with pytest.raises(TypeError, match="open the file"):
        morph.export_tokenizer(make_model(), "corpus.txt", 300)

import math
import random
from collections import Counter

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph import UserError
from morph.ngram import arpa, kneser_ney, lookup, trie
from morph.ngram.kneser_ney import STOP, UNSEEN
from morph.ngram.sentences import LanguageModel

corpora = st.lists(st.lists(st.sampled_from("abcde"), max_size=6), min_size=1, max_size=30)


def zipfian(size, seed=0):
    rng = random.Random(seed)
    return [[f"m{int(rng.paretovariate(0.5))}" for _ in range(rng.randint(1, 4))] for _ in range(size)]


def scores(model, sentences):
    return LanguageModel(model).score(sentences)


@given(corpora, st.integers(1, 5), st.lists(st.sampled_from("abcz"), max_size=5))
def test_probabilities_sum_to_one_in_any_context(corpus, order, history):
    model = kneser_ney.estimate(corpus, order)
    lm, ids = lookup.tables(model), model.token_ids()
    context = lm.start
    for token in history:
        context, _ = lookup.advance(lm, context, np.array(ids.get(token, UNSEEN)))
    tokens = np.array([UNSEEN, STOP, *ids.values()])
    _, log_probs = lookup.advance(lm, np.tile(context, (len(tokens), 1)), tokens)
    assert np.exp(log_probs).sum() == pytest.approx(1, abs=1e-5)


def test_bigrams_follow_the_formulas_of_chen_and_goodman():
    corpus = zipfian(600)
    bigrams = Counter(pair for words in corpus for pair in zip(["<", *words], [*words, ">"], strict=True))
    continuations = Counter(second for _, second in bigrams)

    def interpolated(every, seen, token, lower):
        n = Counter(every.values())
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))]
        left = sum(discount[min(count, 3)] for count in seen.values())
        return (seen[token] - discount[min(seen[token], 3)] + left * lower) / seen.total() if seen else lower

    def probability(first, second):
        unigram = interpolated(continuations, continuations, second, 1 / (len(continuations) + 1))
        after = Counter({b: count for (a, b), count in bigrams.items() if a == first})
        return interpolated(bigrams, after, second, unigram)

    tests = zipfian(30, seed=1)
    expected = [sum(map(math.log, map(probability, ["<", *words], [*words, ">"]))) for words in tests]
    assert scores(kneser_ney.estimate(corpus, 2), tests) == pytest.approx(expected, abs=1e-4)


@given(corpora, st.integers(1, 5), corpora)
def test_whole_sentences_score_as_they_do_token_by_token(corpus, order, tests):
    model = kneser_ney.estimate(corpus, order)
    lm, ids = lookup.tables(model), model.token_ids()
    for sentence, found in zip(tests, scores(model, tests), strict=True):
        context, total = lm.start, 0
        for token in [*(ids.get(token, UNSEEN) for token in sentence), STOP]:
            context, log_prob = lookup.advance(lm, context, np.array(token))
            total += log_prob
        assert found == pytest.approx(total, abs=1e-4)


@given(corpora, st.integers(1, 4), corpora)
def test_an_arpa_file_reads_back_to_the_same_scores(corpus, order, tests):
    model = kneser_ney.estimate(corpus, order)
    assert scores(arpa.loads(arpa.dumps(model)), tests) == pytest.approx(scores(model, tests), abs=1e-4)


def test_a_broken_arpa_file_is_refused_with_its_line():
    with pytest.raises(UserError, match="line 3"):
        arpa.loads("\\1-grams:\n-1\ta\nmany\tb\n\\end\\\n")


@pytest.mark.parametrize("space", "\u00a0\u202f\u3000\u2028\x85\x0c")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_word_of_an_arpa_file_may_hold_other_spaces(space, newline):
    corpus = [[f"10{space}000", "km"], [f"{space}a", f"b{space}", space], ["km"]]
    model = kneser_ney.estimate(corpus, 2)
    read = arpa.loads(arpa.dumps(model).replace("\n", newline))
    assert set(read.vocabulary) == {word for words in corpus for word in words}
    assert scores(read, corpus) == pytest.approx(scores(model, corpus), abs=1e-4)


@pytest.mark.parametrize("token", ["a b", "a\tb", "a\n", "", "<s>"])
def test_a_token_that_would_not_read_back_is_not_written(token):
    with pytest.raises(UserError, match="cannot hold"):
        arpa.dumps(kneser_ney.estimate([[token]], 2))


def test_an_arpa_file_that_lacks_its_end_or_a_line_is_refused():
    text = arpa.dumps(kneser_ney.estimate([["a", "b"], ["b"]], 2))
    for length in range(text.index("\\2-grams"), len(text) - 1):
        with pytest.raises(UserError, match="cut short"):
            arpa.loads(text[:length])
    lines = text.split("\n")
    with pytest.raises(UserError, match=r"has 3 2-gram.* says 4"):
        arpa.loads("\n".join(lines[:-4] + lines[-3:]))


@pytest.mark.parametrize("order", [2, 3, 5])
def test_kenlm_reads_the_arpa_file_to_the_same_scores(tmp_path, order):
    kenlm = pytest.importorskip("kenlm")
    model, tests = kneser_ney.estimate(zipfian(2000), order), zipfian(200, seed=1)
    (tmp_path / "lm.arpa").write_text(arpa.dumps(model))
    theirs = kenlm.Model(str(tmp_path / "lm.arpa"))
    expected = [theirs.score(" ".join(words)) * math.log(10) for words in tests]
    assert scores(model, tests) == pytest.approx(expected, abs=1e-4)


def test_the_device_agrees_with_numpy_past_what_three_packed_ids_would_hold():
    rng = np.random.default_rng(0)
    model = kneser_ney.estimate(rng.integers(3000, size=(3000, 3)).astype(str).tolist() * 2, 3)
    assert len(model.vocabulary) > 1290
    lm, tokens = lookup.tables(model), np.arange(3, 303, dtype=np.int32).reshape(100, 3)
    here = there = np.tile(lm.start, (100, 1))
    for column in tokens.T:
        here, expected = lookup.advance(lm, here, column)
        there, found = jax.jit(lookup.advance)(lm, there, column)
        assert np.allclose(found, expected)


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=1), st.lists(st.integers(0, 5), max_size=4))
def test_a_trie_holds_just_the_prefixes_of_its_sequences(sequences, query):
    built, ends = trie.from_sequences(sequences)
    node = np.array([trie.ROOT])
    for label in query:
        node = trie.child(built, node, np.array([label]))
    assert (node[0] != trie.MISSING) == any(sequence[: len(query)] == query for sequence in sequences)
    assert (node[0] in ends) == (query in sequences)

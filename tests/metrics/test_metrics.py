import io
import itertools
import logging
import random
from collections import Counter

import numpy as np
import pytest
import scipy.optimize
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from morphoeval.boundary import bpr
from morphoeval.common import AnalysisSet

import morph
from morph.data.analysis import Analysis
from morph.errors import UserError
from morph.metrics import evaluate, token_scores
from morph.metrics.matching import best_matching
from morph.metrics.significance import paired_bootstrap


def analysis(text, word=None):
    first, *others = (tuple(option.split()) for option in text.split(","))
    return Analysis(word or "".join(first), first, alternatives=tuple(others))


def cut_at_random(rng, word, most):
    options = ("".join(" " * (rng.random() < 0.4) + c for c in word) for _ in range(rng.randint(1, most)))
    return ", ".join(map(str.strip, options))


def test_accuracy_and_its_subsets():
    train = [analysis("dog s"), analysis("walk ed")]
    gold = [analysis(text) for text in ("dog s", "walk s, walks", "dog ed", "cat s")]
    predicted = [analysis(text) for text in ("cat s", "do ged", "walks", "dog s")]
    scores = evaluate(gold, predicted, train, ["accuracy"])
    assert scores == {
        "accuracy": 0.75,
        "subsets": {
            "seen": {"accuracy": 1.0, "share": 0.25},
            "new_combinations": {"accuracy": 0.5, "share": 0.5},
            "new_morphemes": {"accuracy": 1.0, "share": 0.25},
        },
    }


def test_each_token_is_scored_against_its_own_analysis():
    gold = [analysis("a b"), analysis("ab"), analysis("a b")]
    assert evaluate(gold, gold)["accuracy"] == 1
    assert evaluate(gold, gold[:1])["accuracy"] == pytest.approx(2 / 3)


def test_missing_and_repeated_predictions_are_counted(caplog):
    caplog.set_level(logging.INFO, "morph")
    scores = evaluate([analysis("dog s"), analysis("cat s")], [analysis("dog s")] * 3 + [analysis("x y")])
    assert "lack 1 of 2 gold words" in caplog.text and "2 prediction(s) repeat" in caplog.text
    assert scores["accuracy"] == scores["boundary"]["f"] == scores["emma"]["f"] == 0.5


def test_composition_does_not_matter():
    assert evaluate([analysis("café s")], [analysis("cafe\u0301 s")])["accuracy"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_boundary_agrees_with_morphoeval(seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("abc", k=rng.randint(1, 7))) for _ in range(80)})
    sides = [[cut_at_random(rng, word, 3) for word in words] for _ in range(2)]
    files = ("".join(map("{}\t{}\n".format, words, side)) for side in sides)
    expected = bpr(*(AnalysisSet.from_file(io.StringIO(text)) for text in files))
    scores = evaluate(*(list(map(analysis, side)) for side in sides))["boundary"]
    assert (scores["precision"], scores["recall"]) == pytest.approx(expected)


def test_boundary_leaves_out_what_does_not_spell_its_word(caplog):
    caplog.set_level(logging.INFO, "morph")
    gold = [analysis("story s", "stories"), analysis("a"), analysis("re do ing", "Redoing")]
    scores = evaluate(gold, [analysis("stor ies"), analysis("a"), analysis("Re doing")])["boundary"]
    assert (scores["precision"], scores["recall"]) == (1, 0.5)
    assert "leave out 2 of 3" in caplog.text


def test_morpheme_scores_sum_over_words():
    gold = [analysis("un happy ness", "w"), analysis("a b", "v")]
    scores = evaluate(gold, [analysis("un happi ness", "w"), analysis("b a c", "v")])["morpheme"]
    assert scores == pytest.approx(
        {"precision": 3 / 6, "recall": 3 / 5, "f": 6 / 11, "distance": (1 + 3) / 2}
    )


def test_emma_by_hand():
    """The renaming is x→A, y→B; z and w stay as they are, and the second word finds one of two analyses."""
    gold = [analysis("A B", "1"), analysis("A, A C", "2"), analysis("B", "3"), analysis("A", "4")]
    predicted = [analysis("x y", "1"), analysis("x", "2"), analysis("y z w", "3"), analysis("x", "4")]
    scores = evaluate(gold, predicted)["emma"]
    assert (scores["precision"], scores["recall"]) == pytest.approx(((3 + 1 / 3) / 4, (3 + 1 / 2) / 4))


def test_emma_ignores_what_the_labels_are_called():
    gold = [analysis(text) for text in ("dog s", "cat s", "dog", "cat, cat ty", "cat ty")]
    renamed = [
        analysis(", ".join(" ".join(m).upper() for m in (a.morphs, *a.alternatives)), a.word) for a in gold
    ]
    assert evaluate(gold, renamed)["emma"]["f"] == 1


@given(
    st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.sampled_from([1 / 3, 0.5, 1, 2, 7]))
)
def test_matching_against_brute_force(weights):
    matching = best_matching(weights)
    best = max(sum(weights.get(edge, 0) for edge in enumerate(p)) for p in itertools.permutations(range(4)))
    assert max(Counter(matching.values()).values(), default=1) == 1
    assert sum(weights[edge] for edge in matching.items()) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_matching_against_scipy(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 5, (90, 70)) * (rng.random((90, 70)) < 0.06)
    matching = best_matching({edge: int(weight) for edge, weight in np.ndenumerate(table) if weight})
    assert len(set(matching.values())) == len(matching)
    best = table[scipy.optimize.linear_sum_assignment(table, maximize=True)].sum()
    assert sum(table[edge] for edge in matching.items()) == best


ANALYSES = st.builds(analysis, st.from_regex(r"[ab]( ?[ab]){0,3}(,[ab]( [ab])?)?", fullmatch=True))


@given(st.lists(ANALYSES, min_size=1), st.lists(ANALYSES))
def test_no_score_exceeds_one(gold, predicted):
    scores = evaluate(gold, predicted)
    fractions = [scores[m][k] for m in ("boundary", "morpheme", "emma") for k in ("precision", "recall", "f")]
    assert all(0 <= x <= 1 for x in [scores["accuracy"], *fractions])


@given(*[st.lists(ANALYSES, min_size=1, unique_by=lambda a: a.word)] * 2)
def test_emma_does_not_depend_on_order_and_gives_the_gold_full_marks(gold, predicted):
    assert evaluate(gold[::-1], predicted[::-1])["emma"] == pytest.approx(evaluate(gold, predicted)["emma"])
    assert evaluate(gold, gold)["emma"]["f"] == pytest.approx(1)


def test_refusals():
    with pytest.raises(UserError, match="no analyses"):
        evaluate([], [])
    with pytest.raises(UserError, match='"bleu" is not a metric'):
        evaluate([analysis("a")], [], metrics=["bleu"])


def test_bootstrap_agrees_with_the_paired_t_test():
    right = np.random.default_rng(0).random((2, 1000)) < [[0.73], [0.70]]
    gold = [Analysis(str(i), ("a",)) for i in range(1000)]
    systems = [
        [a if ok else a._replace(morphs=("b",)) for a, ok in zip(gold, row, strict=True)] for row in right
    ]
    first, second = (token_scores(gold, system, "accuracy") for system in systems)
    result, expected = paired_bootstrap(first, second), scipy.stats.ttest_rel(*right.astype(float))
    assert result.difference == pytest.approx(right[0].mean() - right[1].mean())
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval(), abs=0.004)
    assert result.p == pytest.approx(expected.pvalue, abs=0.03)
    assert paired_bootstrap(first, first) == (0, 0, 0, 1)


def test_sentences_are_scored_whole_as_in_the_shared_task(saved):
    gold = "He walked , twice .\tHe walk @@ed , twi @@ce .\nDogs | cats\tDog @@s | cat @@s\n"
    cut = "He walked , twice .\tHe wal @@k @@ed , twice .\nDogs | cats\tDog @@s cat @@s\n"
    gold, cut = morph.read(saved(gold, "gold")), morph.read(saved(cut, "cut"))
    # Of 7 and 6 gold pieces, a bar being two empty ones, 4 and 4 are among the 7 and 4 predicted.
    found = morph.evaluate(gold, cut, metrics="morpheme")["morpheme"]
    assert (found["precision"], found["recall"]) == pytest.approx((8 / 11, 8 / 13))
    assert morph.evaluate(gold, list(gold), metrics="morpheme")["morpheme"]["f"] == 1

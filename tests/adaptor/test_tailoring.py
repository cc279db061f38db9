import csv
import itertools
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import morph
from morph import InduceConfig, UserError
from morph.adaptor.sampler.spans import Text, with_edges
from morph.adaptor.tailoring import calibration, prior, statistics
from morph.adaptor.tailoring.contexts import Places, Table
from morph.adaptor.tailoring.describing import DescribedList, Sampled
from morph.adaptor.tailoring.examples import STRINGS, Rows
from morph.adaptor.tailoring.features import list_features
from morph.adaptor.tailoring.questions import most_telling
from morph.adaptor.tailoring.regression import most_probable, sigmoid
from morph.adaptor.tailoring.tailor import tailor
from morph.data.alphabet import Alphabet

BRIEF = InduceConfig(sweeps=8)


def sampled(words):
    """With random posteriors."""
    alphabet = Alphabet.of(with_edges(words))
    text = Text.of(with_edges(words), alphabet)
    evidence = np.random.default_rng(0).random((4, len(text.letters)), np.float32)
    return Sampled(words, np.ones(len(words)), alphabet, text, evidence)


@given(st.lists(st.integers(0, 2**63 - 2)), st.lists(st.integers(0, 2**63 - 2)))
def test_a_table_sums_as_a_dict_would(keys, others):
    table = Table.of(np.array(keys, np.int64), np.ones((1, len(keys))))
    asked = keys + others
    assert table.look_up(np.array(asked, np.int64))[0].tolist() == [keys.count(key) for key in asked]


@given(st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=12, unique=True))
def test_what_is_said_of_a_place_is_counted_over_the_other_words(words):
    described = DescribedList(sampled(words))
    places, features, evidence = described.listed(np.arange(len(words)))
    splits = [(word[:i], word[i:]) for word in words for i in range(1, len(word))]
    cuts = dict(zip(splits, evidence[0, places.position], strict=True))
    for place, (start, end) in enumerate(splits):
        fellows = [split for split in splits if split[1] == end and split[0] != start]
        turns = [word for word in words if word.startswith(start) and not word.startswith(start + end[0])]
        around = [(a, b) for a, b in splits if (a[-1], b[0]) == (start[-1], end[0])]
        total = sum(map(cuts.get, fellows)) + np.mean(list(cuts.values())) / 2
        expected = {
            "ending places": np.log1p(len(fellows)),
            "ending cuts": total / (len(fellows) + 0.5),
            "ending is_word": int(end in words),
            "ending partner is_word": sum(a in words for a, _ in fellows) / (len(fellows) + 0.5),
            "beginning others": np.log1p(len(turns)),
            "window 1 1 places": np.log(len(around)),
        }
        assert {name: features[name][place] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_new_word_counts_every_listed_one():
    described = DescribedList(sampled(["walk", "walks", "talks", "talked"]))
    places = Places(Text.of(["walked"], described.sampled.alphabet, edges=True))
    features, _ = list_features(described.describer.statistics, places, None)
    assert np.expm1(features["beginning places"]) == pytest.approx([2, 2, 2, 1, 0], abs=1e-5)
    assert features["beginning is_word"].tolist() == [0, 0, 0, 1, 0]


def test_commonness_follows_rank_and_is_nothing_without_counts():
    assert np.exp(statistics.commonness(np.array([9, 1, 5, 1]))) == pytest.approx([4, 1, 2, 1])
    assert not statistics.commonness(np.full(3, 7)).any()


def test_the_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(200, 5))
    cut = rng.random(200) < sigmoid(design @ [2, -1, 0, 1, 0])
    found = most_probable([design[:, :2], design[:, 2:]], np.zeros(200), cut)
    expected = LogisticRegression(fit_intercept=False).fit(design, cut).coef_[0]
    assert np.concatenate(found) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("true", [0.6, 1.5])
def test_calibration_recovers_how_sharp_the_truth_is_and_foretells_f(true):
    rng = np.random.default_rng(0)
    margin, count = rng.normal(-1, 3, 4 * 2000), np.full(2000, 4)
    cut = rng.random(len(margin)) < sigmoid(true * margin)
    assert calibration.sharpness(margin, cut, count) == pytest.approx(true, rel=0.12)

    def analyses(cuts):
        words = [f"{number:05}" for number in range(len(count))]
        spaced = zip(words, cuts.reshape(-1, 4), strict=True)
        return [
            (w, w[0] + "".join(" " * int(c) + x for c, x in zip(own, w[1:], strict=True)))
            for w, own in spaced
        ]

    scores = morph.evaluate(analyses(cut), analyses(margin > 0), metrics="boundary")
    assert calibration.expected_f(true * margin, count) == pytest.approx(scores["boundary"]["f"], abs=0.02)


def test_each_question_is_the_one_that_would_remove_most_variance():
    rng, shipped, words = np.random.default_rng(0), prior.shipped(), 8
    terms = rng.normal(size=(words, len(shipped.network.output))).astype(np.float32)
    rows = Rows(np.ones(words, int), terms, np.zeros((words, len(STRINGS)), int))
    log_odds = rng.normal(size=words).astype(np.float32)
    design = np.hstack([terms @ shipped.spread(), np.ones((words, len(STRINGS)))])
    design *= np.sqrt(sigmoid(log_odds) * sigmoid(-log_odds))[:, None]

    def variance(known):
        precision = np.eye(design.shape[1]) + design[known].T @ design[known]
        return np.trace(design @ np.linalg.solve(precision, design.T))

    known = [0]
    for _ in range(4):
        known.append(min(set(range(words)) - set(known), key=lambda word: variance([*known, word])))
    assert most_telling(shipped, rows, log_odds, np.arange(words) == 0, 4) == known[1:]


@pytest.mark.parametrize("words", [["a"], ["a", "b"], ["ab"], ["aaaa", "aa"]])
@pytest.mark.parametrize("examples", [{}, {"q": ["q"]}, {"abq": ["a", "bq"]}])
def test_the_least_of_lists_and_examples_give_a_model(words, examples):
    segmenter, _ = tailor(DescribedList(sampled(words)), examples, prior.shipped(), 0.45)
    asked = [*words, *examples, "z", "zaab"]
    for word, [found] in zip(asked, segmenter.analyse(asked, 1), strict=True):
        assert "".join(found.morphs) == word
        assert list(found.morphs) == examples.get(word, list(found.morphs))
        assert 0 < found.confidence <= 1


@pytest.fixture(scope="module")
def run(language, tmp_path_factory):
    """The flags of a finished run."""
    folder = tmp_path_factory.mktemp("tailoring")
    (folder / "words.txt").write_text("\n".join(language))
    morph.induce(list(language), BRIEF, workdir=folder / "run")
    return [f"--data={folder / 'words.txt'}", f"--workdir={folder / 'run'}", "--sweeps=8"]


def workdir(run):
    return run[1].partition("=")[2]


def test_ten_examples_set_the_convention_without_sampling_again(language, run, caplog):
    """They leave prefixes on, which the words alone give no reason to do."""
    caplog.set_level("INFO")
    forms = itertools.product(["un", "zi"], ["bamp", "cerd", "gowl"], ["ish", "uf"])
    new = {"".join(form): form for form in forms if "".join(form) not in language}
    coarse = {w: (m[0] + m[1], *m[2:]) if m[0] in ("un", "zi") else m for w, m in (language | new).items()}
    examples = {word: coarse[word] for word in [*random.Random(0).sample(list(language), 9), "uncerdish"]}

    def right(gold, words, **given):
        morph.induce(list(language), BRIEF, workdir=workdir(run), **given)
        return np.mean([a.morphs == gold[a.word] for a in morph.segment(morph.load(workdir(run)), words)])

    assert right(coarse, examples, annotations=examples.items()) == 1
    assert "expect a boundary F" in caplog.text
    assert right(coarse, language, annotations=examples.items()) > 0.9
    assert right(coarse, new, annotations=examples.items()) > 0.7
    assert right(language, language) > 0.8
    assert "earlier example(s) are dropped" in caplog.text
    with Path(workdir(run), "metrics.jsonl").open() as records:
        assert [json.loads(line)["step"] for line in records] == list(range(1, 9))


def test_a_corrected_sheet_is_learned_from_and_carried_into_the_next(run, tmp_path, morph_command):
    first, second = tmp_path / "first.csv", tmp_path / "second.xlsx"
    assert morph_command("induce", *run, f"--questions={first}")[0] == 0
    header, ticked, corrected, *others = csv.reader(first.read_text("utf-8-sig").splitlines())
    assert len(others) == 18
    ticked[2], corrected[3] = "x", f"{corrected[0][:1]} {corrected[0][1:]}"
    first.write_text("\n".join(map(",".join, [header, ticked, corrected, *others])))
    assert "may hold corrections" in morph_command("induce", *run, f"--questions={first}")[2]
    assert morph_command("induce", *run, f"--annotations={first}", f"--questions={second}")[0] == 0
    sheet = morph.read(second)
    assert {" ".join(a.morphs) for a in sheet} == {ticked[1], corrected[3]}
    assert len(sheet.unanalysed) == 20
    assert "end its name in" in morph_command("induce", *run, f"--questions={tmp_path / 'a.pdf'}")[2]


def test_segment_moves_the_threshold(language, run, tmp_path, morph_command):
    model, words = morph.load(workdir(run)), [*language, "zinewish"]
    for threshold in (0.02, 0.98):
        for a in morph.segment(model, words, threshold=threshold):
            cuts = [place for place, chance in enumerate(a.boundaries, 1) if chance > threshold]
            assert list(itertools.accumulate(map(len, a.morphs[:-1]))) == cuts
    (tmp_path / "words.txt").write_text("\n".join(words))
    flags = ["segment", run[1], f"--input={tmp_path / 'words.txt'}"]
    few, many = (morph_command(*flags, f"--threshold={each}")[1].count(" ") for each in (0.98, 0.02))
    assert few < many
    with pytest.raises(UserError, match="threshold"):
        morph.segment(model, words, threshold=1.5)

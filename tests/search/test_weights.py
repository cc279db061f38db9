import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from morph.search import loglinear, mert


@pytest.mark.parametrize("seed", range(20))
def test_no_step_on_a_fine_grid_beats_the_exact_line_search(seed):
    rng = np.random.default_rng(seed)
    present = np.arange(5) < rng.integers(1, 6, (15, 1))
    pool = mert.Pool(rng.normal(size=(15, 5, 3)), present, present * rng.choice([0, 0, 1, 2], (15, 5)))
    weights, direction = rng.normal(size=(2, 3))
    bounds = (-0.5, 2) if seed % 2 else (-np.inf, np.inf)
    step = mert.line_search(pool, weights, direction, *bounds)
    tried = np.linspace(*np.clip(bounds, -20, 20), 500)
    assert bounds[0] <= step <= bounds[1]
    best = max(mert.accuracy(pool, weights + other * direction) for other in tried)
    assert mert.accuracy(pool, weights + step * direction) >= best


def test_tuning_reaches_hypotheses_that_the_first_lists_lack():
    rng = np.random.default_rng(0)
    scores, truth = rng.normal(size=(200, 30, 3)), np.array([1, 2, -1.5])
    right = (scores @ truth).argmax(axis=1)

    def decode(weights):
        return [{key: word[key] for key in np.argsort(-word @ weights)[:3]} for word in scores]

    weights = mert.tune(rng, decode, [{key: 1} for key in right], np.array([1.0, 0, 0]), np.full(3, -np.inf))
    assert ((scores @ weights).argmax(axis=1) == right).mean() > 0.95


def test_two_hypotheses_a_word_are_logistic_regression():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 2, 4))
    first = (features[:, 0] - features[:, 1]) @ [1, -2, 0, 0.5] + rng.logistic(size=300) > 0
    right = np.column_stack([first, ~first]).ravel()
    ours = loglinear.fit(features.reshape(-1, 4), np.repeat(np.arange(300), 2), right, np.zeros(4), 2.0)
    theirs = LogisticRegression(C=0.5, fit_intercept=False).fit(features[:, 0] - features[:, 1], first)
    assert ours == pytest.approx(theirs.coef_[0], abs=0.01)

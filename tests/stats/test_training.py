"""Where a row moves the change through training, the interval must be as wide as fresh draws show."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

import comparator
from tests.support import predictions

FOLD = np.arange(600) % 5


def ridge(X, y, penalty=0.0):
    scores = np.empty(len(y))
    for test in (number == FOLD for number in range(5)):
        centred, level = X[~test] - X[~test].mean(0), y[~test].mean()
        weights = np.linalg.solve(centred.T @ centred + penalty * np.eye(X.shape[1]), centred.T @ y[~test])
        scores[test] = level + (X[test] - X[~test].mean(0)) @ weights
    return pd.DataFrame({"id": range(len(y)), "fold": FOLD, "y_true": y, "y_score": scores})


def rounded_grades(rng):
    """The shrunk model's scores all lie near one cut, so its level decides its kappa."""
    X = rng.normal(size=(600, 3))
    y = np.digitize(0.3 * X.sum(1) + rng.normal(size=600), [-0.8, -0.1, 0.7])
    return ridge(X, y, 1500), ridge(X, y)


def skewed_prices(rng):
    X = rng.normal(size=(600, 2))
    y = np.exp(0.5 * X.sum(1) + 0.2 * rng.normal(size=600))
    return ridge(X, y), ridge(np.hstack([X, X**2]), y)


def one_weak_feature(rng):
    X = rng.normal(size=(600, 2))
    y = X @ [1, 0.09] + rng.normal(size=600)
    return ridge(X[:, :1], y), ridge(X, y)


@pytest.mark.parametrize(
    ("draw", "metric"), [(rounded_grades, "kappa"), (skewed_prices, "mae"), (one_weak_feature, "mse")]
)
@pytest.mark.long
def test_intervals_cover_the_mean_over_draws(draw, metric):
    draws = (draw(np.random.default_rng(seed)) for seed in range(150))
    changes = [comparator.compare(*sides, metrics=metric, resamples=99).primary.difference for sides in draws]
    truth = np.mean([change.value for change in changes])
    assert np.mean([change.low > truth for change in changes]) <= 0.06
    assert np.mean([change.high < truth for change in changes]) <= 0.06


def test_a_function_of_ones_own_gets_the_same_allowance():
    sides = rounded_grades(np.random.default_rng(0))
    own = comparator.OwnMetric("own", lambda y, called: cohen_kappa_score(y, called, weights="quadratic"), True)
    widths = [
        np.ptp(comparator.compare(*sides, metrics=[each], task="ordinal", resamples=99).primary.difference.gain(True))
        for each in ("kappa", own)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.25)


def test_one_differing_label_claims_no_more_than_none_does():
    same, _ = (side.drop(columns="y_score") for side in predictions())
    one_apart = same.assign(y_pred=same.y_pred.mask(same.id == 0, abs(same.y_pred - 1)))
    none, one = (
        np.ptp(comparator.compare(same, new).primary.difference.gain(True)) for new in (same.copy(), one_apart)
    )
    assert one >= 0.99 * none


def test_models_that_never_call_a_class_could_differ_by_a_few_right_calls():
    silent = pd.DataFrame({"id": range(1000), "y_true": np.arange(1000) < 100, "y_pred": False})
    three_right = f1_score(silent.y_true, silent.id < 3)
    assert comparator.compare(silent, silent.copy(), metrics="f1").primary.difference.high > three_right

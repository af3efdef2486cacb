import numpy as np
import pytest
from sklearn import metrics as sk

import comparator
from tests.support import amounts, classified, predictions, with_names

COMMON = {"decision", "folds", "permutation"}


@pytest.mark.parametrize(
    ("sides", "plots"),
    [
        (predictions(), {"matrices", "kappa_change"}),
        (classified(), {"curves", "matrices", "kappa_change"}),
        ([with_names(side, ["$a$", "b", "c" * 80]) for side in classified(3)], {"confusions", "matrices"}),
        (classified(40, (1.5, 3), 2000), {"confusions"}),
        (amounts(), {"residuals"}),
        ([side.assign(y_pred=50.5 + number) for number, side in enumerate(amounts())], {"residuals"}),
    ],
)
def test_the_plots_fit_the_task_and_survive_being_stored(tmp_path, sides, plots):
    verdict = comparator.compare(*sides)
    assert {path[6:-4] for path in verdict.files if path.startswith("plots/")} == COMMON | plots
    (tmp_path / "verdict.json").write_text(verdict.to_json())
    assert comparator.load_verdict(tmp_path) == verdict


def test_the_curves_are_points_of_scikit_learns():
    poor, good = (side.assign(sample_weight=1 + side.id % 3) for side in classified())
    curve = comparator.compare(poor, good).curves.baseline
    alarms, recall, _ = sk.roc_curve(
        poor.y_true, poor.proba_1, sample_weight=poor.sample_weight, drop_intermediate=False
    )
    precision, _, _ = sk.precision_recall_curve(poor.y_true, poor.proba_1, sample_weight=poor.sample_weight)
    expected = np.column_stack([alarms[1:], recall[1:], precision[-2::-1]])
    for point in zip(curve.false_alarms, curve.recall, curve.precision, strict=True):
        assert np.abs(expected - point).max(1).min() < 1e-5


def test_residuals_show_a_bias():
    _, good = amounts(rows=5000)
    residuals = comparator.compare(good.assign(y_pred=good.y_pred - 10), good).residuals
    assert np.mean(residuals.baseline.mean) == pytest.approx(10, abs=0.2)
    assert np.mean(np.subtract(residuals.candidate.high, residuals.candidate.low)) == pytest.approx(2.563 * 3, rel=0.1)


def test_the_confusion_that_changed_most_comes_first():
    _, good = (with_names(side, ["cat", "dog", "fox"])[["y_true", "y_pred"]] for side in classified(3))
    muddled = good.assign(y_pred=good.y_pred.mask(good.y_true == "fox", "dog"))
    first = comparator.compare(good, muddled).confusions[0]
    assert f"{first.true} called {first.predicted}" == "fox called dog"
    assert first.candidate == (good.y_true == "fox").sum()

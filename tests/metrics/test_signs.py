"""scikit-learn negates losses. However they are named, the model with the smaller error must win."""

import numpy as np
import pytest
from sklearn import metrics as sk

import comparator
from tests.support import V12, predictions, table

POOR, GOOD = predictions(errors=(1.0, 0.3))
LARGE, SMALL = np.array(V12["loss"]), np.array(V12["loss"]) - [1, 1.1, 1, 0.9, 1]


def test_a_negated_name_is_negated_in_predictions_too():
    verdict = comparator.compare(GOOD, POOR, metrics="neg_mean_squared_error")
    assert verdict.outcome == "worse"
    assert verdict.primary.candidate.value == pytest.approx(-sk.mean_squared_error(POOR.y_true, POOR.y_score))


def test_a_ranking_on_a_negated_name_is_led_by_the_smallest_error():
    assert comparator.rank({"poor": POOR, "good": GOOD}, metrics="neg_mean_squared_error").runs[0].name == "good"


def test_negated_scores_under_a_plain_name_are_turned_back():
    verdict = comparator.compare(table(test_rmse=-LARGE), table(test_rmse=-SMALL), metrics="rmse")
    assert verdict.outcome == "better"
    assert verdict.primary.candidate.value == pytest.approx(SMALL.mean())

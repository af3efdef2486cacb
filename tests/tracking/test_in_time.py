"""Training forward in time, and logging dated rows."""

import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_validate

import comparator
from comparator import InputError
from tests.support import codes, forecasts

RNG = np.random.default_rng(0)
X = RNG.normal(size=(360, 2))
Y = X.sum(1) + RNG.normal(0, 0.5, 360)
DAYS = pd.date_range("2024-01-01", periods=120).repeat(3)


def tracked(*arguments, **options):
    return [comparator.track_cv(model, *arguments, **options) for model in (DummyRegressor(), Ridge())]


def test_time_series_split_is_judged_row_by_row_in_time(lab):
    old, new = tracked(X, Y, cv=TimeSeriesSplit(5), metrics=["mase"])
    verdict = comparator.gate(old.run_id, new.run_id)
    assert str(verdict.design) == "300 rows over 300 time points in 5 folds"
    assert verdict.gate.passed


def test_a_number_of_folds_goes_forward_whatever_the_order_of_the_rows(lab):
    order = RNG.permutation(360)
    old, new = tracked(X[order], Y[order], time=DAYS[order], ids=order % 3)
    by_day = cross_validate(Ridge(), X, Y, cv=TimeSeriesSplit(5), scoring="neg_mean_absolute_error")
    assert list(new.scores.mae) == pytest.approx(-by_day["test_score"])
    verdict = comparator.compare(old.run_id, new.run_id, metrics="mase")
    assert verdict.design.kind == "time"
    assert verdict.design.time == 100
    assert not verdict.findings


def test_shuffled_folds_of_dated_rows_are_judged_in_time(lab):
    old, new = tracked(X, Y, time=DAYS, cv=KFold(3, shuffle=True, random_state=0))
    assert str(comparator.compare(old.run_id, new.run_id).design) == "360 rows over 120 days in 3 folds"


def test_splits_that_would_train_on_the_future_are_refused(lab):
    with pytest.raises(InputError, match="not in time order"):
        comparator.track_cv(Ridge(), X, Y, time=DAYS[::-1], cv=TimeSeriesSplit(3))
    assert lab.runs() == []


def test_forward_splits_of_unsorted_rows_are_recognised(lab):
    order = RNG.permutation(360)
    splits = [(order[:start], order[start : start + 90]) for start in (90, 150, 210)]  # the windows overlap
    old, new = tracked(X, Y, cv=splits, ids=range(360))
    verdict = comparator.compare(old.run_id, new.run_id)
    assert verdict.design.kind == "time"
    assert verdict.design.evidence == "rows"


def test_a_logged_panel_gives_what_its_table_gives(lab):
    old, new = forecasts(80, persistence=0.8, series=3)
    with mlflow.start_run() as run:
        comparator.log_predictions(new)
    expected = comparator.compare(old, new, metrics="mase").primary
    assert comparator.compare(old, run.info.run_id, metrics="mase").primary == expected


def test_logged_scores_keep_their_dates(lab):
    runs = []
    for side in (sides := forecasts(80, persistence=0.8, series=3)):
        with mlflow.start_run() as run:
            comparator.log_scores({"id": side.store, "date": side.date, "error": (side.y_pred - side.y_true).abs()})
        runs.append(run.info.run_id)
    expected = comparator.compare(*sides, metrics="mae").primary.difference.gain(True)
    assert comparator.compare(*runs).primary.difference.gain(True) == pytest.approx(expected)


@pytest.mark.slow
def test_a_dated_holdout_must_follow_the_training_rows(lab):
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(date=DAYS, store=["n", "s", "w"] * 120, sales=Y)
    past = frame[:180]
    models = [
        f"runs:/{run.run_id}/model" for run in tracked(past[["a", "b"]], past.sales, time=past.date, ids=past.store)
    ]
    frame[180:].to_csv("later.csv", index=False)
    assert comparator.gate(*models, data="later.csv", target="sales", metrics="mase").gate.passed
    frame[150:].to_csv("overlapping.csv", index=False)
    with pytest.raises(InputError, match="up to 2024-02-29, and 30 rows"):
        comparator.gate(*models, data="overlapping.csv", target="sales")


@pytest.mark.slow
def test_a_later_holdout_of_the_same_patients_keeps_the_gate_undecided(lab):
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(date=DAYS, patient_id=np.arange(360) % 30, level=Y)
    past = frame[:180]
    runs = tracked(past[["a", "b"]], past.level, time=past.date, groups=past.patient_id)
    frame[180:].to_csv("later.csv", index=False)
    verdict = comparator.gate(*(f"runs:/{run.run_id}/model" for run in runs), data="later.csv", target="level")
    assert "groups-overlap" in codes(verdict)
    assert not verdict.gate.passed

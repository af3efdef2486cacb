import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit, cross_val_score

import comparator
from comparator import InputError
from tests.support import V12, V13, codes

X = np.random.default_rng(0).normal(size=(150, 3))
Y = np.digitize(X[:, 0] + np.random.default_rng(1).normal(0, 0.7, 150), [-0.7, 0.3, 1.2])
FOLDS = KFold(5, shuffle=True, random_state=0)
SPLITS = list(FOLDS.split(X))


def logged(scores, **options):
    with mlflow.start_run() as run:
        comparator.log_folds(scores, **options)
    return run.info.run_id


def test_log_folds_logs_a_step_a_fold_and_the_mean_apart(lab):
    run = logged(V12, splits=SPLITS, y=Y, loss="mse")
    assert sorted((m.step, m.value) for m in lab.client.get_metric_history(run, "kappa")) == list(
        enumerate(V12["kappa"])
    )
    assert lab.client.get_run(run).data.metrics["kappa_mean"] == pytest.approx(0.87174)
    verdict = comparator.compare(run, logged(pd.DataFrame(V13), splits=SPLITS, y=Y.astype(float), loss="mse"))
    assert verdict.design.basis == "recorded"
    assert verdict.design.pairing == "fingerprints"
    assert codes(verdict) == {"inconclusive"}


@pytest.mark.parametrize(
    ("splits", "design"),
    [
        (list(KFold(10).split(X)), "1x10"),
        (list(RepeatedKFold(n_splits=2, n_repeats=5).split(X)), "5x2"),
        (list(ShuffleSplit(10, test_size=0.2, random_state=0).split(X)), "shuffle:0.2"),
        (SPLITS[:1] * 10, "independent"),
    ],
)
def test_the_splits_reveal_the_design(lab, splits, design):
    assert comparator.inspect(logged({"kappa": V12["kappa"] * 2}, splits=splits))["design"] == design


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"splits": list(KFold(5, shuffle=True, random_state=1).split(X))}, "different splits"),
        ({"y": Y[::-1]}, "different rows or targets"),
        ({"ids": np.arange(150) + 1}, "different rows,"),
    ],
)
def test_fingerprints_that_differ_cannot_be_overridden(lab, other, message):
    same = {"splits": SPLITS, "y": Y, "ids": np.arange(150)}
    with pytest.raises(InputError, match=message):
        comparator.compare(logged(V12, **same), logged(V13, **same | other), design="kfold")


def test_with_ids_the_order_of_the_rows_does_not_matter(lab):
    ids = np.array([f"row-{n}" for n in range(150)])
    backwards = logged(V13, splits=[(149 - a, 149 - b) for a, b in SPLITS], y=Y[::-1], ids=ids[::-1])
    assert comparator.compare(logged(V12, splits=SPLITS, y=Y, ids=ids), backwards).design.pairing == "fingerprints"


def test_different_losses_are_never_compared(lab):
    sides = logged(V12, loss="mse"), logged(V13, loss="log_loss")
    verdict = comparator.compare(*sides)
    assert list(verdict.metrics) == ["kappa"]
    assert "losses-differ" in codes(verdict)
    with pytest.raises(InputError, match="cannot be compared"):
        comparator.compare(*sides, metrics=["kappa", "loss"])


@pytest.mark.parametrize(
    ("scores", "options"),
    [
        ({"kappa": [0.1, np.nan]}, {}),
        ({"kappa": [0.1]}, {}),
        ({"kappa": 0.1}, {}),
        ({"kappa": [0.1, 0.2], "loss": [1, 2, 3]}, {}),
        ({"kappa": [0.1, 0.2], "a,b": [1, 2]}, {}),
        (V12, {"design": "2x5"}),
        (V12, {"splits": SPLITS[:4]}),
        (V12, {"splits": iter([])}),
        (V12, {"splits": SPLITS, "y": Y[:10]}),
    ],
)
def test_log_folds_refuses_before_it_writes(lab, scores, options):
    with pytest.raises(InputError):
        logged(scores, **options)
    assert lab.runs()[0].data.metrics == {}


@pytest.mark.parametrize(
    "scores", [{"kappa": {2: 0.6, 1: 0.5, 3: 0.7}}, pd.DataFrame({"Fold": [2, 1, 3], "kappa": [0.6, 0.5, 0.7]})]
)
def test_scores_that_name_their_folds_are_put_in_order(lab, scores):
    assert comparator.inspect(logged(scores))["scores"] == {"kappa": [0.5, 0.6, 0.7]}


def test_log_folds_needs_a_run(lab):
    with pytest.raises(InputError, match="no active run"):
        comparator.log_folds(V12)


@pytest.mark.parametrize(("loss", "scoring"), [("log_loss", "neg_log_loss"), ("mse", None)])
def test_track_cv_agrees_with_scikit_learn(any_lab, loss, scoring):
    model = LogisticRegression(C=0.5)
    tracked = comparator.track_cv(model, X, Y, cv=FOLDS, loss=loss)
    qwk = sk.make_scorer(sk.cohen_kappa_score, weights="quadratic", labels=[0, 1, 2, 3])
    scoring = scoring or (lambda m, X, y: -sk.mean_squared_error(y, m.predict_proba(X) @ m.classes_))
    found, run = comparator.inspect(tracked.run_id), any_lab.client.get_run(tracked.run_id)
    assert found["scores"]["kappa"] == pytest.approx(cross_val_score(model, X, Y, cv=FOLDS, scoring=qwk))
    assert found["scores"]["loss"] == pytest.approx(-cross_val_score(model, X, Y, cv=FOLDS, scoring=scoring))
    assert found["design"] == "1x5"
    assert found["source"]["loss"] == loss
    assert run.info.status == "FINISHED"
    assert run.data.params["C"] == "0.5"
    assert mlflow.active_run() is None
    stored = mlflow.pyfunc.load_model(f"runs:/{tracked.run_id}/model")
    assert (stored.predict(X) == model.fit(X, Y).predict(X)).all()
    assert any_lab.client.list_artifacts(tracked.run_id, "plots")[0].path == "plots/kappa_matrices.png"


class SeedEcho(RegressorMixin, BaseEstimator):
    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.level_ = 100 + self.random_state / 1e6
        return self

    def predict(self, X):
        return np.full(len(X), self.level_)


def test_each_fold_has_its_own_seed_derived_from_the_runs(lab):
    def losses(**options):
        return list(comparator.track_cv(SeedEcho(), X, Y, cv=SPLITS[:1] * 3, **options).scores.loss)

    first = losses(seed=1)
    assert len(set(first + losses(seed=2))) == 6
    assert losses(seed=1, n_jobs=2) == first


def test_words_need_their_order(lab):
    words = np.array(["none", "low", "mid", "high"])
    with pytest.raises(InputError, match="labels="):
        comparator.track_cv(Ridge(), X, words[Y])
    assert lab.runs() == []
    by_word = comparator.track_cv(Ridge(), X, pd.Categorical(words[Y], words, ordered=True))
    pd.testing.assert_frame_equal(by_word.scores, comparator.track_cv(Ridge(), X, Y).scores)


def test_a_failed_fit_leaves_no_run_running(lab):
    with pytest.raises(ValueError, match="alpha"):
        comparator.track_cv(Ridge(alpha=-1), X, Y)
    assert [run.info.status for run in lab.runs()] == ["FAILED"]


def test_training_creates_a_new_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/new.db")
    assert comparator.inspect(comparator.track_cv(Ridge(), X, Y).run_id)["design"] == "1x5"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (lambda: comparator.log_folds({"kappa": "123"}), "not lists"),
        (lambda: comparator.log_folds({"acc": [0.1, 0.2], "acc_mean": [0.3, 0.4]}), "another metric's mean"),
        (lambda: comparator.log_folds({"acc": [0.1, 0.2]}, y=[]), "one value a row"),
        (lambda: comparator.log_scores({"id": [1, 1], "global_step": [1, 2], "score": [0, 1]}), "is no score"),
        (lambda: comparator.log_scores({"id": [1], "q": [1]}, higher_is_better=["q"], lower_is_better=["q"]), "in one"),
        (lambda: comparator.track_cv(Ridge(), np.eye(10), np.arange(10) / 3, seed="7"), "whole number"),
    ],
)
def test_a_slip_is_refused_and_nothing_is_logged(lab, log, cause):
    with mlflow.start_run() as run, pytest.raises(comparator.InputError, match=cause):
        log()
    assert lab.client.get_run(run.info.run_id).data.metrics == {}


def test_scores_may_have_any_id_column_that_a_file_may(lab):
    runs = [lab.run(), lab.run()]
    for run, right in zip(runs, (10, 40), strict=True):
        comparator.log_scores({"question_id": range(50), "correct": np.arange(50) < right}, run_id=run)
    assert comparator.compare(*runs).primary.difference.value == pytest.approx(0.6)

"""The outputs of other libraries need no flags, and give the figures that those libraries give."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_regression
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_validate

import comparator
from comparator import InputError
from tests.support import scores_of

WRITTEN = Path(__file__).parent / "written"
X, Y = make_regression(200, 4, noise=20, random_state=0)


def compared(pattern, *names, **options):
    return comparator.compare(*(str(WRITTEN / pattern.format(name)) for name in names), **options)


def written(name, **options):
    return pd.read_csv(WRITTEN / name, **options)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    ("scoring", "key", "metric"),
    [(None, "test_score", "score"), (["r2", "neg_root_mean_squared_error"], "test_r2", "r2")],
)
def test_cross_validate(index, scoring, key, metric):
    for name, model in {"old": DummyRegressor(), "new": Ridge()}.items():
        dump = cross_validate(model, X, Y, scoring=scoring, return_train_score=True)
        pd.DataFrame(dump).to_csv(f"{name}.csv", index=index)
    verdict = comparator.compare("old.csv", "new.csv")
    assert verdict.outcome == "better"
    assert scores_of(verdict)[metric] == pytest.approx(dump[key])
    assert not any("time" in name for name in verdict.metrics)


def test_a_test_score_that_was_turned_round_is_asked_about():
    dumps = [cross_validate(model, X, Y, scoring="neg_mean_squared_error") for model in (Ridge(), DummyRegressor())]
    with pytest.raises(InputError, match="test_score:min"):
        comparator.compare(*(pd.DataFrame(dump).assign(test_score=-dump["test_score"]) for dump in dumps))


@pytest.mark.parametrize("dropped", [[], ["params", "rank_test_score"]])
def test_cv_results(dropped):
    search = GridSearchCV(Ridge(), {"alpha": [1000, 0.1, 100]}).fit(X, Y)
    pd.DataFrame(search.cv_results_).drop(columns=dropped).to_csv("search.csv")
    ranked = [run.score.value for run in comparator.rank("search.csv").runs]
    assert ranked == pytest.approx(sorted(search.cv_results_["mean_test_score"], reverse=True))
    assert comparator.compare("search.csv#0", "search.csv").primary.candidate.value == pytest.approx(search.best_score_)


@pytest.mark.parametrize("kind", ["folds", "with_training"])
def test_pycarets_folds(kind):
    verdict = compared(f"pycaret_{kind}_{{}}.csv", "dummy", "lr")
    means = written("pycaret_folds_lr.csv", index_col=0).loc["Mean"]
    assert verdict.primary_metric == "accuracy"
    assert verdict.primary.candidate.value == pytest.approx(means["Accuracy"], abs=1e-4)
    assert str(verdict.design) == "10 folds"


def test_pycarets_mean_and_deviation_are_found_without_their_labels():
    verdict = compared("pycaret_no_index_{}.csv", "dummy", "lr")
    assert scores_of(verdict)["rmse"] == list(written("pycaret_no_index_lr.csv").RMSE[:10])


@pytest.mark.parametrize(("kind", "metric", "own"), [("labels", "kappa", "Kappa"), ("chances", "auc", "AUC")])
def test_pycarets_predictions(kind, metric, own):
    verdict = compared(f"pycaret_{kind}_{{}}.csv", "dummy", "lr")
    assert verdict.primary_metric == metric
    assert verdict.primary.candidate.value == pytest.approx(written("pycaret_holdout_lr.csv")[own][0], abs=1e-3)


def test_pycaret_2s_label_is_the_prediction():
    names = {"prediction_label": "Label", "prediction_score": "Score"}
    sides = [written(f"pycaret_labels_{name}.csv").rename(columns=names) for name in ("dummy", "lr")]
    verdict = comparator.compare(*sides)
    assert verdict.metrics["kappa"].candidate.value == pytest.approx(
        written("pycaret_holdout_lr.csv").Kappa[0], abs=1e-3
    )


@pytest.mark.parametrize("name", ["pycaret_leaderboard.csv", "tidy_means.csv"])
def test_means_alone_are_refused_as_such(name):
    with pytest.raises(InputError, match="one score for each model"):
        comparator.rank(str(WRITTEN / name))


@pytest.mark.parametrize("name", ["backtest", "by_series"])
def test_statsforecast(name):
    ranking = comparator.rank(str(WRITTEN / f"statsforecast_{name}.csv"), metrics="mae")
    expected = written("statsforecast_by_series.csv").drop(columns=["unique_id", "metric"]).mean()
    assert {run.name: run.score.value for run in ranking.runs} == pytest.approx(dict(expected), abs=1e-4)


@pytest.mark.parametrize("pattern", ["caret_pred_{}.csv", "caret_resample_{}.csv", "caret_resamples.csv#{}"])
def test_caret(pattern):
    verdict = compared(pattern, "rpart", "glm", metrics="accuracy")
    assert "2x4 folds" in str(verdict.design)
    assert sorted(scores_of(verdict)["accuracy"]) == pytest.approx(
        sorted(written("caret_resamples.csv")["glm~Accuracy"])
    )


@pytest.mark.parametrize("kind", ["pred", "resample"])
def test_carets_bootstraps_are_shuffled_splits(kind):
    verdict = compared(f"caret_boot_{kind}_{{}}.csv", "rpart", "lm")
    assert verdict.design.kind == "shuffle"
    assert verdict.primary.candidate.value == pytest.approx(written("caret_boot_resample_lm.csv").RMSE.mean())


@pytest.mark.parametrize("name", ["folds", "predictions"])
def test_tidymodels(name):
    verdict = compared(f"tidy_{name}.csv#{{}}", "plain_tree", "plain_logit")
    means = written("tidy_means.csv").set_index(["wflow_id", ".metric"])["mean"]
    assert "2x4 folds" in str(verdict.design)
    assert verdict.primary_metric == "auc"
    assert np.mean(scores_of(verdict)["auc"]) == pytest.approx(means["plain_logit", "roc_auc"])

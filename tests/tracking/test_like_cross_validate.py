"""`track_cv` for any task, wherever scikit-learn's `cross_validate` works."""

from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
import sklearn
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn import datasets
from sklearn import metrics as sk
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import comparator
from comparator import InputError
from tests.support import codes

X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "c"])
AMOUNT = (X.a + X.b + np.random.default_rng(1).normal(0, 0.7, 200)).to_numpy()
FLAG, GRADE = AMOUNT > 0.5, np.digitize(AMOUNT, [-0.7, 0.7])
WEIGHT, GROUPS = np.random.default_rng(2).gamma(1, 1, 200), np.arange(200) // 4


class Untrainable(LogisticRegression):
    def fit(self, X, y):
        raise AssertionError("what is refused must be refused before training")


@pytest.mark.parametrize(
    ("y", "poor", "good", "task", "metrics"),
    [
        (AMOUNT, DummyRegressor(), Ridge(), "regression", ["rmse", "mae"]),
        ((AMOUNT * 20).round().astype(int), DummyRegressor(), Ridge(), "regression", ["rmse", "mae"]),
        (FLAG, DummyClassifier(), LogisticRegression(), "binary", ["auc", "kappa", "loss"]),
        (np.where(FLAG, "churn", "stay"), DummyClassifier(), LinearSVC(), "binary", ["auc", "kappa", "loss"]),
        (np.where(FLAG, "churn", "stay"), DummyRegressor(), Ridge(), "binary", ["auc", "kappa", "loss"]),
        (
            np.char.add("class_", GRADE.astype(str)),
            DummyClassifier(),
            GaussianNB(),
            "classes",
            ["accuracy", "macro_f1", "log_loss"],
        ),
        (GRADE, DummyClassifier(), Ridge(), "ordinal", ["kappa", "loss"]),
    ],
)
def test_any_task_passes_the_gate_with_no_flags(lab, y, poor, good, task, metrics):
    runs = [comparator.track_cv(model, X, y, cv=3) for model in (poor, good)]
    verdict = comparator.gate(*(run.run_id for run in runs), log=False)
    assert verdict.task.kind == task
    assert list(verdict.metrics) == list(runs[1].scores)[1:] == metrics
    assert verdict.gate.passed
    assert codes(verdict) == set()
    for name in metrics:
        assert verdict.metrics[name].over_folds.candidate_scores == pytest.approx(list(runs[1].scores[name]))


def test_real_codes_with_no_order_are_judged_as_classes(lab):
    digits = datasets.load_digits(return_X_y=True)
    runs = [comparator.track_cv(model, *digits, cv=3).run_id for model in (GaussianNB(), SVC())]
    verdict = comparator.compare(*runs)
    assert verdict.primary_metric == "accuracy"
    assert verdict.outcome == "better"


@pytest.mark.parametrize(
    ("model", "features", "y", "scoring", "options"),
    [
        (LogisticRegression(), X, FLAG, ["f1", "roc_auc", "average_precision", "neg_log_loss", "jaccard"], {}),
        (LogisticRegression(), X, GRADE, ["neg_mean_absolute_error", "r2", "neg_log_loss"], {}),
        (LinearSVC(), X, FLAG, ["roc_auc", "average_precision"], {}),
        (LogisticRegression(), X, GRADE, {"f1": "f1_macro", "own": sk.make_scorer(sk.cohen_kappa_score)}, {}),
        (Ridge(), X, AMOUNT, ["neg_root_mean_squared_error", "r2", "explained_variance"], {}),
        (Ridge(), sparse.coo_matrix(X), AMOUNT, ["r2"], {}),
        (Ridge(), X.to_numpy().tolist(), list(AMOUNT), ["r2"], {}),
        (SVC(kernel="precomputed"), X.to_numpy() @ X.to_numpy().T, FLAG, ["accuracy"], {}),
        (make_pipeline(StandardScaler(), Ridge()), X, AMOUNT, ["r2"], {"params": {"ridge__sample_weight": WEIGHT}}),
    ],
)
def test_the_scores_are_cross_validates(lab, model, features, y, scoring, options):
    expected = cross_validate(model, features, y, cv=3, scoring=scoring, **options)
    tracked = comparator.track_cv(model, features, y, cv=3, metrics=scoring, **options)
    found = comparator.inspect(tracked.run_id)["scores"]
    assert list(found) == list(scoring)
    for name in scoring:
        assert list(tracked.scores[name]) == found[name] == pytest.approx(expected[f"test_{name}"])


@pytest.mark.parametrize("predictions", [True, False])
def test_the_first_metric_given_decides_with_its_direction(lab, predictions):
    metrics = {"error": "neg_mean_absolute_error", "top": comparator.OwnMetric("top", sk.max_error, False)}
    runs = [
        comparator.track_cv(m, X, AMOUNT, metrics=metrics, predictions=predictions) for m in (Ridge(), DummyRegressor())
    ]
    verdict = comparator.compare(*(run.run_id for run in runs))
    assert list(verdict.metrics) == ["error", "top"]
    assert verdict.outcome == "worse"
    assert verdict.metrics["top"].gain < 0
    assert comparator.rank(experiment=lab.name).runs[0].run_id == runs[0].run_id


@pytest.mark.parametrize("scorer", ["neg_root_mean_squared_error", "neg_median_absolute_error"])
def test_a_negated_scorer_under_a_plain_name_is_judged_with_its_usual_sign(lab, scorer):
    runs = [comparator.track_cv(m, X, AMOUNT, metrics={"error": scorer}) for m in (DummyRegressor(), Ridge())]
    assert list(runs[1].scores.error) == pytest.approx(cross_validate(Ridge(), X, AMOUNT, scoring=scorer)["test_score"])
    sides = [run.run_id for run in runs]
    assert comparator.gate(*sides, log=False).gate.passed
    assert comparator.gate(*sides, at_most={"error": 0.1}, log=False).gate.status == "failed"
    with pytest.raises(InputError, match="Correct the direction"):
        comparator.compare(*sides, metrics="error:max")


def test_a_scorer_may_give_several_scores_but_two_scorers_are_not_one_metric(lab):
    def several(model, X, y):
        return {"a": model.score(X, y), "b": 1.0}

    assert list(comparator.track_cv(Ridge(), X, AMOUNT, metrics=several).scores) == ["fold", "a", "b"]
    scorers = sk.make_scorer(sk.fbeta_score, beta=2), sk.make_scorer(sk.accuracy_score)
    with pytest.raises(InputError, match="different scorers"):
        comparator.compare(*(comparator.track_cv(GaussianNB(), X, FLAG, metrics=each).run_id for each in scorers))


@pytest.mark.parametrize("options", [{}, {"labels": ["yes", "no"]}])
def test_the_order_of_yes_and_no_does_not_make_no_the_positive_class(lab, options):
    y = pd.Categorical(np.where(FLAG, "yes", "no"), ["yes", "no"], ordered=True)
    scores = comparator.track_cv(GaussianNB(), X, y, metrics="recall", **options).scores
    assert list(scores.recall) == pytest.approx(cross_validate(GaussianNB(), X, FLAG, scoring="recall")["test_score"])


def test_a_wrapper_that_takes_no_weights_is_fitted_without_them(lab):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.3)
    run = comparator.track_cv(model, X, FLAG, cv=2, sample_weight=WEIGHT).run_id
    assert lab.client.get_run(run).data.params["fit_parameters"] == "none"


@pytest.mark.long
def test_pandas_output_reaches_the_workers(lab):
    model = make_pipeline(StandardScaler(), ColumnTransformer([("keep", "passthrough", ["a"])]), Ridge())
    with sklearn.config_context(transform_output="pandas"):
        expected = cross_validate(model, X, AMOUNT, cv=2, scoring="r2")["test_score"]
        assert list(comparator.track_cv(model, X, AMOUNT, cv=2, metrics="r2", n_jobs=2).scores.r2) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("given", [{"params": {"groups": GROUPS}}, {"groups": GROUPS}])
@pytest.mark.parametrize("model", [GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=GroupKFold(2)), Ridge()])
def test_routed_groups(lab, given, model):
    with sklearn.config_context(enable_metadata_routing=True):
        expected = cross_validate(model, X, AMOUNT, cv=GroupKFold(3), scoring="r2", params={"groups": GROUPS})
        tracked = comparator.track_cv(model, X, AMOUNT, cv=GroupKFold(3), metrics="r2", **given)
    assert list(tracked.scores.r2) == pytest.approx(expected["test_score"])
    assert comparator.inspect(tracked.run_id)["predictions"]["groups"] == 50


@pytest.mark.parametrize(
    ("model", "params"),
    [
        (Ridge(), {"sample_weight": WEIGHT}),
        (make_pipeline(StandardScaler(), Ridge()), {"ridge__sample_weight": WEIGHT}),
        (KNeighborsRegressor(), {}),
    ],
)
def test_weights_reach_every_score_and_a_fit_that_takes_them(lab, model, params):
    expected = cross_val_predict(model, X, AMOUNT, cv=KFold(3), params=params)
    runs = [comparator.track_cv(m, X, AMOUNT, cv=3, sample_weight=WEIGHT) for m in (DummyRegressor(), model)]
    found = comparator.compare(*(run.run_id for run in runs)).metrics["mae"].candidate.value
    assert found == pytest.approx(sk.mean_absolute_error(AMOUNT, expected, sample_weight=WEIGHT))
    assert runs[1].scores.mae[0] == pytest.approx(
        sk.mean_absolute_error(AMOUNT[:67], expected[:67], sample_weight=WEIGHT[:67])
    )


def test_fold_scores_of_other_weights_or_another_positive_class_are_not_compared(lab):
    def run(**options):
        return comparator.track_cv(
            LogisticRegression(), X, FLAG, cv=2, metrics="f1", predictions=False, **options
        ).run_id

    plain = run()
    with pytest.raises(InputError, match="do not weigh their rows alike"):
        comparator.compare(plain, run(sample_weight=WEIGHT))
    with pytest.raises(InputError, match="logged f1 of the class 1, and not of 0"):
        comparator.compare(plain, run(positive=False))


@pytest.mark.parametrize(
    "model", [make_pipeline(StandardScaler(), LogisticRegression()), LGBMClassifier(n_estimators=5, verbose=-1)]
)
def test_under_autolog(lab, model):
    mlflow.autolog(silent=True)
    try:
        tracked = comparator.track_cv(model, X, FLAG, cv=2)
    finally:
        mlflow.autolog(disable=True)
    (run,) = lab.runs()
    assert not [key for key in run.data.metrics if key.startswith("training")]
    assert not getattr(getattr(run, "outputs", None), "model_outputs", None)
    folder = Path(lab.client.download_artifacts(tracked.run_id, "model"))
    assert ("lightgbm==" in (folder / "requirements.txt").read_text()) == isinstance(model, LGBMClassifier)
    assert mlflow.models.Model.load(folder).get_input_schema().input_names() == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["group", "fold", "id", "model", "split", "label", "seed", "sample_weight"])
def test_a_slice_may_have_any_name(lab, name):
    features = X.assign(**{name: np.arange(200) % 2})
    runs = [comparator.track_cv(m, features, AMOUNT, cv=3, slices=[name]).run_id for m in (DummyRegressor(), Ridge())]
    verdict = comparator.compare(*runs, metrics="mae", slices=name)
    assert str(verdict.design) == "200 rows in 3 folds"
    assert [part.rows for part in verdict.slices] == [100, 100]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (AMOUNT, {}, "Give a regressor"),
        (GRADE, {"metrics": "f1"}, "macro_f1"),
        (GRADE, {"metrics": "lift"}, "no metric 'lift'"),
        (GRADE, {"task": "classes", "loss": "mse"}, "have an order"),
        (GRADE, {"labels": [0, 1]}, "outside the scale"),
        (FLAG, {"positive": "yes"}, "no class 'yes'"),
        (FLAG, {"sample_weight": -WEIGHT}, "negative"),
        (FLAG, {"sample_weight": WEIGHT, "metrics": "jaccard"}, "cannot be weighted"),
        (FLAG, {"metrics": "jaccard", "positive": False}, "speaks of the class 1"),
        (FLAG, {"metrics": sk.f1_score}, "is no scorer"),
        (FLAG, {"groups": [None] * 200}, "groups is empty"),
        (FLAG, {"metrics": ["f1", "f1"]}, "is taken"),
    ],
)
def test_what_is_refused_is_refused_before_training(lab, y, options, message):
    with pytest.raises(InputError, match=message):
        comparator.track_cv(Untrainable(), X, y, **options)
    assert lab.runs() == []


def test_a_run_that_is_already_full_is_refused_before_training(lab):
    with mlflow.start_run():
        comparator.track_cv(LogisticRegression(), X, FLAG, cv=2)
        with pytest.raises(InputError, match="already has"):
            comparator.track_cv(Untrainable(), X, FLAG)


@pytest.mark.long
@pytest.mark.parametrize(
    ("y", "model", "options", "metric", "expected"),
    [
        (AMOUNT, Ridge(), {}, "rmse", lambda model, X, y: sk.root_mean_squared_error(y, model.predict(X))),
        (np.where(FLAG, "churn", "stay"), GaussianNB(), {"positive": "churn"}, "auc", sk.get_scorer("roc_auc")),
        (np.array(["b", "c", "a"])[GRADE], GaussianNB(), {}, "accuracy", sk.get_scorer("accuracy")),
        (GRADE, GaussianNB(), {"metrics": "neg_log_loss"}, "neg_log_loss", sk.get_scorer("neg_log_loss")),
    ],
)
def test_registered_models_of_any_task_are_scored_on_new_rows(lab, y, model, options, metric, expected):
    runs = [comparator.track_cv(model, X[columns][:100], y[:100], cv=2, **options) for columns in (["c"], ["a", "b"])]
    name = lab.register(*(run.run_id for run in runs))
    X[100:].assign(truth=y[100:]).to_csv("new.csv", index=False)
    verdict = comparator.compare(f"{name}/1", f"{name}/2", data="new.csv", target="truth")
    assert verdict.primary_metric == metric
    assert verdict.primary.candidate.value == pytest.approx(expected(runs[1].model, X[["a", "b"]][100:], y[100:]))

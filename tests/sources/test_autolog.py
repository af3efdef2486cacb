"""What MLflow's own scikit-learn integration writes."""

import mlflow
import numpy as np
import pytest
from sklearn import metrics
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score, make_scorer, mean_squared_error
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, KFold, cross_validate

import comparator
from comparator import InputError
from tests.support import codes, scores_of

X = np.random.default_rng(0).normal(size=(200, 3))
Y = np.digitize(X[:, 0] + np.random.default_rng(1).normal(0, 0.5, 200), [-0.5, 0.5])
QWK = make_scorer(cohen_kappa_score, weights="quadratic")


def autologged(work, calls=False):
    mlflow.sklearn.autolog(log_models=False, log_datasets=False, log_post_training_metrics=calls, silent=True)
    try:
        with mlflow.start_run() as run:
            return run.info.run_id, work()
    finally:
        mlflow.sklearn.autolog(disable=True)


def search(cv=5, **options):
    grid = GridSearchCV(LogisticRegression(), {"C": [0.001, 10, 0.03]}, cv=cv, **options)
    return autologged(lambda: grid.fit(X, Y))


def folds(grid, key, row):
    return [grid.cv_results_[f"split{n}_test_{key}"][row] for n in range(5)]


def test_a_search_with_several_scorers(any_lab):
    run, grid = search(scoring={"qwk": QWK, "loss": "neg_log_loss"}, refit="qwk")
    verdict = comparator.compare(f"{run}#0", run)
    assert scores_of(verdict)["kappa"] == pytest.approx(folds(grid, "qwk", grid.best_index_))
    assert scores_of(verdict, "baseline")["loss"] == pytest.approx(np.negative(folds(grid, "loss", 0)))
    assert verdict.outcome == "better"
    assert verdict.candidate.loss == "log_loss"
    assert verdict.design.basis == "parameters"
    assert verdict.parameters == {"C": ("0.001", "10.0")}
    assert "best-of-search" in codes(verdict)
    with pytest.raises(InputError, match="against itself"):
        comparator.compare(f"{run}#{grid.best_index_}", run)
    with pytest.raises(InputError, match=r"#2 \{'C': 0.03\}"):
        comparator.compare(f"{run}#7", run)


@pytest.mark.parametrize(("scoring", "metric", "sign"), [("neg_log_loss", "loss", -1), (QWK, "kappa", 1)])
def test_a_search_with_one_scorer(any_lab, scoring, metric, sign):
    run, grid = search(scoring=scoring)
    expected = sign * np.array(folds(grid, "score", grid.best_index_))
    assert comparator.inspect(run)["scores"] == {metric: pytest.approx(expected)}


def test_a_loss_that_the_scorer_does_not_negate_keeps_its_sign(lab):
    run, grid = search(scoring={"qwk": QWK, "mse": make_scorer(mean_squared_error)}, refit="qwk")
    assert comparator.inspect(run, metrics="mse")["scores"]["mse"] == pytest.approx(
        folds(grid, "mse", grid.best_index_)
    )


def test_a_searchs_candidates_can_be_ranked(any_lab):
    run, grid = search(scoring=QWK)
    ranked = comparator.rank(run).runs
    assert [entry.score.value for entry in ranked] == pytest.approx(sorted(grid.cv_results_["mean_test_score"])[::-1])
    assert ranked[0].name == "#1 {'C': 10}"
    assert ranked[0].source == f"{run}#1"
    assert not ranked[-1].contender

    search(scoring=QWK)
    whole = comparator.rank(experiment=any_lab.name)
    assert len(whole.runs) == 2
    assert whole.skipped == ()


def test_searches_that_shuffled_with_no_seed_are_not_pairs(lab):
    first, second = (search(KFold(5, shuffle=True), scoring=QWK)[0] for _ in range(2))
    with pytest.raises(InputError, match="not pairs"):
        comparator.compare(first, second)
    assert comparator.compare(f"{first}#0", first).primary.gain > 0


def test_cross_validate_logs_only_training_scores(any_lab):
    run, _ = autologged(lambda: cross_validate(LogisticRegression(), X, Y, scoring=QWK))
    with pytest.raises(InputError, match=r"training rows.*log_folds"):
        comparator.inspect(run)


def fold_loop(splits, weights="quadratic"):
    kappas = []
    for train, test in splits:
        X_train, X_test = X[train], X[test]
        model = LogisticRegression().fit(X_train, Y[train])
        metrics.cohen_kappa_score(Y[train], model.predict(X_train), weights=weights)
        kappas.append(metrics.cohen_kappa_score(Y[test], model.predict(X_test), weights=weights))
    return kappas


@pytest.mark.parametrize(("weights", "metric"), [("quadratic", "kappa"), (None, "kappa_unweighted")])
def test_the_calls_of_a_metric_in_a_fold_loop(lab, weights, metric):
    run, kappas = autologged(lambda: fold_loop(KFold(3).split(X), weights), calls=True)
    assert comparator.inspect(run)["scores"] == {metric: pytest.approx(kappas)}


def test_calls_on_the_same_rows_are_no_folds(lab):
    def tuning():
        X_test = X[150:]
        for _ in range(3):
            metrics.mean_squared_error(Y[150:], Ridge().fit(X[:150], Y[:150]).predict(X_test))

    with pytest.raises(InputError, match="may be of the same rows"):
        comparator.inspect(autologged(tuning, calls=True)[0])


def test_a_halving_search_is_read_as_any_other_run(lab):
    def halving():
        HalvingGridSearchCV(Ridge(), {"alpha": [0.1, 10]}, cv=2).fit(X, Y)
        for fold, kappa in enumerate([0.5, 0.6, 0.7]):
            mlflow.log_metric("fold_kappa", kappa, step=fold)

    assert comparator.inspect(autologged(halving)[0])["scores"] == {"kappa": [0.5, 0.6, 0.7]}


def test_a_pruned_trial_is_refused(lab):
    with pytest.raises(InputError, match="was pruned"):
        comparator.inspect(lab.run({"kappa": [0.5, 0.6]}, tags={"state": "PRUNED"}))

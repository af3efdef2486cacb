"""What the helpers record must stay true, and hold no secret."""

import mlflow
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import KFold

import comparator
from tests.support import V12

X = np.random.default_rng(0).normal(size=(60, 2))
Y = (X[:, 0] > 0) * 1


def tracked(scorer):
    return comparator.track_cv(LogisticRegression(), X, Y, metrics={"judged": scorer}, cv=3).run_id


def test_a_second_call_cannot_change_the_recorded_splits(lab):
    splits = [list(KFold(5, shuffle=True, random_state=seed).split(Y)) for seed in (0, 1)]
    with mlflow.start_run():
        comparator.log_folds({"kappa": V12["kappa"]}, splits=splits[0], y=Y)
        comparator.log_folds({"loss": V12["loss"]}, splits=splits[0], y=Y)
        with pytest.raises(comparator.InputError, match="run of their own"):
            comparator.log_folds({"auc": V12["kappa"]}, splits=splits[1], y=Y)


def test_a_scorers_secret_argument_is_not_logged(lab):
    def judge(y_true, y_pred, api_key, strict):
        return (y_true == y_pred).mean()

    tags = str(lab.client.get_run(tracked(make_scorer(judge, api_key="sk-123", strict=True))).data.tags)
    assert "sk-123" not in tags
    assert "strict=True" in tags


def test_two_lambdas_are_one_scorer_only_if_they_are_alike(lab):
    first, again = (tracked(lambda model, X, y: model.score(X, y)) for _ in range(2))
    assert comparator.compare(first, again).outcome == "equivalent"
    with pytest.raises(comparator.InputError, match="different scorers"):
        comparator.compare(first, tracked(lambda model, X, y: model.score(X, y) + 0.3))

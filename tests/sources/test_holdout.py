import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score

import comparator
from tests.support import codes

pytestmark = pytest.mark.long


def rows(first, count):
    rng = np.random.default_rng(first)
    frame = pd.DataFrame({"weak": rng.integers(0, 9, count), "strong": rng.normal(size=count), "site": "a"})
    grade = np.digitize(frame.strong + frame.weak / 9 + rng.normal(0, 0.4, count), [0, 1])
    return frame.assign(id=[f"r{n}" for n in range(first, first + count)], grade=grade)


def test_both_models_are_scored_on_the_same_new_rows(any_lab, command, monkeypatch):
    old, new, unseen = rows(0, 200), rows(100, 300), rows(1000, 500)
    runs = [
        comparator.track_cv(LogisticRegression(), data[features], data.grade, ids=data.id, cv=2)
        for data, features in ((old, ["weak"]), (new, ["strong", "weak"]))
    ]
    name = any_lab.register(*(run.run_id for run in runs), champion=1)
    sides = f"{name}@champion", f"{name}/2"
    assert command("gate", *sides).status == 2

    unseen.to_parquet("holdout.parquet")
    unseen.rename(columns={"grade": "Grade"}).to_csv("holdout.csv", sep=";", decimal=",", index=False)
    expected = cohen_kappa_score(unseen.grade, runs[1].model.predict(unseen[["strong", "weak"]]), weights="quadratic")
    with monkeypatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI")
        for file in ("holdout.parquet", "holdout.csv"):
            verdict = comparator.compare(*sides, data=file, target="grade", slices="site", tracking_uri=any_lab.uri)
            assert verdict.primary.candidate.value == pytest.approx(expected)
            assert codes(verdict) == {"one-holdout"}

    pd.concat([unseen, new[-3:]]).to_parquet("leaky.parquet")
    unseen.drop(columns="strong").to_parquet("narrow.parquet")
    for file, target, message in [
        ("leaky", "grade", "3 rows of leaky.parquet (r397, r398, r399)"),
        ("narrow", "grade", "lacks the features strong"),
        ("holdout", "y", "no column 'y'"),
    ]:
        status, _, err = command("gate", *sides, "--data", f"{file}.parquet", "--target", target, "--promote")
        assert status == 2, err
        assert message in err
        assert any_lab.champion() == 1
    assert command("gate", *sides, "--data", "holdout.parquet", "--target", "grade", "--promote").status == 0
    assert any_lab.champion() == 2


def test_models_logged_by_mlflow_itself(any_lab):
    train, unseen = rows(0, 200), rows(1000, 500)
    for features in (["weak"], ["weak", "strong"]):
        X = train[features].astype("float32")
        with mlflow.start_run():
            mlflow.sklearn.log_model(
                Ridge().fit(X, train.grade),
                "model",
                signature=mlflow.models.infer_signature(X),
                registered_model_name=any_lab.name,
                pip_requirements=[],
            )
    unseen.to_csv("holdout.csv", index=False)
    verdict = comparator.compare(*(f"models:/{any_lab.name}/{n}" for n in (1, 2)), data="holdout.csv", target="grade")
    assert verdict.outcome == "better"
    assert list(verdict.metrics) == ["kappa", "loss"]
    assert "overlap-unchecked" in codes(verdict)
    assert verdict.candidate.run_id == mlflow.last_active_run().info.run_id

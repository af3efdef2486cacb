"""Two sides that come from one file or one run."""

import pandas as pd
import pytest
from sklearn.metrics import f1_score

import comparator
from tests.support import FAR_BETTER, V12, amounts, classified, table


def test_two_columns_of_one_artifact(lab):
    old, new = amounts()
    old.rename(columns={"y_pred": "a"}).assign(b=new.y_pred).to_csv("both.csv", index=False)
    lab.client.log_artifact(run := lab.run(), "both.csv")
    columns = {"baseline.y_pred": "a", "candidate.y_pred": "b"}
    found = comparator.compare(f"runs:/{run}/both.csv", f"runs:/{run}/both.csv", columns=columns)
    assert found.primary == comparator.compare(old, new).primary


def test_one_file_at_two_thresholds():
    side = classified()[1].drop(columns=["y_pred", "proba_0"])
    side.to_csv("one.csv", index=False)
    found = comparator.compare("one.csv", "one.csv", metrics="f1", thresholds={"baseline": [0.99], "candidate": [0.5]})
    assert found.primary.baseline.value == pytest.approx(f1_score(side.y_true, side.proba_1 >= 0.99))


def test_two_columns_of_per_example_scores():
    pd.DataFrame({"id": range(40), "old": [1, 0] * 20, "new": [1, 1, 1, 0] * 10}).to_csv("one.csv", index=False)
    columns = {"baseline.correct": "old", "candidate.correct": "new"}
    found = comparator.compare("one.csv", "one.csv", metrics="correct:max", columns=columns)
    assert found.primary.difference.value == pytest.approx(0.25)


@pytest.mark.parametrize("beside", ["accuracy", "kappa"])
def test_a_metric_whose_column_is_named_is_compared(beside):
    old = table({beside: V12["kappa"], "c_index": FAR_BETTER["kappa"]})
    new = table({beside: FAR_BETTER["kappa"], "c_index": V12["kappa"]})
    assert comparator.gate(old, new, columns={"auc": "c_index"}, design="kfold").gate.status == "failed"


def test_patterns_deep_in_one_run_are_ranked_under_their_own_names(lab):
    run = lab.run()
    for name, side in zip("ab", amounts(), strict=True):
        for fold, rows in side.groupby("fold"):
            lab.client.log_text(run, rows.drop(columns="fold").to_csv(index=False), f"{name}/oof/fold_{fold}.csv")
    ranking = comparator.rank([f"runs:/{run}/{name}/oof/fold_*.csv" for name in "ab"])
    assert "/b/oof/" in ranking.runs[0].name


@pytest.mark.parametrize("metrics", [None, "mae"])
def test_a_built_in_metric_keeps_its_direction_under_any_column(metrics):
    old, new = (pd.DataFrame({"id": range(40), "score": [size * n / 40 for n in range(40)]}) for size in (1, 3))
    assert comparator.compare(old, new, metrics=metrics, columns={"mae": "score"}).outcome == "worse"


def test_a_per_example_score_whose_column_is_named_is_compared():
    old = pd.DataFrame({"id": range(40), "correct": [1, 0] * 20, "overlap": [0.8, 0.9] * 20})
    new = old.assign(correct=1, overlap=[0.6, 0.5] * 20)
    assert comparator.gate(old, new, columns={"f1": "overlap"}).gate.status == "failed"

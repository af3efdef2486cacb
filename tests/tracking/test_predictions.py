import json

import joblib
import mlflow
import pandas as pd
import pyarrow.parquet as pq
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

import comparator
from comparator import InputError
from tests.support import codes, predictions, scores_of

BASELINE, CANDIDATE = predictions(300)
DIRECT = comparator.compare(BASELINE, CANDIDATE)
X = pd.DataFrame({"weak": BASELINE.y_score, "strong": CANDIDATE.y_score, "site": BASELINE.id % 2})
Y = BASELINE.y_true


def logged(table, scores=None, **options):
    with mlflow.start_run() as run:
        if scores:
            comparator.log_folds(scores, loss="mse")
        if table is not None:
            comparator.log_predictions(table, **options)
    return run.info.run_id


def stored(lab, run):
    return pq.read_table(lab.client.download_artifacts(run, "predictions.parquet"))


def test_only_the_standard_columns_and_named_slices_are_stored(any_lab):
    run = logged(CANDIDATE.assign(income=1, site="a"), slices=["site"], labels=range(4))
    table = stored(any_lab, run)
    assert set(table.column_names) == {*CANDIDATE, "site"}
    recorded = json.loads(table.schema.metadata[b"comparator"])
    assert recorded["format"] == 2
    assert recorded["labels"] == [0, 1, 2, 3]
    assert comparator.compare(logged(dict(BASELINE)), run).metrics == DIRECT.metrics


def test_the_names_that_files_may_use_are_understood_when_logging(lab):
    usual = {"id": "essay_id", "fold": "KFold", "y_score": "Y Score"}
    sides = (
        logged(side.rename(columns=usual).assign(patient_id=side.id // 10 * 5 + side.fold))
        for side in (BASELINE, CANDIDATE)
    )
    assert str(comparator.compare(*sides).design) == "300 rows of 150 groups in 5 folds"
    with pytest.raises(InputError, match="training rows"):
        logged(CANDIDATE.assign(split=["train", "val"] * 150))


def test_logged_scores_that_agree_leave_the_rows_to_decide(lab):
    rounded = {name: [round(value, 4) for value in values] for name, values in scores_of(DIRECT).items()}
    verdict = comparator.compare(logged(BASELINE, scores_of(DIRECT, "baseline")), logged(CANDIDATE, rounded))
    assert verdict.design.evidence == "rows"
    assert verdict.primary.difference == DIRECT.primary.difference


@pytest.mark.parametrize("table", [CANDIDATE.assign(y_pred=CANDIDATE.y_true), CANDIDATE.drop(columns="fold")])
def test_logged_scores_that_disagree_are_what_is_judged(lab, table):
    first = logged(BASELINE[list(table)], scores_of(DIRECT, "baseline"))
    verdict = comparator.compare(first, logged(table, scores_of(DIRECT)))
    assert verdict.design.evidence == "folds"
    assert "predictions-disagree" in codes(verdict)
    assert verdict.primary.difference == DIRECT.primary.over_folds.difference


def test_holdout_predictions_do_not_lend_their_design_to_logged_folds(lab):
    runs = [
        logged(side.drop(columns="fold"), {"kappa": scores_of(DIRECT, role)["kappa"]})
        for side, role in ((BASELINE, "baseline"), (CANDIDATE, "candidate"))
    ]
    assert comparator.compare(*runs).primary.difference == DIRECT.primary.over_folds.difference
    assert comparator.compare(*runs, metrics="mae").design.kind == "holdout"


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (CANDIDATE.assign(id=1), {}),
        (CANDIDATE, {"labels": [0, 1, 2]}),
        (CANDIDATE, {"slices": ["age"]}),
        ({"y_true": [1, 2], "y_pred": [1]}, {}),
    ],
)
def test_mistakes_show_when_logging(lab, table, options):
    with pytest.raises(InputError):
        logged(table, **options)
    assert lab.client.list_artifacts(lab.runs()[0].info.run_id) == []


@pytest.mark.parametrize(
    ("options", "design"),
    [
        ({"ids": BASELINE.id}, "300 rows in 5 folds"),
        ({"cv": RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)}, "300 rows in 2x3 folds"),
        ({"groups": BASELINE.id // 3}, "300 rows of 100 groups in 5 folds"),
        ({"cv": ShuffleSplit(4, test_size=0.3, random_state=0), "ids": BASELINE.id}, "4 shuffled splits"),
    ],
)
def test_track_cv_logs_predictions_that_reproduce_its_scores(lab, options, design):
    first = comparator.track_cv(Ridge(), X[["weak"]], Y, **options)
    second = comparator.track_cv(LogisticRegression(), X, Y, **options)
    verdict = comparator.compare(first.run_id, second.run_id)
    assert str(verdict.design) == design
    assert verdict.design.basis == "recorded"
    assert codes(verdict) <= {"p-values-too-small", "inconclusive"}


@pytest.mark.slow
def test_a_dask_cluster_logs_the_same_run(lab):
    from distributed import Client

    forest = RandomForestClassifier(5)
    serial = comparator.track_cv(forest, X, Y, ids=BASELINE.id, seed=3).run_id
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with joblib.parallel_config(backend="dask"):
            spread = comparator.track_cv(forest, X, Y, ids=BASELINE.id, seed=3).run_id
        assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
    first, second = (lab.client.get_run(run).data for run in (serial, spread))
    assert first.metrics == second.metrics
    assert first.params == second.params
    assert {key for key in first.tags if first.tags[key] != second.tags[key]} == {"mlflow.runName"}
    assert stored(lab, serial).equals(stored(lab, spread))


def test_track_cv_logs_features_only_as_named_slices_and_can_opt_out(lab):
    sliced = comparator.track_cv(Ridge(), X, Y, slices=["site"], ids=BASELINE.id[::-1]).run_id
    assert set(stored(lab, sliced).column_names) == {"site", "id", "fold", "y_true", "y_pred", "y_score"}
    plain = comparator.track_cv(Ridge(), X[["weak"]], Y).run_id
    assert [part.rows for part in comparator.compare(plain, sliced, metrics="kappa", slices="site").slices] == [
        150,
        150,
    ]

    private = comparator.track_cv(Ridge(), X, Y, predictions=False).run_id
    assert "predictions.parquet" not in [item.path for item in lab.client.list_artifacts(private)]
    assert comparator.compare(plain, private).design.evidence == "folds"

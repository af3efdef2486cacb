"""`--data` scores each model as it would be served."""

import os
import shutil
import sys
import textwrap
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC

import comparator
from tests.support import codes

pytestmark = pytest.mark.slow
UNCHECKED = {"accept": "overlap-unchecked"}


def rows(first=0, count=400):
    rng = np.random.default_rng(first)
    frame = pd.DataFrame({"weak": rng.normal(size=count), "strong": rng.normal(size=count)})
    sick = (2 * frame.strong + frame.weak + rng.normal(size=count) > 0).astype(int)
    return frame.assign(id=np.arange(first, first + count), sick=sick)


def sides(lab):
    return f"models:/{lab.name}/1", f"models:/{lab.name}/2"


def judge(lab, holdout, **options):
    holdout.to_csv("holdout.csv", index=False)
    return comparator.gate(*sides(lab), data="holdout.csv", target="sick", **options)


def log_code(lab, body, helper=None, requirements=(), **options):
    """Register a model whose `predict` is `body`, with `helper` as its own module named helper."""
    folder = Path(f"code{len(list(Path().glob('code*')))}")
    folder.mkdir()
    (folder / "helper.py").write_text(helper or "")
    (folder / "model.py").write_text(
        "import os, time\nimport mlflow\n\nclass Model(mlflow.pyfunc.PythonModel):\n"
        f"    def predict(self, context, model_input):\n{textwrap.indent(body, ' ' * 8)}\n\n"
        "mlflow.models.set_model(Model())\n"
    )
    with mlflow.start_run():
        mlflow.pyfunc.log_model(
            "model",
            python_model=str(folder / "model.py"),
            code_paths=[str(folder / "helper.py")],
            pip_requirements=list(requirements),
            registered_model_name=lab.name,
            **options,
        )


def log_fitted(lab, model, **options):
    with mlflow.start_run() as run:
        mlflow.sklearn.log_model(model, "model", registered_model_name=lab.name, pip_requirements=[], **options)
    return run.info.run_id


def test_modules_of_one_name_stay_each_models_own(lab):
    for column in ("strong", "weak"):
        log_code(lab, "import helper\nreturn (model_input[helper.COLUMN] > 0).astype(int)", f"COLUMN = '{column}'")
    holdout = rows()
    verdict = judge(lab, holdout, metrics="accuracy")
    assert verdict.primary.baseline.value == pytest.approx(((holdout.strong > 0) == holdout.sick).mean())
    assert verdict.primary.candidate.value == pytest.approx(((holdout.weak > 0) == holdout.sick).mean())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("os._exit(9)", "crashed with status 9"),
        ("raise KeyError('age')", "KeyError: 'age'"),
        ("time.sleep(600)", "had not finished after 20 seconds"),
        ("return [0, 1]", "gave 2 predictions for 400 rows"),
    ],
)
def test_a_model_that_misbehaves_is_named(lab, body, message):
    log_code(lab, "return (model_input.strong > 0).astype(int)")
    log_code(lab, body)
    with pytest.raises(comparator.InputError, match=f"v2 cannot score holdout.csv.*{message}"):
        judge(lab, rows(), timeout=20 if "sleep" in body else None)


def test_probabilities_follow_the_models_own_classes(lab):
    train, holdout = (
        each.assign(sick=pd.cut(each.strong + each.weak, [-9, -1, 1, 9], labels=["low", "mid", "high"]).astype(str))
        for each in (rows(), rows(1000))
    )
    fitted = [LogisticRegression().fit(train[features], train.sick) for features in (["weak"], ["weak", "strong"])]
    log_fitted(lab, fitted[0])
    log_fitted(lab, fitted[1], pyfunc_predict_fn="predict_proba")
    verdict = judge(lab, holdout, labels="low,mid,high", metrics="log_loss")
    expected = [log_loss(holdout.sick, model.predict_proba(holdout[model.feature_names_in_])) for model in fitted]
    assert [verdict.primary.baseline.value, verdict.primary.candidate.value] == pytest.approx(expected)


def test_margins_rank_where_there_are_no_probabilities_and_letter_case_is_no_matter(lab):
    train, holdout = rows(), rows(1000, 20_500)  # more than one batch
    log_fitted(lab, LogisticRegression().fit(train[["weak"]], train.sick))
    log_fitted(lab, model := LinearSVC().fit(train[["strong"]], train.sick))
    verdict = judge(lab, holdout.rename(columns={"strong": "STRONG"}))
    expected = roc_auc_score(holdout.sick, model.decision_function(holdout[["strong"]]))
    assert verdict.metrics["auc"].candidate.value == pytest.approx(expected)
    assert verdict.gate.status == "undecided"
    assert "overlap-unchecked" in codes(verdict)


def test_cells_are_what_pandas_reads_held_to_the_signature(lab):
    holdout = rows().assign(flag=True, kind=" Private", zip="02134", large=3_000_000_000)
    features = holdout[["strong", "flag", "kind", "zip", "large"]]
    body = (
        "first = model_input.iloc[0]\n"
        "assert (first.flag, first.kind, first.zip, first.large) == (True, ' Private', '02134', 3_000_000_000), first\n"
        "return (model_input.strong > 0).astype(int)"
    )
    for _version in range(2):
        log_code(lab, body, signature=mlflow.models.infer_signature(features))
    assert judge(lab, holdout).primary.difference.value == 0

    narrow = mlflow.models.infer_signature(features.astype({"large": "int32"}))
    log_code(lab, body, signature=narrow)
    with pytest.raises(comparator.InputError, match=r"large as int32.*row 1 holds '3000000000'"):
        comparator.compare(sides(lab)[0], f"models:/{lab.name}/3", data="holdout.csv", target="sick")


def test_a_stray_cell_is_named_and_a_total_row_is_not_scored(lab):
    train, holdout = rows(), rows(1000)
    for features in (["weak"], ["weak", "strong"]):
        log_fitted(lab, LogisticRegression().fit(train[features], train.sick))
    total = holdout.sum().to_frame().T.assign(id="Total")
    assert judge(lab, pd.concat([holdout, total])).design.rows == len(holdout)
    with pytest.raises(comparator.InputError, match=r"strong holds '\?' in row 8"):
        judge(lab, holdout.assign(strong=holdout.strong.astype(object).mask(holdout.index == 7, "?")))


def test_categories_reach_a_model_that_was_fitted_on_them(lab):
    train, holdout = (each.assign(level=np.where(each.strong > 0, "up", "down")) for each in (rows(), rows(1000)))
    X = train[["weak", "level"]].astype({"level": "category"})
    runs = [comparator.track_cv(LGBMClassifier(n_estimators=n, verbose=-1), X, train.sick, cv=2) for n in (1, 20)]
    lab.register(*(run.run_id for run in runs))
    expected = runs[1].model.predict_proba(holdout[["weak", "level"]].astype({"level": "category"}))[:, 1]
    assert judge(lab, holdout).metrics["auc"].candidate.value == pytest.approx(roc_auc_score(holdout.sick, expected))


def tracked(lab, train, **options):
    runs = [
        comparator.track_cv(LogisticRegression(), train[features], train.sick, ids=train.id, **options).run_id
        for features in (["weak"], ["weak", "strong"])
    ]
    lab.register(*runs)
    return runs


def test_overlap_is_found_whatever_the_padding_of_ids(lab):
    tracked(lab, rows())
    holdout = rows(390)
    with pytest.raises(comparator.InputError, match="10 rows of holdout"):
        judge(lab, holdout.assign(id=holdout.id.map("{:06d}".format)))


def test_dates_as_ids_are_matched_or_said_to_be_unchecked(lab):
    days = pd.date_range("2020-01-01", periods=400)
    tracked(lab, train := rows().assign(id=days))
    with pytest.raises(comparator.InputError, match="400 rows of holdout"):
        judge(lab, train)
    assert "overlap-unchecked" in codes(judge(lab, train.assign(id=days.strftime("%m/%d/%Y"))))


def test_a_category_that_pandas_takes_for_missing_keeps_the_gate_undecided(lab):
    for column in ("weak", "strong"):
        log_code(lab, f"return model_input.{column} > 0")
    verdict = judge(lab, rows().assign(region=["NA", "EU"] * 200), accept="overlap-unchecked,columns-by-position")
    assert "--accept blanked-cells" in str(verdict)


def test_a_tracked_regressor_of_grades_is_cut_as_it_was_in_training(lab):
    train, holdout = (each.assign(sick=np.digitize(each.strong, [-1, 0, 1])) for each in (rows(), rows(1000)))
    models = (Ridge(), ["weak"]), (LogisticRegression(), ["strong"])
    lab.register(
        *(comparator.track_cv(m, train[X], train.sick, ids=train.id, task="ordinal").run_id for m, X in models)
    )
    assert judge(lab, holdout).gate.passed


def test_patients_in_a_holdout_are_groups_and_may_not_be_known(lab):
    train, holdout = rows(), rows(1000)
    tracked(lab, train, groups=train.id // 4, cv=GroupKFold(5))
    new = judge(lab, holdout.assign(patient_id=holdout.id // 4))
    assert new.gate.passed
    assert new.design.groups == 100
    known = judge(lab, holdout.assign(patient_id=holdout.id % 100))
    assert known.gate.status == "undecided"
    assert "groups-overlap" in codes(known)


def test_validation_rows_do_not_show_what_a_model_trained_on(lab):
    train = rows()
    for features in (["weak"], ["weak", "strong"]):
        model = LogisticRegression().fit(train[features][:300], train.sick[:300])
        held = train[300:]
        validated = {"id": held.id, "y_true": held.sick, "y_pred": model.predict(held[features])}
        comparator.log_predictions(validated, run_id=log_fitted(lab, model))
    assert "overlap-unchecked" in codes(judge(lab, train[:300]))


@pytest.mark.parametrize("ruin", [lambda client, run: client.update_run(run, "FAILED"), mlflow.MlflowClient.delete_run])
def test_a_version_from_a_ruined_run_needs_accepting(lab, ruin):
    ruin(lab.client, tracked(lab, rows())[1])
    assert judge(lab, rows(1000)).gate.status == "undecided"
    assert judge(lab, rows(1000), accept="run-unusable").gate.passed


def test_columns_by_position_are_a_guess(lab):
    train = rows()
    for strength in (1e-6, 1):
        log_fitted(lab, LogisticRegression(C=strength).fit(train[["weak", "strong"]].to_numpy(), train.sick))
    verdict = judge(lab, rows(1000), metrics="log_loss", **UNCHECKED)
    assert verdict.outcome == "better"
    assert "--accept columns-by-position" in str(verdict)
    assert not verdict.gate.passed


@pytest.mark.skipif(mlflow.__version__.startswith("2."), reason="Logged models came with MLflow 3")
def test_a_version_has_only_the_scores_that_are_linked_to_it(lab):
    model = LogisticRegression().fit([[0], [1]], [0, 1])
    with mlflow.start_run():
        for name, level in (("weak", 0.5), ("strong", 0.8), ("unscored", None)):
            logged = mlflow.sklearn.log_model(model, name=name, registered_model_name=lab.name, pip_requirements=[])
            for fold in range(5) if level else ():
                mlflow.log_metric("cv_kappa", level + fold / 100 * level, step=fold, model_id=logged.model_id)
    assert comparator.compare(*sides(lab)).primary.difference.value == pytest.approx(0.3 * 1.02)
    unscored = comparator.gate(sides(lab)[0], f"models:/{lab.name}/3", design="kfold")
    assert unscored.gate.status == "undecided"


def test_each_model_can_have_its_own_requirements(lab, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("MLFLOW_ENV_ROOT", str(Path("environments").absolute()))
    for version, column in (("0.8.10", "weak"), ("0.9.0", "strong")):
        body = f"import tabulate\nassert tabulate.__version__ == '{version}'\nreturn model_input.{column} > 0"
        log_code(lab, body, requirements=[f"mlflow=={mlflow.__version__}", f"tabulate=={version}"])
    with pytest.raises(comparator.InputError, match="--env-manager uv"):
        judge(lab, rows())
    assert judge(lab, rows(), env_manager="uv").outcome == "better"
    shutil.rmtree("environments")

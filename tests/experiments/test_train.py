from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import comparator
from comparator.sources.tables.features import FeatureFile
from experiments.train import train
from tests.support import ROOT, mlflow_run, shell


@pytest.fixture
def kaggle(tmp_path):
    """The shape of Kaggle's Child Mind Institute task."""
    rng = np.random.default_rng(0)
    age = rng.uniform(5, 20, 240)
    frame = pd.DataFrame(
        {
            "id": [f"{n:02}e5687" for n in range(240)],
            "Basic_Demos-Age": age,
            "Basic_Demos-Enroll_Season": rng.choice(["Fall", "Spring", None], 240),
            "Physical-BMI": np.where(rng.random(240) < 0.2, np.nan, rng.normal(20, 3, 240)),
            "PCIAT-PCIAT_Total": (total := age + rng.normal(0, 2, 240)),
            "sii": np.where(np.arange(240) % 8, np.digitize(total, [9, 13, 17]), np.nan),
        }
    )
    frame[:200].to_csv(tmp_path / "train.csv", index=False)
    frame[200:].drop(columns=["sii", "PCIAT-PCIAT_Total"]).to_csv(tmp_path / "test.csv", index=False)
    return frame


@pytest.mark.parametrize("model", ["forest", "ridge", "boosting"])
def test_a_users_table_gives_a_submission(lab, command, kaggle, model):
    options = ["--data", "train.csv", "--test", "test.csv", "--target", "sii", "--folds", 2, "--model", model]
    status, _, err = command(*options, program=train)
    (run,) = lab.runs()
    assert status == 0, err
    assert "25 rows with no target dropped" in err
    assert "100%" in err
    assert run.data.params["columns"] == "Basic_Demos-Age,Basic_Demos-Enroll_Season,Physical-BMI"
    assert run.data.metrics["kappa_mean"] > 0.6
    submission = pd.read_csv(lab.client.download_artifacts(run.info.run_id, "submission.csv"), dtype=str)
    assert list(submission) == ["id", "sii"]
    assert list(submission.id) == list(kaggle.id[200:])
    assert set(submission.sii) <= set("0123")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "absent.csv"], "no file absent.csv"),
        (["--data", "train.csv"], "no column 'severity'"),
        (["--data", "train.csv", "--target", "sii", "--weight", "w"], "no column 'w'"),
        (["--data", "train.csv", "--target", "sii", "--test", "test.csv", "--task", "grades"], "no task 'grades'"),
        (["--data", "train.csv", "--target", "sii", "--features", "height"], "no feature height"),
        (["--data", "train.csv", "--target", "sii", "--features", "sii"], "include the target"),
        (["--model", "magic"], "'magic' is not one of"),
    ],
)
def test_bad_tables(lab, command, kaggle, options, message):
    status, _, err = command(*options, program=train)
    assert status == 2, err
    assert message in err
    assert lab.runs() == []


def test_a_feature_that_gives_the_target_away_stops_training(lab, command, kaggle):
    status, _, err = command("--data", "train.csv", "--target", "sii", program=train)
    assert status == 2
    assert "PCIAT-PCIAT_Total" in err
    assert lab.runs() == []


@pytest.mark.parametrize("cell", ["?", "1,879"])
def test_a_stray_cell_in_a_numeric_feature_is_named(lab, command, kaggle, cell):
    age = kaggle["Basic_Demos-Age"].astype(object).mask(kaggle.index == 3, cell)
    kaggle[["sii"]].assign(age=age).to_csv("t.csv", index=False)
    status, _, err = command("--data", "t.csv", "--target", "sii", program=train)
    assert status == 2
    assert f"age holds '{cell}' in row 4" in err


def test_a_numeric_feature_with_a_unit_in_every_cell_is_named(lab, command, kaggle):
    kaggle[["sii"]].assign(weight=[f"{20 + row % 50} kg" for row in kaggle.index]).to_csv("t.csv", index=False)
    status, _, err = command("--data", "t.csv", "--target", "sii", program=train)
    assert status == 2
    assert "weight holds '20 kg' in row 1" in err


@pytest.mark.parametrize("written", ["\N{MINUS SIGN}{}.5", "({}.5)", "{}.5-", "1\xa0{}00"])
def test_numbers_as_a_spreadsheet_prints_them_are_not_taken_for_words(written):
    cells = [written.format(n % 10) if n % 2 else n for n in range(40)]
    pd.DataFrame({"id": range(40), "gap": cells}).to_csv("t.csv", index=False)
    assert list(FeatureFile.read(Path("t.csv"), ["gap"]).stray_cells()) == ["gap"]


def test_a_space_after_each_comma_leaves_an_empty_number_empty():
    Path("t.csv").write_text("id, age, job\n" + "".join(f"{n}, {n or ''}, cook\n" for n in range(30)))
    file = FeatureFile.read(Path("t.csv"), ["age"])
    assert file.stray_cells() == {}
    assert file.frame["age"].sum() == 435


def test_a_total_row_is_not_trained_on(lab, command, kaggle):
    rows = kaggle[["id", "Basic_Demos-Age", "sii"]].dropna()
    pd.concat([rows, rows.sum().to_frame().T.assign(id="Total")]).to_csv("t.csv", index=False)
    assert command("--data", "t.csv", "--target", "sii", "--model", "ridge", program=train).status == 0
    assert comparator.inspect(lab.runs()[0].info.run_id)["predictions"]["rows"] == len(rows)


@pytest.mark.parametrize(
    ("load", "in_words", "task", "metric"),
    [
        (datasets.load_diabetes, False, "regression", "rmse"),
        (datasets.load_breast_cancer, True, "binary", "auc"),
        (datasets.load_wine, True, "classes", "accuracy"),
        (datasets.load_digits, False, "classes", "accuracy"),
    ],
)
@pytest.mark.long
def test_real_tables_of_any_task_need_no_flags(lab, command, load, in_words, task, metric):
    data = load(as_frame=True)
    data.frame.assign(target=data.target_names[data.target] if in_words else data.target).to_csv("t.csv", index=False)
    options = ["--data", "t.csv", "--target", "target", "--model", "ridge", "--folds", 3]
    some = ",".join(data.data.columns[1 : len(data.data.columns) // 5])
    assert command(*options, "--features", some, "--name", "some", program=train).status == 0
    assert command(*options, "--name", "all", program=train).status == 0
    verdict = comparator.compare("some", "all")
    assert verdict.task.kind == task
    assert verdict.primary_metric == metric
    assert verdict.outcome == "better"


def test_grades_in_words_with_weights(lab, command, kaggle):
    words = kaggle.sii.map({0: "none", 1: "mild", 2: "moderate", 3: "severe"})
    kaggle[["Basic_Demos-Age"]].assign(grade=words, sample_weight=1 + kaggle.index % 3).to_csv("t.csv", index=False)
    options = ["--data", "t.csv", "--target", "grade", "--model", "ridge", "--labels", "none,mild,moderate,severe"]
    assert command(*options, program=train).status == 0
    (run,) = lab.runs()
    assert run.data.metrics["kappa_mean"] > 0.6
    assert run.data.params["columns"] == "Basic_Demos-Age"
    assert comparator.inspect(run.info.run_id)["predictions"]["weighted"]


@pytest.mark.long
def test_the_example_trains_through_mlflow_run(lab):
    done = mlflow_run("train", lab, model="ridge", folds=3, repeats=2)
    assert done.returncode == 0, done.stderr
    (run,) = lab.runs()
    assert run.info.run_name == "ridge"
    assert comparator.inspect(run.info.run_id)["design"] == "2x3"
    assert run.data.metrics["kappa_mean"] == pytest.approx(0.48, abs=0.02)
    # The logged model loads where experiments/ cannot be imported.
    rows = f"pandas.read_csv(r'{ROOT}/experiments/nhanes.csv').drop(columns=['id', 'severity'])"
    model = f"mlflow.pyfunc.load_model('runs:/{run.info.run_id}/model')"
    script = f"import mlflow, pandas; print(len({model}.predict({rows})))"
    assert shell("python", "-c", script).stdout.strip() == "5068"

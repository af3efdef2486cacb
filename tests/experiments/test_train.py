import numpy as np
import pandas as pd
import pytest

import comparator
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
    assert (status, "25 rows with no target dropped" in err, "100%" in err) == (0, True, True), err
    assert run.data.params["columns"] == "Basic_Demos-Age,Basic_Demos-Enroll_Season,Physical-BMI"
    assert run.data.metrics["kappa_mean"] > 0.6
    submission = pd.read_csv(lab.client.download_artifacts(run.info.run_id, "submission.csv"), dtype=str)
    assert (list(submission), list(submission.id)) == (["id", "sii"], list(kaggle.id[200:]))
    assert set(submission.sii) <= set("0123")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "absent.csv"], "no file absent.csv"),
        (["--data", "train.csv"], "no column 'severity'"),
        (["--data", "train.csv", "--target", "Physical-BMI"], "whole-numbered"),
        (["--data", "train.csv", "--target", "sii", "--features", "height"], "no feature height"),
        (["--data", "train.csv", "--target", "sii", "--features", "sii"], "include the target"),
        (["--model", "magic"], "'magic' is not one of"),
    ],
)
def test_bad_tables(lab, command, kaggle, options, message):
    status, _, err = command(*options, program=train)
    assert (status, message in err, lab.runs()) == (2, True, []), err


def test_the_example_trains_through_mlflow_run(lab):
    done = mlflow_run("train", lab, model="ridge", folds=3, repeats=2)
    assert done.returncode == 0, done.stderr
    (run,) = lab.runs()
    assert (run.info.run_name, comparator.inspect(run.info.run_id)["design"]) == ("ridge", "2x3")
    assert run.data.metrics["kappa_mean"] == pytest.approx(0.48, abs=0.02)
    # The logged model loads where experiments/ cannot be imported.
    rows = f"pandas.read_csv(r'{ROOT}/experiments/nhanes.csv').drop(columns=['id', 'severity'])"
    model = f"mlflow.pyfunc.load_model('runs:/{run.info.run_id}/model')"
    script = f"import mlflow, pandas; print(len({model}.predict({rows})))"
    assert shell("python", "-c", script).stdout.strip() == "5068"

"""What users have stored must open in every later release. Add examples here; never edit one."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score

import comparator
from tests.support import amounts, predictions, scores_of

V1, V2 = (Path(__file__).with_name(version) for version in ("v1", "v2"))


def lost(stored, opened, place=""):
    """Where what was stored is missing or changed. What is added does not count."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [at for key in stored for at in lost(stored[key], opened.get(key, "missing"), f"{place}.{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [at for pair in zip(stored, opened, strict=True) for at in lost(*pair, place)]
    return [] if opened == (pytest.approx(stored, rel=1e-9) if isinstance(stored, float) else stored) else [place]


@pytest.mark.parametrize("name", ["verdict.json", "admission.json", "ranking.json"])
def test_results_open_whole_and_draw(command, name):
    stored = json.loads((V1 / name).read_text())
    assert lost(stored, comparator.load_verdict(V1 / name).to_dict()) == [".schema_version"]
    status, out, _ = command("show", V1 / name, "--out", "out")
    assert status == 0
    assert stored["summary"] in out
    assert stored["summary"] in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    "path", [*sorted(V2.glob("*verdict.json")), V2 / "admission.json", V2 / "ranking.json"], ids=lambda p: p.name
)
def test_results_of_version_2_open_whole_and_draw(path):
    stored, opened = json.loads(path.read_text()), comparator.load_verdict(path)
    assert set(lost(stored, opened.to_dict())) <= {".schema_version"}
    assert stored["summary"] in opened.files["report.html"].decode()


def run_of_version_2(lab, name, artifact=None):
    run = lab.run(**json.loads((V2 / f"{name}.json").read_text()))
    if artifact:
        lab.client.log_artifact(run, shutil.copy(V2 / f"{name}.parquet", artifact))
    return run


def test_a_tracked_run_of_version_2_equals_the_same_training_today(lab):
    _, rows = amounts(rows=60)
    today = comparator.track_cv(
        Ridge(), rows[["y_pred"]], rows.y_true, ids=rows.id, cv=3, sample_weight=1 + rows.id % 2
    )
    verdict = comparator.compare(run_of_version_2(lab, "tracked", "predictions.parquet"), today.run_id)
    assert verdict.outcome == "equivalent"
    assert verdict.design.weighted


def test_scores_and_folds_of_version_2(lab):
    scores = comparator.inspect(run_of_version_2(lab, "scores", "scores.parquet"))
    assert scores["examples"]["means"] == {"correct": 17 / 20}
    assert comparator.inspect(run_of_version_2(lab, "folds"))["scores"] == {"accuracy": [0.5, 0.6], "loss": [2, 1]}


def test_a_policy_of_version_2():
    sides = (side.assign(part="test", site=side.id % 2) for side in amounts())
    gate = comparator.gate(*sides, policy=V2 / "policy.yaml").to_dict()["gate"]
    assert lost(json.loads((V2 / "verdict.json").read_text())["gate"]["policy"], gate["policy"]) == []
    assert gate["passed"]


def test_the_upgrade_names_the_kind_and_tells_floors_from_changes():
    verdict = comparator.load_verdict(V1 / "verdict.json")
    assert verdict.kind == "verdict"
    assert [check.slice for check in verdict.gate.rules if check.requires == "not_worse"] == [
        "site = north",
        "site = south",
    ]
    assert [check.judges for check in verdict.gate.rules] == ["change"] * 3 + ["level"] * 2 + ["change"]


def test_ordinal_input_gives_the_verdict_that_version_1_gave_with_a_slightly_wider_interval():
    stored = json.loads((V1 / "ordinal_verdict.json").read_text())
    today = comparator.compare(*predictions(errors=(0.7, 0.62)))
    of_the_interval = (".difference.low", ".difference.high", ".detectable", ".more_rows", ".more_folds", ".findings")
    assert [at for at in lost(stored, today.to_dict()) if not any(map(at.__contains__, of_the_interval))] == [
        ".schema_version"
    ]
    then, now = stored["metrics"]["kappa"]["difference"], today.primary.difference
    assert 1 <= (now.high - now.low) / (then["high"] - then["low"]) < 1.15


@pytest.mark.parametrize("task", ["ordinal", "binary"])
def test_a_champion_of_version_1_compares_with_a_new_candidate(lab, task):
    stored = json.loads((V1 / f"tracked_{task}.json").read_text())
    champion = lab.run(**stored)
    lab.client.log_artifact(champion, shutil.copy(V1 / f"tracked_{task}.parquet", "predictions.parquet"))
    _, strong = predictions(120, (2, 0.3))
    y = strong.y_true if task == "ordinal" else np.where(strong.y_true > 1, "churn", "stay")
    candidate = comparator.track_cv(LogisticRegression(), strong[["y_score"]], y, cv=3).run_id
    verdict = comparator.gate(champion, candidate)
    assert verdict.gate.passed
    assert verdict.design.evidence == "rows"
    assert scores_of(verdict, "baseline") == {
        name: pytest.approx([value for key, value, _ in stored["points"] if key == name]) for name in ("kappa", "loss")
    }


def test_folds_pair_with_those_logged_today(lab):
    with mlflow.start_run() as today:
        splits = [([2, 3], [0, 1]), ([0, 1], [2, 3])]
        comparator.log_folds(
            {"kappa": [0.7, 0.9], "loss": [1, 1]}, splits=splits, y=[0, 1, 2, 1], ids=["b", "a", 7, "c"]
        )
    verdict = comparator.compare(lab.run(**json.loads((V1 / "folds.json").read_text())), today.info.run_id)
    assert verdict.design.basis == "recorded"
    assert verdict.design.pairing == "fingerprints"
    assert verdict.baseline.loss == "mse"
    assert verdict.primary.over_folds.baseline_scores == (0.5, 0.6)


def test_predictions_and_policy():
    table = pd.read_parquet(V1 / "predictions.parquet")
    worse = table.assign(y_pred=table.y_pred.sample(frac=1, random_state=0).to_numpy(), y_score=1.5)
    verdict = comparator.gate(worse, V1 / "predictions.parquet", policy=V1 / "policy.yaml")
    assert verdict.primary.candidate.value == pytest.approx(
        cohen_kappa_score(table.y_true, table.y_pred, weights="quadratic")
    )
    stored = json.loads((V1 / "verdict.json").read_text())
    assert lost(stored["gate"]["policy"], verdict.to_dict()["gate"]["policy"]) == []
    assert verdict.gate.passed
    assert len(verdict.gate.rules) == 6
    assert verdict.confidence == 0.9


@pytest.mark.parametrize("version", [V1, V2], ids=lambda path: path.name)
def test_a_recorded_promotion_can_be_listed_and_rolled_back(lab, version):
    lab.name = "grader"
    model = lab.register(lab.run(), lab.run(), champion=2)
    prefix = sha256(
        f"grader@champion@{lab.client.get_registered_model('grader').creation_timestamp}".encode()
    ).hexdigest()[:16]
    entries = {f"{prefix}.{key}": value for key, value in json.loads((version / "promotions.json").read_text()).items()}
    lab.client.create_experiment("comparator-promotions", tags={"comparator.ledger": lab.run(params=entries)})
    assert [step.after for step in comparator.history(f"{model}@champion").steps] == ["1", "2"]
    comparator.rollback(f"{model}@champion")
    assert lab.champion() == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"schema_version": 1', '"schema_version": 3', "Upgrade comparator"),
        ('"schema_version": 1', '"version": 1', "not a stored verdict"),
        ('"seed": 1,', '"seed": 1, "extra": 1,', "damaged"),
        ('"confidence": 0.9', '"confidence": NaN', "damaged"),
        ('"passed": true', '"passed": false', "damaged"),
        ("}\n", "", "not a stored verdict"),
    ],
)
def test_a_newer_or_damaged_verdict_is_refused(command, old, new, message):
    Path("verdict.json").write_text((V1 / "verdict.json").read_text().replace(old, new))
    status, _, err = command("show", "verdict.json")
    assert status == 2, err
    assert message in err


@given(st.integers(0, 99), st.integers(5, 40), st.sampled_from([1, 2, 5]), st.sampled_from([0.01, 1]))
def test_any_verdict_loads_back_equal(seed, rows, folds, error):
    sides = (side.assign(site=side.id % 3) for side in predictions(rows, (error, error), folds, seed))
    verdict = comparator.gate(*sides, slices="site", resamples=99)
    Path("verdict.json").write_text(verdict.to_json())
    assert comparator.load_verdict("verdict.json") == verdict

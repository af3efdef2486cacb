"""Ordinary inputs that could be misread so that a worse model passes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, TimeSeriesSplit

import comparator
from tests.support import FAR_BETTER, RECORDED, V12, classified, codes, predictions, table


def binary(skill):
    (rows,) = classified(skills=(skill,))
    return rows[["id", "fold", "y_true"]].assign(y_score=rows.proba_1)


def remedies(result):
    return " ".join(check.remedy or "" for check in result.gate.rules)


def test_scores_of_the_first_label_are_refused_with_the_flag():
    sides = [rows.assign(y_true=rows.y_true.map({1: "churn", 0: "stay"})) for rows in (binary(2), binary(1))]
    with pytest.raises(comparator.InputError, match="--positive churn"):
        comparator.gate(*sides, labels="churn,stay")
    verdict = comparator.gate(*sides, labels="churn,stay", positive="churn")
    assert verdict.gate.status == "failed"
    assert verdict.primary.baseline.value == pytest.approx(roc_auc_score(binary(2).y_true, binary(2).y_score), abs=0.01)


@pytest.mark.parametrize("rescale", [lambda p: np.log(p / (1 - p)), lambda p: 100 * p])
def test_scores_that_are_no_probabilities_are_only_ranked(rescale):
    rows = binary(1.5)
    verdict = comparator.compare(rows.assign(y_score=rescale(rows.y_score)), rows)
    assert list(verdict.metrics) == ["auc"]
    assert verdict.primary.difference.value == pytest.approx(0)


def test_a_confidence_is_not_read_as_a_probability():
    sides = [
        pd.DataFrame({"Bought": rows.y_true, "Label": rows.y_pred, "Score": rows[["proba_0", "proba_1"]].max(axis=1)})
        for rows in classified()
    ]
    verdict = comparator.compare(*sides, columns={"y_true": "Bought"}, metrics="accuracy")
    assert verdict.primary.candidate.value == pytest.approx((sides[1].Bought == sides[1].Label).mean())


def test_labels_coded_unlike_the_truth_are_refused():
    worse, better = (rows.drop(columns="y_score") for rows in predictions(errors=(0.9, 0.3)))
    with pytest.raises(comparator.InputError, match="counts from 0"):
        comparator.gate(better.assign(y_pred=better.y_pred - 1), worse)


def test_percent_on_one_side_is_refused_and_on_both_is_fine():
    old, new = (table(kappa=100 * np.array(side["kappa"])) for side in (V12, FAR_BETTER))
    with pytest.raises(comparator.InputError, match="percent"):
        comparator.gate(table(kappa=FAR_BETTER["kappa"]), old, design="kfold")
    assert comparator.gate(old, new, design="kfold").gate.passed


def test_a_feature_that_looks_like_the_truth_does_not_pass():
    rng = np.random.default_rng(0)
    churn, rating = rng.integers(0, 2, (2, 600))
    shared = pd.DataFrame({"id": range(600), "churn": churn, "satisfaction_rating": rating})
    sides = shared.assign(prediction=churn), shared.assign(prediction=rating)
    assert "--column y_true=" in remedies(comparator.gate(*sides))
    assert comparator.gate(*sides, columns={"y_true": "churn"}).gate.status == "failed"


@pytest.mark.parametrize("values", [1, 2])
def test_a_group_column_of_few_values_is_passed_over_and_a_gate_asks(values):
    sides = [rows.assign(group=rows.id % values) for rows in predictions(errors=(0.9, 0.4))]
    verdict = comparator.gate(*sides)
    assert verdict.outcome == "better"
    assert "--column group=" in remedies(verdict)
    assert comparator.gate(*sides, columns={"group": "none"}).gate.passed


def test_boosting_rounds_are_not_folds(lab):
    rounds = np.linspace(0.7, 0.8, 10)
    sides = [lab.run({"cv_auc": rounds + gain}, params={"num_boost_round": 10}) for gain in (0, 0.01)]
    with pytest.raises(comparator.InputError, match="may be epochs"):
        comparator.compare(*sides, metrics="auc")


def test_two_names_for_a_column_that_both_sides_have_are_refused():
    sides = [rows.rename(columns={"y_pred": "a", "y_score": "b"}) for rows in predictions()]
    with pytest.raises(comparator.InputError, match=r"baseline\.y_pred="):
        comparator.compare(*sides, columns={"y_pred": ["a", "b"]})


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))
    return X, X @ [1.0, 1.0, 1.0] + rng.normal(size=600)


def test_the_same_splits_five_times_are_no_more_evidence(lab, data):
    X, y = data
    splits = list(KFold(5).split(X))
    once, again = (
        comparator.compare(*(comparator.track_cv(Ridge(), X[:, :n], y, cv=splits * times).run_id for n in (2, 3)))
        for times in (1, 5)
    )
    assert "same-splits" in codes(again)
    assert again.primary.difference.low == pytest.approx(once.primary.difference.low, rel=0.1)


def test_time_splits_are_a_design_of_their_own_and_their_gap_counts(lab, data):
    X, y = data
    weak, strong, gapped = (
        comparator.track_cv(Ridge(), X[:, :n], y, cv=TimeSeriesSplit(5, test_size=50, gap=gap)).run_id
        for n, gap in ((1, 0), (3, 0), (3, 300))
    )
    assert comparator.compare(weak, strong).design.kind == "time"
    with pytest.raises(comparator.InputError, match="trained on different"):
        comparator.gate(gapped, strong)


def test_a_finding_that_undermines_a_pass_must_be_accepted_by_name():
    sides = [rows.assign(group=rows.id // 3) for rows in predictions(errors=(0.9, 0.4))]
    assert "--accept groups-span-folds" in remedies(comparator.gate(*sides))
    assert comparator.gate(*sides, accept="losses-differ").gate.status == "undecided"
    accepted = comparator.gate(*sides, policy={"accept": ["groups-span-folds"]}).gate
    assert accepted.passed
    assert accepted.policy.accept == ("groups-span-folds",)
    with pytest.raises(comparator.InputError, match="groups-span-folds"):
        comparator.gate(*sides, accept="groups-span-fold")


def test_different_losses_undermine_a_pass(lab):
    sides = [
        lab.run(scores, tags=RECORDED | {"comparator.loss": loss})
        for scores, loss in ((V12, "mse"), (FAR_BETTER, "log_loss"))
    ]
    assert "--accept losses-differ" in remedies(comparator.gate(*sides))


def test_scores_that_their_predictions_belie_undermine_a_pass(lab):
    sides = [lab.run({"kappa": scores["kappa"]}, tags=RECORDED) for scores in (V12, FAR_BETTER)]
    for run, rows in zip(sides, predictions(errors=(0.4, 0.9)), strict=True):
        comparator.log_predictions(rows, run_id=run)
    assert "--accept predictions-disagree" in remedies(comparator.gate(*sides, metrics="kappa"))


def test_independent_rounds_speak_only_of_their_test_rows():
    gate = comparator.gate(table(V12), table(FAR_BETTER), design="independent")
    assert "--accept same-test-rows" in remedies(gate)


def test_independent_keeps_the_predictions():
    sides = [pd.concat([rows.assign(seed=seed) for seed in range(3)]) for rows in predictions(folds=1)]
    assert comparator.compare(*sides, design="independent").design.rows == 600


def test_utf8_is_read_as_typed():
    for name, rows in zip("ab", predictions(), strict=True):
        rows.assign(status=np.where(rows.id % 2, "ER+", "ER\N{MINUS SIGN}")).to_csv(f"{name}.csv", index=False)
    verdict = comparator.compare("a.csv", "b.csv", slices="status")
    assert {part.value for part in verdict.slices} == {"ER+", "ER\N{MINUS SIGN}"}


def test_a_typeset_minus_sign_is_a_minus():
    for name, scores in (("a.csv", V12), ("b.csv", FAR_BETTER)):
        table(kappa=[f"\N{MINUS SIGN}{1 - score:.4f}" for score in scores["kappa"]]).to_csv(Path(name), index=False)
    assert comparator.compare("a.csv", "b.csv").primary.baseline.value == pytest.approx(np.mean(V12["kappa"]) - 1)


def test_letter_case_in_a_rule_names_the_same_metric():
    policy = {"rules": [{"metric": "KAPPA", "require": "not_worse", "margin": 0.1}], "design": "kfold"}
    assert list(comparator.gate(table(V12), table(FAR_BETTER), policy=policy).metrics) == ["kappa", "loss"]


SECRETS = {
    "aws_secret_key": "hunter2a",
    "AWS_ACCESS_KEY_ID": "hunter2b",
    "db": "{'user': 'me', 'password': 'hunter2c'}",
    "headers": "Authorization: Bearer hunter2d",
    "passphrase": "hunter2e",
    "dsn": "host=db password=hunter2f",
    "pw": "hunter2g",
    "webhook": "https://hooks.example.test/T0/hunter2h",
}


def test_only_plainly_harmless_parameters_are_shown(lab):
    sides = lab.run(V12, params={"max_depth": 3}), lab.run(FAR_BETTER, params={"max_depth": 5, **SECRETS})
    verdict = comparator.compare(*sides)
    assert verdict.parameters["max_depth"] == ("3", "5")
    assert not any(b"hunter2" in content for content in verdict.files.values())


def test_predictions_left_in_logarithms_do_not_let_a_worse_model_pass():
    rng = np.random.default_rng(0)
    rate = np.exp(1 + 0.7 * rng.normal(size=2000))
    shared = pd.DataFrame({"id": range(2000), "y_true": rng.poisson(rate)})
    in_logarithms = np.log1p(rng.poisson(rate, (50, 2000))).mean(0)
    sides = shared.assign(y_pred=in_logarithms), shared.assign(y_pred=rate.mean() + rng.normal(0, 0.1, 2000))
    assert "--accept miscoded" in remedies(comparator.gate(*sides, task="regression"))


def test_an_error_in_other_units_does_not_pass():
    sides = (table(rmse=size * np.array(V12["loss"])) for size in (9000, 0.1))
    assert "--accept miscoded" in remedies(comparator.gate(*sides, design="kfold"))


def test_scores_beside_a_deciding_loss_must_not_get_worse():
    sides = table(auc=FAR_BETTER["kappa"], loss=V12["loss"]), table(auc=V12["kappa"], loss=FAR_BETTER["loss"])
    assert comparator.gate(*sides, design="kfold").gate.status == "failed"

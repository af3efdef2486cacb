from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import comparator
from comparator import InputError
from tests.support import codes, predictions

BASELINE, CANDIDATE = predictions()
EXPECTED = comparator.compare(BASELINE, CANDIDATE, metrics="kappa").primary.difference.value
WORDS = np.array(["none", "low", "mid", "high"])


def change(reshape, **options):
    reshape(BASELINE).to_csv("a.csv", index=False)
    reshape(CANDIDATE).to_csv("b.csv", index=False)
    return comparator.compare("a.csv", "b.csv", **options).primary.difference.value


def named(**columns):
    return lambda side: pd.DataFrame({name: side.eval(formula) for name, formula in columns.items()})


def with_chances(side, prefix="proba_", first=0):
    chances = 0.1 + 0.6 * np.eye(4)[side.y_pred]
    return side.assign(**{f"{prefix}{first + k}": chances[:, k] for k in range(4)})


@pytest.mark.parametrize(
    "reshape",
    [
        named(essay_id="id", score="y_true + 1", raw_pred="y_score + 1"),
        named(
            image_id="id",
            data_provider="id % 2",
            isup_grade="y_true",
            kfold="fold + 1",
            probs_raw="-y_score",
            preds="y_pred",
        ),
        named(id="id", actual="y_true * 1.0", predicted="y_pred * 1.0"),
        named(target="y_true", oof_pred="y_score"),
        named(ID="id", Target="y_true", Score="y_score", Fold="fold"),
        lambda side: with_chances(named(diagnosis="y_true", y_pred="y_pred")(side), "prob_").rename(
            columns={"y_pred": "pred_class"}
        ),
        lambda side: with_chances(side).drop(columns=["y_pred", "y_score"]),
        lambda side: pd.concat([side.assign(split="val"), side.assign(split="train", y_pred=side.y_true)]),
    ],
)
def test_shapes_that_people_save(reshape):
    assert change(reshape) == pytest.approx(EXPECTED)


def test_columns_that_cannot_be_told_are_named(command):
    reshape = named(key="id", a="y_true", b="y_pred")
    assert change(reshape, columns={"y_true": "a", "y_pred": "B", "id": "key"}) == pytest.approx(EXPECTED)
    assert "--column y_true=NAME" in command("compare", "a.csv", "b.csv").err
    assert comparator.compare("a.csv", "b.csv", columns={"y_true": "a"}).candidate.keys["y_pred"] == "b"


def test_one_file_a_fold_with_ids_that_look_like_numbers(any_lab):
    ids = np.array([f"{n:03}e5687" if n % 2 else "0" * (n % 7) + str(n // 7) for n in range(600)])
    run = any_lab.run()
    for name, side in (("old", BASELINE), ("new", CANDIDATE)):
        Path(name).mkdir()
        for fold, part in side.assign(id=ids).groupby("fold"):
            part.drop(columns="fold").sample(frac=1, random_state=len(name)).to_csv(
                f"{name}/oof_exp302_fold{fold}.csv", index=False
            )
    any_lab.client.log_artifacts(run, "new", "oof")
    for source in ("new", f"runs:/{run}/oof", run):
        verdict = comparator.compare("old", source)
        assert verdict.primary.difference.value == pytest.approx(EXPECTED)
        assert verdict.design.folds == 5
        assert verdict.design.pairing == "rows"


def test_a_spreadsheets_csv_joins_a_parquet_file():
    text = BASELINE.rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    Path("a.csv").write_bytes(f"Out-of-fold predictions;;\r\n\r\n{text};;;;\r\n".encode("utf-8-sig"))
    CANDIDATE.astype({"id": float}).to_parquet("b.parquet")
    assert comparator.compare("a.csv", "b.parquet").metrics == comparator.compare(BASELINE, CANDIDATE).metrics


def test_a_long_file_of_probabilities_with_folds_numbered_through_the_repeats():
    def cycles(side, method):
        columns = {"method": method, "Name": "CHEMBL" + side.id.astype(str), "BSEP": side.y_true > 1}
        chance = 1 / (1 + np.exp(1.5 - side.y_score))
        return [
            pd.DataFrame({"cv_cycle": (side.id // (n + 1)) % 5 + 5 * n, **columns, "BSEP_prob": chance})
            for n in range(2)
        ]

    pd.concat(cycles(BASELINE, "forest") + cycles(CANDIDATE, "boosting")).to_csv("all.csv", index=False)
    verdict = comparator.compare("all.csv#forest", "all.csv#boosting", metrics=["auc", "loss"])
    assert verdict.design.repeats == 2
    assert verdict.design.folds == 5
    assert verdict.candidate.loss == "log_loss"
    assert verdict.primary.candidate.value == pytest.approx(sk.roc_auc_score(CANDIDATE.y_true > 1, CANDIDATE.y_score))


def test_training_files_are_left_out_and_per_fold_artifacts_are_gathered(lab):
    Path("oof").mkdir()
    run = lab.run()
    for fold, part in CANDIDATE.groupby("fold"):
        part.to_csv(f"oof/val_fold{fold}.csv")
        CANDIDATE.to_csv(f"oof/train_fold{fold}.csv")
        lab.client.log_text(run, part.drop(columns="fold").to_csv(), f"fold_{fold}/predictions.csv")
    for source in ("oof", run):
        assert comparator.compare(BASELINE, source).primary.difference.value == pytest.approx(EXPECTED)
    CANDIDATE.to_csv("oof/test_fold0.csv")
    with pytest.raises(InputError, match="several files for one fold"):
        comparator.inspect("oof")


def test_a_lone_probability_is_of_the_class_that_it_names():
    truth = np.where(CANDIDATE.y_true > 1, "malignant", "benign")
    sides = [pd.DataFrame({"target": truth, "prob_benign": 1 / (1 + np.exp(s.y_score))}) for s in (BASELINE, CANDIDATE)]
    found = comparator.compare(*sides, metrics="auc").primary.candidate.value
    assert found == pytest.approx(sk.roc_auc_score(truth == "benign", sides[1].prob_benign))


@pytest.mark.parametrize("name", ["score", "prob", "raw_score"])
def test_a_confidence_is_not_taken_for_a_grade(name):
    sides = [
        s[["y_true", "y_pred"]].assign(raw_text="a", **{name: 1 - abs(s.y_score - s.y_pred).clip(0, 0.5)})
        for s in (BASELINE, CANDIDATE)
    ]
    verdict = comparator.compare(*sides, metrics="mse")
    assert verdict.primary.candidate.value == pytest.approx(sk.mean_squared_error(CANDIDATE.y_true, CANDIDATE.y_pred))
    assert "passed-over" in codes(verdict)


def test_a_column_a_model():
    BASELINE[["id", "y_true"]].assign(pred_ridge=BASELINE.y_pred, pred_forest=CANDIDATE.y_pred).to_csv("all.csv")
    assert comparator.compare("all.csv#ridge", "all.csv#forest").primary.difference.value == pytest.approx(EXPECTED)


def test_labels_are_ordered_as_numbers_and_words_need_their_order():
    texts = np.array(["8", "9", "10.0", "11"])
    sides = [s.assign(y_true=texts[s.y_true], y_pred=texts[s.y_pred]) for s in (BASELINE, CANDIDATE)]
    assert comparator.compare(*sides).primary.difference.value == pytest.approx(EXPECTED)

    def in_words(side):
        return pd.DataFrame({"y_true": WORDS[side.y_true], "y_pred": WORDS[side.y_pred]})

    assert change(in_words, labels="none,low,mid,high") == pytest.approx(EXPECTED)
    assert change(in_words, metrics="accuracy") == pytest.approx(change(lambda side: side, metrics="accuracy"))
    with pytest.raises(InputError, match="--labels LOWEST"):
        change(in_words, metrics="kappa")


def test_thresholds_belong_to_a_side(command):
    BASELINE.drop(columns="y_pred").assign(y_score=BASELINE.y_score * 10).to_csv("a.csv")
    CANDIDATE.to_csv("b.csv")
    assert "--thresholds" in command("compare", "a.csv", "b.csv").err
    assert "Give 3 --thresholds" in command("compare", "a.csv", "b.csv", "--thresholds", "5,15").err
    assert command("compare", "a.csv", "b.csv", "--thresholds", "baseline=5,15,25", "--out", "out").status == 0
    verdict = comparator.load_verdict("out")
    assert verdict.primary.difference.value == pytest.approx(EXPECTED)
    assert "thresholds-given" in codes(verdict)
    assert verdict.command.endswith("--thresholds baseline=5.0,15.0,25.0")


def test_without_ids_rows_pair_in_order_and_a_patient_is_a_group():
    verdict = comparator.compare(
        BASELINE[::-1].assign(patient_id=BASELINE.id // 10), CANDIDATE[::-1].drop(columns="id")
    )
    assert verdict.primary.difference.value == pytest.approx(EXPECTED)
    assert verdict.design.groups == 60
    assert "paired-by-position" in codes(verdict)


def test_a_regression_has_no_kappa():
    sides = [pd.DataFrame({"y_true": np.arange(600) ** 2, "y_pred": s.y_score}) for s in (BASELINE, CANDIDATE)]
    with pytest.raises(InputError, match="--metric rmse"):
        comparator.compare(*(side.assign(y_true=side.y_true / 7) for side in sides), metrics="kappa")
    found = comparator.compare(*sides, metrics="rmse").primary.candidate.value
    assert found == pytest.approx(sk.root_mean_squared_error(sides[1].y_true, sides[1].y_pred))


def first_rows(column, value, count=3):
    return CANDIDATE.assign(**{column: CANDIDATE[column].astype(object).mask(CANDIDATE.id < count, value)})


@pytest.mark.parametrize(
    ("candidate", "options", "message"),
    [
        (first_rows("id", 7), {}, r"duplicate IDs in 3 rows \(7\)"),
        (first_rows("id", "x", 1), {}, r"only in baseline: 1 row \(0\); only in candidate: 1 row \(x\)"),
        (CANDIDATE[8:], {}, r"only in baseline: 8 rows \(0, 1, 2, 3, 4, and more\)"),
        (first_rows("id", None), {}, "id in candidate is empty"),
        (first_rows("y_true", 9), {}, r"truth differs .* 3 rows \(0, 1, 2\)"),
        (CANDIDATE[::-1].drop(columns="id"), {}, "truth differs .* Add an id column"),
        (CANDIDATE[1:].drop(columns="id"), {}, "600 and 599 rows"),
        (CANDIDATE.assign(fold=CANDIDATE.id // 120), {}, "in different folds"),
        (first_rows("fold", -1), {}, "numbered from 0 or 1"),
        (first_rows("y_pred", 4), {"labels": [0, 1, 2, 3]}, "holds 4, outside the scale"),
        (first_rows("y_pred", "high"), {}, "holds high, outside the scale"),
        (first_rows("y_pred", None), {}, "empty in 3 of 600 rows"),
        (first_rows("y_score", np.inf), {}, "infinite or not a number in 3"),
        (first_rows("y_score", "n.a."), {}, r"first in row 1 \('n.a.'\)"),
        (CANDIDATE.assign(y_pred=CANDIDATE.y_score), {}, "--column y_score=y_pred"),
        (CANDIDATE, {"metrics": "log_loss"}, "need probabilities"),
        (CANDIDATE, {"columns": {"group": "patinet"}}, "No side has 'patinet'"),
        (CANDIDATE.assign(y_pred=CANDIDATE.y_pred + 1), {}, "one counts from 0"),
        (CANDIDATE.assign(y_pred=[[0.1, 0.9]] * 600), {}, "holds lists"),
        (CANDIDATE.assign(partition=["val", "test"] * 300), {}, "one part that was held out"),
        (CANDIDATE, {"design": "2x5"}, "design is in doubt"),
        (with_chances(CANDIDATE).assign(proba_0=0.9), {}, "not probabilities"),
        (with_chances(CANDIDATE, first=1), {}, "no probability for the class 0"),
        (pd.concat([CANDIDATE.assign(repeat=0), CANDIDATE[1:].assign(repeat=1)]), {}, "repeats of candidate differ"),
        (CANDIDATE.rename(columns={"y_true": "target"}).assign(label=1), {}, "could be any of target, label"),
    ],
)
def test_what_does_not_match_is_refused(candidate, options, message):
    with pytest.raises(InputError, match=message):
        comparator.compare(BASELINE, candidate, **options)


def test_a_column_with_too_many_classes_is_refused_before_any_table_is_built():
    side = pd.DataFrame({"y_true": np.arange(200_000), "y_pred": np.arange(200_000)[::-1]})
    with pytest.raises(InputError, match="more than 1,000 classes"):
        comparator.compare(side, side, task="classes")

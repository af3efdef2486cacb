"""Result files in the shapes that people save, each with no flags or with the ones that its refusal offers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, root_mean_squared_error

import comparator
from comparator import InputError
from tests.support import amounts, classified, codes, scores_of, table

OLD, NEW = [0.71, 0.69, 0.74, 0.70, 0.72], [0.82, 0.79, 0.83, 0.80, 0.84]
LONG = pd.concat([table(accuracy=OLD).assign(model="old"), table(accuracy=NEW).assign(model="new")])
POOR, GOOD = amounts(rows=200)
WIDE = POOR.drop(columns="y_pred").assign(old=POOR.y_pred, new=GOOD.y_pred)
RMSE = root_mean_squared_error(GOOD.y_true, GOOD.y_pred)


def picked(frame, models=("old", "new"), name="all.csv", **options):
    frame.to_csv(name, index=False)
    return comparator.compare(*(f"{name}#{model}" for model in models), **options)


def ranked(**options):
    return [run.name for run in comparator.rank("all.csv", **options).runs]


@pytest.mark.parametrize("column", ["model_id", "framework", "classifier_name", "Verfahren"])
def test_the_model_column_is_the_one_that_holds_the_pick(column):
    assert scores_of(picked(LONG.rename(columns={"model": column}))) == {"accuracy": NEW}


@pytest.mark.parametrize(
    "columns", [("old_acc", "new_acc"), ("acc (old)", "acc (new)"), ("old.val_accuracy", "new.val_accuracy")]
)
def test_fold_scores_with_a_column_a_model(columns):
    assert scores_of(picked(table(dict(zip(columns, (OLD, NEW), strict=True))).assign(n_test=40))) == {"accuracy": NEW}
    assert ranked() == ["new", "old"]


def test_a_loss_for_each_model_beside_the_dates_of_a_backtest():
    frame = table(loss_old=NEW, loss_new=OLD).assign(test_start=pd.date_range("2024-01-01", periods=5, freq="MS"))
    assert scores_of(picked(frame, ("loss_old", "loss_new"))) == {"loss": OLD}


@pytest.mark.parametrize(("column", "metric"), [("outer_auc", "auc"), ("test_micro_f1", "micro_f1")])
def test_a_metric_keeps_its_own_name(column, metric):
    assert scores_of(picked(LONG.rename(columns={"accuracy": column}))) == {metric: NEW}


def test_scores_decide_beside_an_answer_that_is_no_prediction_of_the_gold_column():
    shared = pd.DataFrame({"question_id": range(20), "gold_doc": [f"doc{n}" for n in range(20)], "prediction": "Paris"})
    sides = [shared.assign(exact_match=[1] * right + [0] * (20 - right)) for right in (5, 15)]
    assert comparator.compare(*sides).metrics["exact_match"].candidate.value == 0.75


def test_a_candidate_of_a_search_is_picked_by_its_settings():
    folds = {f"split{fold}_test_accuracy": pair for fold, pair in enumerate(zip(OLD, NEW, strict=True))}
    settings = ["{'depth': 2}", "{'depth': 4}"]
    assert scores_of(picked(pd.DataFrame({"params": settings, **folds}), settings)) == {"accuracy": NEW}


def test_files_of_one_name_are_named_for_the_folders_that_differ():
    for model, scores in (("ada", OLD), ("cat", NEW)):
        Path(model, "summary").mkdir(parents=True)
        table(accuracy=scores).to_csv(f"{model}/summary/folds.csv", index=False)
    assert comparator.compare("ada/summary/folds.csv", "cat/summary/folds.csv").candidate.name == "cat/folds"


def test_features_beside_probabilities_are_no_models():
    sides = [
        side.drop(columns="y_pred").assign(a=side.y_true + side.id % 7 / 3, b=side.id % 5 / 5) for side in classified()
    ]
    assert comparator.compare(*sides).outcome == "better"


def test_an_exact_name_wins_among_scores():
    frame = table(rf_1_f1=OLD, rf_1_tuned_f1=NEW, rf_11_f1=NEW)
    verdict = picked(frame, ("rf_1", "rf_1_tuned"))
    assert scores_of(verdict, "baseline") == {"f1": OLD}
    assert scores_of(verdict) == {"f1": NEW}


@pytest.mark.parametrize(
    ("columns", "models"),
    [
        (("old", "new"), ("old", "new")),
        (("pred_old", "pred_new"), ("old", "new")),
        (("preds_plain", "preds"), ("preds_plain", "preds")),
        (("xgb_small_oof", "xgb_oof"), ("xgb_small", "xgb")),
        (("baseline", "y_pred"), ("baseline", "y_pred")),
    ],
)
def test_predictions_with_a_column_a_model(columns, models):
    frame = WIDE.rename(columns=dict(zip(("old", "new"), columns, strict=True))).assign(income=np.arange(200) * 1e3)
    assert picked(frame, models).primary.candidate.value == pytest.approx(RMSE)
    assert ranked() == list(reversed(models))


def test_a_model_never_gets_anothers_probabilities():
    poor, good = classified()
    frame = poor[["id", "y_true"]].assign(old_pred=poor.y_pred, new_pred=good.y_pred, old_proba=poor.proba_1)
    assert "auc" not in picked(frame).metrics
    assert picked(frame.assign(new_proba=good.proba_1)).primary_metric == "auc"


def test_right_and_wrong_beside_a_label_are_scores():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(200), "label": rng.integers(0, 4, 200), "old": 0, "new": rng.integers(0, 2, 200)})
    assert picked(frame.assign(old=rng.random(200) < 0.2)).primary.candidate.value == pytest.approx(frame.new.mean())
    assert ranked(metrics="score") == ["new", "old"]


@pytest.mark.parametrize("column", ["dset", "Teil"])
def test_training_rows_are_left_out_whatever_their_column_is_called(column):
    is_test = WIDE.id >= 120
    frame = WIDE.drop(columns="fold").assign(
        **{column: np.where(is_test, "test", "train")}, old=WIDE.old.where(is_test)
    )
    verdict = picked(frame)
    assert verdict.design.rows == 80
    assert "120 training rows" in str(verdict)


def test_validation_and_test_rows_are_asked_about():
    with pytest.raises(InputError, match="--where split=test or --where split=val"):
        picked(WIDE.assign(split=np.resize(["train", "val", "test"], 200)))


def test_where_picks_rows():
    frame = pd.concat([LONG.assign(task="Apples", k=1.0), LONG.assign(task="pears", k=2.0, accuracy=0.5)])
    with pytest.raises(InputError, match=r"one for each task \(Apples, pears\).*--where task=Apples.*--across task"):
        picked(frame)
    verdict = picked(frame, where={"Task": "apples", "k": 1})
    assert scores_of(verdict) == {"accuracy": NEW}
    assert "Only where Task is apples" in str(verdict)
    assert "--where Task=apples --where k=1" in verdict.command


def test_where_may_differ_by_side(command):
    LONG.rename(columns={"model": "arm"}).to_csv("all.csv")
    sides = "--where", "baseline.arm=old", "--where", "candidate.arm=new"
    assert command("compare", "all.csv", "all.csv", *sides).out.startswith("BETTER")


def test_where_never_pairs_some_rows_with_the_scores_of_all(lab):
    side = GOOD.assign(region=np.resize(["north", "south"], 200))
    runs = [lab.run({"rmse": [9, 8, 9, 8, 9]}), lab.run({"rmse": [3, 2, 3, 2, 3]})]
    comparator.log_predictions(side, slices=["region"], run_id=runs[1])
    with pytest.raises(InputError, match="no table with a column 'region'"):
        comparator.compare(*runs, where={"region": "north"})
    north = side[side.region == "north"]
    verdict = comparator.compare(POOR[POOR.id.isin(north.id)], runs[1], where={"region": "north"})
    assert verdict.primary.candidate.value == pytest.approx(root_mean_squared_error(north.y_true, north.y_pred))


def test_a_misspelt_where_is_refused():
    with pytest.raises(InputError, match="No side has a column 'regoin'"):
        comparator.compare(POOR, GOOD, where={"regoin": "north"})


@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_two_split_schemes_are_never_pooled(dropped):
    sides = [pd.concat([side.assign(cv_type=kind) for kind in ("random", "scaffold")]) for side in (POOR, GOOD)]
    with pytest.raises(InputError, match="--where cv_type=random"):
        comparator.compare(*(side.drop(columns=dropped) for side in sides))


def test_every_folds_model_on_one_test_set():
    sides = [pd.concat([side.assign(fold=fold) for fold in range(3)]).drop(columns="id") for side in (POOR, GOOD)]
    with pytest.raises(InputError, match="--design seeds"):
        comparator.compare(*sides)
    assert comparator.compare(*sides, design="seeds").design.rows == 200


def test_a_fold_id_is_no_row_id():
    sides = [
        side.rename(columns={"fold": "outer_fold"}).drop(columns="id").assign(fold_id=side.fold)
        for side in (POOR, GOOD)
    ]
    assert comparator.compare(*sides, columns={"fold": "outer_fold"}).outcome == "better"


def test_rows_in_another_order_are_joined_by_a_saved_index():
    for seed, (name, side) in enumerate({"old": POOR, "new": GOOD}.items()):
        side.drop(columns="id").sample(frac=1, random_state=seed).to_csv(f"{name}.csv")
    assert comparator.compare("old.csv", "new.csv").primary.candidate.value == pytest.approx(RMSE)


def test_a_column_that_could_join_the_rows_is_offered():
    sides = [side.assign(smiles="C" + side.id.astype(str)).drop(columns="id") for side in (POOR, GOOD[::-1])]
    with pytest.raises(InputError, match="--column id=smiles"):
        comparator.compare(*sides)


def test_a_truth_that_only_its_values_show_passes_no_gate():
    sides = [side.rename(columns={"y_true": "price"}).assign(age=np.arange(200) % 70) for side in (POOR, GOOD)]
    assert comparator.compare(*sides).primary.candidate.value == pytest.approx(RMSE)
    assert comparator.gate(*sides).gate.status == "undecided"
    assert comparator.gate(*sides, columns={"y_true": "price"}).gate.passed


@pytest.mark.parametrize(
    ("columns", "metric"),
    [
        (lambda side: {"logit": np.log(side.proba_1 / side.proba_0)}, "auc"),
        (lambda side: {"proba_pos": side.proba_1}, "auc"),
        (lambda side: {"pred": side.y_pred, "p53": np.linspace(0, 1, 600)}, "kappa"),
    ],
    ids=["logit", "proba_pos", "p53"],
)
def test_scores_of_two_classes_under_other_names(columns, metric):
    sides = classified()
    verdict = comparator.compare(*(side[["id", "fold", "y_true"]].assign(**columns(side)) for side in sides))
    assert verdict.primary_metric == metric
    assert verdict.primary.gain == pytest.approx(comparator.compare(*sides).metrics[metric].gain)


@pytest.mark.parametrize("pattern", ["{}/predictions.csv", "fold_{}/preds.csv", "preds_{}.csv"])
def test_a_folder_or_a_file_a_fold(pattern):
    sides = dict(zip(("old", "new"), classified(), strict=True))
    for name, side in sides.items():
        for fold, rows in side.groupby("fold"):
            for file in (pattern, pattern.replace("pred", "train_pred")):
                Path(name, file.format(fold)).parent.mkdir(parents=True, exist_ok=True)
                rows[["y_true", "y_pred"]].to_csv(Path(name, file.format(fold)), index=False)
    expected = [accuracy_score(rows.y_true, rows.y_pred) for _, rows in sides["new"].groupby("fold")]
    for source in ("{}", "{}/" + pattern.format("*")):
        verdict = comparator.compare(source.format("old"), source.format("new"), metrics="accuracy")
        assert scores_of(verdict)["accuracy"] == pytest.approx(expected)
        assert verdict.candidate.name == "new"


def test_a_file_a_data_set():
    for name, gain in {"old": 0, "new": 0.1}.items():
        Path(name).mkdir()
        for number, data in enumerate(("iris", "wine", "digits"), 1):
            table(accuracy=np.array(OLD) + gain / number).to_csv(f"{name}/{data}.csv")
    with pytest.raises(InputError, match="--across file"):
        comparator.compare("old", "new")
    assert comparator.compare("old", "new", across="file").primary.gain == pytest.approx(np.mean([0.1, 0.05, 0.1 / 3]))


def records(scores):
    return [{"fold": fold, "metrics": {"accuracy": score}, "rows": [1, 2]} for fold, score in enumerate(scores)]


@pytest.mark.parametrize(
    "data",
    [
        {"old": records(OLD), "new": records(NEW)},
        {"seed": 1, "models": {"old": {"folds": records(OLD)}, "new": {"folds": records(NEW)}}},
        {"old": {"fold_accuracy": OLD, "mean": 0.7}, "new": {"fold_accuracy": NEW, "mean": 0.8}},
        [{"name": "old", "cv_accuracy": OLD, "ids": ["a"]}, {"name": "new", "cv_accuracy": NEW, "ids": ["b"]}],
        {name: {f"fold_{n}": {"accuracy": x} for n, x in enumerate(own)} for name, own in (("old", OLD), ("new", NEW))},
    ],
)
def test_nested_json(data):
    Path("all.json").write_text(json.dumps(data))
    assert scores_of(comparator.compare("all.json#old", "all.json#new")) == {"accuracy": NEW}


@pytest.mark.parametrize(
    "write", [str, lambda scores: str(np.array(scores)), lambda scores: str(list(np.array(scores)))]
)
def test_lists_in_cells_are_folds_once_the_user_says_so(write):
    frame = pd.DataFrame({"Model": ["old", "new"], "Accuracy Scores": [write(OLD), write(NEW)]})
    with pytest.raises(InputError, match="holds a list in each cell"):
        picked(frame)
    assert scores_of(picked(frame, design="kfold")) == {"accuracy": NEW}


def test_a_score_that_is_known_only_by_its_name():
    verdict = comparator.compare(table(val_dice=OLD, train_dice=NEW), table(val_dice=NEW, train_dice=OLD))
    assert verdict.outcome == "better"
    assert "--metric val_dice:max" in str(verdict)


def test_a_gap_in_a_second_score_leaves_the_verdict_but_stops_a_gate():
    sides = table(accuracy=OLD, precision=OLD), table(accuracy=NEW, precision=[np.nan, *NEW[1:]])
    assert "unscored" in codes(comparator.compare(*sides))
    assert comparator.gate(*sides, design="kfold").gate.status == "undecided"


def test_a_class_as_a_code_and_as_a_word_is_one_truth():
    words = np.array(["cat", "dog", "eel"])
    sides = [
        pd.DataFrame({"true_label_id": side.y_true, "pred_label_id": side.y_pred, "true_mood": side.fold}).assign(
            true_label=words[side.y_true], pred_label=words[side.y_pred], pred_label_scaled=words[side.y_pred]
        )
        for side in classified(3)
    ]
    expected = accuracy_score(sides[1].true_label, sides[1].pred_label)
    assert comparator.compare(*sides).metrics["accuracy"].candidate.value == pytest.approx(expected)


def test_a_setting_is_never_taken_for_the_score():
    sides = [pd.DataFrame({"id": range(40), "temp": 0.01, "length": np.arange(40) % 7})] * 2
    with pytest.raises(InputError, match="nothing says that it is a score"):
        comparator.compare(*sides)
    grades = [["Correct Answer"] * right + ["Incorrect Answer", "Refusal"] * (20 - right // 2) for right in (10, 30)]
    graded = (side.assign(label=own) for side, own in zip(sides, grades, strict=True))
    assert comparator.compare(*graded).primary.gain == pytest.approx(0.5)


def test_a_sheet_of_notes_is_no_model():
    with pd.ExcelWriter("book.xlsx") as book:
        WIDE.to_excel(book, sheet_name="results", index=False)
        pd.DataFrame({"y_true": ["old", "new"], "the price": ["a tree", "a forest"]}).to_excel(
            book, sheet_name="key", index=False
        )
    assert comparator.compare("book.xlsx#old", "book.xlsx#new").primary.candidate.value == pytest.approx(RMSE)


def test_a_folder_a_seed_with_settings_beside_the_scores():
    for name, scores in {"mlp": OLD, "resnet": NEW}.items():
        for seed, score in enumerate(scores):
            Path(f"{name}/tuned/{seed}").mkdir(parents=True)
            metrics = {"val": {"accuracy": score + 0.01}, "test": {"accuracy": score}}
            stats = {"config": {"seed": seed, "layers": [64, 32]}, "metrics": metrics, "time": "0:00:20"}
            Path(f"{name}/tuned/{seed}/stats.json").write_text(json.dumps(stats))
    verdict = comparator.compare("mlp/tuned", "resnet/tuned")
    assert verdict.summary.startswith("resnet/tuned is better")
    assert list(verdict.primary.over_seeds.candidate_scores) == NEW


def test_a_score_that_is_not_built_in_is_compared_beside_one_that_is():
    verdict = comparator.compare(table({"rmse": NEW, "ndcg@10": NEW}), table({"rmse": OLD, "ndcg@10": OLD}))
    assert [metric.outcome for metric in verdict.metrics.values()] == ["better", "worse"]


def test_a_pick_chooses_the_truth_that_goes_with_it():
    poor, good = classified(4)
    frame = pd.DataFrame({"true_coarse": poor.y_true // 2, "true_fine": poor.y_true})
    verdict = picked(
        frame.assign(pred_fine_a=poor.y_pred, pred_fine_b=good.y_pred), ("pred_fine_a", "pred_fine_b"), task="classes"
    )
    assert verdict.primary.candidate.value == pytest.approx(accuracy_score(good.y_true, good.y_pred))


def test_probabilities_in_words_beside_labels_in_codes():
    sides = classified()
    renamed = (side.rename(columns={"proba_0": "prob_up", "proba_1": "prob_down"}) for side in sides)
    assert comparator.compare(*renamed).metrics == comparator.compare(*sides).metrics


@pytest.mark.parametrize("frame", [LONG, WIDE, pd.concat([POOR.assign(model="old"), GOOD.assign(model="new")])])
def test_a_total_row_is_left_out(frame):
    total = (
        frame[:1].astype(object).assign(**{frame.columns[0]: "Total"}, **({"model": ""} if "model" in frame else {}))
    )
    assert picked(pd.concat([frame, total])).metrics == picked(frame).metrics


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (LONG.assign(model=""), "no model 'old'"),
        (WIDE.assign(old=WIDE.old.astype(object).mask(WIDE.id == 7, "#DIV/0!")), "old.*row 8"),
        (WIDE.assign(y_true=WIDE.y_true.mask(WIDE.id == 7)), "y_true.*row 8"),
    ],
)
def test_a_gap_does_not_change_how_a_table_is_read(frame, message):
    with pytest.raises(InputError, match=message):
        picked(frame)


def test_rows_that_recur_for_each_setting_are_not_counted_again():
    sides = [
        pd.concat([side.assign(patch=size) for size in (16, 32)]).drop(columns=["id", "fold"]) for side in (POOR, GOOD)
    ]
    with pytest.raises(InputError, match="--where patch=16"):
        comparator.compare(*sides)


def test_a_predictions_error_and_reason_are_no_predictions():
    reasons = [f"it is what row {number} deserves to get" for number in range(200)]
    sides = [
        side.rename(columns={"y_true": "Real price", "y_pred": "prediction"}).assign(
            prediction_error=1.5, pred_reason=reasons
        )
        for side in (POOR, GOOD)
    ]
    assert comparator.compare(*sides).primary.candidate.value == pytest.approx(RMSE)


def test_a_score_for_each_year_is_a_backtest():
    verdict = picked(LONG.assign(fold=LONG.fold + 2015.0).rename(columns={"fold": "fold_year"}))
    assert verdict.design.kind == "time"
    assert scores_of(verdict) == {"accuracy": NEW}


def test_an_unknown_direction_is_asked_about_only_where_it_matters():
    assert comparator.compare(table(lift=OLD), table(lift=OLD[::-1])).outcome == "inconclusive"
    with pytest.raises(InputError, match="--metric lift:max or --metric lift:min"):
        comparator.compare(table(lift=OLD), table(lift=NEW))


def test_json_with_an_object_for_each_example():
    for name, right in {"old": 20, "new": 50}.items():
        Path(f"{name}.json").write_text(json.dumps({f"q{n}": {"correct": n < right} for n in range(60)}))
    assert comparator.compare("old.json", "new.json").primary.gain == pytest.approx(0.5)


def test_the_summary_of_lm_evaluation_harness_is_a_score_for_each_task():
    for name, scores in {"old": OLD, "new": NEW}.items():
        results = {f"task{n}": {"acc,none": x, "acc_stderr,none": 0.01} for n, x in enumerate(scores)}
        results |= {"wiki": {"perplexity,none": 9.0}, "suite": {"acc,none": 0.0}}
        Path(f"{name}.json").write_text(json.dumps({"results": results, "groups": {"suite": {}}, "versions": {}}))
    assert comparator.compare("old.json", "new.json").primary.gain == pytest.approx(np.mean(NEW) - np.mean(OLD))


def both(**columns):
    return [pd.DataFrame(columns)] * 2


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (both(id=range(9), target_a=1, target_b=0, pred_a=0.5, pred_b=0.2), "several labels.*y_true=target_a"),
        ((table(Accuracy=OLD, AUC=OLD), table(Accuracy=NEW, AUC=[0.0] * 5)), "not computed.*--metric Accuracy"),
        (both(accuracy=OLD), "--design kfold"),
        (both(run=range(5), accuracy=OLD), "--column fold=run"),
        (both(epoch=range(5), val_accuracy=OLD), "each epoch"),
        ((table(score=OLD), table(score=NEW)), "--metric score:max"),
        (both(label="a", prediction=[f"this is the answer to question {n}" for n in range(30)]), "free text"),
        ((table(old_f1=OLD, new_f1=NEW), table(f1=NEW)), "holds several models"),
    ],
)
def test_a_refusal_names_the_cause(sides, message):
    with pytest.raises(InputError, match=message):
        comparator.compare(*sides)

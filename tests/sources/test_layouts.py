"""Every way that public training code logs folds gives the same scores."""

import json
import random

import mlflow
import pandas as pd
import pytest

import comparator
from comparator import InputError
from tests.support import V12, V13, codes, scores_of, table

KAPPA, LOSS = V13["kappa"], V13["loss"]
FOLDS = list(enumerate(zip(KAPPA, LOSS, strict=True)))
MEAN = sum(KAPPA) / 5


def against_v12(lab, candidate, **options):
    return comparator.compare(lab.run(V12), candidate, **options)


def shuffled(items):
    return random.Random(0).sample(list(items), len(items))


def children(lab, describe, parent=None, folds=FOLDS):
    parent = parent or lab.run()
    for fold, (kappa, loss) in shuffled(folds):
        lab.run({"val_qwk": [kappa], "val_loss": [loss], "train_loss": [0.1]}, parent=parent, **describe(fold))
    return parent


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("key", ["{}", "fold_{}", "{}_fold", "cv_fold_{}", "CV/{}", "Fold {}"])
def test_step_is_the_fold(lab, key, first):
    points = [(key.format(name), v, first + n) for name in V13 for n, v in enumerate(V13[name])]
    verdict = against_v12(lab, lab.run(points=[*shuffled(points), ("kappa_mean", MEAN, 0), ("kappa_std", 0.01, 0)]))
    assert scores_of(verdict) == V13
    assert verdict.candidate.layout == "step is the fold"
    assert verdict.candidate.keys["kappa"] == key.format("kappa")


@pytest.mark.parametrize(
    ("kappa", "loss", "first"),
    [
        ("fold_{}_kappa", "fold_{}_loss", 0),
        ("fold{:02}_qwk", "fold{}_val_loss", 1),
        ("cv_fold_{}_kappa", "cv_fold_{}_test_loss", 1),
        ("kappa_fold_{}", "Val_Loss_Fold_{}", 0),
        ("fold_{}/val/kappa", "fold_{}/val/loss", 0),
        ("fold_{}_best_qwk", "Fold-{}.valid_loss", 1),
        ("split_{}_quadratic_kappa", "valLossFold{}", 0),
    ],
)
def test_fold_in_the_key(lab, kappa, loss, first):
    points = [
        ("kappa_mean", MEAN, 0),
        ("cv_folds_scored", 5, 0),
        ("kfold_5_kappa", MEAN, 0),
        ("valid_0-multi_logloss", 1, 3),
        ("kappa", MEAN, 0),
    ]
    for fold, values in FOLDS:
        keys = (kappa, loss, "fold{}_train_loss", "fold{}_training_kappa", "fold{}_best_iter")
        points += [(key.format(fold + first), v, 0) for key, v in zip(keys, (*values, 0.1, 0.99, 70), strict=True)]
    assert scores_of(against_v12(lab, lab.run(points=shuffled(points)))) == V13


def test_fold_10_comes_after_fold_9(lab):
    values = [0.5 + n * n / 1000 for n in range(12)]
    run = lab.run(points=[(f"fold_{n}_kappa", value, 0) for n, value in enumerate(values)])
    assert comparator.inspect(run)["scores"] == {"kappa": values}


def test_with_epochs_every_metric_is_taken_at_the_last_one_they_share(any_lab):
    points = []
    for fold, (kappa, loss) in FOLDS:
        last = 3 + fold
        points += [(f"fold_{fold}_val_qwk", kappa if e == last else 0.99, e) for e in range(last + 1)]
        points += [(f"fold_{fold}_val_loss", loss if e == last else 9, e) for e in range(last + 1 + fold % 2)]
        points += [(f"fold_{fold}_loss", 0.1, e) for e in range(last + 1)]
    verdict = against_v12(any_lab, any_lab.run(points=shuffled(points)))
    assert scores_of(verdict) == V13
    assert "last-epoch" in codes(verdict)


@pytest.mark.parametrize(
    "describe",
    [
        lambda n: {"name": f"fold_{n}"},
        lambda n: {"name": f"Fold-{n + 1}", "tags": {"fold": "True"}},
        lambda n: {"name": f"cv-fold-{n + 1}", "params": {"kfold": 5}},
        lambda n: {"name": f"resnet50-fold{n}", "params": {"seed": 42 + n}},
        lambda n: {"params": {"fold_idx": n}},
        lambda n: {"name": f"fold_{n}", "params": {"fold_seed": 42 + n}},
        lambda n: {"tags": {"Fold Num": f"{n + 1}.0"}},
    ],
)
def test_child_runs(any_lab, describe):
    parent = children(any_lab, describe, any_lab.run({"kappa": [MEAN]}))
    any_lab.run({"val_qwk": [MEAN]}, parent=parent, name="averaged_cv")
    any_lab.run({"val_qwk": [MEAN]}, parent=parent, name="kfold5_summary")
    any_lab.run({"val_qwk": [0.0]}, parent=parent, status="FAILED", **describe(2))
    verdict = against_v12(any_lab, parent)
    notes = " ".join(finding.message for finding in verdict.findings)
    assert scores_of(verdict) == V13
    assert "averaged_cv" in notes
    assert "FAILED" in notes
    assert verdict.design.kind == "kfold"


def test_a_last_fold_that_failed_is_missed(lab):
    parent = children(lab, lambda n: {"name": f"fold_{n}"})
    lab.run(parent=parent, name="fold_5", status="FAILED")
    with pytest.raises(InputError, match="fold 5 is missing"):
        comparator.inspect(parent)


def test_tuning_trials_are_not_folds(lab):
    parent = children(lab, lambda n: {"name": f"trial_{n}", "params": {"depth": n, "fold": 5}})
    with pytest.raises(InputError, match="no per-fold kappa"):
        against_v12(lab, parent)


def test_seeds_are_averaged_unless_they_are_said_to_be_repeats(lab):
    parent = lab.run()
    for seed, shift in ((1, -0.01), (2, 0.01)):
        folds = [(n, (kappa + shift, loss)) for n, (kappa, loss) in FOLDS]
        children(lab, lambda n, seed=seed: {"name": f"seed-{seed}-fold-{n}"}, parent, folds)
    verdict = against_v12(lab, parent)
    assert scores_of(verdict)["kappa"] == pytest.approx(KAPPA)
    assert "seeds-averaged" in codes(verdict)
    assert comparator.inspect(parent, design="2x5")["scores"]["loss"] == LOSS * 2


def test_repeats_in_the_key_pair_with_plain_steps(lab):
    points = [(f"repeat{r}_fold{n}_kappa", v + r / 100, 0) for r in (1, 2) for n, v in enumerate(KAPPA)]
    verdict = comparator.compare(lab.run({"kappa": V12["kappa"] * 2}), lab.run(points=shuffled(points)))
    assert verdict.design.repeats == 2
    assert verdict.design.folds == 5
    assert scores_of(verdict)["kappa"] == [value for _, value, _ in points]


@pytest.mark.slow
def test_more_children_than_one_page_holds(any_lab):
    parent = any_lab.run()
    values = [0.5 + n / 1e4 for n in range(1005)]
    for fold, value in enumerate(values):
        any_lab.run({"kappa": [value]}, parent=parent, name=f"fold_{fold}")
    assert comparator.inspect(parent)["scores"]["kappa"] == values


def test_sibling_runs(any_lab):
    group = any_lab.name
    for fold, (kappa, loss) in shuffled(FOLDS):
        one = any_lab.run({"kappa": [kappa], "loss": [loss]}, tags={"fold": str(fold), "run_group": group})
    source = f'search:tags.run_group = "{group}"'
    assert scores_of(against_v12(any_lab, source)) == V13
    with pytest.raises(InputError, match=source):
        against_v12(any_lab, one)
    with pytest.raises(InputError, match="finds no finished runs"):
        against_v12(any_lab, "search:tags.run_group = 'absent'")
    with pytest.raises(InputError, match="cannot use the filter"):
        against_v12(any_lab, "search:run_group is a")


@pytest.mark.parametrize("path", ["folds.json", "cv/cv_folds.json", "fold_scores.csv", "metrics/fold_scores.csv"])
def test_table_artifacts(any_lab, path):
    run = any_lab.run({"kappa": [MEAN]})
    if path.endswith("json"):
        any_lab.client.log_table(run, table(V13), path)
    else:
        any_lab.client.log_text(run, table(V13).to_csv(index=False), path)
    assert scores_of(against_v12(any_lab, run)) == V13

    any_lab.client.log_text(run, table(V12).to_csv(index=False), "old_folds.csv")
    with pytest.raises(InputError, match=f"runs:/{run}/{path}"):
        against_v12(any_lab, run)
    assert scores_of(comparator.compare(f"runs:/{run}/old_folds.csv", f"runs:/{run}/{path}")) == V13


@pytest.mark.parametrize(
    "run",
    [
        {"scores": {"val_qwk": KAPPA, "val_loss": LOSS}},
        {"scores": V13, "params": {"epochs": 5}},
        {"scores": V13, "params": {"num_epochs": 5, "n_splits": 5}},
        {"scores": V13, "params": {"training_epochs": 5}},
        {"scores": V13, "params": {"num_boost_round": 5}},
        {"scores": V13, "params": {"fold": 2, "n_splits": 5}},
        {"scores": V13 | {"train_loss": LOSS}},
        {"scores": V13 | {"epoch": range(5)}},
        {"scores": V13 | {"lr": [0.1] * 5}},
    ],
)
def test_steps_that_may_be_epochs_are_refused_with_the_flag_that_settles_it(lab, command, run):
    sides = lab.run(V12), lab.run(**run)
    status, _, err = command("compare", *sides)
    assert status == 2
    assert "--steps-are-folds" in err
    assert scores_of(comparator.compare(*sides, steps_are_folds=True)) == V13


def test_a_table_beats_epochs_and_a_mere_loss_but_not_steps_that_are_folds(lab):
    by_epoch, by_fold = lab.run({"val_qwk": [0.1] * 20}), lab.run(V13)
    loss_only = lab.run(points=[(f"fold{n}_loss", 1, 0) for n in range(5)])
    for run in (by_epoch, loss_only):
        lab.client.log_table(run, table(V13), "folds.json")
    lab.client.log_table(by_fold, {"label": [0, 1], "prediction": [1, 1]}, "sample_predictions.json")
    assert [comparator.inspect(run)["scores"] for run in (by_epoch, loss_only, by_fold)] == [V13] * 3


def test_children_with_other_split_seeds_are_not_pairs(lab):
    parents = lab.run(), lab.run()
    for first, parent in enumerate(parents):
        for seed in (first, first + 1):
            children(lab, lambda n, seed=seed: {"params": {"fold": n, "split_seed": seed}}, parent)
    with pytest.raises(InputError, match="of seed 0, of seed 1"):
        comparator.compare(*parents)


def test_a_stated_design_does_not_turn_epochs_into_folds(lab):
    with pytest.raises(InputError, match="may be epochs"):
        against_v12(lab, lab.run(V13, params={"epochs": 30}), design="kfold")


def test_a_matching_fold_count_makes_steps_folds(lab):
    run = lab.run({"val_qwk": KAPPA, "val_loss": LOSS, "train_loss": LOSS}, params={"n_folds": 5, "epochs": 30})
    assert scores_of(against_v12(lab, run)) == V13


def test_a_key_that_says_fold_wins_over_one_by_epoch(lab):
    run = lab.run({"kappa": [0.1] * 30, "fold_kappa": KAPPA, "loss": [9] * 30, "fold_loss": LOSS})
    assert scores_of(against_v12(lab, run)) == V13


@pytest.mark.parametrize(("first", "step", "mean"), [(0, 0, MEAN), (1, 0, MEAN), (1, 0, round(MEAN, 4))])
def test_a_mean_under_the_folds_own_key_is_left_out(lab, first, step, mean):
    run = lab.run(
        {"loss": LOSS}, points=[*(("kappa", v, n + first) for n, v in enumerate(KAPPA)), ("kappa", mean, step)]
    )
    verdict = against_v12(lab, run)
    assert scores_of(verdict) == V13
    assert "passed-over" in codes(verdict)


@pytest.mark.parametrize(("first", "extra"), [(1, (0.89, 0)), (0, (round(MEAN, 4), 5))])
def test_a_step_that_may_be_a_summary_is_asked_about(lab, first, extra):
    run = lab.run(points=[*(("kappa", v, n + first) for n, v in enumerate(KAPPA)), ("kappa", *extra)])
    with pytest.raises(InputError, match="--design 1x5"):
        comparator.inspect(run)
    assert comparator.inspect(run, design="1x5")["scores"]["kappa"] == KAPPA


def test_a_fold_that_happens_to_equal_the_mean_is_kept(lab):
    assert comparator.inspect(lab.run({"kappa": [0.7, 0.6, 0.8, 0.7]}))["scores"]["kappa"] == [0.7, 0.6, 0.8, 0.7]


def test_several_keys_that_could_be_the_metric(lab, command):
    sides = lab.run(V12), lab.run({"cv_val_qwk": KAPPA, "cv_test_qwk": V12["kappa"], "cv_loss": LOSS})
    assert "--column kappa=cv_val_qwk" in command("compare", *sides).err
    out = command("compare", *sides, "--column", "kappa=cv_val_qwk", "--format", "json", "--no-log").out
    assert json.loads(out)["metrics"]["kappa"]["over_folds"]["candidate_scores"] == KAPPA


@pytest.mark.parametrize(
    ("params", "design"),
    [
        ({"n_splits": 10}, "1x10"),
        ({"cfg.N_FOLDS": 2, "n_repeats": 5}, "5x2"),
        ({"cv": "RepeatedKFold(n_repeats=2, n_splits=5, random_state=1)"}, "2x5"),
        ({"cv": "ShuffleSplit(n_splits=10, random_state=0, test_size=0.25, train_size=None)"}, "shuffle:0.25"),
    ],
)
def test_the_design_comes_from_the_parameters(lab, params, design):
    found = comparator.inspect(lab.run({"kappa": KAPPA * 2}, params=params))
    assert found["design"] == design
    assert found["design_basis"] == "parameters"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"split_seed": 1}, {"cv_random_state": 2}),
        ({"data_split_seed": 1}, {"seed_split": 2}),
        ({"n_splits": 5}, {"folds": 10}),
        (
            {"cv": "KFold(n_splits=5, random_state=1, shuffle=True)"},
            {"cv": "KFold(n_splits=5, random_state=2, shuffle=True)"},
        ),
        (
            {"cv": "KFold(n_splits=5, random_state=1, shuffle=True)"},
            {"cv": "StratifiedKFold(n_splits=5, random_state=1)"},
        ),
    ],
)
def test_runs_that_split_differently_are_not_pairs(lab, first, second):
    with pytest.raises(InputError, match="not pairs"):
        comparator.compare(lab.run(V12, params=first), lab.run(V13, params=second), design="kfold")


def test_a_bare_seed_or_dataset_is_a_finding_that_fingerprints_clear(lab):
    def sides(**tags):
        runs = lab.run(V12, params={"seed": 1}, tags=tags), lab.run(V13, params={"seed": 2}, tags=tags)
        for number, run in enumerate(runs):
            dataset = mlflow.entities.Dataset("train", f"digest{number}", "local", "{}")
            lab.client.log_inputs(run, [mlflow.entities.DatasetInput(dataset)])
        return runs

    doubts = {"seed-differs", "dataset-differs"}
    assert doubts <= codes(comparator.compare(*sides()))
    same = {"comparator.fingerprint.target": "a", "comparator.fingerprint.splits": "b"}
    assert not doubts & codes(comparator.compare(*sides(**same)))


def test_inspect_shows_what_was_read_and_passed_over(lab, command):
    frame = pd.DataFrame(V13).rename(columns={"kappa": "val_qwk"}).assign(train_loss=0.1)
    points = [(f"fold{n}_{key}", v, 0) for key in frame for n, v in enumerate(frame[key])]
    status, out, _ = command("inspect", lab.run(points=[*points, ("kappa_mean", MEAN, 0)], params={"cv": 5}))
    assert status == 0
    for part in (
        "fold in the key",
        "kappa from val_qwk",
        "1x5 (parameters)",
        "0.9028",
        "train_loss: a training score",
        "kappa_mean: no fold",
    ):
        assert part in out

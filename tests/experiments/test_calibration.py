"""A small seeded slice of the calibration study."""

import pandas as pd
import pytest
from sklearn import metrics as sk

from experiments.calibration import margins, one_set, publish, rules, simulate, study, sweeps, tasks
from experiments.calibration.worlds import World


def rates(part, world, trials):
    table = study.run(part, world, trials=trials)
    return (table.groupby("rule")["total"].mean() / trials).to_dict()


def test_equal_recipes_are_seldom_promoted():
    found = rates("equal", World("no signal", "linear", 200, "5x2"), 60)
    assert found["comparator"] <= 0.05 < 0.3 < found["higher mean"]


def test_predictions_find_more_real_gains_than_the_corrected_t_test():
    found = rates("gain", World("features", "linear", 500, gain=0.55), 50)
    assert found["comparator"] > 1.5 * found["corrected t"] > 0


@pytest.mark.parametrize("target", ["amounts", "5 classes"])
def test_equal_recipes_of_other_tasks_are_seldom_promoted(target):
    assert rates("tasks", tasks.TaskWorld(World("features", "linear", 300), target, True), 40)["comparator"] <= 0.05


@pytest.mark.slow  # MLflow 2 has no rule to run beside ours
def test_skewed_scores_fool_mlflows_rule_and_not_ours():
    found = rates("one-set", one_set.Scores("+1 or -3", 500), 60)
    assert found["comparator"] <= 0.05 < 0.25 < found["MLflow"]


def test_a_candidate_at_the_margin_seldom_passes():
    assert max(rates("margin", margins.WORLDS[1], 60).values()) <= 0.05


def test_the_contenders_keep_the_best_and_shed_others():
    found = rates("sweep", sweeps.Sweep(World("junk", "linear", 2000, gain=0.8), 5), 20)
    assert found["best left out"] == 0
    assert found["contenders"] < 4


def test_the_peers_bootstrap_agrees_with_scikit_learn():
    world = World("features", "tree", 300)
    rng = simulate.generator(world, 0)
    side, _ = simulate.simulate(world, rng)
    times, chances = rng.poisson(1.0, (1, 300)).astype("float32"), side.filter(like="proba_").to_numpy()
    weighted = {"sample_weight": times[0]}
    assert rules._resampled(side, times)[:, 0] == pytest.approx(
        [
            sk.cohen_kappa_score(side.y_true, side.y_pred, weights="quadratic", **weighted),
            sk.log_loss(side.y_true, chances, **weighted),
            sk.roc_auc_score(side.y_true, chances, multi_class="ovr", **weighted),
            sk.mean_squared_error(side.y_true, side.y_score, **weighted),
        ],
        rel=1e-4,
    )


@pytest.mark.slow
def test_the_published_results_are_those_of_this_code():
    """One whole world, run again. If this fails, the estimator has changed: run make calibration."""
    world = study.PARTS["gain"].worlds[0]
    published = pd.read_csv(publish.RESULTS).set_index("world").loc[str(world)]
    assert list(study.run("gain", world)["total"]) == pytest.approx(list(published["total"]), abs=2)

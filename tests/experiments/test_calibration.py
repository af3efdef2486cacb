"""A small seeded slice of the calibration study."""

import pandas as pd
import pytest
from sklearn import metrics as sk

from experiments.calibration import (
    advice,
    margins,
    one_set,
    peers,
    publish,
    real,
    reused,
    rules,
    series,
    simulate,
    study,
    sweeps,
    tasks,
)
from experiments.calibration.worlds import World
from tests.support import ROOT


def rates(part, world, trials):
    table = study.run(part, world, trials=trials)
    return (table.groupby("rule")["total"].mean() / trials).to_dict()


@pytest.mark.long
def test_equal_recipes_are_seldom_promoted():
    found = rates("equal", World("no signal", "linear", 200, "5x2"), 60)
    assert found["comparator"] <= 0.05 < 0.3 < found["higher mean"]


@pytest.mark.long
def test_predictions_find_more_real_gains_than_the_corrected_t_test():
    found = rates("gain", World("features", "linear", 500, gain=0.55), 50)
    assert found["comparator"] > 1.5 * found["corrected t"] > 0


@pytest.mark.parametrize("target", ["amounts", "5 classes"])
@pytest.mark.long
def test_equal_recipes_of_other_tasks_are_seldom_promoted(target):
    assert rates("tasks", tasks.TaskWorld(World("features", "linear", 300), target, True), 40)["comparator"] <= 0.05


@pytest.mark.slow  # MLflow 2 has no rule to run beside ours
def test_skewed_scores_fool_mlflows_rule_and_not_ours():
    found = rates("one-set", one_set.Scores("+1 or -3", 500), 60)
    assert found["comparator"] <= 0.05 < 0.25 < found["MLflow"]


@pytest.mark.long
def test_underfitted_recipes_fool_the_corrected_t_on_reused_rows_and_not_us():
    found = rates("reused", reused.Reused("5x2"), 150)
    assert found["comparator"] < 0.09
    assert found["corrected t"] > 0.15


@pytest.mark.long
def test_persisting_errors_fool_the_plain_test_and_not_us():
    found = rates("time", series.Series(100, 0.9, "days of 20 series", 0.3), 40)
    assert found["comparator"] <= 0.1
    assert found["plain t-test"] > 0.2


@pytest.mark.long
def test_advice_mostly_settles_it():
    (examples,) = (world for world in advice.WORLDS if "examples" in world.name)
    assert 0.65 < rates("advice", examples, 60)["settled"] < 0.95


def test_misses_are_counted_on_the_worse_side_of_the_mean():
    seen = [real.Seen(value, value - 1, value + 1) for value in (-3, 0, 0, 1.5, 1.5)]
    assert real.missed_and_found(seen, candidate_is_better=True, gain=1.5) == (2, 4)


@pytest.mark.slow  # these need the study's own packages
@pytest.mark.parametrize("world", study.PARTS["real"].worlds, ids=str)
def test_every_cell_of_a_real_table_is_judged(world, tmp_path, monkeypatch):
    monkeypatch.setattr(real, "CACHE", tmp_path)
    published = pd.read_csv(publish.RESULTS).set_index("world").loc[str(world)]
    assert list(study.run("real", world, trials=2)["metric"]) == list(published["metric"])


@pytest.mark.slow
def test_the_peers_judge_the_same_change():
    values = [seen.value for seen in peers.trial(peers.WORLDS[0], 0).values()]
    assert values == pytest.approx([values[0]] * 4, rel=0.6)


def test_the_readme_and_the_calibration_page_show_the_published_counts():
    claims = publish.Results().claims()
    assert publish.brief(claims) in (ROOT / "README.md").read_text()
    assert publish.headline(claims) in (ROOT / "docs/calibration.md").read_text()


@pytest.mark.long
def test_a_candidate_at_the_margin_seldom_passes():
    assert max(rates("margin", margins.WORLDS[1], 60).values()) <= 0.05


@pytest.mark.long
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

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score

import comparator
from tests.support import RECORDED, better_by, codes

OLD, NEW = [0.80, 0.82, 0.81], [0.85, 0.84, 0.88, 0.86, 0.85]


def by_seed(scores):
    return pd.DataFrame({"seed": range(len(scores)), "accuracy": scores})


def trained(skills, rows=2000, seed=0):
    """A table of one test set, with a seed for each skill."""
    truth, rng = np.arange(rows) % 2, np.random.default_rng(seed)
    return pd.concat(
        pd.DataFrame({"id": range(rows), "seed": n, "y_true": truth, "y_pred": truth ^ (rng.random(rows) > skill)})
        for n, skill in enumerate(skills)
    )


def test_scores_alone_get_welchs_interval_and_speak_of_this_test_set():
    verdict = comparator.gate(by_seed(OLD), by_seed(NEW))
    welch = stats.ttest_ind(NEW, OLD, equal_var=False)
    dealt = stats.permutation_test((NEW, OLD), lambda new, old: abs(np.mean(new) - np.mean(old)), alternative="greater")
    assert [verdict.primary.difference.low, verdict.primary.difference.high] == pytest.approx(
        list(welch.confidence_interval())
    )
    assert verdict.primary.p_values.welch_t == pytest.approx(welch.pvalue)
    assert verdict.primary.p_values.permutation == pytest.approx(dealt.pvalue)
    assert "Judged on 3 and 5 seeds" in str(verdict)
    assert "this test set only" in verdict.gate.rules[0].remedy
    assert comparator.gate(by_seed(OLD), by_seed(NEW), accept="same-test-rows").gate.passed
    assert "plots/seeds.png" in verdict.files


def test_seeds_of_one_number_are_not_pairs():
    forwards, backwards = (comparator.compare(by_seed(OLD), by_seed(NEW[:3][::step])) for step in (1, -1))
    assert forwards.primary.difference.low == pytest.approx(backwards.primary.difference.low)


def test_with_predictions_the_variance_is_of_seeds_and_rows_crossed():
    sides = trained([0.7, 0.75, 0.8]), trained([0.8, 0.9, 0.85, 0.83], seed=1)
    right = [(side.y_true == side.y_pred).to_numpy(float).reshape(-1, 2000) for side in sides]
    parts, freedoms = [(right[1].mean(0) - right[0].mean(0)).var(ddof=1) / 2000], [1999]
    for own in right:  # the analysis of variance of a two-way table
        residuals = own - own.mean(0) - own.mean(1, keepdims=True) + own.mean()
        interaction = (residuals**2).sum() / (len(own) - 1) / 1999
        parts.append((own.mean(1).var(ddof=1) - interaction / 2000) / len(own))
        freedoms.append(len(own) - 1)
    freedom = sum(parts) ** 2 / (np.square(parts) / freedoms).sum()
    change = comparator.compare(*sides, metrics="accuracy").primary.difference
    assert change.value == pytest.approx(right[1].mean() - right[0].mean())
    assert change.high - change.value == pytest.approx(stats.t.ppf(0.975, freedom) * sum(parts) ** 0.5, rel=1e-3)

    as_scores = [side[["id", "seed"]].assign(correct=side.y_true == side.y_pred) for side in sides]
    assert comparator.compare(*as_scores).primary.difference.high == pytest.approx(change.high, abs=1e-3)
    own = comparator.OwnMetric("right", accuracy_score, higher_is_better=True)
    assert comparator.compare(*sides, metrics=[own], resamples=199).primary.difference.high == pytest.approx(
        change.high, abs=0.01
    )


def test_one_lucky_seed_does_not_beat_a_recipe_that_varies():
    verdict = comparator.compare(
        trained([0.7, 0.75, 0.8, 0.85]), trained([0.85]).drop(columns="seed"), metrics="accuracy"
    )
    assert verdict.outcome == "inconclusive"
    assert verdict.design.seeds == (4, 1)


def test_every_plot_and_slice_takes_unequal_seeds():
    sides = (
        trained(skills).eval("half = id < 1000").eval("sample_weight = 1 + id % 3") for skills in ([0.7] * 2, [0.9] * 3)
    )
    verdict = comparator.gate(*sides, slices="half")
    assert verdict.gate.passed
    assert {"plots/seeds.png", "plots/matrices.png"} <= verdict.files.keys()
    assert np.sum(verdict.matrices.candidate) == pytest.approx(np.sum(verdict.matrices.baseline))


def family(lab, name, scores, as_children=True, tables=None):
    parent = lab.run(name=name) if as_children else None
    for seed, score in enumerate(scores):
        run = lab.run(
            {"test_accuracy": [score]}, params={"seed": seed, "lr": 0.1}, tags={"recipe": name}, parent=parent
        )
        if tables is not None:
            comparator.log_predictions(tables[tables.seed == seed].drop(columns="seed"), run_id=run)
    return parent or f"search:tags.recipe = '{name}'"


@pytest.mark.parametrize("as_children", [True, False])
def test_child_and_sibling_runs_are_seeds(lab, as_children):
    verdict = comparator.compare(family(lab, "old", OLD, as_children), family(lab, "new", NEW, as_children))
    assert verdict.primary.difference == comparator.compare(by_seed(OLD), by_seed(NEW)).primary.difference


@pytest.mark.parametrize("as_children", [True, False])
def test_their_predictions_are_gathered(lab, as_children):
    tables = trained(OLD), trained(NEW, seed=1)
    sides = family(lab, "old", OLD, as_children, tables[0]), family(lab, "new", NEW, as_children, tables[1])
    verdict = comparator.gate(*sides)
    assert verdict.metrics == comparator.compare(*tables).metrics
    assert verdict.gate.passed


def test_an_experiment_ranks_recipes_and_not_their_seeds(lab):
    family(lab, "old", OLD)
    family(lab, "new", NEW)
    assert [run.name for run in comparator.rank(experiment=lab.name).runs] == ["new", "old"]


def test_other_models_with_other_seeds_are_no_seeds(lab):
    parent = lab.run()
    for seed, model in enumerate(("resnet", "vit", "mlp")):
        lab.run({"test_accuracy": [NEW[seed]]}, params={"seed": seed, "model_name": model}, parent=parent)
    with pytest.raises(comparator.InputError, match="If they are trials"):
        comparator.compare(family(lab, "old", OLD), parent)


def test_a_seed_that_failed_is_not_forgotten(lab):
    old, new = family(lab, "old", OLD), family(lab, "new", NEW)
    lab.run(params={"seed": 9, "lr": 0.1}, parent=new, status="FAILED")
    assert "--accept unscored" in str(comparator.gate(old, new, accept="same-test-rows"))


def study(lab, gains, pruned=0):
    parent = lab.run(name="study")
    trials = [
        lab.run(better_by(gain), name=f"trial {n}", params={"depth": n, "seed": n}, tags=RECORDED, parent=parent)
        for n, gain in enumerate(gains)
    ]
    for _ in range(pruned):
        lab.run({"kappa": [0.1]}, params={"depth": 0}, tags={"state": "PRUNED"}, parent=parent)
    return parent, trials


def test_a_study_is_ranked_by_its_parent_with_pruned_trials_in_one_line(lab):
    ranking = comparator.rank(study(lab, [0, 0.2, 0.1], pruned=7)[0])
    assert [run.name for run in ranking.runs] == ["trial 1", "trial 2", "trial 0"]
    assert [each.name for each in ranking.skipped] == ["7 pruned trials"]


def test_a_gate_on_a_studys_winner_allows_for_the_number_tried(lab):
    baseline, (_, trials) = lab.run(better_by(0), tags=RECORDED), study(lab, [0.004, -0.1, -0.2], pruned=37)
    verdict = comparator.gate(baseline, trials[0])
    (check,) = verdict.gate.rules
    assert verdict.outcome == "better"
    assert "tried 40 models" in str(verdict)
    assert check.estimate == comparator.compare(baseline, trials[0], confidence=1 - 0.05 / 40).primary.difference
    assert check.status == "undecided"


def test_a_pipelines_steps_are_no_trials(lab):
    parent = lab.run()
    for step in ("download", "clean"):
        lab.run({f"{step}_seconds": [3]}, parent=parent)
    verdict = comparator.gate(
        lab.run(better_by(0), tags=RECORDED), lab.run(better_by(0.1), tags=RECORDED, parent=parent)
    )
    assert "best-of-search" not in codes(verdict)

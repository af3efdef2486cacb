"""Inference from predictions."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

import comparator
from comparator import InputError, OwnMetric
from tests.support import codes, predictions, table


def qwk(truth, predicted):
    return sk.cohen_kappa_score(truth, predicted, weights="quadratic", labels=[0, 1, 2, 3])


def squared_errors(side):
    return ((side.y_score - side.y_true) ** 2).to_numpy()


def ends(estimate):
    return estimate.low, estimate.high


def labelled(truth, *sides):
    return [pd.DataFrame({"id": range(len(truth)), "y_true": truth, "y_pred": side}) for side in sides]


def test_predictions_decide_and_the_folds_are_still_reported():
    baseline, candidate = predictions()
    verdict = comparator.compare(baseline, candidate)
    kappa = verdict.primary
    by_fold = [qwk(part.y_true, part.y_pred) for _, part in candidate.groupby("fold")]
    assert verdict.outcome == "better"
    assert verdict.design.evidence == "rows"
    assert verdict.design.rows == 600
    assert verdict.design.folds == 5
    assert kappa.candidate.value == pytest.approx(qwk(candidate.y_true, candidate.y_pred))
    assert kappa.over_folds.candidate_scores == pytest.approx(by_fold)
    assert kappa.wins == 5
    assert kappa.p_values.wilcoxon == 0.0625
    assert kappa.p_values.permutation == 0.0625
    assert verdict.metrics["loss"].baseline.value == pytest.approx(squared_errors(baseline).mean())
    assert np.sum(verdict.matrices.kappa_change) == pytest.approx(kappa.difference.value)
    assert np.array_equal(verdict.matrices.baseline, sk.confusion_matrix(baseline.y_true, baseline.y_pred))


def test_a_holdout_mean_gets_the_paired_t_interval():
    baseline, candidate = predictions(3000, folds=1)
    verdict = comparator.compare(baseline, candidate, metrics="mse")
    expected = stats.ttest_rel(squared_errors(candidate), squared_errors(baseline)).confidence_interval()
    assert ends(verdict.primary.difference) == pytest.approx(expected, rel=1e-3)
    assert verdict.design.kind == "holdout"
    assert verdict.primary.wins is None
    assert "one-holdout" in codes(verdict)


def test_a_holdout_kappa_interval_matches_a_bootstrap_of_scikit_learn():
    baseline, candidate = predictions(folds=1)
    columns = (baseline.y_true, baseline.y_pred, candidate.y_pred)
    drawn = stats.bootstrap(
        columns, lambda t, b, c: qwk(t, c) - qwk(t, b), paired=True, n_resamples=400, method="basic", rng=0
    )
    low, high = ends(comparator.compare(baseline, candidate).primary.difference)
    assert (high - low) / (2 * 1.96) == pytest.approx(drawn.standard_error, rel=0.1)


def test_a_fold_that_trained_badly_widens_the_interval():
    baseline, candidate = predictions(20_000, errors=(0.6, 0.6))
    unlucky = baseline.assign(y_score=baseline.y_score + 0.5 * (baseline.fold == 0))
    verdict = comparator.compare(unlucky, candidate, metrics="mse")
    assert verdict.primary.p_values.row_permutation < 0.001
    assert verdict.outcome == "inconclusive"
    assert verdict.primary.more_folds > 0
    plain = stats.ttest_rel(verdict.primary.over_folds.candidate_scores, verdict.primary.over_folds.baseline_scores)
    assert ends(verdict.primary.difference) == pytest.approx(plain.confidence_interval(), rel=0.15, abs=0.01)


@pytest.mark.parametrize(
    ("predict", "allowance"),
    [
        (lambda side: side.y_true + (side.y_score - side.y_true) / 4, 1.1),
        (lambda side: side.y_score - side.y_true + 1.5, 1.7),  # no skill
        (lambda side: 1.5 + (side.y_true - 1.5) / 4 + (side.y_score - side.y_true) / 100, (2 - 1 / 4) ** 2),  # shrunk
    ],
)
def test_folds_that_agree_leave_the_row_variance_with_its_allowance(predict, allowance):
    baseline, candidate = (
        pd.concat([side.assign(fold=n, id=side.id + 1000 * n, y_score=predict) for n in range(4)])
        for side in predictions(folds=1)
    )
    low, high = ends(comparator.compare(baseline, candidate, metrics="mse").primary.candidate)
    error = stats.sem(squared_errors(candidate))
    assert (high - low) / 2 == pytest.approx(1.96 * error * allowance**0.5, rel=0.03)


@pytest.mark.parametrize("metric", ["kappa", "mse"])
def test_copies_of_a_row_add_no_evidence_as_a_group_or_as_repeats(metric):
    sides = predictions(300, errors=(0.7, 0.65))
    once = comparator.compare(*sides, metrics=metric).primary
    grouped = [pd.concat([s.assign(group=s.id, id=s.id + 1000 * n) for n in range(5)]) for s in sides]
    verdict = comparator.compare(*grouped, metrics=metric)
    assert verdict.design.groups == 300
    assert ends(verdict.primary.difference) == pytest.approx(ends(once.difference))
    assert verdict.primary.p_values.row_permutation == pytest.approx(once.p_values.row_permutation, abs=0.03)

    repeated = comparator.compare(*(pd.concat([s.assign(repeat=n) for n in range(3)]) for s in sides), metrics=metric)
    holdout = comparator.compare(*(s.drop(columns="fold") for s in sides), metrics=metric).primary.difference
    assert repeated.design.repeats == 3
    assert repeated.design.rows == 300
    assert np.ptp(ends(repeated.primary.difference)) > np.ptp(ends(holdout))


def test_groups_that_span_folds_are_named():
    assert "groups-span-folds" in codes(comparator.compare(*(s.assign(group=s.id // 3) for s in predictions())))


@pytest.mark.parametrize("metric", ["kappa", "accuracy", "mse", "rmse"])
def test_four_differing_rows_are_not_enough(metric):
    truth = np.arange(200) % 4
    wrong = np.where((np.arange(200) < 16) & (truth == 0), 1, truth)
    verdict = comparator.compare(*labelled(truth, wrong, truth), metrics=metric)
    assert verdict.outcome == "inconclusive"
    assert verdict.primary.p_values.row_permutation == pytest.approx(0.125)


@pytest.mark.parametrize("seed", range(3))
def test_the_row_permutation_matches_enumeration(seed):
    truth, first, second = np.random.default_rng(seed).integers(0, 4, (3, 7))
    swaps = [np.where(mask, (second, first), (first, second)) for mask in product((False, True), repeat=7)]
    changes = np.abs([qwk(truth, after) - qwk(truth, before) for before, after in swaps])
    verdict = comparator.compare(*labelled(truth, first, second), labels=[0, 1, 2, 3])
    assert verdict.primary.p_values.row_permutation == pytest.approx(np.mean(changes >= changes[0] - 1e-12))


def test_the_sampled_row_permutation_of_accuracy_is_mcnemars_test():
    baseline, candidate = predictions(4000, errors=(0.7, 0.68), folds=1)
    before, after = (side.y_pred == side.y_true for side in (baseline, candidate))
    expected = stats.binomtest(int((after & ~before).sum()), int((after != before).sum())).pvalue
    found = comparator.compare(baseline, candidate, metrics="accuracy").primary
    assert found.chance.method == "sampled"
    assert found.p_values.row_permutation == pytest.approx(expected, abs=0.015)


def test_identical_predictions_are_equivalent_within_what_the_rows_can_show():
    side, _ = predictions()
    verdict = comparator.compare(side, side.assign(y_score=np.nextafter(side.y_score, 9)), metrics=["accuracy", "mse"])
    assert [metric.outcome for metric in verdict.metrics.values()] == ["equivalent"] * 2
    assert verdict.primary.difference.high == pytest.approx(stats.binomtest(0, 600).proportion_ci().high, rel=0.01)


def test_kappa_of_one_class_is_undefined():
    verdict = comparator.compare(*labelled([1] * 20, [1] * 20, [1] * 20))
    assert verdict.outcome == "inconclusive"
    assert verdict.primary.difference.value is None
    assert "undefined" in codes(verdict)
    assert "NaN" not in verdict.files["verdict.json"].decode()


def test_a_metric_undefined_in_one_fold_is_still_judged_from_the_rows():
    sides = [
        s.assign(y_true=(s.y_true == 3) & (s.fold > 0)).drop(columns="y_pred") for s in predictions(errors=(3, 0.1))
    ]
    verdict = comparator.compare(*sides, metrics="auc")
    assert verdict.outcome == "better"
    assert verdict.primary.over_folds is None
    assert "undefined" in codes(verdict)


def test_the_rows_that_are_advised_would_settle_it():
    sides = predictions(400, errors=(0.7, 0.62), folds=1)
    verdict = comparator.compare(*sides)
    times = -(-verdict.primary.more_rows // 400) + 1
    assert verdict.outcome == "inconclusive"
    assert "more rows" in verdict.findings[0].message
    assert verdict.primary.detectable == pytest.approx(
        np.ptp(ends(verdict.primary.difference)) / 2 * 2.8 / 1.96, rel=0.01
    )
    outcomes = [
        comparator.compare(*(pd.concat([s] * n).drop(columns="id") for s in sides)).outcome for n in (times // 3, times)
    ]
    assert outcomes[0] == "inconclusive" != outcomes[1]


def test_slices_have_intervals_adjusted_for_their_number():
    baseline, candidate = predictions(3000, errors=(0.8, 0.5))
    site = np.array(["north", "south", None])[baseline.id % 3]
    candidate = candidate.assign(Site=site, y_pred=np.where(site == "south", 3 - candidate.y_pred, candidate.y_pred))
    verdict = comparator.compare(baseline, candidate, metrics="kappa", slices="site")
    assert [(s.value, s.rows, s.outcome) for s in verdict.slices] == [
        ("(empty)", 1000, "better"),
        ("north", 1000, "better"),
        ("south", 1000, "worse"),
    ]
    alone = comparator.compare(baseline[site == "north"], candidate[site == "north"], confidence=1 - 0.05 / 3)
    assert ends(verdict.slices[1].difference) == pytest.approx(ends(alone.primary.difference))
    with pytest.raises(InputError, match="no column 'age' to slice by"):
        comparator.compare(baseline, candidate, slices="age")
    with pytest.raises(InputError, match="Slice by a coarser column"):
        comparator.compare(baseline.assign(age=baseline.id), candidate, slices="age")


def test_a_users_own_function_agrees_with_the_built_in_metric():
    sides = predictions(errors=(0.7, 0.64))
    own = OwnMetric("mine", lambda truth, score: np.abs(truth - score).mean(), higher_is_better=False, uses="y_score")
    verdict = comparator.compare(*sides, metrics=[own, "mae"])
    mine, built_in = verdict.metrics.values()
    assert mine.difference.value == pytest.approx(built_in.difference.value)
    assert mine.outcome == built_in.outcome
    assert ends(mine.difference) == pytest.approx(ends(built_in.difference), abs=0.006)
    assert mine.p_values.row_permutation == pytest.approx(built_in.p_values.row_permutation, abs=0.04)
    assert verdict.command is None


def test_the_classic_rule_and_shuffled_splits_use_the_fold_scores():
    sides = predictions()
    assert comparator.compare(*sides, rule="classic").design.evidence == "folds"
    shuffled = [pd.concat([s.sample(120, random_state=n).assign(fold=n) for n in range(6)]) for s in sides]
    verdict = comparator.compare(*shuffled, design="shuffle:0.2")
    assert verdict.design.evidence == "folds"
    assert verdict.design.folds == 6
    with pytest.raises(InputError, match="duplicate IDs"):
        comparator.compare(*shuffled)


def test_predictions_against_fold_scores():
    baseline, candidate = predictions()
    scores = table(kappa=[qwk(part.y_true, part.y_pred) for _, part in baseline.groupby("fold")])
    verdict = comparator.compare(scores, candidate)
    expected = comparator.compare(baseline, candidate).primary.over_folds.difference
    assert ends(verdict.primary.difference) == pytest.approx(ends(expected))
    assert "predictions-one-side" in codes(verdict)


@given(
    st.integers(0, 999),
    st.integers(10, 80),
    st.sampled_from([1, 2, 5]),
    st.sampled_from(["kappa", "macro_f1", "mse", "r2"]),
)
def test_row_order_does_not_matter_and_swapping_mirrors(seed, rows, folds, metric):
    baseline, candidate = predictions(rows, (1.2, 0.5), folds, seed)
    options = {"metrics": metric, "resamples": 199}
    there = comparator.compare(baseline, candidate, **options).primary
    assert comparator.compare(baseline[::-1], candidate.sample(frac=1, random_state=0), **options).primary == there
    back = comparator.compare(candidate, baseline, **options).primary
    assert back.outcome == {"better": "worse", "worse": "better"}.get(there.outcome, there.outcome)
    assert back.difference.gain(False) == there.difference.gain(True)
    assert back.p_values == there.p_values

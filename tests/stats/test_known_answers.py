"""Figures worked out apart from this code, and the faults that other tools have had."""

import numpy as np
import pytest

import comparator
from comparator.evidence.scale import Scale
from comparator.metrics import kappa
from tests.support import V12, V13, codes, table


def on_kappa(baseline, candidate, **options):
    return comparator.compare(table(kappa=baseline), table(kappa=candidate), **{"design": "kfold"} | options)


@pytest.mark.parametrize("rule", ["calibrated", "classic"])
@pytest.mark.parametrize(
    ("name", "intervals", "p_values", "wins"),
    [
        ("kappa", [0.836580, 0.906900, 0.865787, 0.910773, -0.009630, 0.042710], [0.125, 0.125, 0.154152], 4),
        ("loss", [3.845775, 4.900785, 3.685658, 4.253262, -1.052401, 0.244761], [0.0625, 0.0625, 0.158929], 5),
    ],
)
def test_worked_example(rule, name, intervals, p_values, wins):
    metric = comparator.compare(table(V12), table(V13), rule=rule).to_dict()["metrics"][name]
    ends = [metric[part][end] for part in ("baseline", "candidate", "difference") for end in ("low", "high")]
    assert ends == pytest.approx(intervals, abs=1e-6)
    assert [metric["p_values"][t] for t in ("wilcoxon", "permutation", "corrected_t")] == pytest.approx(
        p_values, abs=1e-6
    )
    assert metric["outcome"] == "inconclusive"
    assert metric["wins"] == wins
    assert metric["intervals_overlap"]


@pytest.mark.parametrize(
    ("baseline", "candidate", "p"),
    [
        ([0.61, 0.73, 0.42, 0.55], [0.64, 0.67, 0.36, 0.58], 0.5),
        ([0] * 5, [0, 1, 2, 3, 4], 0.125),
        ([0] * 60, range(1, 61), 2.0**-59),
    ],
)
def test_wilcoxon(baseline, candidate, p):
    assert on_kappa(baseline, candidate).primary.p_values.wilcoxon == pytest.approx(p, abs=0, rel=1e-12)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_one_unit_in_the_last_place_is_no_difference(precision):
    scores = np.array(V12["kappa"] * 2, dtype=precision)
    verdict = on_kappa(scores, np.nextafter(scores, precision(1)))
    assert verdict.outcome == "equivalent"
    assert verdict.primary.difference.value == 0
    assert verdict.primary.wins == 0


def test_fifteen_zero_differences():
    verdict = on_kappa(V12["kappa"] * 3, V12["kappa"] * 3)
    p = verdict.primary.p_values
    assert verdict.outcome == "equivalent"
    assert p.wilcoxon == 1
    assert p.permutation == 1
    assert p.corrected_t == 1
    assert "NaN" not in verdict.to_json()


@pytest.mark.parametrize("rule", ["calibrated", "classic"])
def test_many_small_wins_do_not_outweigh_one_large_loss(rule):
    verdict = on_kappa([0.7] * 7, [0.72] * 6 + [0.5], rule=rule)
    assert verdict.outcome == "inconclusive"
    assert verdict.primary.wins == 6
    assert "may be worse" in verdict.summary


@pytest.mark.parametrize(
    ("folds", "margin", "outcome"),
    [(5, 0, "inconclusive"), (6, 0, "better"), (6, 0.01, "better"), (6, 0.02, "equivalent"), (5, 0.05, "inconclusive")],
)
def test_equal_differences_are_left_to_the_exact_test(folds, margin, outcome):
    scores = np.linspace(0.6, 0.8, folds)
    verdict = on_kappa(scores, scores + 0.02, margin=margin)
    assert verdict.outcome == outcome
    assert verdict.primary.p_values.corrected_t is None
    assert "no-spread" in codes(verdict)


@pytest.mark.parametrize(
    ("truth", "predicted", "expected"),
    [
        ([0, 1, 2, 2, 1, 0, 1, 2, 0, 3], [0, 1, 2, 1, 1, 1, 2, 2, 0, 1], 0.5205479),
        ([0, 1, 3, 3], [0, 3, 1, 3], 0.4074074),
    ],
)
def test_quadratic_kappa(truth, predicted, expected):
    classes = len(Scale.spanning(truth + predicted).labels)
    assert kappa.kappa(kappa.observed(np.array(truth), np.array(predicted), classes)) == pytest.approx(expected)


def test_a_nan_score_is_an_error():
    with pytest.raises(comparator.InputError, match="NaN or empty in fold 1"):
        on_kappa([0.5, np.nan, 0.6], [0.5, 0.6, 0.7])

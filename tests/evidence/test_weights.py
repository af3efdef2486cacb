import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

import comparator
from comparator import InputError
from tests.support import amounts, classified, codes, table


def right_where_it_matters():
    """The candidate is right on more rows, but wrong on the heavy ones."""
    rng = np.random.default_rng(0)
    truth, heavy, luck = rng.integers(0, 2, 2000), np.arange(2000) < 200, rng.random(2000)
    shared = pd.DataFrame({"id": range(2000), "y_true": truth, "sample_weight": np.where(heavy, 50, 1)})
    chances = np.where(heavy, 0.97, 0.7), np.where(heavy, 0.6, 0.95)
    return [shared.assign(y_pred=np.where(luck < chance, truth, 1 - truth)) for chance in chances]


def test_weights_are_found_unasked_and_can_be_named_or_turned_off():
    sides = right_where_it_matters()
    verdict = comparator.gate(*sides, metrics="accuracy")
    assert verdict.gate.status == "failed"
    assert "2,000 weighted rows" in str(verdict)
    assert comparator.compare(*sides, metrics="accuracy", columns={"weight": "none"}).outcome == "better"
    renamed = [side.rename(columns={"sample_weight": "weight"}) for side in sides]
    assert comparator.compare(*renamed, metrics="accuracy", columns={"weight": "weight"}).outcome == "worse"
    assert "weights-unused" in codes(comparator.compare(*renamed, metrics="accuracy"))


def test_the_helper_stores_them(lab):
    runs = [lab.run(), lab.run()]
    for run, side in zip(runs, right_where_it_matters(), strict=True):
        comparator.log_predictions(side, run_id=run)
    assert comparator.compare(*runs).outcome == "worse"


def test_weights_on_one_side_are_a_guess():
    old, new = right_where_it_matters()
    with pytest.raises(InputError, match="--column weight=sample_weight or --column weight=none"):
        comparator.compare(old, new.drop(columns="sample_weight"))
    assert (
        comparator.compare(old, new.drop(columns="sample_weight"), columns={"weight": "sample_weight"}).outcome
        == "worse"
    )


@pytest.mark.filterwarnings("ignore:overflow encountered in scalar power")  # SciPy 1.15 counting its permutations
def test_the_interval_and_the_test_are_those_of_a_weighted_mean():
    poor, good = (side.drop(columns="fold") for side in amounts((5, 4.7), 2000))
    weight = np.random.default_rng(0).gamma(2, 1, 2000)
    found = comparator.compare(poor.assign(sample_weight=weight), good.assign(sample_weight=7 * weight), metrics="mae")
    changes = (abs(good.y_pred - good.y_true) - abs(poor.y_pred - poor.y_true)).to_numpy()

    def mean(changes, weight, axis):
        return np.average(changes, axis=axis, weights=weight)

    error = stats.bootstrap(
        (changes, weight), mean, paired=True, n_resamples=2000, method="basic", rng=0
    ).standard_error
    assert np.ptp(found.primary.difference.gain(True)) / (2 * 1.96) == pytest.approx(error, rel=0.05)
    test = stats.permutation_test((changes * weight,), np.mean, permutation_type="samples", rng=0)
    assert found.primary.p_values.row_permutation == pytest.approx(test.pvalue, abs=0.02)


def test_rows_without_weight_tell_nothing():
    poor, good = (side.assign(sample_weight=side.id % 2) for side in amounts())
    assert (
        comparator.compare(poor.assign(y_pred=poor.y_pred.where(poor.id % 2 == 0, good.y_pred)), good).outcome
        == "equivalent"
    )


def test_plots_and_slices_are_weighted():
    poor, good = (side.assign(sample_weight=1 + 9 * side.y_true, site=side.id % 2) for side in classified())
    verdict = comparator.compare(poor, good, slices="site")
    expected = sk.confusion_matrix(good.y_true, good.y_pred, sample_weight=good.sample_weight)
    assert np.array(verdict.matrices.candidate) == pytest.approx(expected)
    assert verdict.curves.prevalence == pytest.approx(np.average(good.y_true, weights=good.sample_weight))
    odd = good[good.site == 1]
    (part,) = (each for each in verdict.slices if each.value == "1" and each.metric == "kappa")
    assert part.candidate == pytest.approx(
        sk.cohen_kappa_score(odd.y_true, odd.y_pred, sample_weight=odd.sample_weight)
    )


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (lambda side: side.id % 5, "weigh .* differently"),
        (lambda side: side.id - 1, "is negative in 1 of"),
        (0, "zero in every row"),
        (lambda side: side.id.mask(side.id == 3), "empty, infinite or not a number"),
    ],
)
def test_bad_weights(weight, message):
    poor, good = amounts()
    with pytest.raises(InputError, match=message):
        comparator.compare(poor.assign(sample_weight=1), good.assign(sample_weight=weight))


def test_weighted_rows_are_not_compared_with_fold_scores_of_unknown_weighting():
    _, good = amounts()
    with pytest.raises(InputError, match="do not weigh their rows alike"):
        comparator.compare(table(mae=[3, 3.1, 3.2, 3, 2.9]), good.assign(sample_weight=good.id))

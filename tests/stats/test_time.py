"""Rows and scores in time."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error
from statsmodels.tsa.stattools import diebold_mariano_test

import comparator
from comparator import InputError
from tests.support import codes, forecasts


def ends(verdict):
    return verdict.primary.difference.low, verdict.primary.difference.high


def gaps(baseline, candidate):
    return ((candidate.y_pred - candidate.y_true).abs() - (baseline.y_pred - baseline.y_true).abs()).to_numpy()


def test_the_interval_is_that_of_the_slowest_cosines():
    sides = forecasts(330, seed=2)
    days, change = np.arange(1, 331), gaps(*sides)
    terms = [(2 / 330) ** 0.5 * change @ np.cos(np.pi * j * (days - 0.5) / 330) for j in range(1, 21)]
    expected = stats.t.interval(0.95, 20, change.mean(), (np.mean(np.square(terms)) / 330) ** 0.5)
    assert ends(comparator.compare(*sides, metrics="mae")) == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "criterion"), [("mae", "mae"), ("mse", "mse"), ("mape", "mape")])
def test_diebold_mariano_is_statsmodels(metric, criterion):
    old, new = forecasts(150, persistence=0.5)
    expected = diebold_mariano_test(old.y_true, old.y_pred, new.y_pred, criterion=criterion, harvey_adj=True).pvalue
    assert comparator.compare(old, new, metrics=metric).primary.p_values.diebold_mariano == pytest.approx(expected)


@pytest.mark.parametrize("series", [1, 10])
def test_equal_forecasters_whose_errors_persist_are_seldom_told_apart(series):
    def told_apart(**options):
        draws = (forecasts(100, persistence=0.9, series=series, seed=seed) for seed in range(40))
        return sum(comparator.compare(*sides, resamples=99, **options).outcome != "inconclusive" for sides in draws)

    assert told_apart() <= 4
    assert told_apart(columns={"time": "none"}) >= 15


def test_copies_of_a_series_add_no_evidence():
    sides = forecasts(200)
    panels = [pd.concat([side.assign(store=name) for name in "abc"]) for side in sides]
    assert ends(comparator.compare(*panels)) == pytest.approx(ends(comparator.compare(*sides)))


def test_hours_are_judged_by_the_day():
    hourly = [side.assign(date=pd.date_range("2024-01-01", periods=960, freq="h")) for side in forecasts(960)]
    verdict = comparator.compare(*hourly)
    assert str(verdict.design) == "960 rows over 40 days"
    assert ends(verdict) == pytest.approx(ends(comparator.compare(*(s.assign(date=s.date.dt.date) for s in hourly))))


def test_groups_are_still_allowed_for():
    old, new = (side.rename(columns={"store": "patient_id"}) for side in forecasts(100, series=8))
    luck = new.patient_id.map(dict(zip(new.patient_id.unique(), [0.2, 2, 0.3, 1.5] * 2, strict=True)))
    new = new.assign(y_pred=new.y_true + luck * (new.y_pred - new.y_true))
    by_group = comparator.compare(old, new, columns={"time": "none"})
    assert ends(comparator.compare(old, new)) == pytest.approx(ends(by_group))


def test_too_short_a_series_is_inconclusive_and_says_how_long_would_do():
    sides = forecasts(4, errors=(9, 1), series=200)
    verdict = comparator.compare(*sides)
    assert verdict.outcome == "inconclusive"
    assert "at least 6 time points" in verdict.findings[0].message
    assert "a series of about" in comparator.compare(*forecasts(40, (3.3, 3))).findings[0].message
    assert comparator.compare(*sides, columns={"time": "none"}).outcome == "better"


def test_a_gain_that_faded_shows(tmp_path, command):
    old, new = forecasts(600, errors=(3, 3))
    new.loc[:299, "y_pred"] = new.y_true
    over = comparator.compare(old, new, metrics="mae").over_time
    assert over.starts[:2] == ("2024-01-01", "2024-01-11")
    assert over.changes == pytest.approx(gaps(old, new).reshape(60, 10).mean(1))
    old.to_csv("old.csv"), new.to_csv("new.csv")
    assert command("compare", "old.csv", "new.csv", "--out", "out").status == 0
    assert (tmp_path / "out/plots/time.png").exists()


def test_a_function_of_ones_own_is_judged_in_time_too():
    sides = forecasts(100, persistence=0.9)
    own = comparator.OwnMetric("own", mean_absolute_error, False)
    found = comparator.compare(*sides, metrics=[own], resamples=99)
    assert ends(found) == pytest.approx(ends(comparator.compare(*sides, metrics="mae")), rel=0.02)


def test_a_stated_design_takes_the_rows_in_their_order():
    sides = forecasts(100, persistence=0.9)
    undated = [side.drop(columns="date") for side in sides]
    assert ends(comparator.compare(*undated, design="time")) == pytest.approx(ends(comparator.compare(*sides)))
    old, new = (side.assign(id=range(100)) for side in undated)
    with pytest.raises(InputError, match="different orders"):
        comparator.compare(old, new[::-1], design="time")


@pytest.mark.parametrize("shape", [{"id": range(100)}, {"cutoff": pd.date_range("2024-01-01", periods=100)}, {}])
def test_scores_with_dates_are_judged_as_their_predictions_are(shape):
    sides = forecasts(100, persistence=0.9)
    scores = [pd.DataFrame({"mae": (side.y_pred - side.y_true).abs(), **shape}) for side in sides]
    scores = scores if "cutoff" in shape else [each.assign(date=sides[0].date) for each in scores]
    assert ends(comparator.compare(*scores)) == pytest.approx(ends(comparator.compare(*sides, metrics="mae")))


def test_scores_of_other_cutoffs_are_no_pairs():
    old, new = (
        pd.DataFrame({"cutoff": pd.date_range(start, periods=4), "mae": [1.0, 2, 3, 4]})
        for start in ("2024-01-01", "2024-01-02")
    )
    with pytest.raises(InputError, match="folds are unequal"):
        comparator.compare(old, new)


def test_a_backtests_windows_may_overlap_and_share_their_series():
    def windows(side):
        cutoffs = side.date.unique()[9:80:10]
        return pd.concat(
            side[(side.date > at) & (side.date <= at + pd.Timedelta(days=20))].assign(cutoff=at) for at in cutoffs
        )

    old, new = (windows(side).rename(columns={"store": "unique_id"}) for side in forecasts(100, (4, 2), series=3))
    verdict = comparator.gate(old, new.sample(frac=1, random_state=0), metrics="mase")
    assert str(verdict.design) == "480 rows over 90 days in 8 folds"
    assert verdict.gate.passed


def test_gates_and_rankings_judge_in_time():
    lucky = forecasts(100, persistence=0.9, seed=4)
    lucky.sort(key=lambda side: -(side.y_pred - side.y_true).abs().mean())
    assert comparator.gate(*lucky, metrics="mae", columns={"time": "none"}, design="holdout").gate.passed
    assert comparator.gate(*lucky, metrics="mae").gate.status == "undecided"
    wide = lucky[0].rename(columns={"date": "time", "y_true": "actual", "y_pred": "old"}).assign(new=lucky[1].y_pred)
    ranked = comparator.rank([wide.assign(poor=wide.actual + 50)], metrics="mae")
    assert {run.name for run in ranked.runs if run.contender} == {"old", "new"}


def test_slices_are_judged_in_time():
    sides = forecasts(100, persistence=0.9, series=2)
    first = comparator.compare(*sides, metrics="mae", slices="store").slices[0].difference
    alone = comparator.compare(*(side[side.store == "s0"] for side in sides), metrics="mae", confidence=0.975)
    assert (first.low, first.high) == pytest.approx(ends(alone))


@pytest.mark.parametrize(("name", "season"), [("MASE", 1), ("mase_7", 7)])
def test_mase_scales_each_series_by_its_own_naive_error(name, season):
    old, new = forecasts(60, series=3)
    size = new.store.map({"s0": 1, "s1": 10, "s2": 1000})
    old, new = (side.assign(y_true=side.y_true * size, y_pred=side.y_pred * size) for side in (old, new))
    each = [
        mean_absolute_error(own.y_true, own.y_pred) / own.y_true.diff(season).abs().mean()
        for _, own in new.groupby("store")
    ]
    found = comparator.compare(old, new.sample(frac=1, random_state=0), metrics=name).primary
    assert found.candidate.value == pytest.approx(np.mean(each))


def test_mase_needs_a_time_and_a_series_that_moves():
    sides = forecasts(60)
    with pytest.raises(InputError, match="--column time=NAME"):
        comparator.compare(*(side.drop(columns="date") for side in sides), metrics="mase")
    assert "undefined" in codes(comparator.compare(*(s.assign(y_true=1.5) for s in sides), metrics="mase"))


def test_too_few_groups_are_named_as_the_cause():
    verdict = comparator.compare(
        *(side.rename(columns={"store": "group"}) for side in forecasts(100, (9, 1), series=3))
    )
    assert "3 groups cannot show" in verdict.findings[0].message


def test_matching_cutoffs_let_a_gate_pass():
    cutoffs = pd.date_range("2024-01-01", periods=40, freq="7D")
    old, new = (pd.DataFrame({"cutoff": cutoffs, "mae": np.random.default_rng(n).normal(n, 0.3, 40)}) for n in (9, 5))
    assert comparator.gate(old, new).gate.passed


def on_a_trend(*slopes, days=90, seed=0):
    """Forecasts that fall behind a trend, each at its own rate."""
    rng, day = np.random.default_rng(seed), np.arange(1, days + 1)
    table = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=days), "y_true": 1000.5 + 50 * day})
    return [table.assign(y_pred=table.y_true - slope * day + rng.normal(0, 1, days)) for slope in slopes]


@pytest.mark.parametrize(
    ("metric", "days"), [("rmse", 8), *((name, 90) for name in ("neg_rmse", "mse", "mae", "mape", "wape", "mase"))]
)
def test_a_forecast_that_follows_a_trend_beats_one_that_is_left_behind(metric, days):
    flat, following = on_a_trend(500, 0, days=days)
    assert comparator.compare(flat, following, metrics=metric).outcome == "better"
    assert comparator.compare(following, flat, metrics=metric).outcome == "worse"


def test_the_gain_on_a_trend_is_at_least_what_markovs_inequality_leaves():
    flat, following = on_a_trend(50, 0)
    middle = (flat.y_pred - flat.y_true)[42:48]  # the eighth of fifteen stretches
    found = comparator.compare(flat, following, metrics="rmse").primary
    assert found.difference.high == pytest.approx(found.candidate.high - (np.mean(middle**2) * 0.05 / 4) ** 0.5)


@pytest.mark.parametrize("windows", [4, 12])
def test_the_same_holds_for_the_scores_of_windows(windows):
    cutoffs = pd.date_range("2024-01-01", periods=windows, freq="7D")
    flat = pd.DataFrame({"cutoff": cutoffs, "mae": 300.5 * np.arange(1, windows + 1) ** 2})
    following = flat.assign(mae=np.resize([2.1, 2.3, 1.9], windows))
    assert comparator.compare(flat, following).outcome == "better"


def test_one_terrible_week_of_the_baseline_is_not_enough():
    old, new = on_a_trend(0, 0)
    old.loc[80:86, "y_pred"] += 1e6
    assert comparator.compare(old, new).outcome == "inconclusive"


@pytest.mark.long
def test_equal_forecasters_that_each_miss_the_trend_are_seldom_told_apart():
    slopes = np.random.default_rng(0).normal(0, 100, (400, 2))
    outcomes = [comparator.compare(*on_a_trend(*each), metrics="rmse").outcome for each in slopes]
    assert outcomes.count("better") <= 20


def test_mase_has_one_scale_for_a_series_whatever_the_horizon_or_the_slice():
    sides = forecasts(70, series=2)
    day = np.arange(140) // 2
    backtests = [
        side.assign(horizon=day % 7 + 1, cutoff=side.date - pd.to_timedelta(day % 7 + 1, "D")) for side in sides
    ]
    verdict = comparator.compare(*backtests, metrics="mase", slices="horizon")
    expected = comparator.compare(*sides, metrics="mase").primary.candidate.value
    assert verdict.primary.candidate.value == pytest.approx(expected)
    assert np.mean([part.candidate for part in verdict.slices]) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "spelt"), [("hour", "{}"), ("hr", "{}"), ("time", "{:02}:00")])
@pytest.mark.parametrize("series", [1, 2])
def test_hours_beside_dates_are_of_one_series(name, spelt, series):
    stamps = pd.date_range("2024-01-01", periods=960, freq="h").repeat(series)
    whole = [side.assign(date=stamps) for side in forecasts(960, series=series)]
    split = [side.assign(date=stamps.date, **{name: stamps.hour.map(spelt.format)}) for side in whole]
    found, expected = (comparator.compare(*sides, metrics="mase_24").primary for sides in (split, whole))
    assert found.candidate.value == pytest.approx(expected.candidate.value)


def test_a_ranking_names_the_columns_that_it_takes_for_no_model():
    flat, following, other = on_a_trend(500, 0, 0.1)
    ranking = comparator.rank(
        following.drop(columns="y_pred").assign(a=following.y_pred, b=other.y_pred, c=flat.y_pred)
    )
    assert [each.name for each in ranking.skipped] == ["c"]

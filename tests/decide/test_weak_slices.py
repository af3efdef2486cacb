"""`--search-slices`, and the rules that speak of slices."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

import comparator
from comparator import InputError
from comparator.results.breakdown import Range
from tests.support import V12, V13, amounts, classified, table

RNG = np.random.default_rng(1)
FEATURES = pd.DataFrame(
    {
        "age": RNG.uniform(18, 90, 3000),
        "region": RNG.choice(["north", "south", "east", "west"], 3000),
        "rooms": RNG.integers(1, 7, 3000),
    }
)
SOUTH = (FEATURES.region == "south").to_numpy()


def planted(*segments, errors=(5.0, 3.0), features=FEATURES):
    """The candidate is better, except in each segment, where its errors are so many times as large."""
    old, new = (side.join(features) for side in amounts(errors, 3000))
    times = np.ones(3000)
    for rows, factor in segments:
        times[np.asarray(rows)] = factor
    return old, new.assign(y_pred=new.y_true + times * (new.y_pred - new.y_true))


def found(*sides, **options):
    return comparator.compare(*sides, search_slices=True, **options).weak_slices


def test_a_segment_of_two_columns_is_found_once_with_its_own_figures():
    rows = SOUTH & (FEATURES.rooms >= 5)
    old, new = planted((rows, 4))
    (weak,) = found(old, new)
    before, after = (root_mean_squared_error(side.y_true[rows], side.y_pred[rows]) for side in (old, new))
    assert weak.conditions == {"region": "south", "rooms": Range(5, None)}
    assert weak.rows == rows.sum()
    assert weak.difference.value == pytest.approx(after - before)


def test_the_worst_comes_first():
    slices = found(*planted((SOUTH, 3), (FEATURES.region == "east", 6)))
    assert [each.conditions for each in slices] == [{"region": "east"}, {"region": "south"}]


def test_empty_cells_are_a_segment():
    features = FEATURES.assign(age=FEATURES.age.mask(FEATURES.index % 11 == 0))
    sides = planted((features.age.isna(), 5), features=features)
    for name, side in zip("ab", sides, strict=True):
        side.to_csv(f"{name}.csv", index=False)
    assert [each.conditions for each in found("a.csv", "b.csv")] == [{"age": None}]


ROWS = np.arange(3000)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(ROWS % 300, "D")


@pytest.mark.parametrize(
    ("values", "rows", "condition"),
    [
        (np.where(ROWS % 20, 0, ROWS + 1.5), ROWS % 20 == 0, Range(1.5, None)),
        (10000 + ROWS % 60, ROWS % 60 == 33, Range(10033, 10033)),
        ([f"z{n % 75}" for n in ROWS], ROWS % 75 == 74, "z74"),
        (pd.to_timedelta(ROWS % 300, "D"), ROWS % 300 >= 250, Range("250 days", None)),
        (DAYS.astype(str), ROWS % 300 < 50, Range(None, "2020-02-19")),
    ],
    ids=["mostly zero", "codes", "many words", "durations", "dates"],
)
def test_a_column_of_any_kind_is_searched(values, rows, condition):
    old = pd.DataFrame({"id": ROWS, "y_true": RNG.integers(0, 2, 3000), "kind": values})
    sides = old.assign(y_pred=old.y_true), old.assign(y_pred=old.y_true ^ rows)
    assert [each.conditions for each in found(*sides, columns={"time": "none"})] == [{"kind": condition}]


@pytest.mark.parametrize("metric", ["kappa", "f1", "auc"])
def test_a_segment_of_one_class_is_judged_on_its_errors(metric):
    rows = FEATURES.assign(id=ROWS, y_true=np.where(SOUTH, 0, ROWS % 2))
    chances = 0.1 + 0.6 * rows.y_true + 0.2 * RNG.random(3000)
    (weak,) = found(rows.assign(proba_1=chances), rows.assign(proba_1=chances + 0.65 * SOUTH), metrics=metric)
    assert weak.conditions == {"region": "south"}
    assert weak.metric.startswith("error")


def test_the_truth_can_be_a_slice():
    poor, good = classified(3)
    recall = (good.y_pred[good.y_true == 0] == 0).mean()
    assert comparator.compare(poor, good, slices="y_true", metrics="accuracy").slices[0].candidate == pytest.approx(
        recall
    )


def test_one_sides_columns_serve_both_in_any_order():
    old, new = planted((SOUTH, 4))
    assert found(old.drop(columns=list(FEATURES)), new.sample(frac=1, random_state=0)) == found(old, new)


def test_outcomes_secrets_and_a_models_own_columns_are_not_searched():
    sides = [
        side.assign(abs_error=(side.y_true - side.y_pred).abs(), api_key=side.region, entropy=side.y_pred % 1)
        for side in planted(errors=(3.0, 3.0))
    ]
    verdict = comparator.compare(*sides, search_slices=True)
    assert verdict.searched_columns == ("age", "region", "rooms")
    assert verdict.weak_slices == ()


def test_a_segment_of_a_few_groups_proves_nothing():
    sides = [side.assign(group=side.id // 100).drop(columns="fold") for side in planted((FEATURES.index < 300, 4))]
    assert found(*(side.assign(clinic=np.where(side.id < 300, "x", "y")) for side in sides)) == ()


@pytest.mark.parametrize(
    "metric", ["auc", "accuracy", "log_loss", comparator.OwnMetric("hits", lambda y, p: (y == p).mean(), True)]
)
def test_any_metric_can_be_searched(metric):
    poor, good = (side.join(FEATURES) for side in classified(2, (0.5, 2.0), 3000))
    weak = found(good, good.mask(pd.Series(SOUTH), poor, axis=0), metrics=metric, resamples=99)
    assert [each.conditions for each in weak] == [{"region": "south"}]


def test_per_example_scores_are_searched():
    luck = RNG.random((2, 3000))
    sides = [
        FEATURES.assign(id=range(3000), correct=own < right)
        for own, right in zip(luck, (0.7, 0.8 - 0.4 * SOUTH), strict=True)
    ]
    assert [each.conditions for each in found(*sides)] == [{"region": "south"}]


def test_the_slices_that_a_run_logged_are_searched(lab):
    runs = [lab.run(), lab.run()]
    for run, side in zip(runs, planted((SOUTH, 4)), strict=True):
        comparator.log_predictions(side, slices=["region", "age"], run_id=run)
    assert [each.conditions for each in found(*runs)] == [{"region": "south"}]


@pytest.mark.slow
def test_a_holdouts_features_are_searched_and_never_stored_by_row(lab):
    rows = FEATURES[["age", "rooms"]].assign(price=FEATURES.age + 30 * (FEATURES.rooms == 6) + RNG.normal(size=3000))
    X = rows[["age", "rooms"]].assign(large=rows.rooms == 6)
    runs = [
        comparator.track_cv(LinearRegression(), X[used][:999], rows.price[:999]).run_id
        for used in (["age", "large"], ["age"])
    ]
    X.assign(price=rows.price)[999:].to_csv("holdout.csv", index=False)
    model = lab.register(*runs)
    verdict = comparator.compare(f"{model}/1", f"{model}/2", data="holdout.csv", target="price", search_slices=True)
    assert verdict.searched_columns == ("age", "large", "rooms")
    assert verdict.weak_slices[0].rows == (rows.rooms[999:] == 6).sum()
    assert b"age" not in verdict.files["worsened_rows.json"]


@pytest.mark.parametrize(
    ("sides", "message"), [(amounts(), "no column to search"), ((table(V12), table(V13)), "only where predictions")]
)
def test_a_search_that_cannot_look_is_refused(sides, message):
    with pytest.raises(InputError, match=message):
        comparator.gate(*sides, search_slices=True)


def test_too_many_columns_are_refused():
    wide = pd.DataFrame(np.ones((600, 1001))).add_prefix("feature ")
    with pytest.raises(InputError, match="limit is 1,000"):
        found(*(side.join(wide) for side in amounts()))


@pytest.mark.parametrize(("factor", "status"), [(1, "passed"), (2.6, "failed")])
def test_a_policy_can_require_that_none_is_found(factor, status):
    verdict = comparator.gate(*planted((SOUTH, factor), errors=(5.0, 2.6)), policy={"search_slices": True})
    assert verdict.outcome == "better"
    assert verdict.gate.status == status


def test_a_column_that_could_be_the_groups_can_be_the_only_one_to_search():
    sides = (side.assign(store_id=side.id % 30).drop(columns="fold") for side in amounts(rows=3000))
    assert comparator.gate(*sides, search_slices=True).gate.passed


def by_site(rule):
    sides = [
        side.assign(site=np.select([side.id < 4, SOUTH], ["tiny", "south"], "rest")) for side in planted((SOUTH, 1.5))
    ]
    return comparator.gate(*sides, policy={"rules": [{"metric": "rmse", "slice": "site", **rule}]})


def test_min_rows_skips_a_small_slice_and_names_it():
    rule = {"require": "not_worse", "margin": 0.5}
    assert by_site(rule).gate.status == "undecided"
    verdict = by_site(rule | {"min_rows": 30})
    assert verdict.gate.passed
    assert "site = tiny (4 rows)" in str(verdict)


def test_a_rule_whose_slices_are_all_skipped_does_not_pass():
    assert by_site({"at_most": 100, "min_rows": 5000}).gate.status == "undecided"


def test_a_ceiling_holds_for_each_slice():
    verdict = by_site({"at_most": 3.8, "min_rows": 30})
    checks = verdict.gate.rules
    assert "It fails 'rmse at most 3.8 where site = south' (it is 4." in str(verdict)
    assert {each.slice: each.status for each in checks if each.slice} == {
        "site = rest": "passed",
        "site = south": "failed",
    }

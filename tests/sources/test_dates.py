"""Times as people save them, and columns that only look like times."""

import numpy as np
import pandas as pd
import pytest

import comparator
from comparator import InputError
from tests.support import codes, forecasts

SIDES = forecasts(120, persistence=0.8)


def change(*sides, **options):
    return comparator.compare(*sides, resamples=99, **options).primary.difference.gain(True)


def saved(side, name):
    side.sample(frac=1, random_state=len(name)).to_csv(name, index=False)
    return name


@pytest.mark.parametrize(
    "written",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%d-%b-%y"),
        *("%B %d, %Y", "%A, %d %B %Y", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M:%S+02:00"),
        lambda dates: (dates - pd.Timestamp("1899-12-30")).dt.days,
        lambda dates: (dates - pd.Timestamp("1970-01-01")).dt.total_seconds() * 1000,
    ],
)
def test_any_way_of_writing_dates_gives_the_same_verdict(written):
    old, new = SIDES
    dates = written(new.date) if callable(written) else new.date.dt.strftime(written)
    assert change(saved(old, "old.csv"), saved(new.assign(date=dates), "newer.csv")) == pytest.approx(change(*SIDES))


@pytest.mark.parametrize("written", ["%b-%y", "%Y-%m", "%m/%Y", "%m.%Y", "%B %Y", "%d/%m/%Y", "%YM%m"])
def test_months(written):
    months = pd.date_range("2010-01-01", periods=120, freq="MS").strftime(written)
    files = (saved(side.assign(date=months), name) for side, name in zip(SIDES, ("old.csv", "newer.csv"), strict=True))
    assert change(*files) == pytest.approx(change(*SIDES))


@pytest.mark.parametrize("save", ["xlsx", "parquet", "json"])
def test_typed_dates(save):
    for name, side in zip(("old", "new"), SIDES, strict=True):
        if save == "json":
            side.to_json(f"{name}.json", orient="records", date_format="iso")
        elif save == "xlsx":
            side.to_excel(f"{name}.xlsx", index=False)
        else:
            side.assign(date=side.date.dt.date).to_parquet(f"{name}.parquet")
    assert change(f"old.{save}", f"new.{save}") == pytest.approx(change(*SIDES))


def test_a_day_that_could_be_a_month_is_asked_about():
    dates = [f"{day}/{month}/2024" for month in range(1, 11) for day in range(1, 13)]
    with pytest.raises(InputError, match="which part of '2/1/2024' is the day"):
        change(*(side.assign(date=dates) for side in SIDES))


@pytest.mark.parametrize(("cell", "message"), [("31/31/2024", "not a whole date"), (None, "empty"), ("5-Jan", "5-Jan")])
def test_a_bad_date_is_named(cell, message):
    dates = SIDES[0].date.dt.strftime("%d/%m/%Y").mask(SIDES[0].index == 5, cell)
    with pytest.raises(InputError, match=message):
        change(*(side.assign(date=dates) for side in SIDES))


@pytest.mark.parametrize("name", ["ds", "Timestamp", "Datum", "target_date"])
def test_dates_are_found_under_any_name(name):
    assert change(*(side.rename(columns={"date": name}) for side in SIDES)) == change(*SIDES)


@pytest.mark.parametrize("name", ["t", "day", "week", "time"])
def test_steps_that_count_up_are_times(name):
    assert change(*(side.drop(columns="date").assign(**{name: range(120)}) for side in SIDES)) == change(*SIDES)


@pytest.mark.parametrize(
    "column",
    [
        lambda rng: {"time": rng.random(120)},
        lambda rng: {"month": rng.integers(1, 13, 120)},
        lambda rng: {"date": "2024-05-05"},
        lambda rng: {"birth_date": SIDES[0].date},
        lambda rng: {"timestamp": pd.to_datetime(1.7e9 + rng.random(120) * 1e5, unit="s")},  # when it was scored
    ],
)
def test_what_is_not_the_rows_own_time(column):
    sides = (side.drop(columns="date").assign(**column(np.random.default_rng(n))) for n, side in enumerate(SIDES))
    assert comparator.compare(*sides, resamples=99).design.kind == "holdout"


def test_a_gate_tries_a_column_that_could_be_the_time():
    lucky = forecasts(100, persistence=0.9, series=2, seed=4)
    lucky.sort(key=lambda side: -(side.y_pred - side.y_true).abs().mean())
    old, new = (
        side.assign(id=range(200), week=side.date.dt.dayofyear).drop(columns="date").sample(frac=1, random_state=0)
        for side in lucky
    )
    gate = comparator.gate(old, new, metrics="mae").gate
    assert gate.status == "undecided"
    assert "--column time=week" in gate.rules[0].remedy


def test_one_sides_dates_serve_both():
    assert change(SIDES[0].drop(columns="date"), SIDES[1]) == change(*SIDES)


def test_sides_of_different_spans_are_refused():
    with pytest.raises(InputError, match="119 times from 2024-01-02 to 2024-04-29"):
        change(SIDES[0], SIDES[1][1:])


def test_a_panel_pairs_by_its_series_in_any_order():
    old, new = forecasts(60, series=6)
    expected = change(old, new)
    old, new = (s.assign(store_id=s.index % 2, item_id=s.index % 3).drop(columns="store") for s in (old, new))
    verdict = comparator.compare(old.assign(region=old.store_id), new.sample(frac=1, random_state=0))
    assert verdict.primary.difference.gain(True) == pytest.approx(expected)
    assert "paired-by-position" not in codes(verdict)
    with pytest.raises(InputError, match="0 0 2024-01-01"):
        change(old, new[1:])

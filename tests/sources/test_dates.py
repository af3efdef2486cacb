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
        *("%B %d, %Y", "%A, %d %B %Y", "%a %d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M:%S+02:00"),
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


@pytest.mark.parametrize(
    "columns",
    [
        {"week": np.arange(120)},
        {"week": pd.date_range("2020-01-06", periods=120, freq="7D").strftime("%G-W%V")},
        {"when": pd.period_range("2020-01-06", periods=120, freq="W").astype(str)},
        {"quarter": pd.period_range("1990", periods=120, freq="Q").strftime("Q%q %Y")},
        {"Month": pd.date_range("2010", periods=120, freq="MS").strftime("%Y %b")},
        {"yearmonth": pd.date_range("2010", periods=120, freq="MS").strftime("%Y%m")},
        {"date": pd.period_range("2010", periods=120, freq="M")},
        {"d": [f"d_{n}" for n in range(120)]},
        {"year": SIDES[0].date.dt.year, "month": SIDES[0].date.dt.month, "day": SIDES[0].date.dt.day},
    ],
)
def test_periods_and_their_parts(columns):
    for name, side in zip(("old", "new"), SIDES, strict=True):
        side.drop(columns="date").assign(**columns).sample(frac=1, random_state=0).to_parquet(f"{name}.parquet")
    assert change("old.parquet", "new.parquet") == pytest.approx(change(*SIDES))


def test_an_index_of_dates():
    assert change(*(side.set_index("date").rename_axis(None) for side in SIDES)) == change(*SIDES)


def test_a_date_with_one_gap_is_not_passed_over():
    with pytest.raises(InputError, match="empty"):
        change(*(side.assign(sold=side.date.mask(side.index == 0)).drop(columns="date") for side in SIDES))


def test_of_two_dates_the_rows_follow_one_and_a_gate_tries_both():
    signup = SIDES[0].date.sample(frac=1, random_state=0).to_numpy()
    sides = [side.rename(columns={"date": "sold"}).assign(signup=signup).iloc[:, ::-1] for side in SIDES]
    assert change(*sides) == change(*SIDES)
    assert [str(other) for other in comparator.compare(*sides).guesses[0].others] == ["--column time=signup"]


@pytest.mark.parametrize("series", [{}, {"unique_id": "a"}])
def test_forecasts_are_never_taken_for_scores(series):
    wide = pd.DataFrame({"ds": SIDES[0].date, "sales": SIDES[0].y_true, "price": 3.5, **series})
    wide.assign(old=SIDES[0].y_pred, new=wide.sales + 30).to_csv("wide.csv", index=False)
    with pytest.raises(InputError, match="--column y_true=sales"):
        comparator.compare("wide.csv#old", "wide.csv#new", metrics="mae")
    assert comparator.compare("wide.csv#old", "wide.csv#new", columns={"y_true": "sales"}).outcome == "worse"


def test_large_numbers_beside_an_id_do_not_pass_a_gate_for_being_larger():
    truth = SIDES[0].y_true
    pd.DataFrame({"id": range(120), "sales": truth, "old": truth, "new": SIDES[1].y_pred + 30}).to_csv(
        "a.csv", index=False
    )
    assert comparator.gate("a.csv#old", "a.csv#new").gate.status == "undecided"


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


def test_dates_as_ids_are_both():
    verdict = comparator.compare(*(side.rename(columns={"date": "id"}) for side in SIDES))
    assert verdict.candidate.keys["id"] == "id"
    assert verdict.design.kind == "time"

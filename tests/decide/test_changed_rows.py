"""The rows that a candidate fixed and broke."""

import json

import pandas as pd
import pytest

import comparator
from tests.support import amounts, classified, forecasts, with_names


def worsened(verdict):
    return pd.DataFrame(**json.loads(verdict.files["worsened_rows.json"]))


def test_fixed_and_broken_rows_are_counted():
    old, new = (with_names(side, ["cat", "dog", "fox"]) for side in classified(3))
    was_right, is_right = old.y_pred == old.y_true, new.y_pred == new.y_true
    verdict = comparator.compare(old, new)
    assert verdict.changed_rows.fixed == (is_right & ~was_right).sum()
    assert verdict.changed_rows.broken == (was_right & ~is_right).sum()
    assert worsened(verdict)["id"].astype(int).isin(old.id[was_right & ~is_right]).all()


def test_the_table_holds_the_ids_the_truth_and_both_predictions_of_the_worst():
    old, new = (side.assign(id="house " + side.id.astype(str), income=side.id) for side in amounts((5, 5)))
    verdict = comparator.compare(old, new.sample(frac=1, random_state=0), metrics="mae")
    worst = ((new.y_pred - new.y_true).abs() - (old.y_pred - old.y_true).abs()).nlargest(50).index
    expected = {"truth": old.y_true, "baseline: score": old.y_pred, "candidate: score": new.y_pred}
    table = worsened(verdict).set_index("id")
    assert list(table.index) == list(old.id[worst])
    assert table.to_dict("list") == {name: pytest.approx(list(column[worst])) for name, column in expected.items()}


def test_under_rmse_the_worst_rows_add_most_to_the_squared_error():
    old, new = amounts()
    added = (new.y_pred - new.y_true) ** 2 - (old.y_pred - old.y_true) ** 2
    assert list(worsened(comparator.compare(old, new))["id"].astype(int)) == list(added.nlargest(50).index)


def test_rows_keep_their_numbers_in_the_file_when_others_are_left_out():
    old = pd.DataFrame({"part": ["a", "b"] * 20, "y_true": [0, 0, 1, 1] * 10}).assign(y_pred=lambda rows: rows.y_true)
    new = old.assign(y_pred=old.y_true ^ (old.index == 11))
    assert list(worsened(comparator.compare(old, new, where={"part": "b"}))["id"]) == ["row 12"]


def test_with_seeds_a_row_counts_by_the_share_in_which_it_flipped():
    rows = pd.DataFrame({"id": range(40), "y_true": [0, 1] * 20})
    wrong_on = lambda count: rows.assign(y_pred=rows.y_true ^ (rows.id < count))  # noqa: E731
    seeded = pd.concat([wrong_on(0).assign(seed=1), wrong_on(4).assign(seed=2)])
    assert comparator.compare(wrong_on(10), seeded).changed_rows.fixed == 8


def test_examples_are_named_though_one_side_lacks_some():
    old = pd.DataFrame({"id": [f"q{n}" for n in range(30)], "correct": 1})
    new = old.assign(correct=(old.id != "q17") * 1)
    assert worsened(comparator.compare(old[5:], new)).to_numpy().tolist() == [["q17", 1, 0]]


def test_a_panels_rows_are_named_by_series_and_date():
    old, _ = forecasts(20, series=3)
    new = old.assign(y_pred=old.y_pred + 100 * (old.index == 4))
    assert list(worsened(comparator.compare(old, new))["id"]) == ["s1 2024-01-02"]

"""Slips that must not pass in silence, and input that is refused for its size."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import comparator
from comparator import InputError
from tests.support import FAR_BETTER, V12, table


@pytest.fixture
def files():
    table(V12).to_csv("a.csv")
    table(FAR_BETTER).to_csv("b.csv")
    return "a.csv", "b.csv"


@pytest.mark.parametrize(
    "twice",
    [
        ["--at-least", "kappa=0.99", "--at-least", "kappa=0.1"],
        ["--at-most", "loss=1,loss=9"],
        ["--thresholds", "0.5", "--thresholds", "0.7"],
        ["--policy", "strict.yaml", "--policy", "lenient.yaml"],
    ],
)
def test_a_second_value_does_not_drop_the_first(files, command, twice):
    assert "given twice" in command("gate", *files, "--design", "kfold", *twice).err


@pytest.mark.parametrize("verb", ["shwo", "inspect"])
def test_a_slip_in_a_command_that_writes_no_verdict_removes_none(files, command, verb):
    command("compare", *files, "--out", "out")
    assert command(verb, "out/verdict.json", "--out", "out").status == 2
    assert Path("out/verdict.json").exists()


def test_too_many_columns():
    wide = pd.DataFrame(np.zeros((2, 100_001)))
    with pytest.raises(InputError, match="100,001 columns; the limit is 100,000"):
        comparator.inspect(wide)


def test_too_many_metrics():
    sides = (table({f"m{n}": scores["kappa"] for n in range(201)}) for scores in (V12, FAR_BETTER))
    with pytest.raises(InputError, match="201 metrics; the limit is 200"):
        comparator.compare(*sides, metrics=[f"m{n}:max" for n in range(201)])


def test_the_files_of_a_folder_share_one_limit(tmp_path):
    for fold in range(3):
        (path := tmp_path / f"fold_{fold}.csv").touch()
        os.truncate(path, 10**9)  # which takes no room on the disk
    with pytest.raises(InputError, match="over the limit of 2,000 MB"):
        comparator.inspect(tmp_path)


def test_samples_that_are_no_records(tmp_path):
    (tmp_path / "samples_task.jsonl").write_text("[1, 2]")
    with pytest.raises(InputError, match="cannot be read"):
        comparator.inspect(tmp_path)


def test_a_search_with_an_empty_round():
    search = pd.DataFrame({"param_C": [1, 2], "iter": [0, None], "split0_test_score": 0.5, "split1_test_score": 0.6})
    search.to_csv("cv_results.csv", index=False)
    with pytest.raises(InputError, match="iter is empty"):
        comparator.inspect("cv_results.csv")

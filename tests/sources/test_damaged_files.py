"""However a file is damaged, the answer is a verdict or a refusal, and never a crash."""

import json
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import comparator
from comparator.api.job import Job
from comparator.decide.compare import verdict_of
from tests.support import V12, V13, amounts, classified, forecasts, table

FOLDS = [table(V12), table(V13)]
SCORES = [pd.DataFrame({"id": range(12), "correct": [n % k > 0 for n in range(12)], "topic": "a"}) for k in (2, 5)]
TABLES = {
    "folds": (FOLDS, {}),
    "classes": (classified(3, rows=15), {}),
    "forecasts": (forecasts(8, series=2), {}),
    "examples": (SCORES, {"slices": "topic"}),
    "data sets": ([pd.concat(side.assign(dataset=name) for name in "abc") for side in FOLDS], {"across": "dataset"}),
    "search": ([side.assign(age=side.id % 7, site=side.id % 2) for side in amounts(rows=60)], {"search_slices": True}),
    "caret": (
        [
            pd.DataFrame({"Accuracy": s.kappa, "Kappa": s.kappa, "Resample": "Fold" + (s.fold + 1).astype(str)})
            for s in FOLDS
        ],
        {},
    ),
}
DOCUMENTS = {
    "by fold": {f"fold_{n}": {"kappa": kappa, "loss": 1 - kappa} for n, kappa in enumerate(V12["kappa"])},
    "cross_validate": {"fit_time": [1, 2, 3], "score_time": [1, 2, 3], "test_score": [0.7, 0.8, 0.75]},
    "records": [{"id": n, "scores": {"correct": n % 2}, "tags": ["a"]} for n in range(4)],
    "lm-eval": [{"doc_id": n, "doc": {"q": n}, "filter": "none", "metrics": ["acc"], "acc": n % 2} for n in range(4)],
    "lm-eval summary": {"versions": {}, "results": {task: {"acc,none": len(task) / 9} for task in ("a", "bb", "ccc")}},
    "Inspect": {
        "status": "success",
        "eval": {"model": "m", "dataset": {"sample_ids": [0, 1, 2]}, "scorers": [{"name": "match"}]},
        "samples": [{"id": n, "target": "x", "scores": {"match": {"value": "CI"[n % 2]}}} for n in range(3)],
    },
    "promptfoo": {
        "results": [
            {"provider": {"id": "p"}, "prompt": {"label": "l"}, "vars": {"q": n}, "success": n > 0} for n in range(3)
        ]
    },
}
CELLS = [
    "",
    " ",
    "nan",
    "inf",
    "-1",
    "0",
    "1e308",
    "0.5",
    "1,5",
    "x",
    "Total",
    "2024-02-30",
    "1/2/2024",
    "[1, 2]",
    '"',
    "9" * 30,
]
CELLS += [
    "id",
    "fold",
    "model",
    "seed",
    "y_true",
    "y_pred",
    "date",
    "group",
    "sample_weight",
    "metric",
    "proba_9",
    "cutoff",
]
VALUES = [None, True, -1, 1e308, float("nan"), "", "x", [], {}, [1, 2], [[]], {"a": None}, [{"id": 1}]]
FUZZ = settings(max_examples=30)


def survives(*sides, **options):
    with suppress(comparator.InputError):
        verdict = verdict_of(
            Job.of(options | {"resamples": 99}).judged(dict(zip(("baseline", "candidate"), sides, strict=True)))
        )
        assert json.loads(verdict.to_json())["outcome"].upper() in str(verdict)


def damaged_grid(rows, data):
    rows = [list(row) for row in rows]
    row, column = (data.draw(st.integers(0, size - 1)) for size in (len(rows), len(rows[0])))
    harm, cell = (
        data.draw(st.sampled_from(["cell", "name", "column", "cut", "again", "no column"])),
        data.draw(st.sampled_from(CELLS)),
    )
    if harm == "cut":
        return rows[: row + 1]
    if harm == "again":
        return [*rows, rows[row]]
    if harm == "no column":
        return [[*each[:column], *each[column + 1 :]] or [""] for each in rows]
    for each in {"cell": [rows[row]], "name": rows[:1], "column": rows[1:]}[harm]:
        each[column] = cell
    return rows


@pytest.mark.parametrize("kind", TABLES)
@FUZZ
@given(data=st.data())
def test_a_damaged_table(kind, data):
    sides, options = TABLES[kind]
    grids = [[line.split(",") for line in side.to_csv(index=False).splitlines()] for side in sides]
    grids[1] = damaged_grid(damaged_grid(grids[1], data) if data.draw(st.booleans()) else grids[1], data)
    for name, grid in zip("ab", [grids[1]] * 2 if data.draw(st.booleans()) else grids, strict=True):
        Path(f"{name}.csv").write_text("\n".join(map(",".join, grid)))
    survives("a.csv", "b.csv", **options)


def damaged_value(value, data):
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 4)) == 0:
        return data.draw(st.sampled_from(VALUES))
    changed = value.copy()
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if data.draw(st.integers(0, 4)):
        changed[key] = damaged_value(value[key], data)
    else:
        del changed[key]
    return changed


@pytest.mark.parametrize("kind", DOCUMENTS)
@FUZZ
@given(data=st.data())
def test_a_damaged_json_file(kind, data):
    Path("a.json").write_text(json.dumps(DOCUMENTS[kind]))
    Path("b.json").write_text(json.dumps(damaged_value(DOCUMENTS[kind], data)))
    survives("a.json", "b.json")


@FUZZ
@given(data=st.data())
def test_a_damaged_policy(data):
    rule = {"metric": "correct", "require": "not_worse", "margin": 0.1, "slice": "topic", "min_rows": 3}
    policy = {"rules": [rule], "where": {"topic": "a"}, "unscored": {"correct": 0}, "accept": ["unscored"]}
    with suppress(comparator.InputError):
        assert comparator.gate(*SCORES, policy=damaged_value(policy, data) or {}).gate.rules

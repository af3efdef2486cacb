import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import comparator
from comparator import InputError
from tests.support import RECORDED, ROOT, V12, Lab, better_by, mlflow_run, predictions, table
from tests.system.relay import relay_to

GAINS = {"best": 0.1, "close": 0.099, "middling": 0.05, "poor": -0.1}
TABLES = {name: table(better_by(gain)) for name, gain in GAINS.items()}


def board(ranking):
    return [(run["name"], run["contender"]) for run in ranking.to_dict()["runs"]]


def test_contenders_and_their_distances():
    ranking = comparator.rank(dict(reversed(TABLES.items())))
    assert board(ranking) == [("best", True), ("close", True), ("middling", False), ("poor", False)]
    changes = TABLES["middling"].kappa - TABLES["best"].kappa
    expected = stats.t.interval(1 - 0.05 / 3, 4, changes.mean(), changes.std() * (1 / 5 + 1 / 4) ** 0.5)
    assert (ranking.runs[2].distance.low, ranking.runs[2].distance.high) == pytest.approx(expected)
    assert ranking.summary == "best leads on kappa, but 2 of 4 runs could be the best."


def test_loss_decides_where_there_is_no_kappa_and_lower_is_better():
    ranking = comparator.rank({name: each.rename(columns={"kappa": "loss"}) for name, each in TABLES.items()})
    assert ranking.metric == "loss"
    assert board(ranking)[:2] == [("poor", True), ("middling", False)]


@pytest.mark.parametrize("sides", [list(TABLES.values())[:2], predictions(errors=(0.6, 0.65))])
def test_two_runs_get_the_very_intervals_of_compare(sides):
    leader, other = comparator.rank(sides).runs
    compared = comparator.compare(*sides).primary
    assert leader.score == compared.baseline
    assert other.score == compared.candidate
    assert other.distance == compared.difference


def test_a_finding_about_many_runs_is_given_once():
    (found,) = comparator.rank([side.drop(columns="y_pred") for side in predictions(errors=(0.5, 0.6, 0.7))]).findings
    assert found.code == "cut-at-midpoints"
    assert found.message.count("Other runs") == 1


def test_against_a_baseline_the_error_is_shared_among_all():
    baseline, *sides = predictions(1000, (0.7, 0.5, 0.7, 0.9))
    ranking = comparator.rank(sides, against=baseline)
    assert [run.outcome for run in ranking.runs] == ["better", "inconclusive", "worse"]
    assert ranking.runs[0].change == comparator.compare(baseline, sides[0], confidence=1 - 0.05 / 3).primary.difference


def test_the_models_of_a_long_file(command):
    long = pd.concat([each.assign(model=name) for name, each in TABLES.items()])
    Path("all.csv").write_text(long.to_csv(index=False) + "0.5,Mean,\n")
    assert board(comparator.rank("all.csv")) == board(comparator.rank(long)) == board(comparator.rank(TABLES))
    status, out, _ = command("rank", "all.csv", "absent.csv", "--against", "all.csv#middling", "--out", "out")
    assert status == 0
    assert "Better than middling: best, close." in out
    assert "no file absent.csv" in out
    assert command("show", "out").out == out.removesuffix("Report: out/report.html\n")


def test_an_experiment(any_lab, command):
    lab = any_lab
    runs = {
        name: lab.run(better_by(gain), name=name, tags=RECORDED, params={"depth": gain, "same": 1})
        for name, gain in GAINS.items()
    }
    parent = lab.run(name="nested")
    for fold, value in enumerate(better_by(0)["kappa"]):
        lab.run({"kappa": [value]}, name=f"fold_{fold}", parent=parent)
    lab.run(better_by(0.3), name="lucky split", tags=RECORDED | {"comparator.fingerprint.splits": "other"})
    lab.run(better_by(0.3), name="crashed", status="FAILED")
    lab.run({"accuracy": V12["kappa"]}, name="no kappa")
    lab.run({"kappa": [0.9, np.nan, 0.9, 0.9, 0.9]}, name="diverged")
    comparator.log_verdict(comparator.compare(runs["poor"], runs["best"]))

    status, out, _ = command("rank", "--experiment", lab.name, "--format", "json")
    printed = json.loads(out)
    jsonschema.validate(printed, json.loads((ROOT / "docs/schemas/ranking.json").read_text()))
    assert status == 0
    assert [run["name"] for run in printed["runs"]] == ["best", "close", "middling", "nested", "poor"]
    reasons = {each["name"]: each["reason"] for each in printed["skipped"]}
    expected = {"lucky split": "different splits", "crashed": "FAILED", "no kappa": "accuracy", "diverged": "NaN"}
    assert {name: expected[name] in reason for name, reason in reasons.items()} == dict.fromkeys(expected, True)
    assert printed["parameters"] == {"depth": {"best": "0.1", "close": "0.099"}}

    logged = lab.runs()[0]
    assert logged.info.run_name == "ranking: 2 of 5 could be best"
    assert logged.data.metrics["contenders"] == 2
    assert (
        comparator.load_verdict(logged.info.run_id).to_dict()
        == printed
        == comparator.rank(experiment=lab.name).to_dict()
    )
    shown = lab.client.load_table(lab.experiment, "leaderboard.json", [logged.info.run_id])
    assert list(shown["contender"]) == ["yes", "yes", "no", "no", "no"]
    filtered = comparator.rank(experiment=lab.name, filter="attributes.run_name LIKE '%e%'", against=runs["close"])
    assert [(run.name, run.outcome) for run in filtered.runs] == [
        ("best", "inconclusive"),
        ("close", None),
        ("nested", "worse"),
    ]


def test_runs_that_say_nothing_do_not_bridge_two_different_splits(lab):
    for gain in (0, 0.01, 0.3):
        lab.run(better_by(gain), name="silent")
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        lab.run(better_by(0.1), name=name, params={"split_seed": seed})
    ranking = comparator.rank(experiment=lab.name)
    assert [each.name for each in ranking.skipped] == ["c"]
    assert len({run.name for run in ranking.runs}) == 5


def test_the_largest_group_that_can_be_compared_is_ranked(lab):
    for number in range(2):
        lab.run({"kappa": [0.9, 0.91 + number / 100]}, name="smoke test")
    for number, params in enumerate([{}, {"n_splits": 5}, {"split_seed": 1}]):
        lab.run(better_by(number / 10), name=f"real {number}", params=params)
    assert [run.name for run in comparator.rank(experiment=lab.name).runs] == ["real 2", "real 1", "real 0"]


def test_no_run_vanishes_for_its_name_or_entry_point(lab):
    sweep = lab.run(name="sweep")
    for gain, name in ((0.1, "ridge_fold5"), (0.2, "forest_fold5"), (0.3, "boosting")):
        lab.run(better_by(gain), name=name, parent=sweep, tags={"mlflow.project.entryPoint": "rank"})
    ranking = comparator.rank(experiment=lab.name)
    assert len(ranking.runs) == 3
    assert [each.name for each in ranking.skipped] == ["sweep"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give either"),
        ({"experiment": "absent"}, "no experiment 'absent'"),
        ({"sources": [TABLES["best"]]}, "two or more"),
        ({"sources": TABLES, "metrics": "auc"}, "They have: kappa"),
        ({"sources": TABLES, "rule": "classic"}, "classic"),
        ({"sources": [table(kappa=np.linspace(0, n, 20)) for n in (1, 2)]}, "--design"),
        ({"sources": ["x"] * 10_001}, "limit is 10,000"),
    ],
)
def test_bad_input(lab, arguments, message):
    with pytest.raises(InputError, match=message):
        comparator.rank(**arguments)


@pytest.mark.slow
def test_requests_do_not_grow_with_the_runs_or_the_children(server):
    lab = Lab(server)
    parent = lab.run()
    for number in range(100):
        lab.run(better_by(number / 1000))
        lab.run({"kappa": [number / 100], "loss": [1]}, name=f"fold{number}", parent=parent)
    with relay_to(server) as relay:
        assert len(comparator.rank(experiment=lab.name, tracking_uri=relay.uri).runs) == 100
        assert len(comparator.inspect(parent, tracking_uri=relay.uri)["scores"]["loss"]) == 100
    assert len(relay.requests) <= 10, relay.requests


@pytest.mark.slow
def test_through_mlflow_run(lab):
    for gain in GAINS.values():
        lab.run(better_by(gain))
    assert mlflow_run("rank", lab, experiment=lab.name).returncode == 0
    ranking = comparator.load_verdict(lab.runs()[0].info.run_id)
    assert len(lab.runs()) == 5
    assert len(ranking.runs) == 4
    assert ranking.skipped == ()

import json
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml

import comparator
from comparator import InputError
from tests.support import FAR_BETTER, ROOT, V12, V13, predictions, table

WORSE_LOSS = {"kappa": FAR_BETTER["kappa"], "loss": np.add(V12["loss"], [1, 1.1, 1, 0.9, 1])}
UNSURE_LOSS = {"kappa": FAR_BETTER["kappa"], "loss": np.add(V12["loss"], [1, -1, 1, -0.5, 1])}


def statuses(baseline, candidate, *rules, **policy):
    sides = (side if isinstance(side, pd.DataFrame) else table(side) for side in (baseline, candidate))
    gate = comparator.gate(*sides, policy={"design": "kfold", "rules": list(rules)} | policy).gate
    return gate.status, [check.status for check in gate.rules]


def not_worse(metric, margin, **more):
    return {"metric": metric, "require": "not_worse", "margin": margin, **more}


@pytest.mark.parametrize(
    ("baseline", "candidate", "status", "exit_status"),
    [
        (V12, FAR_BETTER, "passed", 0),
        (FAR_BETTER, V12, "failed", 1),
        (V12, V13, "undecided", 3),
        (V12, WORSE_LOSS, "failed", 1),
        (V12, UNSURE_LOSS, "passed", 0),
    ],
)
def test_with_no_policy(command, baseline, candidate, status, exit_status):
    table(baseline).to_csv("a.csv")
    table(candidate).to_csv("b.csv")
    done = command("gate", "a.csv", "b.csv", "--design", "kfold", "--format", "json", "--out", "out")
    printed = json.loads(done.out)
    assert done.status == exit_status
    assert printed["gate"]["status"] == status
    assert printed["gate"]["passed"] == (status == "passed")
    jsonschema.validate(printed, json.loads((ROOT / "docs/schemas/verdict.json").read_text()))
    cases = ElementTree.parse("out/gate.xml").findall(".//testcase")
    assert [case.find("failure") is None for case in cases] == [
        r["status"] == "passed" for r in printed["gate"]["rules"]
    ]
    assert Path("out/summary.md").read_text().startswith(f"### **GATE {status.upper()}**")


# The worked example's kappa changes by [-0.0096, +0.0427] and its loss by [-1.05, +0.245];
# v13's kappa is in [0.866, 0.911].
@pytest.mark.parametrize(
    ("rule", "status"),
    [
        (not_worse("kappa", 0.01), "passed"),
        (not_worse("kappa", 0.009), "undecided"),
        (not_worse("loss", 0.25), "passed"),
        (not_worse("loss", 0.24), "undecided"),
        ({"metric": "kappa", "require": "better"}, "undecided"),
        ({"metric": "kappa", "require": "better", "margin": 0.05}, "failed"),
        ({"metric": "kappa", "at_least": 0.86}, "passed"),
        ({"metric": "kappa", "at_least": 0.87}, "undecided"),
        ({"metric": "kappa", "at_least": 0.92}, "failed"),
        ({"metric": "loss", "at_most": 4.3}, "passed"),
        ({"metric": "loss", "at_most": 4.0}, "undecided"),
        ({"metric": "loss", "at_most": 3.6}, "failed"),
    ],
)
def test_rules_are_judged_on_intervals(rule, status):
    overall, each = statuses(V12, V13, not_worse("kappa", 0.02), rule)
    assert overall == status
    assert each[1] == status


def test_failed_outranks_undecided_and_a_floor_alone_does_not_replace_better():
    assert statuses(V12, V13, {"metric": "kappa", "at_least": 0.5}) == ("undecided", ["undecided", "passed", "passed"])
    assert statuses(V12, V13, {"metric": "kappa", "at_least": 0.95}) == ("failed", ["undecided", "failed", "passed"])
    assert statuses(FAR_BETTER, V12, not_worse("kappa", 0.01))[0] == "failed"


def test_writing_a_rule_never_drops_a_default_metric_or_lowers_the_margin():
    worse_kappa = {"kappa": np.subtract(V12["kappa"], [0.3, 0.31, 0.3, 0.29, 0.3]), "loss": FAR_BETTER["loss"]}
    assert statuses(V12, worse_kappa, {"metric": "loss", "at_most": 9})[0] == "failed"
    assert statuses(V12, WORSE_LOSS, not_worse("kappa", 0.01))[0] == "failed"
    assert (
        statuses(V12, FAR_BETTER, {"metric": "kappa", "require": "better", "margin": 0.01}, margin=0.5)[0] == "failed"
    )


def test_harm_is_not_ruled_out_by_rows_too_few_to_show_it():
    for rows, status in ((3, "undecided"), (200, "undecided"), (20_000, "passed")):
        truth = pd.DataFrame({"id": range(rows), "y_true": np.arange(rows) % 4})
        sides = [
            truth.assign(y_score=truth.y_true + np.random.default_rng(n).normal(0, 0.01, rows))
            for n in (0, int(rows > 3))
        ]
        assert statuses(*sides, not_worse("mae", 0.02), metrics=["mae"], design="holdout")[0] == status


def test_repeating_the_folds_does_not_narrow_a_floor():
    sides = ({name: values * 10 for name, values in side.items()} for side in (V12, V13))
    assert (
        statuses(*sides, not_worse("kappa", 0.02), {"metric": "kappa", "at_least": 0.875}, design="10x5")[1][1]
        == "undecided"
    )


def test_a_handful_of_identical_folds_or_rows_decides_nothing():
    assert statuses(V12, V12, not_worse("kappa", 0.01))[0] == "undecided"
    for rows, status in ((20, "undecided"), (5000, "passed")):
        side, _ = predictions(rows)
        assert statuses(side, side, not_worse("accuracy", 0.01), metrics=["accuracy"])[0] == status


def test_no_gate_passes_on_an_undefined_metric():
    side = pd.DataFrame({"id": range(5000), "y_true": 1, "y_pred": 1})
    assert statuses(side, side, not_worse("accuracy", 0.1), metrics=["accuracy", "kappa"], design="holdout") == (
        "undecided",
        ["passed", "undecided"],
    )


def test_a_guardrail_on_slices():
    baseline, candidate = (
        side.assign(site=np.where(side.id // 5 % 10, "big", "small")) for side in predictions(5000, (1.1, 0.4))
    )
    candidate.loc[candidate.site == "small", "y_pred"] = 1
    assert statuses(baseline, candidate, not_worse("kappa", 0.05, slice="site")) == (
        "failed",
        ["passed", "passed", "failed", "passed"],
    )


@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize("swap", [1, -1])
def test_a_gate_never_rests_on_a_guess(lab, command, repeats, swap):
    sides = [
        lab.run({f"fold_{name}": values * repeats for name, values in side.items()})
        for side in (V12, FAR_BETTER)[::swap]
    ]
    status, out, _ = command("gate", *sides, "--no-log", "--out", "out")
    assert status == 3
    assert "--design" in out
    assert 'type="undecided"' in Path("out/gate.xml").read_text()
    assert command("gate", *sides, "--no-log", "--design", f"{repeats}x5").status == (0 if swap == 1 else 1)


def test_a_design_in_the_parameters_or_rows_without_ids_are_not_proof(lab):
    sides = (lab.run(side, params={"n_splits": 5}) for side in (V12, FAR_BETTER))
    assert comparator.gate(*sides, log=False).gate.status == "undecided"
    sides = predictions()
    assert comparator.gate(*sides).gate.passed
    assert comparator.gate(*(side.drop(columns="id") for side in sides)).gate.status == "undecided"


def test_flags_override_the_policy_which_is_stored():
    Path("gate.yaml").write_text(
        "design: kfold\nconfidence: 0.99\nrules:\n- {metric: kappa, require: not_worse, margin: 1e-2}\n"
    )
    assert comparator.gate(table(V12), table(V13), policy="gate.yaml").gate.status == "undecided"
    verdict = comparator.gate(table(V12), table(V13), policy="gate.yaml", confidence=0.95)
    assert verdict.gate.passed
    assert verdict.to_dict()["gate"]["policy"]["rules"][0]["margin"] == 0.01
    assert comparator.compare(table(V12), table(V13), policy="gate.yaml").confidence == 0.99


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rulez: []", "unknown key, rulez"),
        ("rules: [{metric: kappa, at_leest: 0.9}]", "unknown key, rules > 1 > at_leest"),
        ("rules: [{metric: kappa, require: beter}]", "'better' or 'not_worse'"),
        ("rules: [{metric: kappa, require: not_worse}]", "its own margin"),
        ("margin: 0.1\nrules: [{metric: kappa, require: not_worse, margin: 0}]", "its own margin"),
        ("rules: [{metric: kappa, require: not_worse, margin: true}]", "valid number"),
        ("rules: [{metric: kappa, require: not_worse, margin: .inf}]", "finite"),
        ("rules: [{metric: kappa, at_least: }]", "exactly one of"),
        ("rules: [{metric: kappa, at_least: 0.5, margin: 0.1}]", "takes no margin"),
        ("rules: [{metric: kappa, at_least: 0.5, min_rows: 30}]", "needs a slice"),
        ("rules: [{metric: auc, at_least: 0.5}]", "no per-fold auc"),
        ("rules: [{metric: kapa, at_least: 0.5}]", "kapa"),
        ("rules: [{metric: kappa, require: better, slice: site}]", "no column 'site'"),
        ("rules: [{metric: kappa, at_least: 0.99}]\nrules: []", "given twice"),
        ("rules:", "rules"),
        ("design: 2024-13-45", "cannot be read"),
        ("rules: [{metric: kappa, require: better, slice: ''}]", "empty slice"),
        ("metrics: ['loss:max']\nrules: [{metric: 'loss:min', require: better}]", "one direction"),
        ("", "empty"),
        ("rules: [", "cannot be read"),
        ("version: 3", "Upgrade comparator"),
    ],
)
def test_a_faulty_policy_is_an_error_and_never_a_pass(text, message):
    Path("gate.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        comparator.gate(table(V12), table(FAR_BETTER), policy="gate.yaml", design="kfold")


def test_a_loss_with_no_rule_of_its_own_comes_with_the_rule_that_would_allow_it():
    sides = table(V12), table(kappa=FAR_BETTER["kappa"], loss=[2 * loss for loss in V12["loss"]])
    advice = comparator.gate(*sides, design="kfold").gate.rules[-1].remedy
    policy = {"rules": [yaml.safe_load(advice.partition("--policy: ")[2])]}
    assert comparator.gate(*sides, design="kfold", policy=policy).gate.passed

"""What a reader sees first: the answer, one table and the next step."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

import comparator
from comparator.report.labels import short_names
from tests.support import FAR_BETTER, V12, V13, amounts, better_by, predictions, table


def test_the_terminal_has_one_table_and_verbose_has_the_rest(command):
    table(V12).to_csv("v12.csv")
    table(V13).to_csv("v13.csv")
    short, whole = (command("compare", "v12.csv", "v13.csv", *flags).out for flags in ([], ["--verbose"]))
    assert re.search(r"v12 +v13 +change +95% interval +Wilcoxon p +permutation p +outcome", short)
    assert "neither p can go below 0.0625" in short
    assert short.splitlines()[-1].startswith("Next:")
    assert "corrected t" not in short
    assert "corrected t" in whole


def test_the_report_names_the_models():
    for name, side in zip(("forest", "ridge"), predictions(), strict=True):
        side.to_csv(f"{name}.csv", index=False)
    report = comparator.compare("forest.csv", "ridge.csv").files["report.html"].decode()
    text = re.sub(r"base64,[^\"]*", "", report).partition("How each side was read")[0]
    assert re.findall("(?i)baseline|candidate", text) == []


def test_the_rule_that_an_undecided_gate_offers_passes():
    sides = predictions(errors=(0.62, 0.6))
    said = str(comparator.gate(*sides))
    assert "--margin" not in said
    assert comparator.gate(*sides, policy={"rules": [yaml.safe_load(re.search(r"{.*}", said)[0])]}).gate.passed


def test_a_not_worse_pass_speaks_of_its_rule():
    policy = {"rules": [{"metric": "kappa", "require": "not_worse", "margin": 0.1}]}
    verdict = comparator.gate(*predictions(errors=(0.62, 0.6)), policy=policy)
    assert verdict.summary == "candidate is not worse than baseline by more than 0.1 on kappa."
    assert "Next:" not in str(verdict)


def test_a_slice_that_is_worse_on_another_metric_says_which():
    rows = pd.DataFrame({"id": range(200), "topic": ["law", "math"] * 100, "latency": np.arange(200) % 7 + 100})
    old, new = rows.assign(correct=rows.id % 3 > 0), rows.assign(correct=rows.id % 11 > 0, latency=rows.latency * 1.5)
    assert "worse where topic = law (on latency)" in str(
        comparator.compare(old, new, metrics="correct,latency", slices="topic")
    )


def test_a_doubt_is_the_next_step_and_is_said_once():
    said = str(comparator.compare(table(V12), table(FAR_BETTER), design="seeds"))
    assert "Next: Do not rely on this answer yet. Seeds speak" in said
    assert said.count("Seeds speak") == 1


def test_a_parameter_of_mlflow_run_may_have_underscores(lab, command, monkeypatch):
    runs = [lab.run({"val_kappa": scores["kappa"]}) for scores in (V12, FAR_BETTER)]
    assert command("compare", *runs, "--steps_are_folds", "true").status == 0
    monkeypatch.setenv("MLFLOW_RUN_ID", lab.run())
    assert "-P FLAG=true" in command("compare", *runs, "--log").err


def above_the_fold(lab, result):
    return lab.client.get_run(comparator.log_verdict(result)).data.tags["mlflow.note.content"].partition("\n\n")[0]


def test_the_size_and_a_worse_slice_stand_above_the_fold(lab):
    old, new = (side.assign(site=np.where(side.id < 60, "rural", "city")) for side in amounts((8, 2)))
    verdict = comparator.compare(old, new.assign(y_pred=new.y_pred + 14 * (new.id < 60)), slices="site")
    assert "**BETTER**: Worse where site = rural. rmse changed by -" in above_the_fold(lab, verdict)


def test_a_ranking_links_every_contender_and_says_who_is_left_out(lab):
    runs = [lab.run(better_by(n / 1000)) for n in range(6)]
    ranking = comparator.rank([*runs, lab.run({"kappa": FAR_BETTER["kappa"][:3]})], confidence=0.9999)
    shown = above_the_fold(lab, ranking)
    assert set(re.findall(r"runs/(\w+)\)", shown)) == set(runs)
    assert "1 left out" in shown


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ridge", "forest"], ["ridge", "forest"]),
        (["xgb_depth6_lr0.1_subsample0.8", "xgb_depth8_lr0.1_subsample0.8"], ["xgb_depth6…", "xgb_depth8…"]),
        (["lgbm_study_7_trial_7_final", "lgbm_study_7_trial_8_final"], ["lgbm…trial_7…", "lgbm…trial_8…"]),
        (["a" * 20 + "x" + "a" * 20, "a" * 20 + "y" + "a" * 20], ["aaaaa…aaaa (1)", "aaaaa…aaaa (2)"]),
    ],
)
def test_long_names_are_told_apart(names, expected):
    assert short_names(names, 14) == expected

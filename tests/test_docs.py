"""The docs' examples run, and their lists are complete."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import click
import jsonschema
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict

import comparator
from comparator.cli import commands
from comparator.evidence.findings import CODES
from comparator.metrics.catalogue import METRICS
from comparator.policy import Policy
from experiments.train import train
from tests.support import ROOT, shell

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("experiments/*.md")])
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)
REFERENCE = (ROOT / "docs/reference.md").read_text()


def follow(page, command):
    """Do what the page says, in order. Other tests cover installing, and CI covers make."""
    namespace = {}
    for file, language, text in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, namespace)
        for line in text.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line.split("  # ")[0])
            if program == "comparator":
                done = command(*arguments)
                assert done.status == 0, (line, done)
            elif program == "mlflow":
                done = shell(program, *arguments, cwd=ROOT)
                assert done.returncode == 0, (line, done.stderr)
            else:
                assert program == "pip" or f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
    return namespace


def test_the_readme(lab, command):
    made = follow(ROOT / "README.md", command)
    verdicts = [comparator.load_verdict(run.info.run_id) for run in lab.verdicts()]
    assert [verdict.outcome for verdict in verdicts] == ["better"] * 3

    # The loop and track_cv train the same model, so they must log the same numbers.
    same = comparator.compare(comparator.track_cv(Ridge(1), made["X"], made["y"]).run_id, "mine")
    assert same.design.evidence == "rows"
    assert [metric.outcome for metric in same.metrics.values()] == ["equivalent"] * 2
    expected = cross_val_predict(Ridge(1), made["X"], made["y"], cv=made["splits"])
    assert same.metrics["loss"].candidate.value == pytest.approx(((expected - made["y"]) ** 2).mean())


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in ROOT.glob("docs/*.md") if "```sh" in page.read_text()], ids=lambda p: p.name
)
def test_the_manual(lab, command, page):
    shutil.copytree(ROOT / "experiments", "experiments")
    data = pd.read_csv("experiments/nhanes.csv")
    data[:4000].to_csv("train.csv", index=False)
    data[4000:].to_parquet("holdout.parquet")
    lab.client.rename_experiment(lab.experiment, "graders")
    for model in ("forest", "ridge"):
        options = ["--model", model, "--data", "train.csv", "--slices", "sex", "--register", "grader"]
        assert command(*options, program=train).status == 0
    lab.client.set_registered_model_alias("grader", "champion", "1")
    follow(page, command)


@pytest.mark.slow
def test_the_github_workflow():
    done = shell(os.environ.get("ACTIONLINT", "actionlint"), ROOT / "docs/github-actions.yml")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_is_complete():
    flags = [
        flag
        for each in commands.commands.values()
        for option in each.params
        if isinstance(option, click.Option)
        for flag in option.opts
    ]
    assert [name for name in (*flags, *dir(comparator)) if f"`{name}" not in REFERENCE] == []
    listed = re.findall(r"(?m)^\| (\*\*)?`([a-z][a-z-]+)`\**(\\\*)? \|", REFERENCE.partition("## Finding codes")[2])
    shown = {code: "of the candidate" if star else "always" if bold else "never" for bold, code, star in listed}
    assert shown == {code: each.undermines for code, each in CODES.items()}
    assert all(f"`{name}`" in (ROOT / "docs/tasks.md").read_text() for name in METRICS)
    assert all(f"`{key}" in REFERENCE or key == "rules" for key in Policy.__annotations__)


def test_the_policy_schema_takes_the_examples_and_no_misspelling():
    schema = json.loads((ROOT / "docs/schemas/policy.json").read_text())
    for text in (BLOCK.search((ROOT / "docs/gate.md").read_text())[3], (ROOT / "experiments/gate.yaml").read_text()):
        jsonschema.validate(yaml.safe_load(text), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text.replace("at_least", "at_leest")), schema)

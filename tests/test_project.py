import json
import tomllib

import pytest
import yaml

from tests.schemas import SCHEMAS
from tests.support import ROOT, V12, V13, shell, table

HEAVY = "sorted({'mlflow', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"


def loaded_by(*arguments):
    script = f"import sys; from comparator import cli; print(cli.run({list(arguments)}), {HEAVY})"
    return shell("python", "-c", script).stdout.splitlines()[-1]


def test_conda_yaml_is_in_step_with_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    python, _, pip = yaml.safe_load((ROOT / "conda.yaml").read_text())["dependencies"]
    assert pip["pip"] == project["dependencies"]
    assert python == "python=" + project["requires-python"].removeprefix(">=")


def test_help_loads_nothing_heavy():
    assert loaded_by("--help") == "0 []"


def test_reading_runs_needs_no_pandas_of_our_own():
    script = f"import sys, comparator.api.comparing, comparator.api.stored; print({HEAVY})"
    assert shell("python", "-c", script).stdout.strip() == "['scipy']"


def test_comparing_files_needs_no_mlflow(tmp_path):
    table(V12).to_csv("a.csv")
    table(V13).to_csv("b.csv")
    assert loaded_by("compare", "a.csv", "b.csv") == "0 ['pandas', 'scipy']"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv"]


@pytest.mark.slow  # so that it runs on the newest Pydantic alone, which writes them
def test_the_published_schemas_are_current():
    assert {path: json.loads(path.read_text()) for path in SCHEMAS} == SCHEMAS, "run: make schemas"

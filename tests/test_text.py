import pytest

import comparator
from comparator.text import without_credentials
from tests.support import V12, V13


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://me:s3cret@host/a.", "at https://host/a."),
        ("https://s3cret@host", "https://host"),
        ("postgresql://me:s3/c@ret@host:5432/db", "postgresql://host:5432/db"),
        ("https:/me:s3cret@host/gate.yaml", "https:/host/gate.yaml"),
        ("mysql://host/db?user=me&password=s3cret&x=1", "mysql://host/db?user=me&password=***&x=1"),
        ("host=h password=s3cret", "host=h password=***"),
        ("models:/grader@champion", "models:/grader@champion"),
        ("sqlite:////data/a@b/mlflow.db", "sqlite:////data/a@b/mlflow.db"),
    ],
)
def test_credentials_are_removed_and_nothing_else(text, shown):
    assert without_credentials(text) == shown


def test_secret_parameters_stay_out_of_the_verdict(lab):
    candidate = lab.run(V13, params={"wandb.API_KEY": "s3cret", "max_tokens": 5})
    assert comparator.compare(lab.run(V12), candidate).parameters == {
        "max_tokens": (None, "5"),
        "wandb.API_KEY": (None, "differs"),
    }

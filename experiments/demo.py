"""Train example models, compare two through `mlflow run`, and put two candidates to the gate."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from mlflow import MlflowClient

from comparator.text import without_credentials

PROJECT = Path(__file__).parent.parent
NAME = "comparator-demo"  # of the experiment, and of the registered model


def main() -> None:
    # Only `mlflow run` chooses another store: a stray MLFLOW_TRACKING_URI may be a team's server.
    uri = (
        os.environ["MLFLOW_TRACKING_URI"] if "MLFLOW_RUN_ID" in os.environ else f"sqlite:///{Path.cwd() / 'mlflow.db'}"
    )
    client = MlflowClient(uri, uri)
    found = client.get_experiment_by_name(NAME)
    experiment = found.experiment_id if found else client.create_experiment(NAME)
    tools = Path(sys.executable).parent
    inherited = ("MLFLOW_RUN_", "MLFLOW_EXPERIMENT_", "MLFLOW_REGISTRY_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(inherited)} | {
        "MLFLOW_TRACKING_URI": uri,
        "MLFLOW_EXPERIMENT_ID": experiment,
        "MLFLOW_LOGGING_LEVEL": "ERROR",
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",  # --env-manager local runs the first python there
    }

    def call(*command: str, expected: tuple[int, ...] = (0,)) -> None:
        print(f"\n$ {shlex.join(command)}", flush=True)
        if subprocess.run([sys.executable, "-m", *command], cwd=PROJECT, env=environment).returncode not in expected:
            sys.exit("The demo stopped at the error above.")

    def project(entry_point: str, **parameters: str) -> None:
        options = [part for name, value in parameters.items() for part in ("-P", f"{name}={value}")]
        call("mlflow", "run", ".", "-e", entry_point, "--env-manager", "local", *options)

    def train(**parameters: str) -> tuple[str, str]:
        project("train", register=NAME, **parameters)
        newest = max(client.search_model_versions(f"name = '{NAME}'"), key=lambda each: int(each.version))
        return newest.run_id, str(newest.version)

    forest, retrained, ridge = (
        train(model="forest"),
        train(model="forest", seed="1", name="retrained"),
        train(model="ridge"),
    )
    project("compare", baseline=forest[0], candidate=ridge[0])

    print("\nThe forest is the champion. The gate turns away a mere retrain of it, and promotes the ridge model.")
    client.set_registered_model_alias(NAME, "champion", forest[1])
    for (_, version), expected in ((retrained, (1, 3)), (ridge, (0,))):
        sides = f"models:/{NAME}@champion", f"models:/{NAME}/{version}"
        call("comparator", "gate", *sides, "--policy", "experiments/gate.yaml", "--promote", expected=expected)
    if not uri.startswith("http"):
        ui = shlex.join([str(tools / "mlflow"), "ui", "--backend-store-uri", without_credentials(uri)])
        print(f"\nTo open a report, start the UI and follow its link above:\n  {ui}")


if __name__ == "__main__":
    main()

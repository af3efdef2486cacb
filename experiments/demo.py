"""Train two models, and compare them through `mlflow run`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from mlflow import MlflowClient

from comparator.text import without_credentials

PROJECT = Path(__file__).parent.parent


def main() -> None:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path.cwd() / 'mlflow.db'}"
    client = MlflowClient(uri)
    found = client.get_experiment_by_name("comparator-demo")
    experiment = found.experiment_id if found else client.create_experiment("comparator-demo")
    tools = Path(sys.executable).parent
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("MLFLOW_RUN_", "MLFLOW_EXP"))
    }
    environment |= {
        "MLFLOW_TRACKING_URI": uri,
        "MLFLOW_EXPERIMENT_ID": experiment,
        "MLFLOW_LOGGING_LEVEL": "ERROR",
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",  # --env-manager local runs the first python there
    }

    def run(entry_point: str, **parameters: str) -> str:
        command = ["run", ".", "-e", entry_point, "--env-manager", "local"]
        command += [part for name, value in parameters.items() for part in ("-P", f"{name}={value}")]
        print(f"\n$ mlflow {shlex.join(command)}", flush=True)
        if subprocess.run([sys.executable, "-m", "mlflow", *command], cwd=PROJECT, env=environment).returncode:
            sys.exit("The demo stopped at the error above.")
        return str(client.search_runs([experiment], max_results=1)[0].info.run_id)

    forest, ridge = run("train", model="forest"), run("train", model="ridge")
    run("compare", baseline=forest, candidate=ridge)
    if not uri.startswith("http"):
        ui = shlex.join([str(tools / "mlflow"), "ui", "--backend-store-uri", without_credentials(uri)])
        print(f"\nTo open a report, start the UI and follow its link above:\n  {ui}")


if __name__ == "__main__":
    main()

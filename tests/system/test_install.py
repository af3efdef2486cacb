"""The main job, as users get it: away from this checkout."""

import os
import shutil
import sys
import zipfile

import pytest

from tests.support import FAR_BETTER, ROOT, V12, mlflow_run, shell


def succeed(*command, **options):
    done = shell(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a git repository of its own."""
    folder = tmp_path / "project.git"
    for name in succeed("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    succeed("sh", "-c", "git init -b main && git add . && git -c user.name=t -c user.email=t@t commit -m t", cwd=folder)
    return folder


@pytest.mark.slow
def test_from_a_wheel_and_from_a_git_url(lab, repository, tmp_path):
    import mlflow

    succeed(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    assert {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name} == {
        "comparator"
    }

    sides = lab.run(V12), lab.run(FAR_BETTER)
    succeed(sys.executable, "-m", "venv", "fresh")
    pip, program = (tmp_path / "fresh/bin" / name for name in ("pip", "comparator"))
    succeed(pip, "install", "--no-compile", wheel, f"mlflow=={mlflow.__version__}")
    assert succeed(program, "compare", *sides).startswith("BETTER")
    succeed(pip, "uninstall", "--yes", "mlflow-comparator")
    succeed(pip, "install", f"git+{repository.as_uri()}")
    assert succeed(program, "compare", *sides).startswith("BETTER")

    done = mlflow_run("compare", lab, repository.as_uri(), baseline=sides[0], candidate=sides[1])
    assert done.returncode == 0, done.stderr
    assert len(lab.verdicts()) == 3


@pytest.mark.slow
def test_the_demo(tmp_path):
    out = succeed("python", "-m", "experiments.demo", PYTHONPATH=str(ROOT))
    assert "BETTER  ridge is better than forest on kappa" in out
    assert out.index("GATE UNDECIDED") < out.index("GATE PASSED") < out.index("@champion is now version 3")
    assert f"ui --backend-store-uri sqlite:///{tmp_path}/mlflow.db" in out


@pytest.mark.conda
def test_bare_mlflow_run_under_conda(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("CONDA_EXE", os.environ.get("CONDA_EXE") or shutil.which("conda"))
    monkeypatch.setenv("CONDA_CHANNELS", "conda-forge")
    monkeypatch.setenv("CONDA_ENVS_PATH", str(tmp_path / "envs"))
    monkeypatch.setenv("PYTHONVERBOSE", "1")  # shows which environment ran: MLflow can fall back in silence
    done = mlflow_run("compare", lab, manager=(), baseline=lab.run(V12), candidate=lab.run(FAR_BETTER))
    assert done.returncode == 0, done.stderr[-3000:]
    assert len(lab.verdicts()) == 1
    drawing = [line for line in done.stderr.splitlines() if "/matplotlib/figure.py" in line]
    assert drawing
    assert all(f"{tmp_path}/envs/mlflow-" in line for line in drawing)

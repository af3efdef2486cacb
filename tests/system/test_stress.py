import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import comparator
from tests.support import FAR_BETTER, V12, predictions, shell, table

pytestmark = pytest.mark.slow
TWO_GB = 2 * 1024**2  # in KiB


def capped(*arguments):
    return shell("sh", "-c", f'ulimit -d {TWO_GB}; exec comparator "$@"', "sh", *arguments, OPENBLAS_NUM_THREADS="1")


def test_eight_comparisons_at_once_on_one_store(lab):
    command = [sys.executable, "-m", "comparator", "compare", lab.run(V12), lab.run(FAR_BETTER), "--out", "out"]
    assert [job.wait() for job in [subprocess.Popen(command) for _ in range(8)]] == [0] * 8
    stored = [comparator.load_verdict(run.info.run_id) for run in lab.verdicts()]
    assert stored == [comparator.load_verdict("out")] * 8


def too_many_rows(path):
    zeros = pa.array(np.zeros(1_000_000, dtype=np.int8))
    part = pa.table({"y_true": zeros, "y_pred": zeros})
    with pq.ParquetWriter(path, part.schema) as writer:
        for _ in range(51):
            writer.write_table(part)


def too_large(path):
    with open(path, "wb") as file:
        file.truncate(3 * 1024**3)


@pytest.mark.parametrize(
    ("name", "write", "options", "message"),
    [
        ("a.parquet", too_many_rows, [], "limit is 50,000,000"),
        ("a.csv", too_large, [], "limit of 2,000 MB"),
        ("a.json", too_large, [], "limit of 500 MB"),
        ("a.xlsx", too_large, [], "limit of 50 MB"),
        ("a.yaml", too_large, ["--policy", "a.yaml"], "limit of 1 MB"),
        (
            "a.parquet",
            lambda path: pd.DataFrame({"y_true": np.arange(1e6), "y_pred": 1}).to_parquet(path),
            ["--task", "classes"],
            "1,000 classes",
        ),
        ("a.parquet", lambda path: table(kappa=np.zeros(100_001)).to_parquet(path), [], "limit is 100,000"),
        (
            "a.parquet",
            lambda path: predictions()[0].eval("age = id").to_parquet(path),
            ["--slice", "age"],
            "limit is 200",
        ),
    ],
)
def test_input_past_a_limit_is_refused_within_a_memory_cap(tmp_path, name, write, options, message):
    write(name)
    (tmp_path / f"b{name}").hardlink_to(name)
    done = capped("compare", name, f"b{name}", *options)
    assert done.returncode == 2, done.stderr
    assert message in done.stderr


def test_a_thousand_classes_fit_the_cap():
    rng = np.random.default_rng(0)
    truth = np.arange(50_000) % 1000
    for name, right in (("a", 0.7), ("b", 0.75)):
        labels = np.where(rng.random(50_000) < right, truth, rng.integers(0, 1000, 50_000))
        pd.DataFrame({"y_true": truth, "y_pred": labels, "fold": np.arange(50_000) // 10_000}).to_parquet(
            f"{name}.parquet"
        )
    done = capped("compare", "a.parquet", "b.parquet", "--metric", "macro_f1,kappa", "--out", "out")
    assert done.stdout.startswith("BETTER"), done.stderr

"""Results in the shapes in which harnesses and libraries save them. Each writer returns its two sources."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.benchmark import data

Sources = tuple[str, str]
Writer = Callable[[int], Sources]


def _two_files(name: str, content: Callable[[int], str]) -> Sources:
    old, new = (Path(name.replace("*", str(seed))).resolve() for seed in (0, 1))
    old.write_text(content(0))
    new.write_text(content(1))
    return str(old), str(new)


def _one_file(name: str, text: str, old: str, new: str) -> Sources:
    (path := Path(name).resolve()).write_text(text)
    return f"{path}#{old}", f"{path}#{new}"


def _marks(count: int, seed: int) -> list[bool]:
    return list(map(bool, data.answers(count, seed)["correct"]))


def _question(number: int) -> str:
    return f"Question {number}: {'some words of context ' * 10}"


def lm_eval(count: int) -> Sources:
    def samples(seed: int) -> str:
        lines = (
            {"doc_id": n, "doc": {"question": _question(n)}, "filtered_resps": ["A"], "metrics": ["acc"], "acc": +right}
            for n, right in enumerate(_marks(count, seed))
        )
        return "\n".join(map(json.dumps, lines))

    return _two_files("samples_model*.jsonl", samples)


def inspect_logs(count: int) -> Sources:
    def log(seed: int) -> str:
        samples = [
            {"id": n, "input": _question(n), "target": "A", "scores": {"match": {"value": "C" if right else "I"}}}
            for n, right in enumerate(_marks(count, seed))
        ]
        return json.dumps({"status": "success", "eval": {"model": f"model {seed}"}, "samples": samples})

    return _two_files("inspect_*.json", log)


def promptfoo(count: int) -> Sources:
    results = [
        {"provider": {"id": name}, "prompt": {"label": "ask"}, "vars": {"question": _question(n)}, "success": right}
        | {"score": +right, "latencyMs": 200}
        for seed, name in enumerate(("old", "new"))
        for n, right in enumerate(_marks(count, seed))
    ]
    return _one_file("promptfoo.json", json.dumps({"results": {"results": results}}), "old", "new")


def _classified(rows: int, seed: int) -> pd.DataFrame:
    table, names = data.chances(rows, seed), np.array(["no", "yes"])
    return pd.DataFrame(
        {
            "truth": names[table["y_true"]],
            "called": names[(table["proba_1"] > 0.5).astype(int)],
            "no": 1 - table["proba_1"],
            "yes": table["proba_1"],
            "row": table.index + 1,
            "fold": [f"Fold{row % 5 + 1}" for row in table.index],
        }
    )


def _renamed(name: str, rows: int, **columns: str) -> Sources:
    return _two_files(
        name, lambda seed: _classified(rows, seed)[[*columns]].rename(columns=columns).to_csv(index=False)
    )


def caret(rows: int) -> Sources:
    return _renamed(
        "caret_*.csv", rows, called="pred", truth="obs", no="no", yes="yes", row="rowIndex", fold="Resample"
    )


def tidymodels(rows: int) -> Sources:
    return _renamed(
        "tidy_*.csv", rows, called=".pred_class", no=".pred_no", yes=".pred_yes", fold="id", truth="churn", row=".row"
    )


def pycaret(rows: int) -> Sources:
    scores = {"no": "prediction_score_no", "yes": "prediction_score_yes"}
    return _renamed("pycaret_*.csv", rows, truth="churn", called="prediction_label", **scores)


def statsforecast(days: int) -> Sources:
    """Twenty series, in windows of a week."""
    old, new = (data.forecasts(days, 20, seed) for seed in (0, 1))
    cutoff = old["date"] - pd.to_timedelta(old["date"].dt.day_of_week + 1, "D")
    table = {"unique_id": old["store"], "ds": old["date"], "cutoff": cutoff, "y": old["y_true"]}
    text = pd.DataFrame(table | {"Naive": old["y_pred"], "AutoETS": new["y_pred"]}).to_csv(index=False)
    return _one_file("backtest.csv", text, "Naive", "AutoETS")


def grid_search(candidates: int) -> Sources:
    scores = pd.DataFrame({f"split{fold}_test_score": data.scores(candidates, fold)["kappa"] for fold in range(5)})
    return _one_file("cv_results.csv", scores.assign(param_depth=range(candidates)).to_csv(index=False), "0", "1")

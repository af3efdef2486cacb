"""Score one model, in a process of its own: `python worker.py JOB.json`.

It may run in the model's environment, so it imports nothing of comparator, and only what MLflow itself needs.
"""

from __future__ import annotations

import gc
import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

BATCH = 20_000


class Refusal(Exception):
    """Its text completes a sentence that begins with the model's name."""


def main(job: dict[str, Any]) -> dict[str, Any]:
    gc.disable()  # imports make much and free little, so collecting among them only wastes time
    import mlflow.pyfunc

    try:
        model = mlflow.pyfunc.load_model(job["model"])
    except Exception as error:
        return _failure(error, may_lack_packages=True)
    gc.freeze()
    gc.enable()
    raw = None
    with suppress(AttributeError, NotImplementedError):
        raw = model.get_raw_model()
    features, by_position = _features(model, raw, job)
    batches = (features[start : start + BATCH] for start in range(0, len(features), BATCH))
    outputs = pd.concat([_outputs(model, raw, batch) for batch in batches], ignore_index=True)
    outputs.rename(columns=str).to_parquet(job["outputs"])
    return {"by_position": by_position, "columns": [*map(str, getattr(features, "columns", by_position))]}


def _features(model: Any, raw: Any, job: dict[str, Any]) -> tuple[Any, list[str]]:
    """The columns that the model names or, failing that, all that have no role, whose names are then returned too."""
    schema = model.metadata.get_input_schema()
    specs = {spec.name: spec for spec in schema.inputs} if schema and schema.has_input_names() else {}
    recorded = model.metadata.metadata or {}
    names = [*specs] or recorded.get("columns") or _own_names(raw)
    frame = _read(job["data"])
    if not names or _were_made_up(names, frame):
        return _by_position(frame.drop(columns=job["not_features"]), schema, job)

    spelt = {_squashed(name): name for name in frame.columns} | {name: name for name in frame.columns}
    found = {name: spelt.get(name) or spelt.get(_squashed(name)) for name in names}
    missing = [name for name in names if not found[name] and getattr(specs.get(name), "required", True)]
    if missing:
        raise Refusal(
            f"needs columns that the file does not have: it lacks the features {', '.join(missing[:12])}. Add them"
        )
    found = {name: column for name, column in found.items() if column}
    kinds = {name: getattr(getattr(specs.get(name), "type", None), "name", None) for name in found}
    as_text = [found[name] for name, kind in kinds.items() if kind == "string"]
    frame = _read(job["data"], as_text) if as_text else frame
    for name, column in found.items():
        if column in job["stray_cells"] and kinds[name] != "string" and name not in recorded.get("categories", ()):
            raise Refusal(f"needs numbers, but {job['stray_cells'][column]}")
    held = pd.DataFrame({name: _held_to(kinds[name], frame[column], name) for name, column in found.items()})
    return held.astype(dict.fromkeys(recorded.get("categories", ()), "category")), []


def _own_names(raw: Any) -> list[str]:
    """As scikit-learn, LightGBM and XGBoost keep them."""
    if callable(getattr(raw, "feature_name", None)):
        return [*raw.feature_name()]
    return [*getattr(raw, "feature_names_in_", ())] or [*(getattr(raw, "feature_names", None) or ())]


def _were_made_up(names: list[str], frame: pd.DataFrame) -> bool:
    """As LightGBM does for an array."""
    return names[0] not in frame and list(names) == [f"Column_{place}" for place in range(len(names))]


def _by_position(frame: pd.DataFrame, schema: Any, job: dict[str, Any]) -> tuple[Any, list[str]]:
    for column in frame.columns.intersection(list(job["stray_cells"])):
        raise Refusal(f"may need numbers, but {job['stray_cells'][column]}")
    is_tensor = schema and schema.is_tensor_spec()
    return frame.to_numpy(schema.numpy_types()[0]) if is_tensor else frame, list(frame.columns)


def _read(path: str, as_text: Any = ()) -> pd.DataFrame:
    if path.endswith(".csv"):
        return pd.read_csv(path, dtype=dict.fromkeys(as_text, object), low_memory=False)
    frame = pd.read_parquet(path)
    return frame if frame.index.names == [None] else frame.reset_index()


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _held_to(kind: str | None, values: pd.Series[Any], name: str) -> pd.Series[Any]:
    """A file's types are loose and MLflow's strict, so convert wherever that changes no value."""
    if kind == "datetime":
        return pd.to_datetime(values)
    wanted = {"integer": "int32", "long": "int64", "float": "float32", "double": "float64"}.get(kind or "")
    if wanted is None:
        return values
    numbers = pd.to_numeric(values, errors="coerce")
    unfit = numbers.isna() & values.notna()
    if wanted.startswith("int"):
        limits = np.iinfo(wanted)
        unfit |= numbers.isna() | (numbers % 1 != 0) | (numbers < limits.min) | (numbers > limits.max)
    if unfit.any():
        row = int(unfit.to_numpy().argmax())
        raise Refusal(
            f"takes {name} as {wanted} by its signature, but row {row + 1} holds '{values.iloc[row]}'. "
            "Correct that cell, or log the model with a wider type"
        )
    return numbers.astype(np.dtype(wanted))


def _outputs(model: Any, raw: Any, features: Any) -> pd.DataFrame:
    """What the model serves and, from a scikit-learn classifier, its probabilities or margins too."""
    served = model.predict(features)
    outputs = pd.DataFrame(served if np.ndim(served) or isinstance(served, dict) else [served]).reset_index(drop=True)
    if len(outputs) != len(features):
        raise Refusal(f"gave {len(outputs):,} predictions for {len(features):,} rows. It must give one each")
    classes = [f"proba_{label}" for label in getattr(raw, "classes_", ())]
    if isinstance(outputs.columns, pd.RangeIndex) and outputs.shape[1] == len(classes) > 1:
        return outputs.set_axis(classes, axis=1)
    if outputs.shape[1] > 1 or not classes:
        return outputs
    outputs = outputs.set_axis(["y_pred"], axis=1)
    if hasattr(raw, "predict_proba"):
        outputs[classes] = np.asarray(raw.predict_proba(features))
    elif len(classes) == 2 and hasattr(raw, "decision_function"):
        outputs["margin"] = raw.decision_function(features)
    if hasattr(raw, "predict_grade"):
        outputs["y_score"] = raw.predict_grade(features)
    return outputs


def _failure(error: Exception, may_lack_packages: bool) -> dict[str, Any]:
    text = f"{type(error).__name__}: {' '.join(str(error).split())[-400:]}"
    return {"error": text, "may_lack_packages": may_lack_packages}


def run(job: dict[str, Any]) -> None:
    try:
        report = main(job)
    except Refusal as refusal:
        report = {"refusal": str(refusal)}
    except Exception as error:
        report = _failure(error, may_lack_packages=isinstance(error, ImportError))
    Path(job["report"]).write_text(json.dumps(report))


if __name__ == "__main__":
    sys.path.remove(str(Path(__file__).resolve().parent))  # its neighbours must not pass for the model's modules
    run(json.loads(Path(sys.argv[1]).read_text()))

"""A model version's own scores, where its run logged several models."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from comparator import names
from comparator.errors import LacksEvidence
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import Fold
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout import Layout, Scores, read_layout
from comparator.sources.mlflow.reader import read_run, recorded_in, with_run_facts
from comparator.sources.mlflow.runs import Runs, check_usable
from comparator.sources.mlflow.steps import check_not_epochs
from comparator.sources.records import Recorded

if TYPE_CHECKING:
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion


def read_version(version: ModelVersion, run: Run, side: Side, runs: Runs, options: Options) -> Evidence:
    logged = [each.model_id for each in getattr(getattr(run, "outputs", None), "model_outputs", ())]
    in_mlflow_2 = {each["artifact_path"] for each in json.loads(run.data.tags.get(names.MODELS_TAG, "[]"))}
    count, recorded = max(len(set(logged)), len(in_mlflow_2)), recorded_in(run)
    is_track_cvs = recorded.tracked and (version.source or "").endswith(f"/{names.MODEL_FOLDER}")
    if count < 2 or is_track_cvs:
        return read_run(run, side, None, None, runs, options)

    check_usable(run)
    model = _logged_model(version, logged, runs)
    layout = _linked_scores(model, run, options) if model else None
    if layout and layout.keys:
        evidence = with_run_facts(read_layout(layout, side, options), run, _of_the_splits(recorded), runs, options)
        own = {point.key for point in model.metrics}
        return replace(evidence, numbers={name: value for name, value in evidence.numbers.items() if name in own})
    message = f"The run of {side.name} logged {count} models, and no fold scores are linked to this one."
    if "scores-of-run" not in options.accept:
        raise LacksEvidence(
            f"{message} Log them with model_id=, or score it with --data. If the run's scores are this model's, "
            "give --accept scores-of-run."
        )
    evidence = read_run(run, side, None, None, runs, options)
    return replace(evidence, findings=(*evidence.findings, finding("scores-of-run", message)))


def _of_the_splits(recorded: Recorded) -> Recorded:
    return Recorded(design=recorded.design, same_splits=recorded.same_splits, fingerprints=recorded.fingerprints)


def _logged_model(version: ModelVersion, logged: list[str], runs: Runs) -> Any:
    source = version.source or ""
    if found := re.search(r"\bm-[0-9a-f]{32}\b", source):
        return runs.store.client.get_logged_model(found[0])
    models = (runs.store.client.get_logged_model(model_id) for model_id in logged)
    namesakes = [model for model in models if source.endswith(f"/{model.name}")]
    return namesakes[0] if len(namesakes) == 1 else None


def _linked_scores(model: Any, run: Run, options: Options) -> Layout:
    points: dict[str, Scores] = defaultdict(list)
    for point in model.metrics or ():
        if point.run_id == run.info.run_id:
            points[point.key].append((Fold(point.step), point.value))

    def load(chosen: list[str]) -> dict[str, Scores]:
        for key in chosen:
            check_not_epochs(run, key, len({place for place, _ in points[key]}), options)
        return {key: points[key] for key in chosen}

    # Logging a model links the run's earlier step-0 scores to it, even a sibling's, so one step alone is no evidence.
    keys = [key for key, scores in points.items() if len({place for place, _ in scores}) > 1]
    return Layout(f"step is the fold, linked to {model.model_id}", keys, load)

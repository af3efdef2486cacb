"""What the helpers record beside their scores and predictions, as it is written and as it is read back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from comparator import names
from comparator.errors import InputError
from comparator.evidence.design import Claim, Design, SameSplits
from comparator.evidence.scale import Scale
from comparator.evidence.side import TaskClaim
from comparator.evidence.task import Task
from comparator.evidence.wanted import USUAL
from comparator.metrics.metric import Metric
from comparator.metrics.names import built_in, is_metric, metric_named
from comparator.options import Options


def check_format(version: object, owner: str) -> None:
    if str(version) not in map(str, range(1, names.FORMAT_VERSION + 1)):
        raise InputError(f"{owner} was logged by a newer comparator. Upgrade comparator to read it.")


def recorded_claim(claim: TaskClaim, task: Task, scale: Scale, options: Options) -> TaskClaim:
    in_words = task.kind == "ordinal" and any(isinstance(label, str) for label in scale.labels)
    return replace(
        claim,
        positive=task.positive,
        positive_stated=task.kind == "binary" and (options.positive is not None or bool(options.labels)),
        order=scale.labels if task.kind == "binary" or in_words else (),
    )


def task_record(claim: TaskClaim) -> dict[str, Any]:
    return asdict(claim)


def task_claim(record: Mapping[str, Any], owner: str) -> TaskClaim:
    try:
        return TaskClaim(**{**record, "kinds": tuple(record.get("kinds", ())), "order": tuple(record.get("order", ()))})
    except TypeError:
        raise InputError(f"The task that {owner} records is damaged. Log it again.") from None


def tracked_tag(chosen: Sequence[Metric], scorers: Mapping[str, str], weighting: str | None) -> str:
    def record(metric: Metric) -> dict[str, Any]:
        return {"key": metric.name, "is": metric.standard_name, "higher_is_better": metric.higher_is_better}

    return json.dumps({"metrics": list(map(record, chosen)), "scorers": scorers, "weighting": weighting})


def same_splits_tag(same: SameSplits) -> str:
    return json.dumps({"design": str(same.design), "of_score": same.of_score}, separators=(",", ":"))


def _with_count(text: str, of_score: Sequence[int]) -> Design:
    design = Design.parse(text)
    return replace(design, folds=len(set(of_score)) // design.repeats)


def _tracked_metric(record: Mapping[str, Any]) -> Metric:
    metric = built_in(record["is"]) if record["is"] else None
    if metric is None:
        return Metric(record["key"], record["higher_is_better"], direction_stated=True)
    signed = metric if metric.higher_is_better == record["higher_is_better"] else metric.negated()
    return signed.called(record["key"])


def _logged_metric(key: str) -> Metric:
    """Kappa and loss go by those names in a verdict, whatever their keys."""
    metric = built_in(key)
    return metric if metric in USUAL and metric else metric_named(key)


@dataclass(frozen=True)
class Recorded:
    """The tags of a training run, of any version."""

    keys: tuple[str, ...] = ()
    chosen: tuple[Metric, ...] = ()
    tracked: bool = False
    scorers: Mapping[str, str] = field(default_factory=dict)
    weighting: str | None = None
    task: TaskClaim = field(default_factory=TaskClaim)
    design: Claim | None = None
    same_splits: SameSplits | None = None
    loss: str | None = None
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    predictions: str | None = None  # the artifact's path

    @staticmethod
    def of(tags: Mapping[str, str], parameters: Mapping[str, str], owner: str) -> "Recorded":
        version = tags.get(names.FORMAT_TAG, "1")
        check_format(version, owner)
        keys = tuple(filter(None, tags.get(names.METRICS_TAG, "").split(",")))
        try:
            tracking = json.loads(tags.get(names.TRACKED_TAG, "{}"))
            chosen = tuple(map(_tracked_metric, tracking.get("metrics", ())))
            task = task_claim(json.loads(tags.get(names.TASK_TAG, "{}")), owner)
            same = json.loads(tags.get(names.SAME_SPLITS_TAG, "null"))
            same_splits = same and SameSplits(_with_count(same["design"], same["of_score"]), tuple(same["of_score"]))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"The comparator tags of {owner} are damaged. Log that run again.") from None
        tracked = bool(tracking)
        if version == "1":  # it recorded no order of metrics, and only its parameters show that track_cv ran
            tracked = keys == ("kappa", "loss") and {"estimator", "cv", "seed"} <= parameters.keys()
            chosen = USUAL if tracked else ()
        elif not tracked:
            chosen = tuple(dict.fromkeys(_logged_metric(key) for key in keys if is_metric(key)))
        return Recorded(
            keys=keys,
            chosen=chosen,
            tracked=tracked,
            scorers=tracking.get("scorers", {}),
            weighting=tracking.get("weighting"),
            task=task,
            design=Claim(Design.parse(tags[names.DESIGN_TAG]), "recorded") if names.DESIGN_TAG in tags else None,
            same_splits=same_splits,
            loss=tags.get(names.LOSS_TAG),
            fingerprints={
                key.removeprefix(names.FINGERPRINT_TAG): value
                for key, value in tags.items()
                if key.startswith(names.FINGERPRINT_TAG)
            },
            predictions=tags.get(names.PREDICTIONS_TAG),
        )

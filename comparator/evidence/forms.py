"""Turn predictions into the forms that metrics take, on a scale that both sides share."""

from collections.abc import Iterable

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import MAX_CLASSES, Scale
from comparator.metrics.catalogue import Metric
from comparator.metrics.rows import Rows
from comparator.text import listing


def shared_scale(sides: Iterable[Predictions]) -> Scale:
    """The stated scale, or else the one that the labels span. It is empty where the truth is continuous."""
    sides = list(sides)
    stated = list(dict.fromkeys(side.scale for side in sides if side.scale))
    if len(stated) > 1:
        scales = " and ".join(f"({listing(scale.labels)})" for scale in stated)
        raise InputError(f"The sides record different scales, {scales}. State one with --labels.")
    if stated:
        return stated[0]
    if any(side.truth.is_continuous or side.truth.classes is None for side in sides):
        return Scale(())
    classes = {label for side in sides for label in (*(side.truth.classes or ()), *side.probability_classes)}
    if all(side.truth.words is None for side in sides):  # a number that is never true is still a grade
        wholes = [
            s.predicted for s in sides if s.predicted and s.predicted.values.dtype.kind == "i" and not s.predicted.words
        ]
        classes.update(label for column in wholes for label in column.classes or ())
    return Scale.spanning(classes) if len(classes) <= MAX_CLASSES else Scale(())


def offers(read: Predictions, metric: Metric, scale: Scale) -> bool:
    binary_score = len(scale.labels) == 2 and read.score is not None
    if metric.needs == "probabilities":
        return read.probabilities is not None or (binary_score and _are_chances(read.score))
    return metric.needs != "ranking" or read.probabilities is not None or binary_score


def prepare(read: Predictions, name: str, scale: Scale, metrics: Iterable[Metric]) -> Rows:
    metrics = list(metrics)
    needs = {metric.needs for metric in metrics}
    if not scale.labels and (needs - {"score"} or read.truth.words or read.probabilities is not None):
        raise InputError(
            f"The truth of {name} is continuous, or has more than {MAX_CLASSES:,} classes, the limit. "
            "For a regression use --metric rmse; for grades such as 1.5, give --labels."
        )
    unnamed = read.probabilities is not None and not read.probability_classes
    uses_order = bool(read.truth.words) and (read.score is not None or unnamed)
    if not scale.ordered and (
        uses_order
        or (len(scale.labels) > 2 and any(m.ordinal and (m.needs == "label" or read.truth.words) for m in metrics))
    ):
        raise InputError(
            f"The order of {listing(scale.labels)} is unknown. Give it from lowest to highest, "
            "as --labels low,mid,high, or use a metric that needs none, as --metric accuracy."
        )

    forms: dict[str, Array | None] = {"score": read.score}
    if needs - {"score"} or read.truth.words:
        forms["truth"] = scale.encode(read.truth, f"The truth of {name}")
    forms["probabilities"] = chances = _probabilities(read, name, scale, "probabilities" in needs)
    if "label" in needs:
        forms["label"] = _labels(read, name, scale, chances)
    if "score" in needs:
        forms["target"] = scale.grades[forms["truth"]] if read.truth.words else read.truth.values
        if read.score is None and chances is not None:
            forms["score"] = chances @ scale.grades
        elif read.score is None and read.predicted:
            words = read.predicted.words
            forms["score"] = scale.grades[_labels(read, name, scale, None)] if words else read.predicted.values
    return Rows.of(scale, **forms)


def _are_chances(values: Array | None) -> bool:
    return values is not None and bool(values.min() >= 0 and values.max() <= 1)


def _labels(read: Predictions, name: str, scale: Scale, chances: Array | None) -> Array:
    if read.predicted:
        if read.predicted.is_continuous and not read.scale:
            raise InputError(
                f"The predicted labels of {name} are not whole numbers. "
                "To cut them into grades, name their column with --column y_score=NAME."
            )
        true, called = (set(column.classes or ()) for column in (read.truth, read.predicted))
        if (
            not (read.scale or read.truth.words)
            and len(true) > 1
            and any(called == {x + shift for x in true if not isinstance(x, str)} for shift in (-1, 1))
        ):
            raise InputError(
                f"{name} predicts {listing(sorted(called))} where the truth is {listing(sorted(true))}: one counts "
                "from 0 and the other from 1. Correct it or, if that is meant, give the scale with --labels."
            )
        return scale.encode(read.predicted, f"The prediction of {name}")
    if read.score is not None:
        if read.thresholds is None and _are_chances(read.score) and scale.grades[0] != 0 and len(scale.labels) == 2:
            raise InputError(
                f"The scores of {name} look like probabilities, but its labels are {listing(scale.labels)}. "
                "Name their column with --column proba=NAME, or give --thresholds."
            )
        return scale.cut(read.score, read.thresholds)
    return np.asarray(np.asarray(chances).argmax(1), dtype=np.int16)


def _probabilities(read: Predictions, name: str, scale: Scale, needed: bool) -> Array | None:
    given = read.probabilities
    if given is None:
        return np.column_stack([1 - read.score, read.score]) if needed and read.score is not None else None
    places = scale.positions(read.probability_classes or scale.labels[-1:], f"The probability columns of {name}")
    if given.shape[1] == 1 and len(scale.labels) == 2:
        return np.hstack([1 - given, given] if places[0] else [given, 1 - given])
    if lacking := set(read.truth.classes or ()) - set(read.probability_classes):
        raise InputError(
            f"{name} has no probability for the class {listing(sorted(lacking, key=str))}. "
            "Give a column for each, named proba_<label> after the labels in the truth."
        )
    if np.array_equal(places, np.arange(len(scale.labels))):
        return given
    chances = np.zeros((len(given), len(scale.labels)))
    chances[:, places] = given
    return chances

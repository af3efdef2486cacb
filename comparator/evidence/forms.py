"""Turn one side's predictions into the forms that metrics take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.lean import Lean
from comparator.evidence.predictions import Predictions, ScoreKind
from comparator.evidence.scale import Scale
from comparator.evidence.task import Task
from comparator.metrics.history import History
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Form, Rows
from comparator.text import listing


@dataclass(frozen=True)
class Forms:
    """Each form is made only when a metric needs it."""

    read: Predictions
    name: str
    task: Task

    @staticmethod
    def of(read: Predictions, name: str, task: Task) -> "Forms":
        if task.kind == "binary" and read.score is None and read.predicted and read.predicted.is_continuous:
            read = replace(read, predicted=None, score=read.predicted.values)
        return Forms(read, name, task)

    def gives(self, metric: Metric) -> bool:
        if metric.of_series and self.read.time is None:
            return False
        return metric.formula is not None and self.task.kind in metric.tasks and self.has(metric.needs)

    def has(self, form: Form) -> bool:
        read, binary = self.read, len(self._scale) == 2
        if form == "probabilities":
            return read.probabilities is not None or self._score_kind == "chance"
        if form == "ranking":
            return read.probabilities is not None or (binary and read.score is not None)
        if read.predicted is not None or read.probabilities is not None:
            return True
        return self.task.kind != "classes" and (self._score_kind != "margin" or (form == "label" and self._has_cuts))

    @property
    def is_cut(self) -> bool:
        """Whether the labels come from cutting scores."""
        if self.read.predicted is not None or self.task.kind == "classes":
            return False
        if self._has_cuts:
            return self.read.score is not None or len(self._scale) == 2
        return self._score_kind in ("grade", "chance")

    def rows(self, metrics: Sequence[Metric], weight: Array | None) -> Rows:
        rows, read = self._rows({metric.needs for metric in metrics}, weight), self.read
        if read.time is None or read.series is None or not any(metric.of_series for metric in metrics):
            return rows
        series = np.unique(read.series, return_inverse=True)[1]
        return replace(rows, series=series, history=History(series, read.time, rows.target))

    def _rows(self, needs: set[Form], weight: Array | None) -> Rows:
        columns: dict[str, Any] = {"weight": weight} if weight is not None else {}
        if self.task.kind == "regression":
            return Rows("regression", (), target=self._amounts(), score=self._score(), **columns)
        self._refuse_missing_probabilities()
        beyond_labels = needs - {"label"}
        if "label" in needs and self.read.fold is not None and self.task.kind != "classes" and self._is_continuous:
            needs = needs | {"score"}  # how near each row is to a cut shows what training could change
        makers = {"label": self._label, "score": self._score, "probabilities": self._chances, "ranking": self._ranking}
        columns |= {form: make() for form, make in makers.items() if form in needs}
        if "score" in needs:
            columns["target"] = self._scale.grades[self._truth] if self._is_recoded else self.read.truth.values
        if len(self._scale) == 2 and self.has("ranking") and (beyond_labels or self.read.predicted is None):
            self._refuse_upside_down()
        rows = Rows(self.task.kind, self._scale.labels, truth=self._truth, **columns)
        rows = rows if self._scale == self.task.scale else _turned_round(rows, self._scale)
        return rows.with_ranks() if "ranking" in needs else rows

    @cached_property
    def _scale(self) -> Scale:
        """The task's, unless this side's scores were recorded as rising towards the other of two classes."""
        shared = self.task.scale
        return shared.reversed() if len(shared) == 2 and self.read.scale == shared.reversed() else shared

    @property
    def _is_recoded(self) -> bool:
        return tuple(self._scale.grades) != self._scale.labels

    @property
    def _is_continuous(self) -> bool:
        return self.read.probabilities is not None or self._score_kind in ("grade", "chance")

    @property
    def _has_cuts(self) -> bool:
        return self.read.thresholds is not None

    @cached_property
    def _truth(self) -> Array:
        return self._scale.encode(self.read.truth, f"The truth of {self.name}")

    @cached_property
    def _score_kind(self) -> ScoreKind | None:
        score, recorded = self.read.score, self.read.score_kind
        if score is None or len(self._scale) != 2 or recorded == "margin":
            return None if score is None else recorded or "grade"
        low, high = self._scale.grades
        if score.min() >= 0 and score.max() <= 1 and ((low, high) == (0, 1) or recorded is None):
            return "chance"
        if recorded:
            return recorded
        # A regressor on two labels strays a little beyond them, and is right on average. Logits do neither.
        shares = (score - low) / (high - low)
        far_out = np.mean(np.abs(shares - 0.5) > 1.5) > 0.01
        off_centre = (shares.min() < 0 or shares.max() > 1) and abs(shares.mean() - self._truth.mean()) > 0.25
        return "margin" if far_out or off_centre else "grade"

    def _amounts(self) -> Array:
        if self.read.truth.words:
            raise InputError(
                f"The truth of {self.name} holds words ({listing(self.read.truth.words, 5)}), so it is no regression. "
                "Correct those rows, or state --task classes."
            )
        return self.read.truth.values

    def _score(self) -> Array:
        read = self.read
        if read.score is not None and self._score_kind == "grade":
            return read.score
        if read.score is not None and self._score_kind == "chance":
            low, high = self._scale.grades
            return np.asarray(low + (high - low) * read.score)
        if read.probabilities is not None and self.task.kind == "regression":
            raise InputError(f"{self.name} gives probabilities, so it is no regression. State --task classes.")
        if read.probabilities is not None:
            return np.asarray(self._chances() @ self._scale.grades)
        assert read.predicted, "`has` says that there is some prediction"
        if self.task.kind != "regression" and (read.predicted.words or self._is_recoded):
            return np.asarray(self._scale.grades[self._label()])
        if read.predicted.words:
            words = listing((word for word in read.predicted.words if isinstance(word, str)), 5)
            raise InputError(f"The prediction of {self.name} holds {words}, which is not a number. Correct it.")
        return read.predicted.values

    def _label(self) -> Array:
        read, scale = self.read, self._scale
        if read.predicted:
            self._refuse_misread_labels()
            return scale.encode(read.predicted, f"The prediction of {self.name}")
        if self.is_cut and self._has_cuts:
            return scale.cut(self._ranking() if read.score is None else read.score, read.thresholds)
        if self.is_cut:
            return scale.cut(self._score())
        if self.task.kind == "classes" and read.probabilities is not None and len(read.probability_classes) > 1:
            return np.asarray(self._places[read.probabilities.argmax(1)])  # ties go by column, not by name
        return np.asarray(self._chances().argmax(1), dtype=np.int16)

    def _refuse_misread_labels(self) -> None:
        read = self.read
        assert read.predicted
        if read.scale or self.task.labels_stated:
            return
        if read.predicted.is_continuous:
            raise InputError(
                f"The predicted labels of {self.name} are not whole numbers. "
                f"To cut them into grades, state {read.as_column('y_score', 'y_pred')} --column y_pred=none."
            )
        true, called = (set(column.classes or ()) for column in (read.truth, read.predicted))
        numbers = [label for label in true if not isinstance(label, str)]
        if len(numbers) > 1 and any(called == {label + shift for label in numbers} for shift in (-1, 1)):
            raise InputError(
                f"{self.name} predicts {listing(sorted(called))} where the truth is {listing(sorted(true))}: one "
                "counts from 0 and the other from 1. Correct it or, if that is meant, give the scale with "
                f"--labels {','.join(map(str, sorted(true | called)))}."
            )

    def _refuse_missing_probabilities(self) -> None:
        given = self.read.probabilities
        if given is None or (given.shape[1] == 1 and len(self._scale) == 2):
            return
        if lacking := set(self.read.truth.classes or ()) - set(self.read.probability_classes):
            raise InputError(
                f"{self.name} has no probability for the class {listing(sorted(lacking, key=str))}. "
                "Give a column for each, named proba_<label> after the labels in the truth."
            )

    @property
    def _places(self) -> Array:
        classes = self.read.probability_classes or self._scale.labels[-1:]
        return self._scale.positions(classes, f"The probability columns of {self.name}")

    def _chances(self) -> Array:
        read, given = self.read, self.read.probabilities
        if given is None:
            assert read.score is not None
            return np.column_stack([1 - read.score, read.score])
        if given.shape[1] == 1 and len(self._scale) == 2:
            return np.hstack([1 - given, given] if self._places[0] else [given, 1 - given])
        if np.array_equal(self._places, np.arange(len(self._scale))):
            return given
        chances = np.zeros((len(given), len(self._scale)))
        chances[:, self._places] = given
        return chances

    def _ranking(self) -> Array:
        given = self.read.probabilities
        if given is not None and given.shape[1] == 1 and len(self._scale) == 2:
            return given[:, 0] if self._places[0] else 1 - given[:, 0]
        if given is not None:
            return self._chances()[:, 1] if len(self._scale) == 2 else self._chances()
        assert self.read.score is not None
        low, high = self._scale.grades if self._score_kind == "grade" else (0, 1)
        return self.read.score if (low, high) == (0, 1) else np.asarray((self.read.score - low) / (high - low))

    @cached_property
    def lean(self) -> Lean:
        """Of two classes that have a ranking."""
        read = self.read
        fold = read.fold if read.fold is None or read.repeat is None else read.repeat * read.folds + read.fold
        return Lean.of(self._truth, self._ranking(), fold, read.repeats)

    def _refuse_upside_down(self) -> None:
        if self.read.score_kind:  # track_cv made them, so a model that runs against the truth really does
            return
        # Far beyond chance, since a model with no skill often leans a little against the rows that it did not see.
        if self.lean.size < -0.2 and self.lean.errors < -5:
            negative, positive = self._scale.labels
            raise InputError(
                f"The scores of {self.name} run against the truth: they are taken to speak of {positive}, but are "
                f"higher for {negative}. If they speak of {negative}, state --positive {negative}; if their column "
                f"names a class, call it proba_{negative}."
            )


def _turned_round(rows: Rows, scale: Scale) -> Rows:
    """The same rows, with the other of two classes as the positive one."""
    (low, high), (new_low, new_high) = scale.grades, scale.reversed().grades

    def mirrored(numbers: Array) -> Array:
        return np.asarray(new_low + (high - numbers) * (new_high - new_low) / (high - low))

    return replace(
        rows,
        classes=scale.reversed().labels,
        truth=1 - rows.truth,
        label=1 - rows.label,
        target=mirrored(rows.target),
        score=mirrored(rows.score),
        probabilities=rows.probabilities[..., ::-1],
        ranking=1 - rows.ranking,
    )

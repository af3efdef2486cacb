"""Score models on the same new rows. Nothing else in comparator loads a model, and so runs its code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.scale import class_of
from comparator.evidence.side import Evidence, Side
from comparator.metrics.catalogue import KAPPA
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.mlflow.evaluations import model_source
from comparator.sources.mlflow.models import find_model
from comparator.sources.mlflow.overlap import check_overlap
from comparator.sources.mlflow.reader import in_run, recorded_in
from comparator.sources.mlflow.run_state import why_unusable
from comparator.sources.mlflow.serving import Served, serve
from comparator.sources.mlflow.steps import single_numbers
from comparator.sources.records import Recorded
from comparator.sources.tables.choosing import by_data_set, rows_where
from comparator.sources.tables.column_words import guessed_role
from comparator.sources.tables.features import FeatureFile
from comparator.sources.tables.predictions import read_predictions
from comparator.sources.tables.roles import STANDARD_NAMES
from comparator.sources.tables.table import Table
from comparator.sources.tables.time_columns import time_candidates
from comparator.sources.tables.timing import names_a_series
from comparator.store.runs import Runs
from comparator.text import counted, listing, numbers_first

if TYPE_CHECKING:
    from mlflow.entities import Run

_PREDICTED = ("y_pred", "y_score")


@dataclass(frozen=True)
class _Model:
    side: Side
    run: Run | None
    served: Served


class Holdout:
    """Each model is run once, however many ways its outputs are then read."""

    def __init__(self, sources: Sequence[object], runs: Runs, options: Options) -> None:
        named = [options.target or "", *options.all_slices, *(n for held in options.columns.values() for n in held)]
        self.file, self.runs = FeatureFile.read(Path(options.data or ""), named), runs
        self.target = self._column(options.target or "")
        if (empty := self.file.frame[self.target].isna()).any():
            raise InputError(
                f"{self.target} in {self.file.name} is empty in {counted(int(empty.sum()), 'row')}, first in row "
                f"{int(empty.argmax()) + 1}. Fill them in, or remove them."
            )
        self.id = self._id(options)
        if any(self._column(name) == self.id for name in options.all_slices):
            raise InputError(f"{self.id} is the ID column. Slice by a coarser one.")
        self._models = self._run(sources, options)

    def _column(self, name: str) -> str:
        if found := self.file.table.spelt(name):
            return found
        raise InputError(f"{self.file.name} has no column '{name}'. Choose from: {listing(self.file.frame, 50)}.")

    def _given(self, role: str, options: Options) -> str | None:
        """The column that a flag or its standard name gives this role."""
        if options.turned_off(role):
            return None
        named = options.columns.get(role)
        return self._column(named[0]) if named else self.file.table.spelt(STANDARD_NAMES[role])

    def _like_ids(self) -> list[str]:
        others = (name for name in self.file.table.columns if name != self.target)
        return [name for name in others if guessed_role(name) in ("id", "group")]

    def _id(self, options: Options) -> str | None:
        unique = [name for name in self._like_ids() if self.file.frame[name].is_unique]
        guessed = unique[0] if len(unique) == 1 and not options.turned_off("id") else None
        return self._given("id", options) or guessed

    def _run(self, sources: Sequence[object], options: Options) -> dict[object, _Model]:
        found = {source: find_model(source, self.runs) for source in sources if isinstance(source, str)}
        models = {source: model for source, model in found.items() if model}
        if len(models) < len(set(map(str, sources))):
            evaluated = (model_source(run) for text in found.keys() - models.keys() if (run := self.runs.find(text)))
            raise InputError(
                "--data scores models. Give each as models:/NAME/VERSION, models:/NAME@ALIAS, models:/m-ID or "
                f"runs:/ID/model.{''.join(f' For a run here, that is {source}.' for source in evaluated)}"
            )
        roles = [self.target, self.id, self._given("group", options), self._given("weight", options)]
        roles += [name for name in self._like_ids() if guessed_role(name) == "group"]
        with ExitStack() as downloads:
            folders = [
                (each.side.name, downloads.enter_context(each.downloaded(self.runs))) for each in models.values()
            ]
            served = serve(folders, self.file, list(dict.fromkeys(filter(None, roles))), options)
        return {
            source: _Model(model.side, model.run, outputs)
            for (source, model), outputs in zip(models.items(), served, strict=True)
        }

    def evidence(self, source: object, options: Options) -> Evidence:
        model = self._models[source]
        run, name = model.run, model.side.name
        recorded = recorded_in(run) if run else Recorded()
        table, roles = self._table(model, recorded, options)
        read = partial(read_predictions, side=model.side, pick=None, options=replace(options, columns=roles))
        table = rows_where(table, options)
        evidence = by_data_set(table, model.side, options, read)
        held = {role: table.columns[key] for role, key in evidence.side.keys.items() if key in table.columns}
        telling = ["id", "group", "time"] if self.id else ["group", "time"]
        identified = {role: held[role] for role in telling if role in held}
        side = replace(model.side, layout=f"{model.side.source} scored on {self.file.name}", where={**options.where})
        return replace(
            evidence,
            side=replace(in_run(side, run) if run else side, loss=recorded.loss),
            numbers=single_numbers(run, self.runs, options) if run else {},
            available=tuple(key for key in recorded.keys if not recorded.tracked or KAPPA in recorded.chosen),
            origin=(model.side.source,),
            chosen=recorded.chosen,
            task=recorded.task,
            parameters=run.data.params if run else {},
            guesses=tuple(guess for guess in evidence.guesses if guess.subject in ("group", "time")),
            findings=(
                *evidence.findings,
                *check_overlap(name, run, recorded, identified, self.file.name, self.runs),
                *self._doubts(model),
            ),
        )

    def _table(self, model: _Model, recorded: Recorded, options: Options) -> tuple[Table, dict[str, tuple[str, ...]]]:
        """The outputs beside the columns that could have a role, and the roles that were stated."""
        frame, text = self.file.frame, self.file.table.columns
        stated = {role: self._given(role, options) for role in ("group", "weight") if role in options.columns}
        like_weights = list(filter(None, [self._given("weight", options)]))
        columns = {name: text[name] for name in self._like_ids() if name != self.id}
        columns |= {name: frame[name] for name in (*like_weights, *map(self._column, options.all_slices))}
        columns |= {name: text[name] for name in map(self._column, options.choosing)}
        if "time" in options.columns:
            stated["time"] = None if options.turned_off("time") else self._column(options.columns["time"][0])
        dated = time_candidates(self.file.table)
        of_series = filter(names_a_series, text) if dated or stated.get("time") else ()
        columns |= {name: text[name] for name in (*dated, *of_series) if name != self.target and name not in columns}
        columns |= {name: text[name] for name in filter(None, stated.values()) if name not in columns}
        columns |= {"id": text[self.id] if self.id else pd.Series(range(len(frame))), "y_true": frame[self.target]}
        outputs = self._outputs(model)
        table = Table.of(pd.DataFrame(columns | outputs), f"the predictions of {model.side.name}")
        has_margins = "margin" in model.served.outputs
        order = sorted(recorded.task.order, key=numbers_first) if has_margins else recorded.task.order
        is_grade = recorded.tracked and recorded.task.kinds[:1] == ("ordinal",)  # which track_cv cut midway too
        scores = "margin" if has_margins else "grade" if is_grade else None
        metadata = {"labels": order, "scores": scores} if order or scores else {}
        features = {
            str(name): cells for name, cells in frame.items() if name not in (self.target, self.id, *like_weights)
        }
        table = replace(table, metadata=metadata, features=features)
        return table, {role: (name or "none",) for role, name in stated.items()}

    def _outputs(self, model: _Model) -> dict[str, Any]:
        outputs = {
            str(name): values for name, values in model.served.outputs.rename(columns={"margin": "y_score"}).items()
        }
        if len(outputs) == 1 and outputs.keys().isdisjoint(_PREDICTED):
            return {"prediction": next(iter(outputs.values()))}
        classes = {class_of(label) for label in self.file.frame[self.target].dropna().unique()}
        if classes <= set(map(class_of, outputs)):  # named for their classes, or numbered as the classes are
            return {f"proba_{name}": values for name, values in outputs.items()}
        if all(name.isdigit() for name in outputs):
            raise InputError(
                f"{model.side.name} gives {len(outputs)} numbers a row, and does not say which class each is of. "
                "Have it return a DataFrame with a proba_<label> column for each class."
            )
        return {name: values for name, values in outputs.items() if name not in ("id", "y_true")}

    def _doubts(self, model: _Model) -> Iterator[Finding]:
        name, given = model.side.name, model.served.by_position
        if len(given) > 1:
            message = f"{name} does not name its columns, so it was given them in the file's order: {listing(given)}."
            yield finding("columns-by-position", message)
        for column, word in self.file.blanked_words().items():
            if squash(column) in map(squash, model.served.columns):
                yield finding("blanked-cells", f"'{word}' in {column} of {self.file.name} is read as missing.")
        if model.run and (reason := why_unusable(model.run)):
            yield finding("run-unusable", f"The run of {name} {reason.problem}.")

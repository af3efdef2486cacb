"""Tables whose shape a library fixes: scikit-learn, PyCaret, caret and tidymodels. Their roles need no guess."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd

from comparator.evidence.design import Design
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.scale import class_of
from comparator.metrics.names import metric_named
from comparator.options import Options
from comparator.sources.fold_names import role_of, split_name
from comparator.sources.study_names import names_data_sets
from comparator.sources.tables.column_words import guessed_role
from comparator.sources.tables.key_columns import given_column
from comparator.sources.tables.likeness import could_predict, fit, is_on_the_scale
from comparator.sources.tables.mixtures import telling_apart
from comparator.sources.tables.score_values import may_hold_text
from comparator.sources.tables.table import Known, Table, is_row_number

_UNWEIGHTED = "cohen_kappa"  # what PyCaret and caret call Kappa
_BOOTSTRAP = Design("shuffle", test_fraction=0.368)
_TIDY_OWN = ("id", "id2", "wflow_id", "preproc", "model")
_COMPARED_TRUTHS = 200


def recognised(table: Table, options: Options) -> Table:
    if table.metadata or table.known.maker:
        return table
    found = next(filter(None, (library(table) for library in _LIBRARIES)), table)
    return _with_named_folds(found, options)


def _has(table: Table, *names: str) -> bool:
    return table.columns.keys() >= set(names)


def _cross_validate(table: Table) -> Table | None:
    if not (_has(table, "fit_time", "score_time") or _has(table, "fit_time", "test_score")):
        return None
    return replace(table, known=Known("cross_validate", rows_are_folds=True))


def _pycaret_scores(table: Table) -> Table | None:
    classifies = _has(table, "Accuracy", "Recall", "Prec.", "F1", "Kappa")
    if not (classifies or _has(table, "MAE", "MSE", "RMSE", "R2", "RMSLE", "MAPE")):
        return None
    known = Known(
        "PyCaret",
        scorers={"Kappa": _UNWEIGHTED},
        metrics=tuple(map(metric_named, ("accuracy", "auc", "f1") if classifies else ("rmse", "mae"))),
        design=Design("kfold"),
        rows_are_folds=not _has(table, "Model"),  # a leaderboard has only means
    )
    table = replace(table, known=known)
    if _has(table, "Split", "Fold"):  # with training scores, whose last row is of no fold
        return table.where((table.columns["Split"] != "Train").to_numpy(bool))
    first = next(iter(table.columns))
    return table.stating(fold=first) if is_row_number(first) and known.rows_are_folds else table


def _pycaret_predictions(table: Table) -> Table | None:
    """The truth is the last column of the data."""
    names = list(table.columns)
    is_version_2 = names[-2:] == ["Label", "Score"] and "unsure" not in map(guessed_role, names)
    label = "Label" if is_version_2 else "prediction_label"
    if label not in names[1:]:
        return None
    truth = names[names.index(label) - 1]
    if is_version_2:
        true, called = (set(map(class_of, table.columns[name].astype(str).unique())) for name in (truth, label))
        return (
            replace(table, known=Known("PyCaret", {"y_true": truth}))
            if called <= true and len(true) <= max(len(called), 2) + 2
            else None
        )
    roles = {"y_pred": label} | ({"y_true": truth} if is_on_the_scale(table, truth, label) else {})
    return replace(table, known=Known("PyCaret", roles, _by_prefix(names, "prediction_score_")))


def _caret(table: Table) -> Table | None:
    if not _has(table, "Resample"):
        return None
    if _has(table, "pred", "obs"):
        classes = table.rows_by("obs") if len(table.columns["obs"].unique()) <= len(table.columns) else {}
        roles = {"y_true": "obs", "y_pred": "pred"} | ({"id": "rowIndex"} if _has(table, "rowIndex") else {})
        known = Known("caret", roles, {class_of(name): name for name in classes if name in table.columns})
    else:
        keys = {name.rpartition("~")[2] for name in table.columns}
        deciding = [name for name in ("ROC", "Accuracy", "RMSE") if name in keys]
        known = Known("caret", scorers={"Kappa": _UNWEIGHTED}, metrics=tuple(metric_named(n.lower()) for n in deciding))
    table = _resampled(replace(table, known=known), "Resample", "rowIndex")
    spoken_for = {"Resample", *known.roles.values(), *known.chances.values()}
    others = (name for name in table.columns if name not in spoken_for and not is_row_number(name))
    settings = telling_apart(table, [name for name in ("Resample", "rowIndex") if name in table.columns], others)
    return table.stating(model=settings[0]) if len(settings) == 1 and not names_data_sets(settings[0]) else table


def _tidymodels(table: Table) -> Table | None:
    predicted = next((name for name in (".pred_class", ".pred") if name in table.columns), None)
    if _has(table, ".metric", ".estimate"):
        known = Known("tidymodels", {"metric": ".metric", "value": ".estimate"})
    elif predicted:
        others = [name for name in table.columns if not name.startswith(".") and name not in _TIDY_OWN]
        truths = [name for name in others[:_COMPARED_TRUTHS] if could_predict(table, name, predicted)]
        best = max(truths, key=lambda name: fit(table, name, predicted), default=None)
        is_plain = best and (len(truths) == 1 or _has(table, ".row"))  # `augment` keeps every feature
        roles = {"y_pred": predicted, "y_true": is_plain and best, "id": table.spelt(".row")}
        chances = _by_prefix([name for name in table.columns if name != predicted], ".pred_")
        known = Known("tidymodels", {role: name for role, name in roles.items() if name}, chances)
    else:
        return None
    table = replace(table, known=known, columns={n: own for n, own in table.columns.items() if n != ".estimator"})
    if _has(table, "id", "id2"):
        return table.stating(repeat="id", fold="id2")
    is_resampled = _has(table, "id") and (_has(table, ".metric") or _has(table, ".row"))
    return _resampled(table, "id", ".row") if is_resampled else table


def _by_prefix(names: Iterable[str], prefix: str) -> dict[float | str, str]:
    return {class_of(name.removeprefix(prefix)): name for name in names if name.startswith(prefix)}


def _resampled(table: Table, column: str, row: str) -> Table:
    """R's libraries name each resample for the way that it was drawn."""
    labels, guesses = table.rows_by(column), list[Guess]()
    kind = re.sub(r"\d", "", next(iter(labels), "")).lower()
    design = Design("kfold") if kind == "fold" else Design("time") if kind in ("slice", "training") else None
    if kind in ("resample", "bootstrap") and row in table.columns:
        rows = table.columns[row]
        share = sum(rows.iloc[own].nunique() for own in labels.values()) / len(labels) / rows.nunique()
        design = Design("shuffle", test_fraction=round(min(share, 0.99), 3))
    elif kind in ("resample", "bootstrap"):
        design, reason = _BOOTSTRAP, "Resamples are taken for bootstraps, which get the widest interval."
        guesses = [Guess("design", reason, Reading("design", str(design)))] if kind == "resample" else []
    table = replace(table, known=replace(table.known, design=design, guesses=tuple(guesses)))
    return table.stating(fold=column)


def _with_named_folds(table: Table, options: Options) -> Table:
    """Cells such as `Fold 2` make theirs the fold column, whatever its name; and `Fold2.Rep1` gives the repeat too."""
    named = [name for name in table.columns if role_of(name) == "fold"]
    stated = given_column(table, "fold", options)
    for name in [stated] if stated else named[:1] or list(table.columns):
        if not may_hold_text(table.columns[name]):
            continue
        place, rest = split_name(str(table.columns[name].iloc[0])[:100])
        if place.fold is None or rest:
            continue
        if place.repeat is None:
            return table if named else table.stating(fold=name)
        codes, cells = table.columns[name].factorize(use_na_sentinel=False)
        places = pd.DataFrame([split_name(str(cell))[0] for cell in cells]).iloc[codes]
        if not places[["fold", "repeat"]].isna().any(axis=None):
            parts = places.set_axis(table.columns[name].index)
            columns = table.columns | {name: parts["fold"], f"repeat in {name}": parts["repeat"]}
            return replace(table, columns=columns).stating(fold=name, repeat=f"repeat in {name}")
    return table


_LIBRARIES: tuple[Callable[[Table], Table | None], ...] = (
    _cross_validate,
    _pycaret_scores,
    _pycaret_predictions,
    _caret,
    _tidymodels,
)

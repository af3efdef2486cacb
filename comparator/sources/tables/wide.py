"""Tables of predictions with columns for each model, beside one truth."""

from dataclasses import replace

from comparator.metrics.directions import is_cost, is_measure
from comparator.metrics.names import is_metric, words
from comparator.options import Options
from comparator.sources.tables import columns
from comparator.sources.tables.column_words import (
    PREDICTED,
    class_in,
    guessed_role,
    plainly_the_truth,
    says_prediction,
    without_class,
)
from comparator.sources.tables.key_columns import find_column, fold_column, given_column, model_column, split_column
from comparator.sources.tables.likeness import SOME_FIT, could_predict, fit, is_on_the_scale
from comparator.sources.tables.mixtures import telling_apart
from comparator.sources.tables.model_names import Columns, by_model, columns_of, is_derived
from comparator.sources.tables.picking import several_models
from comparator.sources.tables.score_values import has_numbers
from comparator.sources.tables.table import Table, is_row_number
from comparator.sources.tables.timing import Timing

_BOUNDS = {"lo", "hi", "lower", "upper"}
_OF_TIME = {"h", "horizon", "step", "year", "quarter", "month", "week", "day", "of"}
_OF_ERRORS = {"error", "err", "loss", "correct"}
_ROWS_A_FOLD = 10  # with more, they are no scores


def holds_predictors(table: Table, pick: str | None, options: Options) -> bool:
    if table.metadata or options.turned_off("y_true") or (pick and model_column(table, options)):
        return False
    truth = _truth(table, options)
    if pick is None:
        models = predictors(table, options)
        own = [name for each in models.values() for name in each.values()]
        has_scores = any(is_measure(name) and not is_cost(name) for name in table.columns)
        follows = truth is not None and any(fit(table, truth, name) > 3 * SOME_FIT for name in own)
        unexplained = truth is None and not has_scores and _fills_folds(table, options)
        return unexplained or (follows and not has_scores) or (len(models) > 1 and _time(table, options) is not None)
    own = [name for kind, name in _own(table, pick).items() if not kind or says_prediction(kind)]
    if not own or any(_names_a_metric(name) for name in own):
        return False
    if truth and not _names_studies(table, truth, options):
        return any(could_predict(table, truth, name) or _is_empty(table, name) for name in own)
    # Beside a time, or many to a fold, they are predictions even with no truth found. As scores, the highest would win.
    return _time(table, options) is not None or _fills_folds(table, options)


def predictors(table: Table, options: Options, alone: bool = False) -> dict[str, Columns]:
    """Each model's columns, where no one column is the prediction. With nothing else to rank, any that could be are."""
    truth = _truth(table, options)
    if truth is None or table.metadata or any(given_column(table, role, options) for role in PREDICTED):
        return {}
    if not alone and any(map(table.spelt, ("y_pred", "y_score"))):
        return {}
    free = _free(table, truth, options)
    labels = table.columns[truth][:1000].unique() if any(map(class_in, free)) else ()
    classes = {str(label).casefold() for label in labels}
    chances = [name for name in free if without_class(class_in(name) or "").casefold() in classes]
    free = [name for name in free if name not in chances]
    models = by_model(free, says_prediction)
    unnamed = list(models.pop("", {}).values()) + [name for name in free if words(name) == ("score",)]
    named = {model: own for model, own in models.items() if any(own) and not is_derived(model)}
    if (unnamed or named or chances) and not alone:
        return {} if unnamed else named
    bare = [name for name in free if guessed_role(name) is None and _could_be_a_model(name) and name in models]
    if unnamed or named:  # beside those, a feature is likelier than a model that is far off
        bare = [name for name in bare if fit(table, truth, name) > 3 * SOME_FIT]
    if unnamed:
        bare = [unnamed[0], *(name for own in named.values() for name in list(own.values())[:1]), *bare]
    return ({} if unnamed else named) | {name: {"": name} for name in bare if is_on_the_scale(table, truth, name)}


def passed_over(table: Table, models: list[str], options: Options) -> list[str]:
    """The columns that could be predictions, by their values, but that a ranking does not take for models."""
    truth = _truth(table, options)
    if truth is None or not models:
        return []
    taken = {*models, *(name for model in models if model not in table.columns for name in _own(table, model).values())}
    others = (name for name in _free(table, truth, options) if name not in taken and guessed_role(name) is None)
    return [name for name in others if could_predict(table, truth, name)]


def _could_be_a_model(name: str) -> bool:
    return not (is_measure(name) or is_derived(name) or _OF_ERRORS.intersection(words(name)))


def with_one_model(table: Table, pick: str | None, options: Options) -> tuple[Table, Options]:
    """The table without the other models' predictions, and with this one's roles stated."""
    if pick is None or model_column(table, options):
        models = predictors(table, options)
        if len(models) > 1:
            raise several_models(table, None, list(models))
        own = next((each for each in models.values() if "" in each), {})
        if not own:
            return table, options
    else:
        own = {kind: name for kind, name in _own(table, pick).items() if not kind or says_prediction(kind)} or _one(
            table, pick, options
        )
    others = [name for name in table.columns if _is_predicted(name) and name not in (*own.values(), *_named(options))]
    kept = {name: column for name, column in table.columns.items() if name not in others}
    roles = {}
    for kind, name in own.items():
        if class_in(kind):
            kept[kind] = kept.pop(name)
        elif (role := guessed_role(kind)) in PREDICTED and role:
            roles[role] = name
        else:
            roles["y_score" if columns.labels(table.columns[name], name).is_continuous else "y_pred"] = name
    given = {role: held for role, held in options.columns.items() if role not in ("y_pred", "y_score")}
    return replace(table, columns=kept).stating(**roles), replace(options, columns=given)


def _names_a_metric(name: str) -> bool:
    """As `loss_ridge` does."""
    return any(kind for own in by_model([name], is_metric).values() for kind in own)


def _is_empty(table: Table, name: str) -> bool:
    return bool(table.columns[name][:1000].astype("string").fillna("").eq("").all())


def _own(table: Table, pick: str) -> Columns:
    return columns_of(pick, table.columns, says_prediction)


def _one(table: Table, pick: str, options: Options) -> Columns:
    """The one column that has the words of `pick`, among others."""
    own = list(_own(table, pick).values())
    if len(own) != 1:
        raise several_models(table, pick, own or list(predictors(table, options, alone=True)))
    return {"": own[0]}


def _is_predicted(name: str) -> bool:
    return guessed_role(name) in ("unsure", *PREDICTED) or class_in(name) is not None


def _named(options: Options) -> list[str]:
    return [*(name for held in options.columns.values() for name in held), *options.all_slices, *options.choosing]


def _truth(table: Table, options: Options) -> str | None:
    return given_column(table, "y_true", options) or next(filter(plainly_the_truth, table.columns), None)


def _time(table: Table, options: Options) -> str | None:
    return Timing.of(table, Options(columns={} if options.turned_off("time") else options.columns)).time


def _free(table: Table, truth: str, options: Options) -> list[str]:
    roles = [truth, fold_column(table, options), split_column(table, options), model_column(table, options)]
    roles += [find_column(table, role, options) for role in ("repeat", "seed")]
    roles += [*map(table.spelt, (*_named(options), "sample_weight")), *Timing.of(table, options).columns]
    free = (name for name in table.columns if name not in roles and _BOUNDS.isdisjoint(words(name)))
    return [
        name for name in free if not (plainly_the_truth(name) or is_row_number(name) or set(words(name)) <= _OF_TIME)
    ]


def _names_studies(table: Table, truth: str, options: Options) -> bool:
    """In a table of fold scores, `target` says which target each row is of."""
    fold = fold_column(table, options)
    if fold is None or has_numbers(table.columns[truth]):
        return False
    return len(table) == len(table.rows_by(fold)) * len(table.rows_by(truth))


def _fills_folds(table: Table, options: Options) -> bool:
    fold = fold_column(table, options)
    if fold is None or options.across or len(table) < _ROWS_A_FOLD * len(table.rows_by(fold)):
        return False
    return not telling_apart(table, [fold], table.columns)

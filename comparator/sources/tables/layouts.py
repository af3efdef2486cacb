"""Evidence from a table of any kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from comparator.evidence.design import Claim, Design
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.fold_names import role_of
from comparator.sources.layout_scores import read_layout
from comparator.sources.tables import wide
from comparator.sources.tables.choosing import by_data_set, rows_where, without_totals
from comparator.sources.tables.example_roles import holds_examples
from comparator.sources.tables.examples import models_of_examples, read_examples
from comparator.sources.tables.key_columns import model_column
from comparator.sources.tables.libraries import recognised
from comparator.sources.tables.mixtures import check_one_setting, data_set_column
from comparator.sources.tables.picking import each_model, rows_of_model, with_model_column
from comparator.sources.tables.predictions import read_predictions
from comparator.sources.tables.reading import Parameters, Part, Parts
from comparator.sources.tables.roles import holds_predictions
from comparator.sources.tables.score_folds import by_window, names_its_folds, without_summaries
from comparator.sources.tables.score_values import hashable
from comparator.sources.tables.scores import models_of_scores, score_layout
from comparator.sources.tables.search import Search, is_search
from comparator.sources.tables.table import Table


@dataclass(frozen=True)
class TableLayout:
    fits: Callable[[Table, str | None, Options], bool]
    read: Callable[[Table, Side, str | None, Options, Parameters], Evidence]
    models: Callable[[Table, Options, bool], list[str]]  # those that have columns of their own


def _read_search(table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters) -> Evidence:
    search = Search(table, parameters)
    return replace(read_layout(search.layout(pick, options), side, options), tried=len(search.candidates()))


def _read_predictions(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    return read_predictions(table, side, pick, options)


def _read_examples(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    return read_examples(table, side, pick, options)


def _read_scores(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    windows = by_window(table, options)
    evidence = read_layout(score_layout(windows or table, pick, options), side, options)
    if windows is None:
        return evidence
    by_date = all(isinstance(each.scores.folds[0], str) for each in evidence.logged)  # which shows the pairs too
    return replace(evidence, design=Claim(Design("time"), "rows" if by_date else "layout"))


def _predictors(table: Table, options: Options, alone: bool) -> list[str]:
    return list(wide.predictors(table, options, alone))


_SCORES = TableLayout(lambda *_: True, _read_scores, models_of_scores)
_LAYOUTS = (
    TableLayout(lambda table, *_: is_search(table), _read_search, lambda *_: []),
    TableLayout(wide.holds_predictors, _read_predictions, _predictors),
    TableLayout(lambda table, _, options: holds_examples(table, options), _read_examples, models_of_examples),
    TableLayout(lambda table, _, options: holds_predictions(table, options), _read_predictions, _predictors),
    _SCORES,
)


def _layout_of(table: Table, pick: str | None, options: Options) -> TableLayout:
    return next(layout for layout in _LAYOUTS if layout.fits(table, pick, options))


def _prepared(table: Table, pick: str | None, options: Options) -> Table:
    table = replace(table, columns={name: hashable(column) for name, column in table.columns.items()})
    return rows_where(recognised(without_totals(table, pick), options), options)


def parts_of(table: Table, options: Options, alone: bool) -> Parts:
    whole, table = table, _prepared(table, None, options)
    if is_search(table):
        candidates = Search(table, {}).candidates()
        return Parts([Part(row, f"#{row} {settings}", table) for row, settings in candidates.items()])
    layout = _layout_of(table, None, options)
    by_model = each_model(without_summaries(table, options) if layout is _SCORES else table, options)
    if len(by_model) > 1:
        # Each part is held to --where again, and must then show every model that it names.
        names_models = model_column(table, options) in map(table.spelt, options.where)
        return Parts([Part(model, model, whole if names_models else rows) for model, rows in by_model.items()])
    models = layout.models(table, options, alone)
    passed_over = wide.passed_over(table, models, options) if alone and layout.models is _predictors else []
    return Parts([Part(model, model, table) for model in models], passed_over)


def read_table(table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters) -> Evidence:
    columns = tuple(table.columns)
    if holds_predictions(table, options):  # it may hold just the chosen rows, which joining the sides will show
        options = replace(options, where={k: held for k, held in options.where.items() if table.slice_column(k)})
    table = with_model_column(_prepared(table, pick, options), pick, options)
    layout = _layout_of(table, pick, options)
    guesses = list(table.known.guesses)
    if layout is _SCORES and (column := _only_data_sets(table, options)):
        reason = f"{table.name} has no folds, so each {column} is taken for a data set."
        options = replace(options, across=column)
        guesses.append(Guess("data sets", reason, Reading("across", column)))
    if options.across and model_column(table, options) and not is_search(table):
        table = rows_of_model(table, pick, options)
    if (
        layout is _SCORES
        and options.across
        and not (options.design or role_of(options.across) or _has_folds(table, options))
    ):
        check_one_setting(table, options)

    def read(rows: Table) -> Evidence:
        evidence = layout.read(rows, side, pick, options, parameters)
        known = Claim(table.known.design, "layout") if table.known.design and not options.design else None
        return replace(evidence, design=evidence.design or known)

    evidence = by_data_set(table, side, options, read)
    made_by = table.known.maker and f"from {table.known.maker}"
    place = [] if is_search(table) else [made_by, side.layout, pick and f"({pick})"]
    side = replace(
        evidence.side, layout=" ".join(filter(None, [evidence.side.layout, *place])), where={**options.where}
    )
    origin = table.name, *(evidence.origin or [pick])
    return replace(evidence, side=side, origin=origin, columns=columns, guesses=(*evidence.guesses, *guesses))


def _only_data_sets(table: Table, options: Options) -> str | None:
    """Where the scores have no folds, data sets are all that a verdict could rest on."""
    if options.across or options.design or options.all_slices or _has_folds(table, options):
        return None
    return data_set_column(table, options)


def _has_folds(table: Table, options: Options) -> bool:
    return names_its_folds(table, options) or by_window(table, options) is not None

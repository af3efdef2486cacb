"""Evidence from a table of any kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from comparator.evidence.design import Claim, Design
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout import read_layout
from comparator.sources.tables.example_roles import holds_examples
from comparator.sources.tables.roles import holds_predictions
from comparator.sources.tables.scores import by_window, score_layout, without_summaries
from comparator.sources.tables.search import Search, is_search
from comparator.sources.tables.table import Table
from comparator.sources.tables.wide import has_truth, holds_forecasts, model_columns, names_a_column

Parameters = Mapping[str, str]  # of the run that holds the table, if one does


@dataclass(frozen=True)
class Part:
    """One of several models in a table."""

    pick: str
    name: str
    table: Table


@dataclass(frozen=True)
class TableLayout:
    fits: Callable[[Table, str | None, Options], bool]
    read: Callable[[Table, Side, str | None, Options, Parameters], Evidence]
    parts: Callable[[Table, Options], list[Part]]


def _read_search(table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters) -> Evidence:
    search = Search(table, parameters)
    return replace(read_layout(search.layout(pick, options), side, options), tried=len(search.candidates()))


def _read_predictions(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    from comparator.sources.tables.predictions import read_predictions  # imports pandas

    return read_predictions(table, side, pick, options)


def _read_examples(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    from comparator.sources.tables.examples import read_examples  # imports pandas

    return read_examples(table, side, pick, options)


def _read_scores(table: Table, side: Side, pick: str | None, options: Options, _: Parameters) -> Evidence:
    windows = by_window(table, options)
    evidence = read_layout(score_layout(windows or table, pick, options), side, options)
    if windows is None:
        return evidence
    by_date = all(isinstance(each.scores.folds[0], str) for each in evidence.logged)  # which shows the pairs too
    return replace(evidence, design=Claim(Design("time"), "rows" if by_date else "layout"))


def _candidates(table: Table, _: Options) -> list[Part]:
    return [Part(row, f"#{row} {settings}", table) for row, settings in Search(table, {}).candidates().items()]


def _models(table: Table, options: Options) -> list[Part]:
    return [Part(model, model, rows) for model, rows in table.by_model(options).items()]


def _columns(table: Table, options: Options) -> list[Part]:
    return [Part(name, name, table) for name in model_columns(table, options)]


def _holds_predictions(table: Table, pick: str | None, options: Options) -> bool:
    return holds_predictions(table, options) or (names_a_column(table, pick, options) and has_truth(table, options))


_LAYOUTS = (
    TableLayout(lambda table, *_: is_search(table), _read_search, _candidates),
    TableLayout(holds_forecasts, _read_predictions, _columns),
    TableLayout(lambda table, _, options: holds_examples(table, options), _read_examples, _models),
    TableLayout(_holds_predictions, _read_predictions, _models),
    TableLayout(
        lambda *_: True, _read_scores, lambda table, options: _models(without_summaries(table, options), options)
    ),
)


def _layout_of(table: Table, pick: str | None, options: Options) -> TableLayout:
    return next(layout for layout in _LAYOUTS if layout.fits(table, pick, options))


def load_table(path: Path, name: str, options: Options) -> Table:
    from comparator.sources.tables.files import read_file_or_folder  # imports pandas, which most runs do not need

    columns = [column for given in options.columns.values() for column in given]
    return read_file_or_folder(path, name, [*columns, *(metric.name for metric in (*options.metrics, *options.ruled))])


def parts_of(table: Table, options: Options) -> list[Part]:
    return _layout_of(table, None, options).parts(table, options)


def read_table(table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters) -> Evidence:
    evidence = _layout_of(table, pick, options).read(table, side, pick, options, parameters)
    where = [evidence.side.layout] if is_search(table) else [evidence.side.layout, side.layout, pick and f"({pick})"]
    side = replace(evidence.side, layout=" ".join(filter(None, where)))
    return replace(evidence, side=side, columns=tuple(table.columns))

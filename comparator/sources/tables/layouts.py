"""Evidence from a table of any kind."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from comparator.evidence.side import Evidence, Side
from comparator.sources.layout import read_layout
from comparator.sources.request import Request
from comparator.sources.tables.roles import holds_predictions
from comparator.sources.tables.scores import score_layout
from comparator.sources.tables.search import Search, is_search
from comparator.sources.tables.table import Table


def load(path: Path, name: str, request: Request) -> Table:
    from comparator.sources.tables.files import read_table  # imports pandas, which most runs do not need

    named = [*(column for given in request.columns.values() for column in given), *(m.name for m in request.metrics)]
    return read_table(path, name, named)


def read_table(table: Table, side: Side, pick: str | None, request: Request, parameters: Mapping[str, str]) -> Evidence:
    if is_search(table):
        return read_layout(Search(table, parameters).layout(pick, request), side, request)
    if holds_predictions(table, request):
        from comparator.sources.tables.predictions import read_predictions  # imports pandas

        evidence = read_predictions(table, side, pick, request)
    else:
        evidence = read_layout(score_layout(table, pick, request), side, request)
    where = "".join(f" {part}" for part in (side.layout, pick and f"({pick})") if part)
    side = replace(evidence.side, layout=evidence.side.layout + where)
    return replace(evidence, side=side, columns=tuple(table.columns))

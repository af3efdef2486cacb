"""A table from JSON, however it is nested."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd

from comparator.errors import InputError
from comparator.metrics.directions import is_measure
from comparator.sources.fold_names import role_of, says_fold, split_name
from comparator.sources.tables.column_words import is_prediction_column
from comparator.sources.tables.table import Table
from comparator.text import listing

_DEEPEST = 4
_MOST_MODELS = 50  # more keys than these are the IDs of examples
_KEY = "key"  # the column that holds an object's keys: the names of models, as a rule


def json_table(data: Any, name: str) -> Table:
    if isinstance(data, dict) and {"columns", "data"} <= data.keys():  # as mlflow.log_table writes
        return Table.of(pd.DataFrame(data["data"], columns=data["columns"]), name)
    outside: list[str] = []
    frame = _frame(data, name, outside)
    notes = tuple(f"'{key}' is outside the table and is left out." for key in dict.fromkeys(outside))
    return replace(Table.of(frame, name), dropped=notes)


def _frame(data: Any, name: str, outside: list[str]) -> pd.DataFrame:
    """Adds to `outside` the keys that it leaves out."""
    if isinstance(data, list):
        return _of_records(data)
    if not isinstance(data, dict) or not data:
        raise InputError(f"{name} cannot be read as a table. Save a list with an object for each fold or row.")
    objects = {key: value for key, value in data.items() if value and isinstance(value, dict)}
    lists = {key: value for key, value in data.items() if value and isinstance(value, list)}
    records = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if len(folds := [key for key in objects if split_name(key)[0].fold is not None]) > 1:
        outside += [key for key in data if key not in folds]
        return _of_records([objects[key] | {"fold": key} for key in folds])
    if len(objects) == len(data) and all(key.isdigit() for own in objects.values() for key in own):
        return pd.DataFrame(data)  # as pandas writes it
    if len(objects) == len(data) > _MOST_MODELS and not any(_holds_rows(key, own) for key, own in objects.items()):
        return _of_records([{"id": key} | own for key, own in objects.items()])
    if len(records) == 1:
        outside += [key for key in data if key not in records]
        return _of_records(lists[records[0]])
    lists = {key: value for key, value in lists.items() if key not in records}
    lists = (
        _of_one_length(lists)
        if any(_holds_rows(key, value) for key, value in lists.items()) or len(lists) == len(data)
        else {}
    )
    if lists and not records:
        outside += [key for key in data if key not in lists]
        frame = pd.DataFrame(lists)
        is_by_fold = all(map(says_fold, lists)) and not any(map(role_of, lists))
        return frame.assign(fold=frame.index) if is_by_fold else frame
    nested = {key: data[key] for key in (*records, *objects) if _holds_rows(key, data[key])}
    if not nested and (len(objects) < len(data) or len({tuple(own) for own in objects.values()}) > 1):
        return _of_records([data])
    nested = nested or objects
    outside += [key for key in data if key not in nested]
    frames = {key: _frame(value, name, outside) for key, value in nested.items()}
    if len(frames) == 1:
        return next(iter(frames.values()))
    if not set.intersection(*(set(frame.columns) for frame in frames.values())):
        raise InputError(
            f"{name} is not one table: it has {listing(frames)}, which differ. Save the one that you mean."
        )
    unused = f"{_KEY}s" if any(_KEY in own for own in frames.values()) else _KEY
    column = next(filter(None, map(role_of, frames)), unused)
    return pd.concat([frame.assign(**{column: key}) for key, frame in frames.items()], ignore_index=True)


def _holds_rows(key: str, value: Any) -> bool:
    """Unlike a list among the settings, such as the sizes of layers."""
    if isinstance(value, list):
        is_named = is_measure(key) or says_fold(key) or is_prediction_column(key)
        return len(value) > 1 and (isinstance(value[0], dict) or is_named)
    items = value.items() if isinstance(value, dict) else ()
    return any(split_name(inner)[0].fold is not None or _holds_rows(inner, own) for inner, own in items)


def _of_one_length(lists: dict[str, list[Any]]) -> dict[str, list[Any]]:
    telling = [value for key, value in lists.items() if _holds_rows(key, value)] or list(lists.values())
    length = Counter(map(len, telling)).most_common(1)[0][0]
    return {key: value for key, value in lists.items() if len(value) == length}


def _of_records(records: list[Any]) -> pd.DataFrame:
    """An object within a record, such as `metrics`, gives a column for each of its values."""
    shapes = {len(each) if isinstance(each, list) else "object" for each in records if isinstance(each, list | dict)}
    if len(shapes) > 1:
        raise ValueError("its rows are not all of one kind")
    first = records[0] if records and isinstance(records[0], dict) else {}
    is_nested = any(isinstance(value, dict) for value in first.values())
    frame = pd.json_normalize(records, sep="_", max_level=_DEEPEST) if is_nested else pd.DataFrame(records)
    return frame.rename(columns=str)

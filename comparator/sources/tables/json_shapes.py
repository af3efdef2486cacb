"""A table from JSON, however it is nested."""

from dataclasses import replace
from typing import Any

import pandas as pd

from comparator.errors import InputError
from comparator.sources.fold_names import role_of, says_fold, split_name
from comparator.sources.tables.table import Table
from comparator.text import listing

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
    if len(records) == 1:
        outside += [key for key in data if key not in records]
        return _of_records(lists[records[0]])
    if lists and not records and len(set(map(len, lists.values()))) == 1:
        outside += [key for key in data if key not in lists]
        frame = pd.DataFrame(lists)
        is_by_fold = all(map(says_fold, lists)) and not any(map(role_of, lists))
        return frame.assign(fold=frame.index) if is_by_fold else frame
    nested = {key: data[key] for key in (*records, *objects) if _holds_rows(data[key])}
    if not nested and len(objects) < len(data):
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
    column = next(filter(None, map(role_of, frames)), None) or _KEY + "s" * any(_KEY in own for own in frames.values())
    return pd.concat([frame.assign(**{column: key}) for key, frame in frames.items()], ignore_index=True)


def _holds_rows(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) > 1
    is_object = isinstance(value, dict)
    return is_object and any(split_name(key)[0].fold is not None or _holds_rows(own) for key, own in value.items())


def _of_records(records: list[Any]) -> pd.DataFrame:
    """An object of plain values, such as `metrics`, gives a column for each."""
    frame = pd.DataFrame(records).rename(columns=str)
    for column in [column for column in frame.columns if isinstance(frame[column].iloc[0], dict)]:
        inner = pd.DataFrame([cell if isinstance(cell, dict) else {} for cell in frame.pop(column)], index=frame.index)
        frame = frame.assign(**{f"{column}_{key}": own for key, own in inner.items()})
    return frame

"""A user's table, made ready to train on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comparator import InputError
from comparator.sources.tables.features import read_features
from comparator.text import listing

EXAMPLE = Path(__file__).with_name("nhanes.csv")


@dataclass(frozen=True)
class Dataset:
    X: pd.DataFrame
    y: "pd.Series[Any]"
    ids: "pd.Series[Any] | None"
    dropped: int  # rows with no target
    test: pd.DataFrame | None
    test_ids: "pd.Series[Any] | None"


def load(data: Path, target: str, features: list[str], test: Path | None) -> Dataset:
    table, ids = read_features(data, [target, *features])
    if target not in table:
        raise InputError(f"{data} has no column '{target}'. Choose a --target from: {listing(table, 100)}.")
    unseen, test_ids = read_features(test, list(table.columns)) if test else (None, None)
    if unseen is not None and test_ids is None:
        raise InputError(f"{test} has no id column. Add one: submission.csv needs it.")
    # A column that the test table lacks cannot be used, and is often what the target was made from.
    features = features or [name for name in table.columns if name != target and (unseen is None or name in unseen)]
    for path, frame in ((data, table), (test, unseen)):
        if frame is not None and (missing := [name for name in features if name not in frame]):
            raise InputError(f"{path} has no feature {listing(missing)}. Choose from: {listing(frame, 100)}.")
    if target in features or not features:
        raise InputError(f"The features are empty or include the target, {target}. Name other --features.")

    kept = table[target].notna()
    y = pd.to_numeric(table[target][kept], errors="coerce")
    if y.nunique() < 2 or (y % 1 != 0).any():
        raise InputError(f"{target} must hold two or more whole-numbered grades, as 0 to 3. Choose another --target.")
    X = table.loc[kept, features]
    X = X.astype(dict.fromkeys(X.select_dtypes(["number", "bool"]), float)).replace([np.inf, -np.inf], np.nan)
    return Dataset(
        X=X,
        y=y.astype(int),
        ids=None if ids is None else ids[kept],
        dropped=int((~kept).sum()),
        test=None if unseen is None else _like(unseen[features], X),
        test_ids=test_ids,
    )


def _like(test: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    try:
        return test.astype(train.dtypes.to_dict()).replace([np.inf, -np.inf], np.nan)
    except ValueError as error:
        raise InputError(f"The test table has text where training has numbers ({error}). Correct it.") from None

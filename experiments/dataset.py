"""A user's table, made ready to train on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comparator import InputError
from comparator.sources.tables.features import FeatureFile
from comparator.text import listing
from experiments.leaks import leaking_feature

EXAMPLE = Path(__file__).with_name("nhanes.csv")
EXAMPLE_TARGET = "severity"
WEIGHT = "sample_weight"


@dataclass(frozen=True)
class Dataset:
    X: pd.DataFrame
    y: "pd.Series[Any]"
    ids: "pd.Series[Any] | None"
    weights: "pd.Series[Any] | None"
    dropped: int  # rows with no target, or totals
    test: pd.DataFrame | None
    test_ids: "pd.Series[Any] | None"


def load(data: Path, target: str, features: list[str], test: Path | None, weight: str | None) -> Dataset:
    file, table, ids = _read(data, [target, *features, weight or WEIGHT])
    if weight and weight not in table:
        raise InputError(f"{data} has no column '{weight}'. Choose a --weight from: {listing(table, 100)}.")
    weight = weight or WEIGHT
    if target not in table:
        raise InputError(f"{data} has no column '{target}'. Choose a --target from: {listing(table, 100)}.")
    test_file, unseen, test_ids = _read(test, list(table.columns)) if test else (None, None, None)
    if unseen is not None and test_ids is None:
        raise InputError(f"{test} has no id column. Add one: submission.csv needs it.")
    chosen_by_hand = bool(features or test)
    # A column that the test table lacks cannot be used, and is often what the target was made from.
    usable = [name for name in table.columns if unseen is None or name in unseen]
    features = features or [name for name in usable if name not in (target, weight)]
    for path, frame in ((data, table), (test, unseen)):
        if frame is not None and (missing := [name for name in features if name not in frame]):
            raise InputError(f"{path} has no feature {listing(missing)}. Choose from: {listing(frame, 100)}.")
    if target in features or not features:
        raise InputError(f"The features are empty or include the target, {target}. Name other --features.")

    for each in filter(None, (file, test_file)):
        used = [each.table.spelt(name) for name in (*features, target)]
        if stray := [sentence for name, sentence in each.stray_cells().items() if name in used]:
            raise InputError(f"In {each.name}, {stray[0]}. If that column is text, leave it out of --features.")

    kept = table[target].notna()
    if table[target].nunique() < 2:
        raise InputError(f"{target} must hold two or more different values. Choose another --target.")
    X = table.loc[kept, features].replace([np.inf, -np.inf], np.nan)
    y = table[target][kept].infer_objects()
    whole = y.dtype.kind == "f" and (y % 1 == 0).all()  # empty cells had made floats of them
    if not chosen_by_hand and (leak := leaking_feature(X, y)):
        raise InputError(
            f"{leak} alone all but gives {target}, so the target was probably made from it. Leave it out by naming "
            "the others with --features, or by giving a --test table; if it is a fair feature, name it too."
        )
    return Dataset(
        X=X,
        y=y.astype(int) if whole else y,
        ids=None if ids is None else ids[kept],
        weights=table[weight][kept] if weight in table else None,
        dropped=int((~kept).sum()) + file.totals,
        test=None if unseen is None else _like(unseen[features], X),
        test_ids=test_ids,
    )


def _read(path: Path, named: list[str]) -> "tuple[FeatureFile, pd.DataFrame, pd.Series[Any] | None]":
    """The columns, with the spelling in `named` where one matches, and apart from them the IDs as they were typed."""
    file = FeatureFile.read(path, named)
    frame = file.frame.rename(columns={file.table.spelt(name): name for name in named if name not in file.frame})
    if id_name := file.table.spelt("id"):
        return file, frame.drop(columns=id_name, errors="ignore"), file.table.columns[id_name]
    return file, frame, None


def _like(test: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    try:
        return test.astype(dict.fromkeys(train.select_dtypes("number"), float)).replace([np.inf, -np.inf], np.nan)
    except ValueError as error:
        raise InputError(f"The test table has text where training has numbers ({error}). Correct it.") from None

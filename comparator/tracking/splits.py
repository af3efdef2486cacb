"""What a list of splits shows: its design, and fingerprints of its rows, target and folds."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.design import Design, SameSplits
from comparator.sources.tables import columns
from comparator.sources.tables.ids import spellings

Splits = list[tuple[Array, Array]]


def as_splits(splits: Iterable[Any], rows: int | None) -> Splits:
    try:
        listed = [(_positions(train), _positions(test)) for train, test in splits]
    except (TypeError, ValueError):
        listed = []
    if not listed or not all(
        len(part) and part.min() >= 0 and (rows is None or part.max() < rows) for pair in listed for part in pair
    ):
        raise InputError(
            "The splits are not pairs of training and test positions within the target, or are used up. "
            "Give splits=list(cv.split(X, y))."
        )
    if any(np.isin(test, train).any() for train, test in listed):
        raise InputError("A split has rows in both its training and its test part. Keep the two apart.")
    return listed


def split_rows(cv: Any, X: Any, y: Array, groups: Any, time: Array | None, *, stratify: bool) -> tuple[str, Splits]:
    """The splitter in words, and its splits. Stratifying goes by the task, so all kinds of model get the same folds."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv  # which log_folds does not need

    cv = 5 if cv is None else int(cv) if isinstance(cv, np.integer) else cv
    try:
        if time is not None and isinstance(cv, int):
            return _forward(cv, time)
        if groups is not None and isinstance(cv, int):
            splitter = StratifiedGroupKFold(cv) if stratify else GroupKFold(cv)
        else:
            splitter = check_cv(cv, y, classifier=stratify)
        splits = list(splitter.split(X, y) if groups is None else splitter.split(X, y, groups))
    except ValueError as error:
        raise InputError(f"The rows cannot be split: {error} Change cv.") from None
    if len(splits) < 2:
        raise InputError("cv gives fewer than two folds. Give two or more.")
    listed = as_splits(splits, len(y))
    is_forward = time is not None and design_of(listed).kind == "time"
    if time is not None and is_forward and any(time[train].max() > time[test].min() for train, test in listed):
        raise InputError(
            "These splits go forward through the rows, but the rows are not in time order, so some train on the "
            "future. Sort the rows by time, or give cv a number of folds."
        )
    described = isinstance(cv, int) or hasattr(cv, "get_n_splits")
    return " ".join(repr(splitter).split())[:500] if described else "given splits", listed


def _forward(folds: int, time: Array) -> tuple[str, Splits]:
    """Rows of one time stay together, in whatever order they come."""
    from sklearn.model_selection import TimeSeriesSplit

    moments, point = np.unique(time, return_inverse=True)
    splitter = TimeSeriesSplit(folds)
    parts = splitter.split(moments)
    return repr(splitter), [(np.flatnonzero(np.isin(point, a)), np.flatnonzero(np.isin(point, b))) for a, b in parts]


def _positions(part: Any) -> Array:
    values = np.asarray(part)
    return np.flatnonzero(values) if values.dtype == bool else values.astype(np.int64, casting="safe")


def design_of(splits: Splits) -> Design:
    tests = [np.sort(test) for _, test in splits]
    if all(np.array_equal(test, tests[0]) for test in tests):
        return Design("independent", len(splits))
    if all(train.max() < test.min() for train, test in splits) or _go_forward(splits) or _go_forward(splits[::-1]):
        return Design("time", len(splits))
    rows = len(splits[0][0]) + len(splits[0][1])
    tested = np.cumsum([len(test) for test in tests])
    folds = int(np.searchsorted(tested, len(np.unique(np.concatenate(tests))))) + 1
    repeats = [np.concatenate(tests[start : start + folds]) for start in range(0, len(tests), folds)]
    if len(tests) % folds == 0 and all(len(np.unique(r)) == len(r) == len(repeats[0]) >= rows for r in repeats):
        return Design.grid(len(repeats), folds)
    share = np.mean([len(test) / (len(train) + len(test)) for train, test in splits])
    return Design("shuffle", len(splits), test_fraction=max(round(float(share), 6), 1e-6))


def _go_forward(splits: Splits) -> bool:
    """Whatever the order of the rows: some are tested and then trained on, and none the other way round."""
    rows = max(int(part.max()) for pair in splits for part in pair) + 1
    trained, tested = np.zeros((2, rows), dtype=bool)
    for train, test in splits:
        if trained[test].any():
            return False
        trained[train], tested[test] = True, True
    return bool((trained & tested).any())


def same_splits(splits: Splits) -> SameSplits | None:
    """None unless every split is given the same number of times, and more than once."""
    numbers: dict[bytes, int] = {}
    of_score = tuple(numbers.setdefault(np.sort(test).tobytes(), len(numbers)) for _, test in splits)
    if not 1 < len(numbers) < len(splits) or np.ptp(np.bincount(of_score)):
        return None
    return SameSplits(design_of([splits[of_score.index(number)] for number in range(len(numbers))]), of_score)


def fingerprints(splits: Splits | None, y: Any, ids: Any) -> dict[str, str]:
    """Never of the features: changing them is the commonest comparison. The method is part of the format."""
    prints = {}
    target = None if y is None else columns.labels(columns.as_series(y, "y"), "y")
    orders: dict[str, Array | None] = {"": None}
    if ids is not None:
        read = spellings(columns.as_series(ids, "ids"), "ids")
        if target is not None and len(read) != len(target.values):
            raise InputError(f"There are {len(read):,} ids and {len(target.values):,} targets. Give one each a row.")
        orders["_by_id"] = np.array(sorted(range(len(read)), key=read.__getitem__))
        prints["rows"] = _digest("\n".join(sorted(read)).encode())
    for suffix, by in orders.items():
        if target is not None:
            values = (target.values if by is None else target.values[by]).astype("<f8") + 0.0
            prints["target" + suffix] = _digest(repr(target.words).encode(), values.tobytes())
        if splits is not None:
            place = None if by is None else np.argsort(by)
            prints["splits" + suffix] = _digest_of_rows([test for _, test in splits], place)
            prints["training" + suffix] = _digest_of_rows([train for train, _ in splits], place)
    return prints


def _digest_of_rows(parts: list[Array], place: Array | None) -> str:
    return _digest(*(np.sort(part if place is None else place[part]).astype("<i8").tobytes() for part in parts))


def _digest(*parts: bytes) -> str:
    return sha256(b"".join(sha256(part).digest() for part in parts)).hexdigest()[:32]

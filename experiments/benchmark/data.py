"""The benchmark's inputs."""

import numpy as np
import pandas as pd
import pyarrow as pa


def scores(folds: int, seed: int, gain: float = 0.0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    kappa, loss = rng.normal(0.7 + gain, 0.01, folds), rng.normal(0.4 - gain, 0.01, folds)
    return pd.DataFrame({"fold": range(folds), "kappa": kappa, "loss": loss})


def grades(rows: int, seed: int) -> pd.DataFrame:
    """Six grades in five folds, with the rows in an order of their own."""
    truth = np.random.default_rng(rows).binomial(5, 0.4, rows)
    rng = np.random.default_rng(seed)
    ids = rng.permutation(rows)
    score = truth[ids] + rng.normal(0, 0.7 - seed / 1000, rows)
    labels = score.round().clip(0, 5).astype(int)
    return pd.DataFrame({"id": ids, "fold": ids % 5, "y_true": truth[ids], "y_pred": labels, "y_score": score})


def chances(rows: int, seed: int) -> pd.DataFrame:
    """Two classes on one holdout set."""
    truth = np.random.default_rng(rows).integers(0, 2, rows)
    logit = 2 * truth - 1 + np.random.default_rng(seed).normal(0, 1.5, rows)
    return pd.DataFrame({"y_true": truth, "proba_1": 1 / (1 + np.exp(-logit))})


def amounts(rows: int, seed: int) -> pd.DataFrame:
    """A skewed target in five folds."""
    truth = np.random.default_rng(rows).lognormal(3, 1, rows)
    predicted = truth * np.random.default_rng(seed).lognormal(0, 0.3, rows)
    return pd.DataFrame({"id": range(rows), "fold": np.arange(rows) % 5, "y_true": truth, "y_pred": predicted})


def classes(rows: int, seed: int) -> pd.DataFrame:
    """Ten classes in words, in five folds, with weights."""
    shared, rng, names = np.random.default_rng(rows), np.random.default_rng(seed), np.array(list("abcdefghij"))
    truth, weight = shared.integers(0, 10, rows), shared.gamma(2, 1, rows)
    predicted = np.where(rng.random(rows) < 0.7, truth, rng.integers(0, 10, rows))
    table = {"id": range(rows), "fold": np.arange(rows) % 5, "y_true": names[truth], "y_pred": names[predicted]}
    return pd.DataFrame(table | {"sample_weight": weight})


def forecasts(days: int, series: int, seed: int) -> pd.DataFrame:
    truth = np.random.default_rng(days).gamma(4, 10, days * series)
    dates, stores = pd.date_range("2024-01-01", periods=days).repeat(series), np.tile(np.arange(series), days)
    errors = np.random.default_rng(seed).normal(0, 5, len(truth))
    return pd.DataFrame({"date": dates, "store": stores, "y_true": truth, "y_pred": truth + errors})


def seeds(rows: int, seed: int) -> pd.DataFrame:
    """Five trainings of a classifier, on one test set."""
    truth, rng = np.tile(np.random.default_rng(rows).integers(0, 2, rows), 5), np.random.default_rng(seed)
    places = {"id": np.tile(np.arange(rows), 5), "seed": np.arange(5).repeat(rows)}
    return pd.DataFrame(places | {"y_true": truth, "y_pred": truth ^ (rng.random(5 * rows) < 0.2)})


def forecasters(hours: int) -> pd.DataFrame:
    rng = np.random.default_rng(hours)
    table = pd.DataFrame(
        {"date": pd.date_range("2005-01-01", periods=hours, freq="h"), "y_true": rng.gamma(9, 10, hours)}
    )
    return table.assign(**{f"model_{n}": table["y_true"] + rng.normal(0, 5 + n / 30, hours) for n in range(10)})


def described(rows: int, seed: int) -> pd.DataFrame:
    """A regression with 20 features. With any seed but 0, its errors are twice as large in one segment."""
    features = pd.DataFrame(np.random.default_rng(rows).normal(size=(rows, 20)).round(3)).add_prefix("feature_")
    weak = (features["feature_3"] > 0.5) & (features["feature_7"] < -0.5) & bool(seed)
    truth = np.random.default_rng(rows + 1).normal(50, 10, rows)
    errors = np.random.default_rng(seed).normal(0, np.where(weak, 6, 3))
    return features.assign(id=range(rows), y_true=truth, y_pred=truth + errors)


def answers(count: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    ids = [f"question-{n}" for n in range(count)]
    return pd.DataFrame({"id": ids, "correct": rng.random(count) < 0.7, "relevance": rng.beta(5, 2, count).round(3)})


def data_sets(count: int, seed: int) -> pd.DataFrame:
    return pd.concat(scores(5, seed * count + n).assign(dataset=f"set {n}") for n in range(count))


def uuids(numbers: "pd.Series[int]") -> "pd.Series[str]":
    """The same for the same number."""
    digits = np.column_stack([pd.util.hash_array(numbers.to_numpy() + salt) for salt in (0, 2**40)]).tobytes().hex()
    letters = np.insert(np.frombuffer(digits.encode(), np.uint8).reshape(-1, 32), [8, 12, 16, 20], ord("-"), axis=1)
    return pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(np.ascontiguousarray(letters).view("S36").ravel()).cast(pa.string()))
    )

"""The benchmark's inputs."""

import numpy as np
import pandas as pd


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

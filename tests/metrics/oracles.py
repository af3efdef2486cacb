"""Each metric as scikit-learn or SciPy computes it from a table of predictions."""

from functools import partial

import numpy as np
from scipy import stats
from sklearn import metrics as sk


def weights(side):
    return side["sample_weight"].to_numpy() if "sample_weight" in side else None


def chances(side):
    every = side.filter(like="proba_").to_numpy()
    return every[:, 1] if every.shape[1] == 2 else every


def numbers(side):
    every = side.filter(like="proba_").to_numpy()
    return every @ np.arange(every.shape[1]) if every.size else side.y_pred.to_numpy()


def of(column, function, **options):
    return lambda side: function(side.y_true, column(side), sample_weight=weights(side), **options)


of_labels = partial(of, lambda side: side.y_pred)


def specificity(truth, predicted, sample_weight, average):
    tables = sk.multilabel_confusion_matrix(truth, predicted, sample_weight=sample_weight)
    each = tables[:, 0, 0] / tables[:, 0].sum(1)
    return (
        each[1]
        if average == "binary"
        else np.average(each, weights=tables[:, 1].sum(1) if average == "weighted" else None)
    )


def brier(truth, predicted, sample_weight):
    """scikit-learn took several classes only from 1.7, as the sum of each one's score against the rest."""
    if predicted.ndim == 1:
        return sk.brier_score_loss(truth, predicted, sample_weight=sample_weight)
    return sum(brier(truth == k, column, sample_weight) for k, column in enumerate(predicted.T))


def recall_at_precision(truth, scores, sample_weight):
    precision, recall, _ = sk.precision_recall_curve(truth, scores, sample_weight=sample_weight)
    return recall[precision >= 0.7].max()


def correlation(function):
    def of_repeated_rows(truth, scores, sample_weight):
        times = 1 if sample_weight is None else sample_weight.astype(int)
        return function(np.repeat(truth, times), np.repeat(scores, times)).statistic

    return of(numbers, of_repeated_rows)


RATES = {"f1": sk.f1_score, "precision": sk.precision_score, "recall": sk.recall_score, "specificity": specificity}
ORACLES = {
    "kappa": of_labels(sk.cohen_kappa_score, weights="quadratic"),
    "kappa_linear": of_labels(sk.cohen_kappa_score, weights="linear"),
    "kappa_unweighted": of_labels(sk.cohen_kappa_score),
    "accuracy": of_labels(sk.accuracy_score),
    **{f"micro_{name}": of_labels(RATES[name], average="micro") for name in ("f1", "precision", "recall")},
    "balanced_accuracy": of_labels(sk.balanced_accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
    **{name: of_labels(rate, average="binary") for name, rate in RATES.items()},
    **{f"{how}_{name}": of_labels(rate, average=how) for name, rate in RATES.items() for how in ("macro", "weighted")},
    "auc": of(chances, sk.roc_auc_score, multi_class="ovr"),
    "average_precision": of(chances, sk.average_precision_score),
    "recall_at_precision_0.7": of(chances, recall_at_precision),
    "log_loss": of(chances, sk.log_loss),
    "brier": of(chances, brier),
    "mse": of(numbers, sk.mean_squared_error),
    "rmse": of(numbers, sk.root_mean_squared_error),
    "mae": of(numbers, sk.mean_absolute_error),
    "mape": of(numbers, sk.mean_absolute_percentage_error),
    "wape": lambda side: ORACLES["mae"](side) / np.average(side.y_true.abs(), weights=weights(side)),
    "pinball_0.7": of(numbers, sk.mean_pinball_loss, alpha=0.7),
    "r2": of(numbers, sk.r2_score),
    "pearson": correlation(stats.pearsonr),
    "spearman": correlation(stats.spearmanr),
}

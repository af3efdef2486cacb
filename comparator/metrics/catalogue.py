"""Every built-in metric, as one entry. Aliases are written without case or separators."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf

from comparator.metrics import confusion, forecasts, probabilities, ranking, regression
from comparator.metrics.confusion import Rate, TableFormula
from comparator.metrics.metric import BINARY, ORDERED, WITH_CLASSES, WITH_NUMBERS, Formula, Metric
from comparator.metrics.rows import Form, TaskKind

_SHARE, _CORRELATION = (0.0, 1.0), (-1.0, 1.0)
KAPPA_POWERS = {"kappa": 2, "kappa_linear": 1, "kappa_unweighted": 0}
# scikit-learn leaves Cohen's kappa unweighted, but people also log the quadratic one under these names.
VAGUE_KAPPAS = ("cohenkappa", "cohenskappa", "kap")


def _metric(name: str, higher_is_better: bool, aliases: str) -> Metric:
    return Metric(name, higher_is_better, aliases=tuple(aliases.split()), standard_name=name)


def _of_table(
    name: str,
    formula: TableFormula,
    aliases: str,
    bounds: tuple[float, float] = _SHARE,
    tasks: tuple[TaskKind, ...] = WITH_CLASSES,
) -> Metric:
    entry = _metric(name, True, aliases)
    return replace(
        entry, formula=formula, of_table=formula.value, bounds=bounds, tasks=tasks, of_positive=tasks == BINARY
    )


def _kappa(name: str, aliases: str) -> Metric:
    power = KAPPA_POWERS[name]
    return _of_table(name, confusion.weighted_kappa(power), aliases, _CORRELATION, ORDERED if power else WITH_CLASSES)


def _rates(name: str, rate: Rate, aliases: str = "") -> Iterator[Metric]:
    yield _of_table(name, rate.averaged("positive"), aliases, tasks=BINARY)
    yield _of_table(f"macro_{name}", rate.averaged("macro"), f"{name}macro")
    yield _of_table(f"weighted_{name}", rate.averaged("weighted"), f"{name}weighted")


def _of_ranking(name: str, formula: Formula | None, aliases: str) -> Metric:
    entry = _metric(name, True, aliases)
    return replace(entry, needs="ranking", formula=formula, tasks=WITH_CLASSES, bounds=_SHARE, scale_free=True)


def _loss(name: str, needs: Form, formula: Formula | None, aliases: str) -> Metric:
    tasks = WITH_NUMBERS if needs == "score" else WITH_CLASSES
    entry = _metric(name, False, aliases)
    return replace(entry, needs=needs, formula=formula, tasks=tasks, bounds=(0.0, inf), is_mean=True)


def _of_numbers(name: str, formula: Formula, aliases: str, bounds: tuple[float, float]) -> Metric:
    return replace(_metric(name, True, aliases), needs="score", formula=formula, tasks=WITH_NUMBERS, bounds=bounds)


_ENTRIES = (
    _kappa(
        "kappa",
        "qwk qwkappa wkappa quadratickappa kappaquadratic quadkappa weightedkappa "
        "quadraticweightedkappa quadraticcohenkappa cohenkappaquadratic qwkkappa",
    ),
    _kappa("kappa_linear", "linearkappa lwk linearweightedkappa"),
    _kappa("kappa_unweighted", " ".join(("unweightedkappa", *VAGUE_KAPPAS))),
    _of_table("accuracy", confusion.ACCURACY, "acc"),
    # From predictions these equal accuracy, but not where they were logged for entities or for several labels a row.
    *(_of_table(f"micro_{name}", confusion.ACCURACY, f"{name}micro") for name in ("f1", "precision", "recall")),
    _of_table(
        "balanced_accuracy", confusion.RECALL.averaged("over true classes"), "balancedacc bacc balaccuracy balacc"
    ),
    _of_table("mcc", confusion.MCC, "matthewscorrcoef", _CORRELATION),
    *_rates("f1", confusion.F1, "fmeas fmeasure"),
    *(replace(each, of_own_calls=True) for each in _rates("precision", confusion.PRECISION, "ppv prec")),
    *_rates("recall", confusion.RECALL, "sensitivity sens tpr"),
    *_rates("specificity", confusion.SPECIFICITY, "spec tnr"),
    _of_ranking("auc", ranking.auc, "roc rocauc auroc aucroc rocaucovr"),
    replace(_of_ranking("average_precision", ranking.average_precision, "prauc aucpr auprc"), of_positive=True),
    replace(_of_ranking("recall_at_precision", None, ""), tasks=BINARY, of_positive=True, has_influence=False),
    _loss(
        "log_loss",
        "probabilities",
        probabilities.log_loss,
        "crossentropy crossentropyloss celoss mlogloss mnlogloss multilogloss binarylogloss nll",
    ),
    replace(_loss("brier", "probabilities", probabilities.brier, "brierloss brierclass"), bounds=(0.0, 2.0)),
    _loss("mse", "score", regression.mse, "meansquarederror mseloss"),
    replace(_loss("rmse", "score", regression.rmse, "rootmeansquarederror"), is_mean=False, follows_mse=True),
    _loss("mae", "score", regression.mae, "meanabsoluteerror maeloss"),
    _loss("mape", "score", regression.mape, "meanabsolutepercentageerror"),
    replace(_loss("wape", "score", forecasts.wape, "wmape weightedabsolutepercentageerror"), is_mean=False),
    replace(_loss("mase", "score", forecasts.mase(1), "meanabsolutescalederror"), of_series=True),
    _loss("pinball", "score", None, "pinballloss meanpinballloss quantileloss"),
    replace(_of_numbers("r2", regression.r2, "r² rsquared rsq", (-inf, 1.0)), follows_mse=True),
    replace(_of_numbers("pearson", regression.pearson, "pearsonr pearsoncorrelation", _CORRELATION), scale_free=True),
    replace(
        _of_numbers("spearman", regression.spearman, "spearmanr spearmanrho spearmancorrelation", _CORRELATION),
        scale_free=True,
    ),
    _metric("loss", False, ""),  # whichever loss the runs name, or their predictions suggest
)
METRICS = {metric.name: metric for metric in _ENTRIES}
# These are computed only at a level, as in pinball_0.9.
AT_A_LEVEL: dict[str, Callable[[float], Formula]] = {
    "recall_at_precision": ranking.recall_at_precision,
    "pinball": regression.pinball,
}
KAPPA, LOSS = METRICS["kappa"], METRICS["loss"]
BY_TASK: dict[TaskKind, tuple[Metric, ...]] = {
    "ordinal": (KAPPA, LOSS),
    "binary": (METRICS["auc"], KAPPA, LOSS),
    "classes": (METRICS["accuracy"], METRICS["macro_f1"], METRICS["log_loss"]),
    "regression": (METRICS["rmse"], METRICS["mae"]),
}

"""From pairs to a verdict."""

from collections.abc import Callable
from dataclasses import replace

from comparator.core.by_folds import compare_folds
from comparator.core.comparison import Comparison
from comparator.core.design import grids
from comparator.core.explain import caveats, summarise, what_would_settle
from comparator.core.metric_names import Wanted
from comparator.core.pairing import Pairs
from comparator.core.settings import Settings
from comparator.core.verdict import Study, Verdict
from comparator.errors import InputError

ALWAYS_KFOLD = 5


def judge(pairs: Pairs, settings: Settings) -> Verdict:
    if settings.rule == "classic" and pairs.design.reuses_rows:
        raise InputError(
            f"The classic rule calls equal models better too often on reused rows ({pairs.design}). "
            "Leave out --rule classic."
        )
    first, *others = pairs.metrics
    metrics = {first.name: compare_metric(pairs, first, settings)}
    for metric in others:  # the margin is in the deciding metric's units
        metrics[metric.name] = compare_metric(pairs, metric, replace(settings, margin=0.0))
    primary = metrics[first.name]
    calibrated = replace(settings, rule="calibrated")
    check_guess(pairs, primary.outcome, lambda other: compare_metric(other, first, calibrated).outcome)

    study = describe(pairs, primary)
    before, after = pairs.baseline.parameters, pairs.candidate.parameters
    return Verdict(
        schema_version=1,
        outcome=primary.outcome,
        summary=summarise(pairs.baseline.name, pairs.candidate.name, metrics, study, settings.margin),
        primary_metric=first.name,
        confidence=float(settings.confidence),
        margin=float(settings.margin),
        rule=settings.rule,
        seed=settings.seed,
        resamples=settings.resamples,
        baseline=pairs.baseline.side,
        candidate=pairs.candidate.side,
        design=study,
        metrics=metrics,
        parameters={
            key: (before.get(key), after.get(key))
            for key in sorted({*before, *after})
            if before.get(key) != after.get(key)
        },
        findings=(
            *what_would_settle(primary, pairs.design, settings),
            *caveats(metrics, pairs.design, study),
            *pairs.findings,
        ),
    )


def compare_metric(pairs: Pairs, metric: Wanted, settings: Settings) -> Comparison:
    return compare_folds(*pairs.scores[metric.name], metric.higher_is_better, pairs.design, settings)


def describe(pairs: Pairs, primary: Comparison) -> Study:
    design = pairs.design
    return Study(
        evidence=primary.evidence,
        kind=design.kind,
        folds=design.folds or 1,
        repeats=design.repeats,
        test_fraction=design.test_fraction,
        rows=None,
        groups=None,
        basis=pairs.basis,
        pairing=pairs.pairing,
    )


def check_guess(pairs: Pairs, answer: object, answer_for: Callable[[Pairs], object]) -> None:
    """Refuse a guessed design where another one that the count allows would change the answer."""
    count = pairs.design.folds or 1
    if pairs.basis != "assumed" or count <= ALWAYS_KFOLD:
        return
    for design in grids(count):
        if answer_for(replace(pairs, design=design)) != answer:
            raise InputError(
                f"These {count} scores could be one {count}-fold or {design} repeated folds, and the answer "
                f"depends on which. State --design kfold or --design {design}."
            )

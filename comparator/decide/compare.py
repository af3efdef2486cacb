"""From pairs to a verdict."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from comparator.decide.breakdown import matrices, slices
from comparator.decide.explain import caveats, summarise, what_would_settle
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.design import grids
from comparator.evidence.pairing import Pairs
from comparator.metrics.names import Wanted
from comparator.options import Settings
from comparator.results.comparison import Comparison
from comparator.results.verdict import Study, Verdict
from comparator.stats.folds import compare_folds
from comparator.stats.rows import RowJudge

ALWAYS_KFOLD = 5


def judge(pairs: Pairs, settings: Settings) -> Verdict:
    if settings.rule == "classic" and pairs.design.reuses_rows:
        raise InputError(
            f"The classic rule calls equal models better too often on reused rows ({pairs.design}). "
            "Leave out --rule classic."
        )
    if settings.rule == "classic" and pairs.metrics[0].name not in pairs.scores:
        raise InputError("The classic rule needs a score for each of several folds. Leave out --rule classic.")
    first, metrics = pairs.metrics[0], {}
    for number in settings.progress(range(len(pairs.metrics)), "Judging"):
        own = replace(settings, margin=0.0) if number else settings  # the margin is in the first metric's units
        metrics[pairs.metrics[number].name] = compare_metric(pairs, pairs.metrics[number], own)
    primary = metrics[first.name]
    calibrated = replace(settings, rule="calibrated")
    check_guess(pairs, primary.outcome, lambda other: compare_metric(other, first, calibrated).outcome)

    study = describe(pairs, primary.evidence)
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
        slices=slices(pairs.rows, pairs.metrics, settings) if pairs.rows else (),
        matrices=matrices(pairs.rows) if pairs.rows else None,
        parameters={
            key: (before.get(key), after.get(key))
            for key in sorted({*before, *after})
            if before.get(key) != after.get(key)
        },
        findings=(*what_would_settle(primary, study, settings), *caveats(metrics, pairs, study), *pairs.findings),
    )


def compare_metric(pairs: Pairs, metric: Wanted, settings: Settings) -> Comparison:
    over_folds = None
    if metric.name in pairs.scores:
        over_folds = compare_folds(*pairs.scores[metric.name], metric.higher_is_better, pairs.design, settings)
    if over_folds and not decided_by_rows(pairs, metric, settings):
        return over_folds
    return row_judge(pairs, metric, settings).comparison(over_folds)


def decided_by_rows(pairs: Pairs, metric: Wanted, settings: Settings) -> bool:
    return pairs.rows is not None and metric.name in pairs.rows.metrics and settings.rule != "classic"


def row_judge(pairs: Pairs, metric: Wanted, settings: Settings) -> RowJudge:
    rows = pairs.rows
    assert rows, "a metric without fold scores is paired only if the rows give it"
    return RowJudge(
        rows.baseline, rows.candidate, rows.structure, rows.metrics[metric.name], metric.higher_is_better, settings
    )


def describe(pairs: Pairs, evidence: Literal["folds", "rows"]) -> Study:
    design, rows = pairs.design, pairs.rows.structure if pairs.rows else None
    return Study(
        evidence=evidence,
        kind=design.kind,
        folds=design.folds or 1,
        repeats=design.repeats,
        test_fraction=design.test_fraction,
        rows=rows.rows if rows else None,
        groups=rows.units if rows and rows.group is not None else None,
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
            raise LacksEvidence(
                f"These {count} scores could be one {count}-fold or {design} repeated folds, and the answer "
                f"depends on which. State --design kfold or --design {design}."
            )

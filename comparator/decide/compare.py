"""From pairs to a verdict."""

from comparator.decide import breakdown
from comparator.decide.changed_rows import changed_rows
from comparator.decide.data_sets import each_data_set, over_data_sets
from comparator.decide.explain import caveats, summarise, what_would_settle
from comparator.decide.judged import Judged
from comparator.decide.slices import unseen
from comparator.errors import InputError
from comparator.evidence.pairs import Pairs
from comparator.results.comparison import Chance, Comparison, OverExamples, OverFolds, OverSeeds, PValues
from comparator.results.study import Study, TaskRead
from comparator.results.verdict import Verdict
from comparator.secrecy import shown_parameter
from comparator.stats.choice import over_folds
from comparator.stats.examples import ExampleMethod
from comparator.stats.folds import FoldMethod
from comparator.stats.method import Method, More
from comparator.stats.spread import gap


def verdict_of(judged: Judged) -> Verdict:
    pairs, options = judged.pairs, judged.options
    _check_classic(judged)
    slices = tuple(each.result() for each in judged.slices)
    outcome = judged.checked_outcome()
    methods = list(judged.methods.values())
    each = (methods[number] for number in options.progress(range(len(methods)), "Judging"))
    metrics = {method.metric.name: _comparison(method, pairs) for method in each}
    deciding = judged.deciding.metric.name
    study = Study.of(pairs, judged.deciding.evidence)
    before, after = (side.parameters for side in pairs.lined_up.sides)
    return Verdict(
        outcome=outcome,
        summary=summarise(pairs.baseline.name, pairs.candidate.name, metrics, study, options.margin),
        primary_metric=deciding,
        confidence=options.confidence,
        margin=options.margin,
        rule=options.rule,
        seed=options.seed,
        resamples=options.resamples,
        baseline=pairs.baseline,
        candidate=pairs.candidate,
        task=TaskRead.of(pairs.task),
        design=study,
        guesses=pairs.guesses,
        metrics=metrics,
        slices=slices,
        matrices=breakdown.matrices(pairs),
        confusions=breakdown.confusions(pairs.rows),
        curves=breakdown.curves(pairs.rows),
        residuals=breakdown.residuals(pairs.rows),
        data_sets=each_data_set(judged.deciding, pairs),
        over_time=breakdown.over_time(judged.deciding),
        changed_rows=changed_rows(judged.deciding, pairs),
        searched_columns=judged.search.columns,
        weak_slices=judged.search.found,
        parameters={
            key: (shown_parameter(key, before), shown_parameter(key, after))
            for key in sorted({*before, *after})
            if before.get(key) != after.get(key)
        },
        findings=(
            *what_would_settle(metrics[deciding], pairs.design, study, options),
            *caveats(metrics, pairs, study),
            *pairs.findings,
        ),
    )


def _check_classic(judged: Judged) -> None:
    if judged.options.rule != "classic":
        return
    if judged.pairs.design.reuses_rows:
        raise InputError(
            f"The classic rule calls equal models better too often on reused rows ({judged.pairs.design}). "
            "Leave out --rule classic."
        )
    if judged.deciding.evidence != "folds":
        raise InputError("The classic rule needs a score for each of several folds. Leave out --rule classic.")


def _comparison(method: Method, pairs: Pairs) -> Comparison:
    """The figures over folds are given whichever method decides."""
    metric, options, alpha = method.metric, method.options, method.options.alpha
    folds = method if isinstance(method, FoldMethod) else None
    if folds is None and pairs.design.paired and metric.name in pairs.scores:
        folds = over_folds(pairs, metric, options)
    change, outcome = method.change(), method.outcome()
    baseline, candidate = method.own_intervals
    if folds:
        overlap: bool | None = folds.apart_by() <= 0
    else:
        overlap = None if None in (baseline.low, candidate.low) else gap(baseline, candidate) <= 0
    p_values = (folds.p_values() if folds and folds is not method else {}) | method.p_values()
    more = method.more_needed() if outcome == "inconclusive" else More()
    return Comparison(
        higher_is_better=metric.higher_is_better,
        outcome=outcome,
        evidence=method.evidence,
        baseline=baseline,
        candidate=candidate,
        difference=method.difference(),
        wins=int((folds.gains > 0).sum()) if folds else None,
        intervals_overlap=overlap,
        p_values=PValues(**p_values),
        over_folds=_over_folds(folds) if folds and not pairs.data_sets else None,
        chance=Chance.of(test) if change.value is not None and (test := method.test()) else None,
        detectable=options.margin + change.detectable(alpha) if change.varies else None,
        unseen=unseen(method),
        more_rows=more.rows,
        more_folds=more.folds,
        more_time=more.time,
        over_seeds=OverSeeds(*(tuple(own.tolist()) for own in by_seed)) if (by_seed := method.by_seed()) else None,
        over_examples=_over_examples(method) if isinstance(method, ExampleMethod) else None,
        over_data_sets=over_data_sets(method),
    )


def _over_examples(method: ExampleMethod) -> OverExamples:
    return OverExamples(
        better=int((method.gains > 0).sum()),
        same=int((method.gains == 0).sum()),
        worse=int((method.gains < 0).sum()),
        baseline_unscored=int(method.baseline.incomplete.sum()),
        candidate_unscored=int(method.candidate.incomplete.sum()),
    )


def _over_folds(folds: FoldMethod) -> OverFolds:
    baseline, candidate = folds.own_intervals
    return OverFolds(
        baseline_scores=tuple(folds.baseline.tolist()),
        candidate_scores=tuple(folds.candidate.tolist()),
        baseline=baseline,
        candidate=candidate,
        difference=folds.difference(),
    )

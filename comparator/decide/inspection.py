"""One source as a comparison would read it."""

from dataclasses import replace
from math import ceil

from comparator.evidence.claims import own_claim
from comparator.evidence.examples import Examples
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.scored import as_defined
from comparator.evidence.side import Evidence
from comparator.evidence.signs import with_sign
from comparator.evidence.structure import Structure
from comparator.evidence.task import settle_task
from comparator.evidence.wanted import wanted_metrics
from comparator.options import Options
from comparator.policy import Policy
from comparator.results.inspection import ExamplesFound, Inspection, RowsFound
from comparator.results.study import TaskRead


def inspection(evidence: Evidence, options: Options) -> Inspection:
    if sets := evidence.data_sets:
        name, first = next(iter(sets.read.items()))
        side = replace(first.side, layout=f"{evidence.side.layout}; the first, {name}, is {first.side.layout}")
        unread = (f"{name}: {reason}" for name, reason in sets.unread.items())
        return inspection(replace(first, side=side, passed_over=(*unread, *evidence.passed_over)), options)
    task, guesses = settle_task([evidence], options)
    options = replace(options, metrics=(), policy=Policy()) if evidence.examples else options
    wanted = [each.metric for each in wanted_metrics([evidence], task.kind if task else None, options)]
    logged = {metric: each for metric in wanted if (each := evidence.logged_as(metric))}
    logged = logged or {each.metric: each for each in evidence.logged}
    scores = {
        metric.name: with_sign(each, as_defined(metric, evidence.side.loss), evidence.name).scores
        for metric, each in logged.items()
    }
    claim, read, found = own_claim(evidence), evidence.predictions, None
    if read and task:
        rows = Structure.of(read)
        groups = None if rows.group is None else rows.units
        found = RowsFound(rows.rows, groups, read.ids is not None, read.weight is not None, task.scale.labels)
    return Inspection(
        source=evidence.side,
        task=TaskRead.of(task),
        guesses=(*guesses, *evidence.guesses),
        design=str(claim.design) if claim else None,
        design_basis=claim.basis if claim else None,
        fingerprints=dict(evidence.fingerprints),
        folds={name: _places(each) for name, each in scores.items()},
        scores={name: tuple(each.values.tolist()) for name, each in scores.items()},
        predictions=found,
        examples=_examples_found(evidence.examples) if evidence.examples else None,
        available=evidence.available,
        passed_over=evidence.passed_over,
        findings=evidence.findings,
    )


def _examples_found(examples: Examples) -> ExamplesFound:
    scores = examples.scores.items()
    return ExamplesFound(
        examples=len(examples.keys),
        groups=None if examples.group is None else len(set(examples.group.tolist())),
        seeds=examples.seeds,
        answers=ceil(examples.answers.max()),
        means={name: float(own.values[:, own.scored].mean()) for name, own in scores},
        unscored={name: int(own.incomplete.sum()) for name, own in scores},
    )


def _places(scores: FoldScores) -> tuple[str, ...]:
    if len(scores.repeats) < 2:
        return tuple(map(str, scores.folds))
    return tuple(f"{repeat}/{fold}" for repeat in scores.repeats for fold in scores.folds)

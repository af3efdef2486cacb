"""Read the lined-up sides as one study. A lone side is read the same way, for its own score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.claims import check_design_is_known, design_guess, settle_design
from comparator.evidence.comparable import check_logged, shared_metrics, sign_guess
from comparator.evidence.cuts import check_cuts
from comparator.evidence.data_sets import pair_data_sets
from comparator.evidence.design import Claim, Design, SameSplits
from comparator.evidence.example_scores import pair_examples
from comparator.evidence.examples import Joined
from comparator.evidence.findings import Finding, finding
from comparator.evidence.forms import Forms
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.lining_up import LinedUp, line_up
from comparator.evidence.miscoding import check_coding
from comparator.evidence.pairs import Pairing, Pairs, RowPairs
from comparator.evidence.scored import Scored, score
from comparator.evidence.side import Evidence, Side
from comparator.evidence.signs import never_negative
from comparator.evidence.splits import ScoresOf, check_parameters, check_same_folds
from comparator.evidence.task import Task, settle_task
from comparator.evidence.wanted import wanted_metrics
from comparator.metrics.catalogue import LOSS
from comparator.metrics.metric import Metric
from comparator.metrics.names import names_its_rows, stem
from comparator.options import Options


def pair(sides: Sequence[Evidence], options: Options) -> Pairs:
    return read_pairs(line_up(sides, options.design), options)


def _of_examples(lined_up: LinedUp, joined: Joined, options: Options) -> Pairs:
    sides, design = lined_up.sides, joined.structure.design
    if options.design and not (options.design.has_one_test_set or options.design.kind == design.kind):
        raise InputError(
            f"Per-example scores are of one test set, and not {options.design}. Leave out --design; for rows in "
            "time, name their column with --column time=NAME."
        )
    examples = pair_examples(sides, joined, options)
    guesses = {guess.choices: guess for side in sides for guess in side.guesses}
    return Pairs(
        lined_up=lined_up,
        baseline=sides[0].side,
        candidate=sides[-1].side,
        task=None,
        metrics=examples.metrics,
        scores={},
        numbers=_single_numbers(sides[-1], options),
        rows=None,
        weighted=joined.weight is not None,
        design=design,
        design_of_scores=design,
        basis="rows",
        pairing="rows",
        guesses=(*examples.guesses, *guesses.values()),
        findings=tuple(dict.fromkeys((*lined_up.findings, *examples.findings))),
        examples=examples,
    )


def read_pairs(lined_up: LinedUp, options: Options) -> Pairs:
    if any(side.data_sets for side in lined_up.sides):
        return pair_data_sets(lined_up, options, pair)
    if lined_up.examples:
        return _of_examples(lined_up, lined_up.examples, options)
    if options.unscored:
        raise InputError("--unscored is for per-example scores, and these are not. Leave it out.")
    sides, findings = lined_up.sides, list(lined_up.findings)
    task, guesses = settle_task(sides, options)
    wanted = wanted_metrics(sides, task.kind if task else None, options)
    weight, weight_guess = _shared_weight(sides, options)
    scored = _scored(lined_up, [each.metric for each in wanted], task, weight)
    findings += [found for side in scored for found in side.findings]
    findings += check_cuts(scored)
    findings += [found for side in scored for found in check_coding(side)]

    rows = _row_pairs(lined_up, scored, options)
    pairing = _pairing(lined_up, rows, options, findings)
    wanted[1:] = [each for each in wanted[1:] if not _only_a_number(each.metric, scored[-1], options)]
    metrics = shared_metrics(scored, wanted, task, rows is not None, findings)
    with_folds = [metric.name for metric in metrics if all(metric.name in side.by_fold for side in scored)]
    listed = [ScoresOf(side.name, name, side.by_fold[name].scores) for name in with_folds for side in scored]
    seeds = _are_seeds(lined_up, listed, options)
    if seeds and not rows:
        pairing = "none"
        findings = [found for found in findings if found.code not in ("pairing-assumed", "seed-differs")]
    findings += () if seeds else check_same_folds(listed)
    for metric in metrics:
        if not (rows and metric.name in rows.metrics):
            findings += check_logged(scored, metric, task)

    decisive_rows = rows.structure if rows and any(metric.name in rows.metrics for metric in metrics) else None
    settled = settle_design(sides, [each.scores for each in listed], decisive_rows, options.design)
    if not options.across:  # over data sets, only each one's mean decides
        check_design_is_known(settled)
    settled = replace(settled, design=replace(settled.design, paired=not seeds))
    baseline, candidate = scored[0], scored[-1]
    scores = {n: (baseline.by_fold[n].scores.values, candidate.by_fold[n].scores.values) for n in with_folds}
    if same := _same_splits(lined_up, settled.design):
        scores = {name: (same.averaged(before), same.averaged(after)) for name, (before, after) in scores.items()}
        findings.append(finding("same-splits", "The repeats have the same folds, so they are seeds, and are averaged."))
    if settled.design.has_one_test_set and not all(rows and metric.name in rows.metrics for metric in metrics):
        message = f"{'Seeds' if seeds else 'Rounds'} speak of this test set only, not of how the models do on new data."
        findings.append(finding("same-test-rows", message))
    guesses += filter(None, (weight_guess, sign_guess(scored, metrics), design_guess(settled)))
    guesses += {guess.choices: guess for side in sides for guess in side.guesses}.values()
    return Pairs(
        lined_up=lined_up,
        baseline=_side_as_read(baseline),
        candidate=_side_as_read(candidate),
        task=task,
        metrics=tuple(metrics),
        scores=scores,
        numbers=_single_numbers(sides[-1], options),
        rows=rows,
        weighted=weight is not None or any(side.weighting and not side.predictions for side in sides),
        design=settled.design,
        design_of_scores=same.design if same else settled.design,
        basis=settled.basis,
        pairing=pairing,
        guesses=tuple(guesses),
        findings=tuple(dict.fromkeys(findings)),
    )


def _are_seeds(lined_up: LinedUp, listed: Sequence[ScoresOf], options: Options) -> bool:
    """Rounds on one test set are pairs only where the user vouches for that, and they are as many on each side."""
    if lined_up.structure:
        return lined_up.structure.has_seeds
    claims = [design for design in (options.design, *(s.design and s.design.design for s in lined_up.sides)) if design]
    if claims and not all(design.has_one_test_set for design in claims):
        return False
    by_labels = bool(listed) and all(each.scores.rounds for each in listed)
    unequal = len({len(each.scores.values) for each in listed}) > 1
    return by_labels or any(unequal or not design.paired for design in claims)


def _same_splits(lined_up: LinedUp, design: Design) -> SameSplits | None:
    known = [*(side.same_splits for side in lined_up.sides), lined_up.structure and lined_up.structure.same_splits]
    return next((same for same in known if isinstance(same, SameSplits) and len(same.of_score) == design.count), None)


def _shared_weight(sides: Sequence[Evidence], options: Options) -> tuple[Array | None, Guess | None]:
    """Weights belong to the rows, so one side's serve both."""
    read = {side.name: side.predictions for side in sides if side.predictions}
    weighted = {name: each.weight for name, each in read.items() if each.weight is not None}
    if not weighted or options.turned_off("weight"):
        return None, None
    owner, weight = next(iter(weighted.items()))
    if len(weighted) == len(read) or "weight" in options.columns:
        return weight, None
    taken, unweighted = Reading("column", "weight=sample_weight"), Reading("column", "weight=none")
    return weight, Guess("weights", f"Only {owner} has weights, which are used for both.", taken, (unweighted,))


def _scored(lined_up: LinedUp, metrics: list[Metric], task: Task | None, weight: Array | None) -> list[Scored]:
    sides = lined_up.sides
    forms = [Forms.of(side.predictions, side.name, task) if side.predictions and task else None for side in sides]
    usual = next((side.side.loss for side in sides if side.side.loss), None) or _usual_loss(forms)
    return [
        score(side, metrics, side.side.loss or (usual if own else None), own, lined_up.structure, weight)
        for side, own in zip(sides, forms, strict=True)
    ]


def _usual_loss(sides: Sequence[Forms | None]) -> str | None:
    """Where no loss is recorded, the one that every side's columns suggest."""
    forms = [each for each in sides if each]
    if len(forms) < len(sides):
        return None
    if all(each.read.probabilities is not None for each in forms):
        return "log_loss"
    continuous = all(each.read.score is not None or each.read.probabilities is not None for each in forms)
    return "mse" if continuous or forms[0].task.kind == "regression" else None


def _row_pairs(lined_up: LinedUp, scored: Sequence[Scored], options: Options) -> RowPairs | None:
    baseline, candidate = scored[0], scored[-1]
    designs = [options.design, *(side.design.design for side in lined_up.sides if side.design)]
    if any(design and not design.pools_rows for design in designs):
        return None
    if baseline.rows is None or candidate.rows is None or lined_up.structure is None:
        return None
    slices = {name: column for side in scored if side.forms for name, column in side.forms.read.slices.items()}
    shared = frozenset(baseline.by_rows & candidate.by_rows)
    return RowPairs(baseline.rows, candidate.rows, lined_up.structure, shared, slices)


def _pairing(lined_up: LinedUp, rows: RowPairs | None, options: Options, findings: list[Finding]) -> Pairing:
    """What shows that the sides' scores are pairs."""
    read = [side.predictions for side in lined_up.sides if side.predictions and rows]
    with_ids = bool(read) and all(each.ids or each.time is not None for each in read)
    same_folds = len({each.folds for each in read}) < 2
    if not same_folds:
        message = "Only one side has a fold column; it is used for both."
        findings.append(finding("pairing-assumed", message, "Add one to the other."))
    by_date = not read and all(side.design == Claim(Design("time"), "rows") for side in lined_up.sides)
    if (with_ids and same_folds) or by_date:
        return "rows"
    if lined_up.same_fingerprints:
        return "fingerprints"
    findings += check_parameters(lined_up.sides[0], lined_up.sides[-1])
    if rows and not with_ids:
        findings.append(finding("paired-by-position", "With no IDs, rows are paired in order; their truth agrees."))
    elif not (rows or options.design):
        findings.append(finding("pairing-assumed", "Nothing shows that both sides used the same splits."))
    return "stated" if options.design else "assumed"


def _single_numbers(candidate: Evidence, options: Options) -> Mapping[str, float]:
    for metric in options.bounded:
        value = candidate.numbers.get(metric.name, 0.0)
        if metric.is_loss and never_negative(metric) and value * metric.sign < 0:
            raise InputError(
                f"{candidate.name} logged {metric.name} as {value:g}, which has the wrong sign. Log it again."
            )
    return candidate.numbers


def _only_a_number(metric: Metric, candidate: Scored, options: Options) -> bool:
    """Whether one logged value is all that a floor or ceiling needs, or can have."""
    compared = [*options.metrics, *(each for rule, each in options.rules if rule.require)]
    if metric.name not in candidate.evidence.numbers or metric.name in (each.name for each in compared):
        return False
    return names_its_rows(metric.name) or not (metric.name in candidate.by_fold or metric.name in candidate.by_rows)


def _side_as_read(scored: Scored) -> Side:
    side = scored.evidence.side
    return replace(side, loss=scored.loss) if LOSS.name in map(stem, scored.by_rows) else side

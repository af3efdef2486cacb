"""Multiple comparisons with the best, and with one baseline, on the evidence that `compare` uses."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from comparator.decide.compare import check_guess, decided_by_rows, describe, row_judge
from comparator.decide.explain import design_caveats
from comparator.errors import InputError, LacksEvidence, MissingMetric
from comparator.evidence.findings import Finding
from comparator.evidence.pairing import Pairs, pair
from comparator.evidence.side import Evidence
from comparator.options import Settings
from comparator.results.ranking import Entry, Ranking, Skipped
from comparator.stats.folds import fold_outcome
from comparator.stats.spread import Estimate, Outcome, Spread
from comparator.text import counted, listing

MAX_RUNS = 10_000
_LIKEWISE = " Other runs are alike in this."
_MOST_KINDS = 12  # ways of describing splits that are tried against each other


@dataclass(frozen=True)
class _Competitor:
    evidence: Evidence
    score: Estimate
    splits: Hashable  # equal for runs that say the same of their rows and splits


def rank(runs: Sequence[Evidence], unread: Sequence[Skipped], against: Evidence | None, settings: Settings) -> Ranking:
    (metric,) = settings.metrics
    if settings.rule == "classic":
        raise InputError("The classic rule cannot hold its error over many runs. Leave out --rule classic.")
    if not any(metric.name in run.scores or run.predictions for run in runs) and (runs or unread):
        has = f"They have: {listing(dict.fromkeys(key for run in runs for key in run.available), 30)}."
        why = has if runs else f"{unread[0].name}: {unread[0].reason}"
        raise MissingMetric(f"No run can be ranked on {metric.name}. {why} Choose a --metric that they have.")
    skipped = list(unread)
    field = _comparable(_scored(runs, settings, skipped), against, settings, skipped)
    if len(field) < (1 if against else 2):
        why = f" Of those left out, {skipped[0].name}: {skipped[0].reason}" if skipped else " Give more."
        raise InputError(f"A ranking needs two or more runs that can be compared, and there are {len(field)}.{why}")
    sign = -1 if metric.higher_is_better else 1
    field.sort(key=lambda each: (sign * (each.score.value or 0), each.evidence.name))

    # The best run is left out only if the leader, whichever that is, seems to beat it. Dividing alpha
    # among all its rivals bounds that chance, although the leader was picked from the same data.
    leader = field[0].evidence
    with_leader = replace(settings, confidence=1 - settings.alpha / max(len(field) - 1, 1))
    with_baseline = replace(settings, confidence=1 - settings.alpha / len(field))
    entries, findings = [], dict[str, Finding]()
    for number in settings.progress(range(len(field)), "Ranking"):
        run, score = field[number].evidence, field[number].score
        try:
            distance, behind = _judge(leader, run, with_leader, findings) if number else (None, None)
            change, outcome = (
                _judge(against, run, with_baseline, findings) if against and against is not run else (None, None)
            )
        except LacksEvidence:
            raise
        except InputError as error:
            skipped.append(Skipped(run.name, str(error)))
            continue
        origin = run.side.run_id, run.side.experiment_id, run.side.source
        entries.append(Entry(run.name, behind != "worse", score, distance, outcome, change, *origin))
    if not entries:
        raise InputError(f"No run can be compared with the baseline. {skipped[-1].reason}")

    by_name = {each.evidence.name: each.evidence for each in field}
    example = pair(leader, by_name[entries[-1].name], settings)
    study = describe(example, "rows" if decided_by_rows(example, metric, settings) else "folds")
    return Ranking(
        schema_version=1,
        summary=_summary(entries, metric.name, against),
        metric=metric.name,
        higher_is_better=metric.higher_is_better,
        confidence=float(settings.confidence),
        margin=float(settings.margin),
        design=study,
        against=against.side if against else None,
        runs=tuple(entries),
        skipped=tuple(skipped),
        parameters=_differing([by_name[entry.name] for entry in entries if entry.contender]),
        findings=(*design_caveats(study), *findings.values()),
    )


def _scored(runs: Sequence[Evidence], settings: Settings, skipped: list[Skipped]) -> list[_Competitor]:
    """Each run's own score. Pairing a run with itself checks all that needs no other."""
    (metric,) = settings.metrics
    scored, doubt = [], None
    for run in (runs[number] for number in settings.progress(range(len(runs)), "Scoring")):
        try:
            alone = pair(run, run, settings)
        except InputError as error:
            doubt = error if isinstance(error, LacksEvidence) else doubt
            skipped.append(Skipped(run.name, str(error)))
            continue
        if decided_by_rows(alone, metric, settings):
            score = row_judge(alone, metric, settings).estimate(0)
        else:
            score = Spread.of_mean(alone.scores[metric.name][0]).estimate(settings.alpha, "t")
        if score.value is None:
            skipped.append(Skipped(run.name, f"Its {metric.name} is undefined on these rows."))
            continue
        said = (*sorted(run.fingerprints.items()), *sorted(run.split_parameters.items()))
        scored.append(
            _Competitor(run, score, (alone.design, said, run.predictions and run.predictions.digest(), run.side.loss))
        )
    if doubt and len(scored) < 2:
        raise doubt
    return scored


def _comparable(
    scored: list[_Competitor], against: Evidence | None, settings: Settings, skipped: list[Skipped]
) -> list[_Competitor]:
    """Those split as the baseline was or, with no baseline, the largest group that can be compared."""
    sizes = Counter(each.splits for each in scored)
    typical = {each.splits: each.evidence for each in reversed(scored)}
    kinds = sorted(typical, key=lambda key: (-sizes[key], typical[key].name))

    def gather(first: Evidence) -> tuple[list[Evidence], set[Hashable]]:
        # A run that says nothing of its splits pairs with any, so each newcomer must pair with all before it.
        members, refused = [first], set()
        for key in kinds:
            if _refusal(members, typical[key], settings):
                refused.add(key)
            elif typical[key] is not first and len(members) < _MOST_KINDS:
                members.append(typical[key])
        return members, refused

    if len(kinds) < 2 and not against:
        return scored
    starts = [against] if against else [typical[key] for key in kinds[:_MOST_KINDS]]
    members, refused = min(map(gather, starts), key=lambda group: sum(sizes[key] for key in group[1]))
    for each in scored:
        if each.splits in refused:
            skipped.append(Skipped(each.evidence.name, _refusal(members, each.evidence, settings) or ""))
    return [each for each in scored if each.splits not in refused]


def _refusal(members: list[Evidence], run: Evidence, settings: Settings) -> str | None:
    try:
        for member in members:
            pair(member, run, settings)
    except InputError as error:
        return str(error)
    return None


def _judge(
    baseline: Evidence, run: Evidence, settings: Settings, findings: dict[str, Finding]
) -> tuple[Estimate, Outcome]:
    (metric,) = settings.metrics

    def judged(pairs: Pairs) -> tuple[Estimate, Outcome]:
        if decided_by_rows(pairs, metric, settings):
            rows = row_judge(pairs, metric, settings)
            return rows.difference, rows.outcome
        return fold_outcome(*pairs.scores[metric.name], metric.higher_is_better, pairs.design, settings)

    pairs = pair(baseline, run, settings)
    result = judged(pairs)
    check_guess(pairs, result[1], lambda other: judged(other)[1])
    for found in pairs.findings:  # one of each kind stands for the rest
        first = findings.setdefault(found.code, found)
        if first.message != found.message and not first.message.endswith(_LIKEWISE):
            findings[found.code] = replace(first, message=first.message + _LIKEWISE)
    return result


def _differing(runs: list[Evidence]) -> dict[str, dict[str, str | None]]:
    keys = sorted({key for run in runs for key in run.parameters})
    table = {key: {run.name: run.parameters.get(key) for run in runs} for key in keys}
    return {key: values for key, values in table.items() if len(set(values.values())) > 1}


def _summary(entries: list[Entry], metric: str, against: Evidence | None) -> str:
    rivals = sum(entry.contender for entry in entries) - 1
    leader, runs = entries[0].name, counted(len(entries), "run")
    best = (
        f"{leader} leads on {metric}, but {rivals + 1} of {runs} could be the best."
        if rivals
        else f"{leader} is the best of {runs} on {metric}."
    )
    if against is None:
        return best
    better = [entry.name for entry in entries if entry.outcome == "better"]
    beat = (
        f"Better than {against.name}: {listing(better, 5)}."
        if better
        else f"None is shown to be better than {against.name}."
    )
    return f"{beat} {best}" if len(entries) > 1 else beat

"""Multiple comparisons with the best, and with one baseline, on the evidence that `compare` uses."""

from collections.abc import Sequence
from dataclasses import replace

from comparator.decide.explain import design_caveats
from comparator.decide.field import common_ground, comparable, scored
from comparator.decide.judged import Judged
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import Finding, one_of_each_kind
from comparator.evidence.pairing import pair
from comparator.evidence.side import Evidence
from comparator.options import Options
from comparator.results.ranking import Entry, Ranking, Skipped
from comparator.results.study import Study, TaskRead
from comparator.secrecy import shown_parameter
from comparator.stats.spread import Estimate, Outcome
from comparator.text import counted, listing


def ranking_of(
    runs: Sequence[Evidence], unread: Sequence[Skipped], against: Evidence | None, options: Options
) -> Ranking:
    if options.rule == "classic":
        raise InputError("The classic rule cannot hold its error over many runs. Leave out --rule classic.")
    everyone = [*runs, against] if against else runs
    settled, guess = common_ground(everyone, options)
    ranking = _rank(runs, unread, against, settled)
    if guess is None:
        return ranking
    for reading in guess.others:
        try:
            other = _rank(runs, unread, against, common_ground(everyone, options.read_as(reading))[0])
        except InputError:
            continue  # the runs cannot be read that way
        if _reversed(ranking, other):
            raise LacksEvidence(
                f"{guess.reason} The ranking depends on which: {ranking.runs[0].name} leads on {ranking.metric}, and "
                f"{other.runs[0].name} on {other.metric}. State {guess.taken} or {reading}."
            )
    return replace(ranking, guesses=(guess, *ranking.guesses))


def _reversed(first: Ranking, second: Ranking) -> bool:
    """Whether they share no contender, or a run is better than the baseline in one and worse in the other."""
    contenders = [{run.name for run in ranking.runs if run.contender} for ranking in (first, second)]
    outcomes = {run.name: run.outcome for run in second.runs}
    opposed = any({run.outcome, outcomes.get(run.name)} == {"better", "worse"} for run in first.runs)
    return opposed or contenders[0].isdisjoint(contenders[1])


def _rank(runs: Sequence[Evidence], unread: Sequence[Skipped], against: Evidence | None, options: Options) -> Ranking:
    skipped = list(unread)
    field = comparable(scored(runs, options, skipped), against, options, skipped)
    if not field and skipped:  # the cause is then not the ranking's
        raise InputError(skipped[0].reason)
    if len(field) < (1 if against else 2):
        why = f" Of those left out, {skipped[0].name}: {skipped[0].reason}" if skipped else " Give more."
        raise InputError(f"A ranking needs two or more runs that can be compared, and there are {len(field)}.{why}")
    metric = field[0].metric
    sign = -1 if metric.higher_is_better else 1
    field.sort(key=lambda each: (sign * (each.score.value or 0), each.evidence.name))

    # The best run is left out only if the leader, whichever that is, seems to beat it. Dividing alpha
    # among all its rivals bounds that chance, although the leader was picked from the same data.
    leader = field[0].evidence
    with_leader = replace(options, confidence=1 - options.alpha / max(len(field) - 1, 1))
    with_baseline = replace(options, confidence=1 - options.alpha / len(field))
    entries, findings = [], list[Finding]()
    for number in options.progress(range(len(field)), "Ranking"):
        run, score = field[number].evidence, field[number].score
        try:
            distance, behind = _judge(leader, run, with_leader, findings)
            change, outcome = _judge(against, run, with_baseline, findings)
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
    example = Judged(pair([leader, by_name[entries[-1].name]], options), options)
    study = Study.of(example.pairs, example.deciding.evidence)
    return Ranking(
        summary=_summary(entries, metric.name, against),
        metric=metric.name,
        higher_is_better=metric.higher_is_better,
        confidence=options.confidence,
        margin=options.margin,
        task=TaskRead.of(example.pairs.task),
        design=study,
        guesses=example.pairs.guesses,
        against=against.side if against else None,
        runs=tuple(entries),
        skipped=tuple(skipped),
        parameters=_differing([by_name[entry.name] for entry in entries if entry.contender]),
        findings=(*design_caveats(study), *one_of_each_kind(findings, "Other runs are alike in this.")),
        relative=example.deciding.is_relative(),
    )


def _judge(
    baseline: Evidence | None, run: Evidence, options: Options, findings: list[Finding]
) -> tuple[Estimate | None, Outcome | None]:
    if baseline is None or baseline is run:
        return None, None
    judged = Judged(pair([baseline, run], options), options)
    findings += judged.pairs.findings
    return judged.deciding.difference(), judged.checked_outcome()


def _differing(runs: list[Evidence]) -> dict[str, dict[str, str | None]]:
    keys = sorted({key for run in runs for key in run.parameters})
    differing = [key for key in keys if len({run.parameters.get(key) for run in runs}) > 1]
    return {key: {run.name: shown_parameter(key, run.parameters) for run in runs} for key in differing}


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

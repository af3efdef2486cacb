"""The gate, and the promotion that follows a pass."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from comparator import names
from comparator.api.job import Job
from comparator.decide.compare import verdict_of
from comparator.decide.drift import drift_findings
from comparator.decide.gate import first_gate, gate_of
from comparator.decide.gated import gated
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import Finding, finding
from comparator.evidence.side import Side
from comparator.publish.history import drifts_with
from comparator.publish.move_tags import with_promotion
from comparator.publish.promotion import Alias
from comparator.publish.result_run import ResultRun, log_result, mark_result, revise_result
from comparator.publish.trail import leave_trail
from comparator.results.gate import Admission, Check, Gate
from comparator.results.verdict import Verdict
from comparator.sources.mlflow.models import version_side
from comparator.sources.resolve import Source
from comparator.store import Store, registry
from comparator.store.failures import is_the_stores
from comparator.store.registry import ModelRef
from comparator.store.runs import Runs, like
from comparator.text import listing

_LOG = logging.getLogger("comparator")


def gate(
    baseline: Source,
    candidate: Source,
    *,
    promote: bool = False,
    allow_first: bool | None = None,
    log: bool | None = None,
    **options: Any,
) -> Verdict | Admission:
    """Judge under a policy, log the verdict and, with `promote`, move the baseline's alias after a pass.

    Read the answer from `.gate.passed`. The result is an `Admission` where nothing was compared.
    """
    if not isinstance(promote, bool):
        raise InputError(f"promote is {promote!r}. Give True or False.")
    job = Job.of(options)
    with job.store.session():
        outcome = decide(baseline, candidate, job, promote, allow_first, log, _LOG.warning).carry_out()
        if outcome.failure:
            raise outcome.failure
    return outcome.result


@dataclass(frozen=True)
class Outcome:
    result: Verdict | Admission
    logged: ResultRun | None
    failure: BaseException | None = None  # to be raised once the result is written wherever it goes


@dataclass(frozen=True)
class Decision:
    """A gate's result, before anything is written."""

    result: Verdict | Admission
    mlflow: Store
    log: bool
    alias: Alias | None = None  # set if a pass is to promote
    champion: str | None = None

    def carry_out(self) -> Outcome:
        outcome = self._store_and_promote()
        if outcome.logged and not outcome.failure:
            leave_trail(outcome.result, outcome.logged, self.mlflow)
        return outcome

    def _store_and_promote(self) -> Outcome:
        result, alias, store = self.result, self.alias, self.mlflow
        marks = {names.PROMOTION_TAG: "not promoted"} if alias else {}
        logged = log_result(result, store, marks) if self.log else None
        version = result.candidate.model_version
        if not (alias and version and logged and result.gate and result.gate.passed):
            return Outcome(result, logged)
        try:
            alias.promote(self.champion, version, logged.run_id)
        except LacksEvidence as error:
            revise_result(result := with_promotion(result, str(error)), logged.run_id, store)
        except BaseException as error:
            if not alias.moved:
                result = with_promotion(result, _why_not_promoted(alias))
                with suppress(Exception):  # the first failure is the one to report
                    revise_result(result, logged.run_id, store)
            return Outcome(result, logged, error)
        with suppress(Exception):  # its description is only a courtesy
            mark_result(result, logged.run_id, store)
        return Outcome(result, logged)


def _why_not_promoted(alias: Alias) -> str:
    if alias.moved is None:
        return f"The move of {alias} was cut off, and may yet land. The next promotion or rollback finds out."
    return f"Not promoted: {alias} could not be moved. Run the gate again."


def decide(
    baseline: Source,
    candidate: Source,
    job: Job,
    promote: bool,
    allow_first: bool | None,
    log: bool | None,
    tell: Callable[[str], None],
) -> Decision:
    policy = job.options.policy
    alias = _alias_to_move(_ref(baseline), _ref(candidate), log, job.store, tell) if promote else None
    try:
        return _decide(baseline, candidate, job, alias, policy.allow_first if allow_first is None else allow_first, log)
    except LacksEvidence as error:
        undecided = Gate.of([Check("the evidence can be read", None, "undecided", remedy=str(error))], policy, 0)
        return Decision(Admission("The candidate could not be judged.", Side("candidate"), undecided), job.store, False)


def _decide(
    baseline: Source, candidate: Source, job: Job, alias: Alias | None, allow_first: bool, log: bool | None
) -> Decision:
    store, old, new = job.store, _ref(baseline), _ref(candidate)
    # Aliases are resolved here, once: all that follows speaks of versions.
    version = version_side(registry.resolve(new, store)) if new else None
    if version and version.source:
        candidate = version.source
    champion = None
    if old and old.alias:
        aliases = registry.aliases(old.name, store)
        champion = aliases.get(old.alias)
        if version and new and (new.name, version.model_version) == (old.name, champion):
            return Decision(_already(version, old, job), store, False, alias)
        if champion is None:
            if alike := get_close_matches(old.alias.lower(), aliases, cutoff=0.85):
                raise InputError(
                    f"Model '{old.name}' has no alias '{old.alias}'. Use '{alike[0]}', or set it in MLflow."
                )
            if allow_first is not True:
                raise InputError(
                    f"Model '{old.name}' has no alias '{old.alias}' (it has: {listing(aliases)}). Check it; "
                    "to admit a first champion, add --allow-first, or allow_first to the policy."
                )
            return Decision(_first(candidate, old, job), store, log is not False, alias)
        baseline = str(ModelRef(old.name, champion))

    judged = job.judged({"baseline": baseline, "candidate": candidate}, for_a_gate=True)
    verdict = verdict_of(judged)
    verdict = gated(verdict, gate_of(judged, _candidates_tried(verdict, store)))
    verdict = replace(verdict, command=job.command("gate", [verdict.baseline.source, verdict.candidate.source]))
    if alias and verdict.gate and verdict.gate.passed:
        verdict = replace(verdict, findings=(*_drift(verdict, alias), *verdict.findings))
    return Decision(verdict, store, verdict.in_mlflow if log is None else log, alias, champion)


def _drift(verdict: Verdict, alias: Alias) -> list[Finding]:
    """It only informs, so a store that has lost an earlier verdict must not stop the gate."""
    try:
        return list(drift_findings(drifts_with(verdict, alias.ledger)))
    except Exception as error:
        if not is_the_stores(error):
            raise
        message = "The earlier promotions could not be read, so their changes are not added up."
        return [finding("passed-over", message, f"Run comparator history models:/{alias}.")]


def _ref(source: Source) -> ModelRef | None:
    return ModelRef.parse(str(source)) if registry.names_a_version(source) else None


def _alias_to_move(
    old: ModelRef | None, new: ModelRef | None, log: bool | None, store: Store, tell: Callable[[str], None]
) -> Alias:
    if not (old and old.alias and new and new.name == old.name):
        raise InputError(
            "--promote needs an alias and a version of one model: models:/NAME@ALIAS models:/NAME/VERSION."
        )
    if log is False:
        raise InputError("A promotion must have its verdict stored. Leave out --no-log.")
    alias = Alias(old.name, old.alias, store, tell)
    alias.settle()
    return alias


def _already(side: Side, old: ModelRef, job: Job) -> Admission:
    passed = Gate.of([Check("already the champion", None, "passed")], job.options.policy, 0)
    return Admission(f"{side.name} already is {old.name}@{old.alias}; nothing changed.", side, passed)


def _first(candidate: Source, old: ModelRef, job: Job) -> Admission:
    alone = job.judged({"candidate": candidate}, for_a_gate=True)
    side = alone.pairs.candidate
    summary = f"There is no {old.name}@{old.alias} yet, so only floors and ceilings apply to {side.name}."
    return Admission(summary, side, first_gate(alone))


def _candidates_tried(verdict: Verdict, store: Store) -> int:
    if not (verdict.baseline.experiment_id or verdict.baseline.model_name):
        return 1
    baseline = verdict.baseline.identifier
    earlier = [run.data.tags for run in Runs(store).search(f"tags.`{names.BASELINE_TAG}` {like(baseline)}")]
    tried = {tags.get(names.CANDIDATE_TAG) for tags in earlier if tags[names.BASELINE_TAG] == baseline}
    return len(tried | {verdict.candidate.identifier})

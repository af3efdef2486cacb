"""The gate: from its two sources, which may be aliases, to a decision."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from comparator import names
from comparator.api.decision import Decision
from comparator.api.delivery import Delivered, clear_folder, write_folder
from comparator.api.job import Job
from comparator.decide.compare import verdict_of
from comparator.decide.drift import drift_findings
from comparator.decide.gate import first_gate, gate_of
from comparator.decide.gated import gated
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import Finding, finding
from comparator.evidence.side import Side
from comparator.publish.history import drifts_with
from comparator.publish.promotion import Alias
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


@dataclass(frozen=True)
class Request:
    baseline: Source
    candidate: Source
    promote: bool
    allow_first: bool | None = None  # None leaves it to the policy
    log: bool | None = None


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
    return run_gate(Request(baseline, candidate, promote, allow_first, log), options, _LOG.warning).result


def run_gate(
    request: Request, options: Mapping[str, Any], tell: Callable[[str], None], out: Path | None = None
) -> Delivered[Verdict | Admission]:
    """`tell` hears of each move of the alias as it happens."""
    clear_folder(out)
    job = Job.of(options)
    with job.store.session():
        outcome = decide(request, job, tell).carry_out()
        reports = write_folder(outcome.result, out)
        if outcome.failure:
            raise outcome.failure
    return Delivered(outcome.result, [*reports, outcome.logged.report] if outcome.logged else reports)


def decide(request: Request, job: Job, tell: Callable[[str], None]) -> Decision:
    alias = _alias_to_move(request, job.store, tell) if request.promote else None
    try:
        return _judge(request, job, alias)
    except LacksEvidence as error:
        unread = Check("the evidence can be read", None, "undecided", remedy=str(error))
        undecided = Gate.of([unread], job.options.policy, 0)
        return Decision(Admission("The candidate could not be judged.", Side("candidate"), undecided), job.store, False)


def _judge(request: Request, job: Job, alias: Alias | None) -> Decision:
    baseline, candidate, log = request.baseline, request.candidate, request.log
    allow_first = job.options.policy.allow_first if request.allow_first is None else request.allow_first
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


def _alias_to_move(request: Request, store: Store, tell: Callable[[str], None]) -> Alias:
    old, new = _ref(request.baseline), _ref(request.candidate)
    if not (old and old.alias and new and new.name == old.name):
        raise InputError(
            "--promote needs an alias and a version of one model: models:/NAME@ALIAS models:/NAME/VERSION."
        )
    if request.log is False:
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

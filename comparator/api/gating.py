"""The gate, promotion and rollback."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Unpack

from comparator import names
from comparator.api.comparing import judge_sides, read_sides
from comparator.api.options import Job, Options
from comparator.decide.gate import apply, apply_floors
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import finding
from comparator.evidence.side import Side
from comparator.publish.promotion import Alias
from comparator.publish.result_run import Logged, log_result
from comparator.results.stored import Admission, Verdict, identifier
from comparator.results.verdict import Check, Gate
from comparator.sources.mlflow import registry
from comparator.sources.mlflow.registry import ModelRef
from comparator.sources.mlflow.runs import Runs, like
from comparator.sources.resolve import Source, tell_apart
from comparator.store import Store
from comparator.text import listing


def gate(
    baseline: Source,
    candidate: Source,
    *,
    promote: bool = False,
    allow_first: bool | None = None,
    log: bool | None = None,
    **options: Unpack[Options],
) -> Verdict | Admission:
    """Judge under a policy, log the verdict and, with `promote`, move the baseline's alias after a pass.

    Read the answer from `.gate.passed`. The result is an `Admission` where nothing was compared.
    """
    if not isinstance(promote, bool):
        raise InputError(f"promote is {promote!r}. Give True or False.")
    with Store(options.get("tracking_uri")).session() as store:
        return decide(baseline, candidate, Job.of(options), store, promote, allow_first, log).carry_out()[0]


def rollback(alias: str, *, tracking_uri: str | None = None) -> str:
    """Undo the last promotion to `models:/NAME@ALIAS`, and say what was done. A second call changes nothing."""
    ref = ModelRef.parse(alias)
    if ref.alias is None:
        raise InputError("A rollback needs an alias. Write models:/NAME@ALIAS.")
    with Store(tracking_uri).session() as store:
        return Alias(ref.name, ref.alias, store).roll_back()


@dataclass(frozen=True)
class Decision:
    """A gate's result, before anything is written."""

    result: Verdict | Admission
    mlflow: Store
    log: bool
    alias: Alias | None = None  # set if a pass is to promote
    champion: str | None = None

    def carry_out(self) -> tuple[Verdict | Admission, Logged | None, list[str]]:
        """Store the verdict and then, on a pass, promote. Also returns what happened to the alias."""
        result, alias = self.result, self.alias
        logged = log_result(result, self.mlflow) if self.log else None
        version = result.candidate.model_version
        if alias and version and logged and result.gate and result.gate.passed:
            try:
                alias.promote(self.champion, version, logged.run_id)
            except LacksEvidence as error:
                check = Check("judged against the current champion", None, "undecided", remedy=str(error))
                result = replace(
                    result,
                    gate=replace(result.gate, passed=False, status="undecided", rules=(check, *result.gate.rules)),
                )
        return result, logged, alias.notes if alias else []


def decide(
    baseline: Source,
    candidate: Source,
    job: Job,
    store: Store,
    promote: bool,
    allow_first: bool | None,
    log: bool | None,
) -> Decision:
    try:
        return _decide(
            baseline,
            candidate,
            job,
            store,
            promote,
            job.policy.allow_first if allow_first is None else allow_first,
            log,
        )
    except LacksEvidence as error:
        undecided = Gate(
            False, "undecided", (Check("the design is known", None, "undecided", remedy=str(error)),), job.policy, 0
        )
        return Decision(
            Admission(1, "The candidate could not be judged.", Side("candidate"), undecided), store, log=False
        )


def _decide(
    baseline: Source, candidate: Source, job: Job, store: Store, promote: bool, allow_first: bool, log: bool | None
) -> Decision:
    old, new = (
        ModelRef.parse(s) if isinstance(s, str) and s.startswith(registry.PREFIX) else None
        for s in (baseline, candidate)
    )
    alias = _alias_to_move(old, new, log, store) if promote else None
    # Aliases are resolved here, once: all that follows speaks of versions.
    version = registry.version_side(registry.resolve(new, store)) if new else None
    if version and version.source:
        candidate = version.source
    champion = None
    if old and old.alias:
        aliases = registry.aliases(old.name, store)
        champion = aliases.get(old.alias)
        if version and (version.model_name, version.model_version) == (old.name, champion):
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
            return Decision(_first(candidate, old, job, store), store, log is not False, alias)
        baseline = str(ModelRef(old.name, champion))

    sides = tell_apart(*read_sides({"baseline": baseline, "candidate": candidate}, job, store))
    judged = Verdict(**vars(judge_sides(*sides, job)))
    tried = _candidates_tried(judged, store)
    message = f"{tried} different candidates have now been judged against {judged.baseline.name}."
    verdict = replace(
        judged,
        gate=apply(job.policy, judged, tried),
        findings=judged.findings + (finding("candidates-tried", message),) * (tried > 1),
        command=job.command("gate", [side.side.source for side in sides]),
    )
    return Decision(verdict, store, verdict.in_mlflow if log is None else log, alias, champion)


def _alias_to_move(old: ModelRef | None, new: ModelRef | None, log: bool | None, store: Store) -> Alias:
    if not (old and old.alias and new and new.name == old.name):
        raise InputError(
            "--promote needs an alias and a version of one model: models:/NAME@ALIAS models:/NAME/VERSION."
        )
    if log is False:
        raise InputError("A promotion must have its verdict stored. Leave out --no-log.")
    alias = Alias(old.name, old.alias, store)
    alias.settle()
    return alias


def _already(side: Side, old: ModelRef, job: Job) -> Admission:
    passed = Gate(True, "passed", (Check("already the champion", None, "passed"),), job.policy, 0)
    return Admission(1, f"{side.name} already is {old.name}@{old.alias}; nothing changed.", side, passed)


def _first(candidate: Source, old: ModelRef, job: Job, store: Store) -> Admission:
    (evidence,) = read_sides({"candidate": candidate}, job, store)
    floors = apply_floors(job.policy, judge_sides(evidence, evidence, job))
    summary = f"There is no {old.name}@{old.alias} yet, so only floors and ceilings apply to {evidence.name}."
    return Admission(1, summary, evidence.side, floors)


def _candidates_tried(verdict: Verdict, store: Store) -> int:
    if not (verdict.baseline.experiment_id or verdict.baseline.model_name):
        return 1
    baseline = identifier(verdict.baseline)
    earlier = [run.data.tags for run in Runs(store).search(f"tags.`{names.BASELINE_TAG}` {like(baseline)}")]
    tried = {tags.get(names.CANDIDATE_TAG) for tags in earlier if tags[names.BASELINE_TAG] == baseline}
    return len(tried | {identifier(verdict.candidate)})

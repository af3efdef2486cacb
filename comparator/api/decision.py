"""Carry out a gate's decision: store its result and, after a pass, move the alias."""

from contextlib import suppress
from dataclasses import dataclass

from comparator import names
from comparator.errors import LacksEvidence
from comparator.publish.move_tags import with_promotion
from comparator.publish.promotion import Alias
from comparator.publish.result_run import ResultRun, log_result, mark_result, revise_result
from comparator.publish.trail import leave_trail
from comparator.results.gate import Admission
from comparator.results.verdict import Verdict
from comparator.store import Store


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

"""Read an alias's moves from the ledger, and what each changed from its verdict."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain

from comparator.decide.drift import changes_of, drifts, standing
from comparator.errors import InputError
from comparator.publish.ledger import Ledger, Move
from comparator.publish.result_run import read_result
from comparator.results.history import Drift, History, Step
from comparator.results.verdict import Verdict
from comparator.store import WORKERS, Store
from comparator.store.registry import aliases
from comparator.text import listing


def history_of(model: str, alias: str, store: Store) -> History:
    known = aliases(model, store)
    steps = _steps(Ledger(model, alias, store))
    if not steps and alias not in known:
        raise InputError(f"Model '{model}' has no alias '{alias}', and no gate has moved one. Use: {listing(known)}.")
    with ThreadPoolExecutor(WORKERS if store.host.is_remote else 1) as pool:
        steps = list(pool.map(partial(_with_its_verdict, store), steps))
    return History(model, alias, known.get(alias), tuple(steps), drifts(standing(steps, known.get(alias))))


def drifts_with(verdict: Verdict, ledger: Ledger) -> tuple[Drift, ...]:
    """As they would stand once the verdict's candidate is promoted."""
    before, after = verdict.baseline.model_version, verdict.candidate.model_version
    earlier = (_with_its_verdict(ledger.store, step) for step in standing(_steps(ledger), before))
    return drifts(chain([Step("promotion", None, before, after, None, changes_of(verdict))], earlier))


def _steps(ledger: Ledger) -> list[Step]:
    return [_step(entry.move) for entry in ledger.read().entries if entry.end == "done"]


def _step(move: Move) -> Step:
    return Step(move.kind, _in_words(move.time), move.before, move.after, move.verdict, {})


def _in_words(milliseconds: int | None) -> str | None:
    return None if milliseconds is None else datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()


def _with_its_verdict(store: Store, step: Step) -> Step:
    run = store.get_run(step.verdict) if step.verdict else None
    if run is None:
        return step
    step = replace(step, time=step.time or _in_words(run.info.end_time))  # a record of version 1 has no time
    try:
        stored = read_result(run, store)
    except InputError:
        return step
    return replace(step, changes=changes_of(stored)) if isinstance(stored, Verdict) else step

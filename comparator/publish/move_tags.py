"""What a move of an alias leaves on its verdict's run and on the model's versions."""

from dataclasses import replace
from typing import Literal, TypeVar

from comparator import names
from comparator.publish.ledger import Move
from comparator.publish.result_run import mark_result, read_result, revise_result
from comparator.results.gate import Admission, Check, Gate
from comparator.results.verdict import Verdict
from comparator.store import Store

Gated = TypeVar("Gated", bound=Verdict | Admission)
State = Literal["not promoted", "pending", "promoted"]


def with_promotion(result: Gated, obstacle: str | None) -> Gated:
    """A gate that was asked to promote has passed only if nothing stood in the way of that."""
    assert result.gate
    checks = [check for check in result.gate.rules if check.judges != "promotion"]
    if obstacle:
        checks.insert(0, Check("the alias is moved", None, "undecided", remedy=obstacle, judges="promotion"))
    return replace(result, gate=Gate.of(checks, result.gate.policy, result.gate.candidates_judged, result.gate.skipped))


def mark_run(move: Move, state: State, store: Store, *, revise: bool = False) -> None:
    """With `revise`, the stored result is made to agree too."""
    if move.verdict is None:
        return
    store.log(move.verdict, tags={names.PROMOTION_TAG: state})
    stored = read_result(store.client.get_run(move.verdict), store) if revise else None
    if isinstance(stored, Verdict | Admission):
        obstacle = None if state == "promoted" else "Not promoted: the gate was interrupted. Run it again."
        if (revised := with_promotion(stored, obstacle)) != stored:
            revise_result(revised, move.verdict, store)
        else:
            mark_result(stored, move.verdict, store)


def mark_versions(move: Move, model: str, store: Store, *, undone: bool = False) -> None:
    """Each tag is set for its alias, and once more without, for the version's latest move under any alias."""
    facts: dict[str, str | None]
    if move.kind == "promotion":
        version, facts = move.after, {"verdict": move.verdict, "replaced": move.before or "none"}
    else:
        version, facts = move.before, {"rolled_back_to": move.after or "none"}
        present = store.registry.get_model_version(model, version).tags
        for fact in ("verdict", "replaced"):  # so that the tags without an alias all speak of this one
            own = present.get(store.registry_host.version_tag(names.version_tag(fact, move.alias)))
            facts |= {fact: own} if own else {}
    _set_tags(model, version, move.alias, dict.fromkeys(facts) if undone else facts, store)
    if not undone:
        _set_tags(model, move.after, move.alias, {"rolled_back_to": None}, store)


def _set_tags(model: str, version: str | None, alias: str, facts: dict[str, str | None], store: Store) -> None:
    if version is None:
        return
    registry = store.registry
    present = registry.get_model_version(model, version).tags if None in facts.values() else {}
    for fact, value in facts.items():
        for key in map(store.registry_host.version_tag, (names.version_tag(fact, alias), names.version_tag(fact))):
            if value:
                registry.set_model_version_tag(model, version, key, value)
            elif key in present:
                registry.delete_model_version_tag(model, version, key)

"""Bring a stored document up to the current version, a step at a time. Nothing that it holds is lost."""

import re
from collections.abc import Callable
from typing import Any

Stored = dict[str, Any]


def upgraded(stored: Stored) -> Stored:
    while step := _STEPS.get(stored["schema_version"]):
        stored = step(stored)
    return stored


def _from_version_1(stored: Stored) -> Stored:
    """Version 1 named neither its kind nor its task, and knew no weights."""
    kind = "ranking" if "runs" in stored else "verdict" if "metrics" in stored else "admission"
    added: Stored = {"kind": kind, "schema_version": 2}
    if kind != "admission":
        added |= {"task": None, "guesses": [], "design": stored["design"] | {"weighted": False}}
    if kind == "verdict":
        added |= {"confusions": [], "curves": None, "residuals": None}
    if gate := stored.get("gate"):
        added["gate"] = gate | {"rules": [check | _kind_in_version_1(check) for check in gate["rules"]]}
    return stored | added


def _kind_in_version_1(check: Stored) -> Stored:
    """Only its wording told what kind of rule it was."""
    if check["estimate"] is None:
        return {}
    wording = check["rule"].removeprefix(check["metric"])
    if re.match(r" at (least|most) ", wording):
        return {"judges": "level"}
    requires = next(
        (name for name in ("better", "not_worse") if wording.startswith(f" {name.replace('_', ' ')}")), None
    )
    return {"judges": "change", "requires": requires, "slice": wording.partition(" where ")[2] or None}


_STEPS: dict[int, Callable[[Stored], Stored]] = {1: _from_version_1}

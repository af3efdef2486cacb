"""A run's parameters and tags, as the columns that --where and --across name."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.options import Options
from comparator.secrecy import loggable_value
from comparator.sources.fold_names import squash
from comparator.sources.selection import matching
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run


def fact_of(run: Run, name: str) -> str | None:
    """`params.` or `tags.` may come before the name, as in a filter."""
    kind, _, key = name.partition(".")
    facts = {"params": run.data.params, "tags": run.data.tags}.get(kind)
    facts, key = (facts, key.strip("`")) if facts is not None else (run.data.tags | run.data.params, name)
    own = key if key in facts else next((other for other in facts if squash(other) == squash(key)), None)
    return None if own is None else str(facts[own]).strip()


def by_fact(members: list[Run], name: str) -> dict[str, list[Run]]:
    """Runs that lack it are in no group."""
    groups: dict[str, list[Run]] = {}
    for run in members:
        if value := fact_of(run, name):
            groups.setdefault(value, []).append(run)
    return groups


def runs_where(members: list[Run], options: Options) -> tuple[list[Run], Options]:
    """The runs that --where keeps, and the options with what is left for their tables.

    One competitor in a ranking has only one of the values.
    """
    left = {}
    for name, wanted in options.where.items():
        groups = by_fact(members, name)
        missing = [value for value in wanted if not matching(value, groups)]
        if not groups:
            left[name] = wanted
        elif missing and (len(groups) > 1 or len(missing) == len(wanted) or not options.for_a_ranking):
            shown = [loggable_value(name, value) for value in sorted(groups)]
            advice = f"Choose one, as {Reading('where', f'{name}={shown[0]}')}."
            raise InputError(f"No run has {name} = {missing[0]}. It is {listing(shown)}. {advice}")
        else:
            kept = dict.fromkeys(own for value in wanted for own in matching(value, groups))
            members = [run for value in kept for run in groups[value]]
    return members, options if left == options.where else replace(options, where=left)

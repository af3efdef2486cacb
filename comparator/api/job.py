"""The options as a caller gave them, merged with the policy and read."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from comparator.decide.judged import Judged
from comparator.errors import InputError
from comparator.evidence.pairing import pair
from comparator.evidence.side import Evidence
from comparator.metrics.names import is_metric
from comparator.options import FLAGS, ROLES, Options, Role
from comparator.policy import Policy
from comparator.progress import progress
from comparator.sources.functions import own_metric
from comparator.sources.resolve import Resolver, Source
from comparator.sources.sides import read_sides, with_trials
from comparator.sources.tables import column_words, key_columns
from comparator.store import Store
from comparator.store.runs import Runs
from comparator.text import items, listing

COLUMN_ROLES = (*column_words.ROLES, "fold", "repeat", "seed", "time", "cutoff", *key_columns.ROLES)


@dataclass(frozen=True)
class Job:
    options: Options
    given: Mapping[str, Any]  # by the caller, and not by the policy
    store: Store

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Job":
        given = {name: value for name, value in given.items() if value is not None}
        store, policy = Store(given.pop("tracking_uri", None)), _policy(given.get("policy"))
        in_policy = {each.name: getattr(policy, each.name) for each in fields(policy) if each.name in FLAGS}
        chosen = in_policy | {name: value for name, value in given.items() if name != "policy"}
        for name in ("at_least", "at_most"):  # a flag adds a bound, and never drops the policy's others
            if in_policy[name] and isinstance(given.get(name), Mapping):
                chosen[name] = {**in_policy[name], **given[name]}
        chosen["accept"] = list(dict.fromkeys([*(policy.accept or ()), *items(given.get("accept", ()))]))
        if chosen["metrics"] is not None:
            chosen["metrics"] = [(isinstance(m, str) and own_metric(m)) or m for m in items(chosen["metrics"])]
        functions = {rule.metric: own for rule in policy.rules if (own := own_metric(rule.metric))}
        options = Options.of(
            chosen, policy=policy, functions=functions, progress=lambda steps, text: progress(steps, text, len(steps))
        )
        _check_roles(options)
        return Job(options, given, store)

    def resolver(self) -> Resolver:
        return Resolver(Runs(self.store), self.options)

    def judged(self, sources: Mapping[Role, Source], *, for_a_gate: bool = False) -> Judged:
        """Within the store's session, since trying another reading may read the sources again."""
        resolver = self.resolver().with_holdout(list(sources.values()))

        def read(options: Options) -> list[Evidence]:
            sides = read_sides(sources, replace(resolver, options=options, loaded={}))
            return with_trials(sides, resolver) if for_a_gate else sides

        return Judged(pair(read(self.options), self.options), self.options, read)

    def command(self, verb: str, sources: Sequence[str | None]) -> str | None:
        """The command that repeats the job. It leaves out the tracking URI, which may hold a password."""
        in_python = any(not isinstance(metric, str) for metric in items(self.given.get("metrics", ())))
        if None in sources or in_python or isinstance(self.given.get("policy"), Mapping):
            return None
        parts = [f"./{source}" if source.startswith("-") else source for source in filter(None, sources)]
        return shlex.join(["comparator", verb, *parts, *self._flags()])

    def _flags(self) -> Iterator[str]:
        for name, flag in FLAGS.items():
            if self.given.get(name) is True and isinstance(getattr(self.options, name), bool):
                yield f"--{flag}"
            elif name in self.given and not isinstance(getattr(self.options, name), bool):
                for value in self._values(name):
                    yield from (f"--{flag}", value)
        if "policy" in self.given:
            yield from ("--policy", os.fspath(self.given["policy"]))

    def _values(self, name: str) -> list[str]:
        """One for each time that the flag is written."""
        read = getattr(self.options, name)
        if name == "metrics":
            return items(self.given[name])
        if name == "labels":
            return [",".join(map(str, read))]
        if name == "thresholds":
            return [f"{side}={','.join(map(str, cuts))}".removeprefix("both=") for side, cuts in read.items()]
        if isinstance(read, Mapping):
            return [
                f"{key}={value}"
                for key, held in read.items()
                for value in (held if isinstance(held, tuple) else [held])
            ]
        return list(read) if isinstance(read, tuple) else [str(read)]


def _policy(given: Any) -> Policy:
    if given is None:
        return Policy()
    from comparator.sources.policy_file import read_policy  # imports Pydantic

    if not isinstance(given, str | os.PathLike | Mapping):
        raise InputError("The option policy has the wrong type. Give a path or a dict.")
    return read_policy(given)


def _check_roles(options: Options) -> None:
    metrics = {metric.name for metric in (*options.metrics, *options.ruled)}
    for given in options.columns:
        side, _, rest = given.partition(".")
        role = rest if side in ROLES else given
        if not (role in COLUMN_ROLES or role in metrics or is_metric(role)):
            raise InputError(f"--column has no role '{role}'. Use a metric, or: {listing(COLUMN_ROLES, 20)}.")

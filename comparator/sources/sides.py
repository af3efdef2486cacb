"""Read the sides of a comparison, and tell them apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from comparator.errors import InputError
from comparator.evidence.findings import finding
from comparator.evidence.side import Evidence
from comparator.options import ROLES, Options, Role
from comparator.progress import progress
from comparator.sources.addresses import find_file
from comparator.sources.fold_names import squash
from comparator.sources.mlflow.family import tried_beside
from comparator.sources.resolve import Resolver, Source
from comparator.text import listing


def read_sides(sources: Mapping[Role, Source], resolver: Resolver) -> list[Evidence]:
    sides = [resolver.one(source, role) for role, source in progress(sources.items(), "Reading", len(sources))]
    if not resolver.options.data:
        check_columns(sides, resolver.options)
    return _told_apart(sides[0], sides[1], resolver.options) if len(sides) == 2 else sides


def with_trials(sides: list[Evidence], resolver: Resolver) -> list[Evidence]:
    """Say how many trials the candidate was chosen from, unless it is judged on new rows."""
    *baseline, candidate = sides
    run_id, runs = candidate.side.run_id, resolver.runs
    run = runs.store.get_run(run_id) if run_id and candidate.tried == 1 and not resolver.options.data else None
    tried = len(tried_beside(run, runs) - {side.side.run_id for side in baseline}) if run else 0
    if tried < 2:
        return sides
    message = f"{candidate.name} comes from a study that tried {tried:,} models on these same rows, which flatters it."
    return [
        *baseline,
        replace(candidate, tried=tried, findings=(*candidate.findings, finding("best-of-search", message))),
    ]


def _told_apart(baseline: Evidence, candidate: Evidence, options: Options) -> list[Evidence]:
    old, new = map(options.for_side, ROLES)
    if identity(baseline) == identity(candidate) and (old.columns, old.thresholds) == (new.columns, new.thresholds):
        raise InputError(f"Both sides are the same, {baseline.name}: it cannot be compared against itself. Give two.")
    if baseline.name != candidate.name:
        return [baseline, candidate]
    files = [find_file(side.side.source or "") if not side.side.run_id else None for side in (baseline, candidate)]
    paths = [reversed(file.path.resolve().parent.parts) for file in files if file and not file.pick]
    for folders in zip(*paths, strict=False):
        if len(set(folders)) == 2:  # such as mlp/scores.csv and resnet/scores.csv
            return [
                baseline.renamed(f"{folders[0]}/{baseline.name}"),
                candidate.renamed(f"{folders[1]}/{candidate.name}"),
            ]
    return [baseline.renamed(f"{baseline.name} (baseline)"), candidate.renamed(f"{candidate.name} (candidate)")]


def check_columns(read: Sequence[Evidence], options: Options) -> None:
    """A column that the user named and no side has is a slip, and a guess must not stand in for it."""
    found = dict.fromkeys(name for evidence in read for name in (*evidence.columns, *evidence.available))
    applied = {name for evidence in read for name in evidence.side.where}
    for name in (name for role in ROLES for name in options.for_side(role).where):
        if read and name not in applied:
            raise InputError(f"No side has a column '{name}', which --where names. Choose from: {listing(found, 40)}.")
    for role, named in options.columns.items():
        if read and not options.turned_off(role) and set(map(squash, named)).isdisjoint(map(squash, found)):
            raise InputError(f"No side has '{named[0]}', given for {role}. Choose from: {listing(found, 40)}.")


def identity(evidence: Evidence) -> object:
    """Equal for the same model, however it was named. A DataFrame is never the same as another."""
    side = evidence.side
    chosen = *side.keys.items(), *side.where.items()
    if side.run_id:
        return side.run_id, evidence.origin, chosen
    if file := find_file(side.source) if side.source else None:
        return file.path.resolve(), file.pick, chosen
    return side.source or id(evidence), chosen

"""What a run's children, or a set of siblings, are to each other: folds, seeds, or the trials of a study."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from comparator import names
from comparator.evidence.fold_scores import Fold, Label
from comparator.metrics.names import SUMMARIES, words
from comparator.sources.fold_names import label_of, role_of, split_name
from comparator.sources.mlflow.run_state import is_pruned
from comparator.sources.parameters import is_split_seed, lookup, repeat_label
from comparator.store.runs import Runs

if TYPE_CHECKING:
    from mlflow.entities import Run

# Parameters that may differ between the seeds of one recipe.
_NO_SETTING = {"seed", "random", "best", "stopped", "timestamp", "date", "dir", "output", "run", "job", "device"}


def places_of(members: list[Run]) -> list[Fold]:
    """Each run's fold, repeat and seed: from a parameter or tag, or else from its name."""
    labels: dict[tuple[str, str], dict[int, Label]] = defaultdict(dict)
    for index, run in enumerate(members):
        for name, value in (run.data.tags | run.data.params).items():
            role = "repeat" if is_split_seed(name) else role_of(name)
            if role and isinstance(label := label_of(value), int) and label >= 0:
                labels[role, name][index] = repeat_label(name, label) or label
    names = [run.info.run_name or "" for run in members]
    summaries = [bool(SUMMARIES.intersection(words(name))) for name in names]  # such as kfold5_summary
    places = [
        Fold() if odd and not all(summaries) else split_name(name)[0]
        for name, odd in zip(names, summaries, strict=True)
    ]
    for (role, _), found in sorted(labels.items()):
        if len(set(found.values())) > 1:  # one value for all is a setting, such as kfold=5
            for index, label in found.items():
                places[index] = Fold(**places[index]._asdict() | {role: label})
    return places


def seeds_of(members: list[Run]) -> dict[str, Label]:
    """Each run's seed by its ID, if they are one recipe trained with several. Otherwise nothing."""
    places = places_of(members)
    if any(place.fold is not None for place in places):
        return {}
    seeds: dict[str, Label] = {}
    for run, place in zip(members, places, strict=True):
        seed = next(map(label_of, lookup(run.data.params, "seed")), None) if place.seed is None else place.seed
        seeds |= {} if seed is None else {run.info.run_id: seed}
    settings = [
        {key: value for key, value in run.data.params.items() if _NO_SETTING.isdisjoint(words(key))}
        for run in members
        if run.info.run_id in seeds
    ]
    differ = any(own.get(key, value) != value for own in settings for key, value in settings[0].items())
    return {} if differ or len(set(seeds.values())) < 2 else seeds


def shared_parameters(members: list[Run]) -> dict[str, str]:
    return dict(set.intersection(*(set(run.data.params.items()) for run in members))) if members else {}


def parts_among(members: list[Run]) -> set[str]:
    """The IDs of those that are one model's folds or seeds. One label alone, as in ridge_fold5, is part of a name."""
    places = zip(members, places_of(members), strict=True)
    folds = {run.info.run_id: place.fold for run, place in places if place.fold is not None}
    return set(folds if len(set(folds.values())) > 1 else seeds_of(members))


def trials_of(parent: Run, runs: Runs) -> list[Run]:
    children = [run for run in runs.children(parent) if names.RESULT_TAG not in run.data.tags]
    return [] if len(children) < 2 or parts_among(children) else children


def tried_beside(run: Run, runs: Runs) -> set[str]:
    """The IDs of the trials that this run was, or could have been, chosen from. A pipeline's steps share no metric."""
    parent_id = run.data.tags.get(names.PARENT_TAG)
    parent = runs.store.get_run(parent_id) if parent_id else None
    if siblings := trials_of(parent, runs) if parent else []:
        settings = run.data.params.keys()
        alike = (
            each
            for each in siblings
            if each.data.metrics.keys() & run.data.metrics.keys()
            or is_pruned(each)
            or (settings and each.data.params.keys() == settings)
        )
        return {each.info.run_id for each in alike}
    trials = [each for each in trials_of(run, runs) if each.data.params and (each.data.metrics or is_pruned(each))]
    return {each.info.run_id for each in trials if each.data.params.keys() & trials[0].data.params.keys()}

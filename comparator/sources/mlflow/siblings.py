"""Several runs that are one model: its folds, its seeds, or its results on many data sets."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout_scores import read_layout
from comparator.sources.mlflow.facts import by_fact, runs_where
from comparator.sources.mlflow.family import parts_among
from comparator.sources.mlflow.latest import runs_as_folds
from comparator.sources.mlflow.reader import in_run, read_run, read_seeds
from comparator.sources.parameters import with_parameters
from comparator.sources.selection import check_are_data_sets, read_data_sets
from comparator.sources.study_names import names_data_sets
from comparator.store.runs import Runs, name_of
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run


def read_search(condition: str, side: Side, runs: Runs, options: Options) -> Evidence:
    return read_siblings(runs.search(condition), side, runs, options)


def read_siblings(found: list[Run], side: Side, runs: Runs, options: Options) -> Evidence:
    members, rest = runs_where(found, options)
    side = replace(side, experiment_id=side.experiment_id or next((run.info.experiment_id for run in members), None))
    if rest.across and (by_set := by_fact(members, rest.across)):
        check_are_data_sets(rest.across)
        readers = {name: partial(_read_one_set, own, side, runs, rest) for name, own in sorted(by_set.items())}
        evidence = read_data_sets(rest.across, readers, side, rest)
    else:
        evidence = _read_together(members, side, runs, rest)
        if rest.across and not evidence.data_sets:
            raise InputError(f"No run of {side.name} has a parameter or tag '{rest.across}'. {_to_divide(members)}")
    facts = dict.fromkeys(key for run in members for key in (*run.data.params, *run.data.tags) if options.across)
    of_runs = {name: held for name, held in options.where.items() if name not in rest.where}
    return replace(
        evidence, side=replace(evidence.side, where=of_runs | evidence.side.where), columns=(*evidence.columns, *facts)
    )


def _read_one_set(members: list[Run], side: Side, runs: Runs, options: Options) -> Evidence:
    """Each run is known to be of this data set, so its tables need no column for that."""
    return _read_together(members, side, runs, replace(options, within_a_data_set=True))


def _read_together(members: list[Run], side: Side, runs: Runs, options: Options) -> Evidence:
    ids = {run.info.run_id for run in members}
    eldest = [run for run in members if run.data.tags.get(names.PARENT_TAG) not in ids]
    finished = [run for run in eldest if run.info.status == "FINISHED"] or eldest[:1]
    if len(finished) == 1 and not parts_among(eldest) and (options.choosing or len(members) == 1):
        return read_run(finished[0], in_run(side, finished[0]), None, None, runs, options)
    if not options.within_a_data_set and (advice := _mixture(members)):
        raise InputError(f"The runs of {side.name} are of several data sets. {advice}")
    if of_seeds := read_seeds(members, side, runs, options):
        return of_seeds
    layout = runs_as_folds(members, "sibling", runs)
    if not layout.keys:
        raise InputError(
            f'"{side.name}" finds no finished runs that each hold a fold or a seed (it matches: '
            f"{listing(map(name_of, members))}). Check it in the UI; each run needs a fold or seed tag or "
            "parameter, and seeds the same other parameters."
        )
    if options.where:
        raise InputError(
            f"No run of {side.name} has a parameter or tag '{next(iter(options.where))}'. Leave out --where."
        )
    return with_parameters(read_layout(layout, side, options), options.design)


def _mixture(members: list[Run]) -> str | None:
    for key in dict.fromkeys(key for run in members for key in (*run.data.params, *run.data.tags)):
        if names_data_sets(key) and len(values := sorted(by_fact(members, key))) > 1:
            one, together = Reading("where", f"{key}={values[0]}"), Reading("across", key)
            ways = f"To judge one, give {one}. To judge them together, give {together}."
            return f"Their {key} is {listing(values, 5)}. {ways}"
    return None


def _to_divide(members: list[Run]) -> str:
    return _mixture(members) or "Name one that says which data set each run is of."

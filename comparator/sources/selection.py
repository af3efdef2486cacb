"""What --where and --across mean for any source, be it a table's rows or a set of runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import finding
from comparator.evidence.scale import class_of
from comparator.evidence.side import DataSets, Evidence, Side
from comparator.options import Options
from comparator.sources.fold_names import role_of
from comparator.text import counted

MAX_DATA_SETS = 5000


def matching(wanted: str, values: Iterable[str]) -> list[str]:
    """The value as it is written or, failing that, in another letter case or as the same number."""
    if wanted in (listed := list(values)):
        return [wanted]
    return [value for value in listed if _plain(value) == _plain(wanted)]


def _plain(value: str) -> str:
    return str(class_of(value)).casefold()


def check_are_data_sets(column: str, *, is_fold: bool = False) -> None:
    if is_fold or role_of(column):
        raise InputError(f"Each {column} uses the same data, so they are not data sets. Leave out --across.")


def read_data_sets(
    column: str, readers: Mapping[str, Callable[[], Evidence]], side: Side, options: Options, notes: Sequence[str] = ()
) -> Evidence:
    """One set that cannot be read does not stop the others. The verdict allows for it."""
    if len(readers) > MAX_DATA_SETS:
        raise InputError(
            f"{column} has {len(readers):,} values, and the limit is {MAX_DATA_SETS:,} data sets. "
            "Check that column, or leave out --across."
        )
    names, read, failures = list(readers), {}, dict[str, InputError]()
    for name in (names[number] for number in options.progress(range(len(names)), "Reading data sets")):
        try:
            read[name] = readers[name]()
        except LacksEvidence:
            raise
        except InputError as error:
            failures[name] = error
    if not read:
        raise next(iter(failures.values()), InputError(f"{side.name} has no {column}. Leave out --across."))
    first = next(iter(read.values()))
    return Evidence(
        side=replace(
            side, layout=f"{counted(len(read), 'data set')}, by {column}", keys=first.side.keys, where=first.side.where
        ),
        data_sets=DataSets(column, read, {name: str(error) for name, error in failures.items()}),
        available=first.available,
        columns=first.columns,
        passed_over=(*notes, *first.passed_over),
        findings=tuple(finding("passed-over", f"{side.name}: {note}") for note in notes),
    )

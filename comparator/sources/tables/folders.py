"""One table from a folder, or a pattern, that has a file for each fold, seed or data set."""

import glob
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from shlex import quote

import pandas as pd

from comparator.errors import InputError
from comparator.evidence.fold_scores import Fold, from_zero
from comparator.metrics.names import TRAINING, words
from comparator.sources.fold_names import split_name, squash
from comparator.sources.study_names import names_a_stage
from comparator.sources.tables.column_words import is_prediction_column
from comparator.sources.tables.files import check_size, header_test, read_file, read_samples
from comparator.sources.tables.harnesses import SAMPLES_FILE
from comparator.sources.tables.reading import SUFFIXES
from comparator.sources.tables.table import Table, check_shape
from comparator.text import listing

FILE_COLUMN = "file"  # for --across, where each file is a data set
MAX_FILES = 20_000
_RESULTS = {"metrics", "scores", "results", "result"}

Read = Callable[[PurePath], Table]


def read_file_or_folder(
    path: Path, name: str, named: Iterable[str] = (), across: str | None = None, *, as_typed: bool = False
) -> Table:
    """`named` are columns that the user mentioned. `as_typed` keeps the spaces and commas within cells."""
    known = header_test(named)
    if path.exists() and not path.is_dir():
        return read_file(path, name, known, as_typed)
    root, files = _files(path)
    if len(files) > MAX_FILES:
        raise InputError(f"{name} has {len(files):,} files; the limit is {MAX_FILES:,}. Join them into one table.")
    if tasks := [(found[1], root / file) for file in files if (found := SAMPLES_FILE.fullmatch(str(file)))]:
        return read_samples(tasks, name)

    def read(file: PurePath) -> Table:
        return read_file(root / file, f"{name if path.is_dir() else root}/{file}", known, as_typed)

    if across and squash(across) == FILE_COLUMN:
        same_name = len({file.name for file in files}) == 1
        labels = {file: {FILE_COLUMN: str(file.parent if same_name else file.with_suffix(""))} for file in files}
        return _joined(root, labels, read, name, alike=False)
    if not (places := _places(files, name)):
        return read(_the_only(files, name))
    labels = {
        file: {role: str(n) for role, n in own._asdict().items() if n is not None} for file, own in places.items()
    }
    table = _joined(root, labels, read, name, alike=True)
    if not any(map(_says_its_place, places)) and _has_a_seed_each(table, len(places)):
        table = replace(table, columns={"seed" if key == "fold" else key: own for key, own in table.columns.items()})
    others = [file for file in files if file not in places]
    left_out = [f"{listing(others, 5)} is not a held-out fold, by its name, and is left out."] if others else []
    return replace(table, dropped=(*left_out, *table.dropped))


def _has_a_seed_each(table: Table, files: int) -> bool:
    """Then the bare numbers of the files are seeds, and not folds."""
    return any(words(name)[-1:] == ("seed",) and len(table.rows_by(name)) == files for name in table.columns)


def _files(path: Path) -> tuple[Path, list[PurePath]]:
    """A folder, and the tables that are in it or one folder down."""
    if path.is_dir():
        root, found = path, [*path.glob("*"), *path.glob("*/*")]
    else:
        root = next(parent for parent in path.parents if "*" not in str(parent))
        found = list(map(Path, glob.glob(str(path))))
    inside = (file.relative_to(root) for file in found if file.suffix.lower() in SUFFIXES)
    return root, sorted(file for file in inside if not any(part[0] in ".~" for part in file.parts))


def _places(files: list[PurePath], name: str) -> dict[PurePath, Fold]:
    """The files that are folds or seeds: all of one pattern."""
    placed = {file: place for file in files if (place := _place(file))}
    patterns: dict[str, list[PurePath]] = {}
    for file in placed:
        patterns.setdefault(re.sub(r"\d+", "*", str(file)), []).append(file)
    said = [pattern for pattern, own in patterns.items() if _says_its_place(own[0])]
    chosen = said or [pattern for pattern, own in patterns.items() if len(own) > 1]
    for telling in (lambda text: TRAINING.isdisjoint(words(text)), is_prediction_column, _is_a_result):
        chosen = [pattern for pattern in chosen if telling(PurePath(pattern).stem)] or chosen
    if len(chosen) > 1:
        sources = listing(quote(f"{name}/{pattern}") for pattern in chosen)
        raise InputError(f"The folder {name} has several files for one fold. Give one of: {sources}.")
    places = {file: placed[file] for pattern in chosen for file in patterns[pattern]}
    if len(set(places.values())) < len(places):
        raise InputError(f"The folder {name} has several files for one fold: {listing(places)}. Keep one.")
    numbers = sorted(place.fold for place in places.values() if isinstance(place.fold, int))
    if not said and from_zero(numbers) != tuple(range(len(numbers))) and max(numbers) > 2 * len(numbers):
        return {file: Fold(seed=place.fold) for file, place in places.items()}  # such as 13, 42 and 123
    return places


def _is_a_result(name: str) -> bool:
    return not _RESULTS.isdisjoint(words(name))


def _says_its_place(file: PurePath) -> bool:
    place = split_name(str(file.with_suffix("")))[0]
    return place.fold is not None or place.seed is not None


def _place(file: PurePath) -> Fold | None:
    """As its name says; or the bare number of its folder, or at the end of a name such as `preds_3`."""
    if _says_its_place(file):
        return split_name(str(file.with_suffix("")))[0]
    if re.fullmatch(r"[0-9]{1,6}", file.parent.name):
        return Fold(int(file.parent.name))
    found = re.fullmatch(r"(.*?)[_\- ]?([0-9]{1,6})", file.stem)
    is_result = found and (not found[1] or is_prediction_column(found[1]) or _is_a_result(found[1]))
    return Fold(int(found[2])) if found and is_result and not any(map(names_a_stage, words(found[1]))) else None


def _the_only(files: list[PurePath], name: str) -> PurePath:
    if len(files) == 1:
        return files[0]
    if not files:
        raise InputError(f"The folder {name} has no per-fold files. Name them as fold_0.csv, or give one file.")
    raise InputError(
        f"The folder {name} has no per-fold files, such as fold_0.csv. Give one of: "
        f"{listing(quote(f'{name}/{file}') for file in files)}. "
        f"If each file is a data set, give --across {FILE_COLUMN}."
    )


def _joined(root: Path, labels: dict[PurePath, dict[str, str]], read: Read, name: str, *, alike: bool) -> Table:
    """`labels` are the columns that each file's name adds."""
    check_size((root / file for file in labels), name)
    frames, dropped, rows = [], list[str](), 0
    for file, own in labels.items():
        table = read(file)
        check_shape(name, rows := rows + len(table), len(table.columns))
        frames.append(pd.DataFrame(table.columns).assign(**{k: v for k, v in own.items() if not table.spelt(k)}))
        dropped += table.dropped
        if alike and set(frames[-1]) != set(frames[0]):
            raise InputError(f"{next(iter(labels))} and {file} in {name} have different columns. Save them alike.")
    if not frames:
        raise InputError(f"The folder {name} has no tables. Check the path.")
    return replace(Table.of(pd.concat(frames, ignore_index=True), name), dropped=tuple(dict.fromkeys(dropped)))

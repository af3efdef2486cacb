"""Find the columns that say what a row is of: its model, metric, fold, seed or split."""

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.metrics.names import TRAINING, VALIDATION, words
from comparator.options import Options
from comparator.sources.fold_names import label_of, role_of, squash
from comparator.sources.tables.table import Table
from comparator.text import listing

# The usual names for each role, the likeliest first, without case or separators.
ROLES = {
    "model": "wflowid model modelname method algorithm estimator runname variant sheet modelid methodname "
    "algorithmname framework classifier classifiername regressor learner learnerid clf algo config",
    "metric": "metric metricname measure",
    "value": "value metricvalue score result",
    "split": "split set subset phase stage dataset partition dset datasplit traintest testtrain",
}
_PARTS = TRAINING | VALIDATION


def is_known(name: str) -> bool:
    return bool(role_of(name)) or any(squash(name) in usual.split() for usual in ROLES.values())


def given_column(table: Table, role: str, options: Options) -> str | None:
    """The column that the user, or else the table's shape, gives this role."""
    if options.turned_off(role) or not (role in options.columns or role in table.known.roles):
        return None
    found = list(dict.fromkeys(filter(None, map(table.spelt, options.columns.get(role, ())))))
    if not found and (own := table.known.roles.get(role)) in table.columns:
        return None if any(own in held for held in options.columns.values()) else own
    if len(found) > 1:
        raise InputError(
            f"{table.name} has both {found[0]} and {found[1]}, which are given for {role}. Say which is whose, "
            f"as --column baseline.{role}={found[0]} --column candidate.{role}={found[1]}."
        )
    return next(iter(found), None)


def find_column(table: Table, role: str, options: Options) -> str | None:
    """The column that the user named for this role, or else the one with a usual name."""
    if options.turned_off(role):
        return None
    if given := given_column(table, role, options):
        return given
    if role in ROLES:
        return next(iter(usual_columns(table, role, options)), None)
    found = [name for name in table.columns if role_of(name) == role and squash(name) not in _taken(table, options)]
    if len(found) > 1 and role not in found:
        choices = " or ".join(str(Reading("column", f"{role}={name}")) for name in found)
        raise InputError(f"In {table.name}, the {role} could be any of {listing(found)}. Choose with {choices}.")
    return role if role in found else next(iter(found), None)


def usual_columns(table: Table, role: str, options: Options) -> list[str]:
    present = [table.by_squashed_name[name] for name in ROLES[role].split() if name in table.by_squashed_name]
    return [name for name in present if squash(name) not in _taken(table, options)]


def _taken(table: Table, options: Options) -> set[str]:
    held = (*options.columns.values(), options.all_slices, table.known.roles.values(), [options.across or ""])
    return {squash(name) for given in held for name in given}


def model_column(table: Table, options: Options) -> str | None:
    """Of several that are named so, the first that tells any rows apart."""
    if (given := given_column(table, "model", options)) or options.turned_off("model"):
        return given
    named = usual_columns(table, "model", options)
    return next((name for name in named if len(named) == 1 or len(table.rows_by(name)) > 1), next(iter(named), None))


def fold_column(table: Table, options: Options) -> str | None:
    if (fold := find_column(table, "fold", options)) or options.turned_off("fold"):
        return fold
    found = filter(None, map(table.spelt, ("split", "split_id", "split_idx", "cv")))
    return next((name for name in found if _is_numbered(table, name)), None)


def split_column(table: Table, options: Options) -> str | None:
    """The column that tells training rows from others, or that numbers splits."""
    if (given := given_column(table, "split", options)) or options.turned_off("split"):
        return given
    chosen = set(map(table.spelt, options.choosing))
    for name in filter(None, map(table.spelt, ROLES["split"].split())):
        first = set(words(str(table.columns[name].iloc[0])))
        if name not in chosen and (first & _PARTS or (squash(name) == "split" and _is_numbered(table, name))):
            return name
    return next((name for name in table.columns if name not in chosen and _holds_parts(table, name)), None)


def _holds_parts(table: Table, name: str) -> bool:
    """Whether it says train in some rows, and test or the like in all the others."""
    if table.columns[name].dtype.kind not in "OU" or str(table.columns[name].iloc[0])[:20].lower() not in _PARTS:
        return False
    parts = {part.lower() for part in table.rows_by(name)}
    return parts <= _PARTS and not (parts.isdisjoint(TRAINING) or parts.isdisjoint(VALIDATION))


def _is_numbered(table: Table, name: str) -> bool:
    return isinstance(label_of(table.columns[name].iloc[0]), int)

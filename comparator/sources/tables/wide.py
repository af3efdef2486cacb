"""Tables of predictions with a column for each model, as backtests are saved."""

from comparator.metrics.directions import usual_direction
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.tables.roles import PREDICTED, guessed_role, plainly_the_truth
from comparator.sources.tables.table import Table

# The bounds of a forecast, how far ahead it is, and the parts of its date.
_NO_MODELS = {"lo", "hi", "lower", "upper", "h", "horizon", "step", "year", "quarter", "month", "week", "day"}


def has_truth(table: Table, options: Options) -> bool:
    return bool(table.given("y_true", options)) or any(map(plainly_the_truth, table.columns))


def names_a_column(table: Table, pick: str | None, options: Options) -> bool:
    """Whether a model's whole column is picked, whose name then says nothing of what it holds."""
    could_be = pick is not None and not options.turned_off("y_true") and table.find("model", options) is None
    return could_be and table.spelt(pick or "") is not None


def holds_forecasts(table: Table, pick: str | None, options: Options) -> bool:
    """Beside a time, it holds forecasts even if the truth is not found. Were they scores, the highest would win."""
    if pick is None:
        return len(model_columns(table, options)) > 1
    if not names_a_column(table, pick, options):
        return False
    from comparator.sources.tables.timing import Timing  # imports pandas

    return Timing.of(table, Options(columns={} if options.turned_off("time") else options.columns)).time is not None


def model_columns(table: Table, options: Options) -> list[str]:
    """The numbers beside a time and a truth, where no one column is the prediction."""
    if not has_truth(table, options) or table.find("model", options):
        return []
    if any(table.given(role, options) or table.spelt(role) for role in PREDICTED):
        return []
    from comparator.sources.tables.time_columns import is_numeric  # imports pandas
    from comparator.sources.tables.timing import Timing

    timing = Timing.of(table, options)
    if timing.time is None and not options.turned_off("time"):
        return []
    roles = [table.fold_column(options), *timing.columns, *(table.find(role, options) for role in ("repeat", "seed"))]
    roles += [
        table.spelt(name)
        for held in (*options.columns.values(), options.all_slices, ["sample_weight"])
        for name in held
    ]
    free = [name for name in table.columns if name not in roles and _NO_MODELS.isdisjoint(words(name))]
    free = [name for name in free if is_numeric(table.columns[name]) and not plainly_the_truth(name)]
    if any(guessed_role(name) in PREDICTED or words(name) == ("score",) for name in free):
        return []
    named = [name for name in free if guessed_role(name) == "unsure"]
    return named or [name for name in free if guessed_role(name) is None and usual_direction(name) is None]

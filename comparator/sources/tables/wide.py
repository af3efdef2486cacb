"""Tables of predictions with a column for each model, as backtests are saved."""

from comparator.metrics.directions import usual_direction
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.tables.roles import PREDICTED, guessed_role, plainly_the_truth
from comparator.sources.tables.table import Table

_BOUNDS = {"lo", "hi", "lower", "upper"}  # of a forecast's interval


def model_columns(table: Table, options: Options) -> list[str]:
    """The numbers beside a time and a truth, where no one column is the prediction."""
    truth = table.given("y_true", options) or next(filter(plainly_the_truth, table.columns), None)
    says_which = any(table.given(role, options) or table.spelt(role) for role in PREDICTED)
    if truth is None or says_which or table.find("model", options):
        return []
    from comparator.sources.tables.timing import Timing, is_numeric  # imports pandas

    timing = Timing.of(table, options)
    if timing.time is None and not options.turned_off("time"):
        return []
    roles = [truth, table.fold_column(options), *timing.columns, *(table.find(r, options) for r in ("repeat", "seed"))]
    roles += [table.spelt(name) for held in (*options.columns.values(), options.all_slices) for name in held]
    free = [name for name in table.columns if name not in roles and is_numeric(table.columns[name])]
    if any(usual_direction(name) is not None or guessed_role(name) in PREDICTED for name in free):
        return []
    free = [name for name in free if _BOUNDS.isdisjoint(words(name))]
    named = [name for name in free if guessed_role(name) == "unsure"]
    return named or [name for name in free if guessed_role(name) is None and name != table.spelt("sample_weight")]

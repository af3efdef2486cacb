"""Whether a table holds a score for each example, and which of its columns is which."""

from __future__ import annotations

from itertools import product
from typing import Any

from comparator.metrics.directions import is_cost, usual_direction
from comparator.metrics.names import built_in, is_metric, words
from comparator.options import Options
from comparator.sources.fold_names import says_fold, squash
from comparator.sources.tables.column_words import guessed_role
from comparator.sources.tables.declared import DECLARED
from comparator.sources.tables.key_columns import find_column, fold_column, given_column, model_column
from comparator.sources.tables.likeness import could_predict
from comparator.sources.tables.picking import each_model
from comparator.sources.tables.roles import holds_predictions
from comparator.sources.tables.score_values import holds_lists
from comparator.sources.tables.table import Table

_ID_WORDS = {"id", "ids", "uid", "uuid", "idx", "index", "qid"}
_EXAMPLES = {"question", "example", "sample", "item", "prompt", "problem", "instance", "query", "input", "case", "row"}
_EXAMPLES |= {"instruction"}
_OF_THE_RUN = {"run", "model", "trial", "experiment", "dataset", "fold", "split", "seed", "repeat", "job", "version"}
_OF_THE_ANSWER = {"trace", "request", "response", "answer", "completion", "generation", "span"}
_GROUPS = {"group", "session", "conversation", "dialog", "dialogue", "thread", "document", "doc", "source", "passage"}
_GROUPS |= {"context", "article", "patient", "user", "customer", "participant", "speaker", "cluster"}
_GROUPS |= {"question", "prompt", "input", "query", "problem", "title", "repo", "repository"}  # where they recur
_ANSWERS = {"repeat", "repetition", "rep", "attempt", "trial", "sample", "run", "rollout", "generation", "try"}
_MOST_SEEDS = 100
_ONLY_OF_MANY_ROWS = {"kappa", "kappa_linear", "kappa_unweighted", "auc", "mcc", "r2", "pearson", "spearman", "rmse"}


def holds_examples(table: Table, options: Options) -> bool:
    if DECLARED in table.metadata:
        return True
    if table.metadata or table.known.maker or fold_column(table, options) or table.has_a_column_a_fold:
        return False
    if any(says_fold(name) and holds_lists(column) for name, column in table.columns.items()):
        return False
    if any(given_column(table, role, options) for role in ("y_true", "y_pred", "y_score", "proba")):
        return False
    known = [metric.standard_name for name in table.columns if (metric := built_in(name))]
    if not id_columns(table, options) or _ONLY_OF_MANY_ROWS.intersection(known):
        return False
    seed = find_column(table, "seed", options)
    if seed and known:
        seeds, models = table.columns[seed], max(len(each_model(table, options)), 1)
        if len(seeds) <= min(seeds.nunique(), _MOST_SEEDS) * models:
            return False  # a row a seed
    return not holds_predictions(table, options) or _scores_come_first(table, options)


def _scores_come_first(table: Table, options: Options) -> bool:
    """Beside what looks like a truth or a prediction. Where both are labels or numbers, they say more."""
    roles = {name: guessed_role(name) for name in table.columns}
    scores = [name for name, role in roles.items() if role is None and usual_direction(name) and not is_cost(name)]
    if any(roles.get(table.spelt(m.name) or "", "absent") is None and not is_metric(m.name) for m in options.metrics):
        return True
    truths = [table.columns[name] for name, role in roles.items() if role == "y_true"]
    predictions = [table.columns[n] for n, role in roles.items() if role in ("unsure", "y_score", "proba")]
    if truths and not predictions:  # a bare score predicts only numbers, or one of two classes
        return not _all_numbers(truths[0]) and truths[0].nunique() > 2
    if list(map(squash, scores)) == ["score"] and all(map(_all_numbers, predictions)):
        return False  # as for essays, where the score is the truth
    if not (scores and truths):
        return bool(scores)
    is_prose = any(each[:200].astype(str).str.count(r"\w \w").mean() > 2 for each in (*truths, *predictions))
    pairs = product(*([name for name, role in roles.items() if role == each] for each in ("y_true", "unsure")))
    unrelated = [not could_predict(table, truth, prediction) for truth, prediction in pairs]
    return is_prose or (bool(unrelated) and all(unrelated))


def _all_numbers(column: Any) -> bool:
    return bool(column[:200].astype(str).str.fullmatch(r"\s*[-+.\deE]+\s*").all())


def id_columns(table: Table, options: Options) -> list[str]:
    """Those that could tell the examples apart, the likeliest first."""
    if given := given_column(table, "id", options):
        return [given]
    if standard := table.spelt("id"):
        return [] if options.turned_off("id") else [standard]
    group = given_column(table, "group", options)
    parts = {
        name: set(words(name))
        for name in table.columns
        if name not in (group, model_column(table, options), table.spelt(options.across or ""))
        and not options.turned_off("id")
    }
    named = [name for name, own in parts.items() if own & _ID_WORDS and not own & _OF_THE_RUN]
    named = [name for name in named if table.columns[name].nunique() > 1 and not holds_lists(table.columns[name])]
    shared = [name for name in named if not parts[name] & _OF_THE_ANSWER]
    texts = [name for name in parts if squash(name).removesuffix("s") in _EXAMPLES | {"filename", "file", "image"}]
    # A row number says nothing once a file is sorted otherwise, so a column that names examples comes first.
    plain = [name for name in shared if parts[name] & _EXAMPLES - {"row"}]
    return sorted(plain or shared or texts or named, key=lambda name: -table.columns[name].nunique())


def could_group(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _GROUPS) and parts <= _GROUPS | _ID_WORDS | {"name", "text", "url"}


def counts_answers(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _ANSWERS) and parts <= _ANSWERS | _ID_WORDS | {"number", "num", "no"}


def names_something(name: str) -> bool:
    """As an ID of any kind does, which is then no score."""
    return bool(_ID_WORDS.intersection(words(name)))


def is_of_the_run(name: str) -> bool:
    return bool((_OF_THE_RUN | _OF_THE_ANSWER).intersection(words(name)))

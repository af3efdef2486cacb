"""What the name of a column, parameter or tag says of the study that a score belongs to."""

from comparator.metrics.names import words

_DATA_SETS = {"dataset", "datasets", "task", "benchmark", "problem", "corpus", "endpoint", "assay"}
_OF_A_NAME = {"name", "id", "data", "set"}
_SCHEMES = {"split", "scheme", "splitter", "cv", "validation", "protocol"}
_STAGES = {"epoch", "epochs", "step", "checkpoint"}
_COUNTERS = {"run", "iteration", "iter", "trial", "resample", "experiment", "replicate", "k", "cv"}


def names_data_sets(name: str) -> bool:
    parts = set(words(name))
    return parts == {"data", "set"} or (bool(parts & _DATA_SETS) and parts <= _DATA_SETS | _OF_A_NAME)


def names_schemes(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _SCHEMES) and parts <= _SCHEMES | {"type", "name", "method", "strategy"}


def names_a_stage(name: str) -> bool:
    return set(words(name)) <= _STAGES | {"global"} and bool(words(name))


def counts_rounds(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _COUNTERS) and parts <= _COUNTERS | {"id", "idx", "index", "number", "num", "no"}

"""How long we wait for MLflow, without changing how long anyone else in the process does."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

T = TypeVar("T")

SILENCE = 13  # seconds
QUIET = {"MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": False}
# MLflow's own defaults wait four minutes for a dead server and twenty for a hung one.
BOUNDED = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": 1, "MLFLOW_HTTP_REQUEST_TIMEOUT": SILENCE, **QUIET}
# A server that proxies a large artifact is silent until it has fetched all of it.
DOWNLOADING = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": 1, **QUIET}
_WHEN_THROTTLED = (0.5, 1, 2, 4, 8, 16)
_THROTTLED = re.compile(r"too many 429|error code 429|429 Client Error|REQUEST_LIMIT_EXCEEDED|RESOURCE_EXHAUSTED")
_LAG = 3.0  # seconds that a read replica may be behind

_settings: ContextVar[Mapping[str, object]] = ContextVar("settings")


class Waiting:
    """One of MLflow's objects, each of whose methods is called with our settings."""

    def __init__(self, target: Any, settings: Callable[[], Mapping[str, object]]) -> None:
        self.target, self._settings = target, settings

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.target, name)
        return partial(call, self._settings(), found) if callable(found) else found


def call(settings: Mapping[str, object], function: Callable[..., T], /, *args: Any, **options: Any) -> T:
    """A throttled request was not carried out, so it is safe to send again."""
    with _applied(settings):
        for pause in _WHEN_THROTTLED:
            try:
                return function(*args, **options)
            except Exception as error:
                if not _THROTTLED.search(str(error)):
                    raise
            time.sleep(pause)
        return function(*args, **options)


def until_seen(read: Callable[[], T], may_lag: bool) -> T:
    """Read until the answer is something, since a server may read from a replica that lacks our write."""
    deadline = time.monotonic() + (_LAG if may_lag else 0)
    while not (found := read()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


@contextmanager
def _applied(settings: Mapping[str, object]) -> Iterator[None]:
    _listen()
    token = _settings.set(settings)
    try:
        yield
    finally:
        _settings.reset(token)


@cache
def _listen() -> None:
    """MLflow takes these only from the environment, which every thread shares. So have it ask us first."""
    from mlflow import environment_variables

    for name in BOUNDED:
        variable = getattr(environment_variables, name)
        variable.get = partial(_value, variable, variable.get)


def _value(variable: Any, usual: Callable[[], object]) -> object:
    ours = _settings.get({})
    return ours[variable.name] if variable.name in ours and not variable.defined else usual()

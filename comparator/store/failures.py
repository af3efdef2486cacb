"""MLflow's failures, in words that a user can act on."""

import re
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import unquote

from comparator.errors import StoreError
from comparator.store.checks import other_version
from comparator.text import without_credentials

T = TypeVar("T")
_LIBRARIES = ("mlflow", "requests", "urllib3", "sqlalchemy", "databricks", "botocore", "azure")
_DENIED = re.compile(
    r"(?:error code|status code|status|HTTP) 40[13]\b|\b40[13] Client Error|UNAUTHENTICATED|PERMISSION_DENIED"
)
_SILENT = re.compile(r"(?i)timed out|timeout")


def is_the_stores(error: BaseException) -> bool:
    return type(error).__module__.startswith(_LIBRARIES)


def code_of(error: BaseException) -> str | None:
    return getattr(error, "error_code", None)


def if_it_exists(fetch: Callable[..., T], *arguments: object) -> T | None:
    try:
        return fetch(*arguments)
    except Exception as error:
        if code_of(error) != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def was_refused(error: BaseException) -> bool:
    """Whether the server said no. After any other failure, a write may have landed, or may yet."""
    status = getattr(error, "get_http_status_code", lambda: 500)()
    return 400 <= status < 500 or bool(re.search(r"error code 4\d\d|too many 429", str(error)))


def explained(error: Exception, uri: str) -> Exception:
    where, detail = without_credentials(uri), str(error)
    if password := re.match(r"[^/]*://[^/:]*:(.+)@", uri):
        detail = detail.replace(f":{password[1]}@", "@").replace(f":{unquote(password[1])}@", "@")
    detail = " ".join(without_credentials(detail).split())[:400]
    if "out-of-date database schema" in detail and "://" in uri and not uri.startswith("http"):
        return other_version(uri)
    if "Invalid Host header" in detail:
        return StoreError(
            f"MLflow at {where} does not answer to that host name. Add it to the server's --allowed-hosts."
        )
    if _DENIED.search(detail):
        return StoreError(
            f"MLflow at {where} refused these credentials, or denied them access. Check "
            "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN."
        )
    if _SILENT.search(detail):
        return StoreError(
            f"MLflow at {where} did not answer in time. Check the server, "
            "or allow it longer with MLFLOW_HTTP_REQUEST_TIMEOUT."
        )
    if re.search(r"(?i)connection refused|failed to (establish|resolve)", detail):
        return StoreError(f"MLflow at {where} cannot be reached. Start the server, or correct the URI.")
    return StoreError(f"MLflow at {where} failed: {detail}. Check the store and the tracking URI.")

"""Refuse a store that MLflow would migrate, create or misread merely by opening it."""

from functools import cache
from pathlib import Path

from comparator.errors import InputError
from comparator.store.hosts import DATABASES, Host
from comparator.store.waits import SILENCE
from comparator.text import without_credentials

_CHOOSE = "Set --tracking-uri or MLFLOW_TRACKING_URI to the store that holds your runs."
_RUN_FOLDERS = ("artifacts", "metrics", "params")


def check_store(uri: str, *, may_be_new: bool = False) -> None:
    kind = Host(uri).kind
    if kind == "file":
        folder = _folder(uri)
        if not (may_be_new or (folder / ".trash").is_dir() or any(folder.glob("*/meta.yaml"))):
            raise InputError(f"There is no MLflow store at {without_credentials(uri)}. {_CHOOSE}")
    elif kind in DATABASES:
        _check_database(uri, kind, may_be_new)


def check_runs_are_whole(uri: str) -> None:
    """For when a run is not found: MLflow 3 hides one that lacks a folder, and git keeps no empty ones."""
    runs = (file.parent for file in _folder(uri).glob("*/*/meta.yaml")) if Host(uri).kind == "file" else ()
    for run in (run for run in runs if len(run.name) == 32 and run.parent.name != "models"):
        if missing := [name for name in _RUN_FOLDERS if not (run / name).is_dir()]:
            raise InputError(
                f"MLflow cannot see the run in {run}: it lacks the folder {missing[0]}, as happens when git drops "
                f"empty folders. Make {', '.join(_RUN_FOLDERS)} in each run's folder."
            )


def other_version(uri: str) -> InputError:
    """Why this MLflow cannot open a database whose schema is not its own."""
    import sqlalchemy
    from alembic.script import ScriptDirectory
    from mlflow.store.db.utils import _get_alembic_config, _get_schema_version

    known = {each.revision for each in ScriptDirectory.from_config(_get_alembic_config("")).walk_revisions()}
    where = without_credentials(uri)
    if _get_schema_version(sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)) not in {*known, None}:
        return InputError(f"The store at {where} was made by a newer MLflow. Upgrade: pip install --upgrade mlflow")
    return InputError(
        f"The store at {where} was made by an older MLflow, and opening it would migrate it. "
        f"Use that version of MLflow, or back the store up and run: mlflow db upgrade {where}"
    )


def _folder(uri: str) -> Path:
    from mlflow.utils.file_utils import local_file_uri_to_path

    return Path(local_file_uri_to_path(uri))


def _check_database(uri: str, kind: str, may_be_new: bool) -> None:
    import mlflow
    import sqlalchemy

    try:
        import mlflow.store.db.utils
    except ImportError:
        raise InputError(
            f"MLflow {mlflow.__version__} cannot open a database with SQLAlchemy {sqlalchemy.__version__}. "
            "Upgrade MLflow, or run: pip install 'sqlalchemy<2.1'"
        ) from None
    try:
        path = Path(sqlalchemy.make_url(uri).database or "").absolute()
    except ValueError:
        raise InputError(f"The tracking URI is not a database's address. {_CHOOSE}") from None
    if kind == "sqlite" and not path.is_file():
        if may_be_new:
            return
        raise InputError(f"There is no MLflow store at {path}. {_CHOOSE}")
    try:
        _check_schema(uri, path, may_be_new)
    except ModuleNotFoundError as error:
        raise InputError(f"That database needs a driver, {error.name}. Install it with pip.") from None


@cache
def _check_schema(uri: str, _path: Path, may_be_new: bool) -> None:
    import sqlalchemy
    from mlflow.store.db.utils import _all_tables_exist

    url = sqlalchemy.make_url(uri)
    if url.get_driver_name().startswith("psycopg"):
        url = url.update_query_dict({"connect_timeout": str(SILENCE), **url.query})
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    tables = sqlalchemy.inspect(engine).get_table_names()
    if may_be_new and not tables:
        return
    if "runs" not in tables:
        raise InputError(f"The database at {without_credentials(uri)} is not an MLflow store. {_CHOOSE}")
    if not _all_tables_exist(engine):  # the very test on which MLflow migrates in place
        raise other_version(uri)

"""What differs between the places where MLflow runs."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from comparator.text import without_credentials

DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
_LOCAL_UI = "http://127.0.0.1:5000"
_WITHOUT_ALIASES = {
    "azureml": "Azure ML has no model aliases",
    "gitlab": "GitLab has no model aliases",
    "uc": "Open-source Unity Catalog has no model aliases",
    "databricks": "Databricks' workspace registry has no model aliases (Unity Catalog, at databricks-uc, has)",
}


@dataclass(frozen=True)
class Host:
    uri: str

    @property
    def kind(self) -> str:
        if re.match(r"https?://.*/api/v4/projects/[^/]+/ml/mlflow", self.uri):
            return "gitlab"
        if self.uri in ("databricks", "databricks-uc"):
            return self.uri
        scheme = re.match(r"([a-zA-Z][\w.-]+)(?:\+\w+)?:", self.uri)  # one letter is a Windows drive
        return scheme[1].lower() if scheme else "file"

    @property
    def is_remote(self) -> bool:
        return self.kind not in ("file", *DATABASES)

    @property
    def is_mlflow_server(self) -> bool:
        return self.kind in ("http", "https")

    @property
    def is_unity_catalog(self) -> bool:
        return self.kind in ("databricks-uc", "uc")

    @property
    def why_no_aliases(self) -> str | None:
        return _WITHOUT_ALIASES.get(self.kind)

    def experiment_name(self, name: str) -> str:
        """On Databricks, an experiment's name is a path in the workspace."""
        return f"/Shared/{name}" if self.kind == "databricks" else name

    def version_tag(self, key: str) -> str:
        return re.sub(r"[.-]", "_", key) if self.is_unity_catalog else key

    def within_ui(self, route: str) -> str:
        """A link that works from a page of this host's UI, given MLflow's own `#/...` route."""
        if self.kind == "databricks":
            return route.replace("#/", "/ml/", 1)
        workspace = _workspace()
        return f"{route}{'&' if '?' in route else '?'}workspace={quote(workspace, safe='')}" if workspace else route

    def link(self, route: str) -> str | None:
        """None where the UI's address cannot be told. A local store's is taken to be on MLflow's default port."""
        if self.kind == "databricks":
            from mlflow.utils.databricks_utils import get_databricks_host_creds

            return str(get_databricks_host_creds(self.uri).host).rstrip("/") + self.within_ui(route)
        if self.is_mlflow_server:
            return f"{without_credentials(self.uri).rstrip('/')}/{self.within_ui(route)}"
        return None if self.is_remote else f"{_LOCAL_UI}/{self.within_ui(route)}"


def _workspace() -> str | None:
    try:
        from mlflow.utils.workspace_context import get_request_workspace
    except ImportError:  # MLflow before workspaces
        return None
    return get_request_workspace() or None

"""Routes to pages of the MLflow UI."""

from hashlib import sha256
from urllib.parse import quote

from comparator import names
from comparator.evidence.side import Side
from comparator.report.labels import short_names
from comparator.results.document import Result
from comparator.results.gate import Admission
from comparator.results.ranking import Ranking
from comparator.results.verdict import Verdict
from comparator.store.hosts import Host

SHORT_NAME = 14  # so that two names and the report fit the one line that can be clicked on a phone
_MOST_CONTENDERS = 30


def run_route(experiment_id: str | None, run_id: str) -> str:
    return f"#/experiments/{experiment_id}/runs/{run_id}"


def report_route(experiment_id: str, run_id: str) -> str:
    return f"{run_route(experiment_id, run_id)}/artifacts/{names.REPORT_FILE}"


def verdicts_route(experiment_id: str, key: str) -> str:
    search = quote(f"tags.`{names.MODELS_JUDGED_TAG}` LIKE '%{key}%'", safe="")
    return f"#/experiments/{experiment_id}/runs?searchFilter={search}&workflowType=machine_learning"


def version_key(side: Side) -> str | None:
    """Stands for a version in a search filter, in which a model's name would need escaping."""
    return sha256(f"{side.model_name}/{side.model_version}".encode()).hexdigest()[:32] if side.model_version else None


def model_links(result: Result, host: Host) -> list[tuple[str, str]]:
    """The text and route of each model that a reviewer would open next."""
    if isinstance(result, Ranking):
        own = [
            Side(run.name, run_id=run.run_id, experiment_id=run.experiment_id) for run in result.runs if run.contender
        ]
        against = [result.against] if result.against and result.against.run_id not in {s.run_id for s in own} else []
        sides = [*own[:_MOST_CONTENDERS], *against]
    else:
        sides = result.sides()
    texts = short_names(
        [side.name for side in sides], SHORT_NAME if isinstance(result, Verdict | Admission) else 2 * SHORT_NAME
    )
    return [(text, route) for text, side in zip(texts, sides, strict=True) if (route := _route(side, host))]


def _route(side: Side, host: Host) -> str | None:
    if side.model_name and not host.is_unity_catalog:  # whose pages are in another part of the workspace
        return f"#/models/{quote(side.model_name, safe='')}/versions/{side.model_version}"
    return run_route(side.experiment_id, side.run_id) if side.run_id else None

"""The tags and metrics that mark a result's run."""

import json
import re

from comparator import names
from comparator.publish.links import version_key
from comparator.results.document import Result
from comparator.results.gate import Admission
from comparator.results.ranking import Ranking
from comparator.results.verdict import Verdict


def tags_of(result: Result) -> dict[str, str]:
    tags: dict[str, str] = {}
    if isinstance(result, Verdict):
        tags |= {names.OUTCOME_TAG: result.outcome, names.BASELINE_TAG: result.baseline.identifier}
    if isinstance(result, Verdict | Admission):
        tags[names.CANDIDATE_TAG] = result.candidate.identifier
        keys = (key for side in result.sides() for key in (side.run_id, version_key(side)))
        tags[names.MODELS_JUDGED_TAG] = " ".join(filter(None, keys))
        tags |= {names.GATE_TAG: result.gate.status} if result.gate else {}
    if tables := [path for path in (names.LEADERBOARD_FILE, names.WORSENED_FILE) if path in result.files]:
        tags[names.TABLES_TAG] = json.dumps([{"path": path, "type": "table"} for path in tables])
    return {key: value for key, value in tags.items() if value}


def figures_of(result: Result) -> dict[str, float | None]:
    if isinstance(result, Ranking):
        contenders = sum(run.contender for run in result.runs)
        return {"runs": len(result.runs), "contenders": contenders, "left_out": len(result.skipped)}
    figures: dict[str, float | None] = {}
    if isinstance(result, Verdict) and result.changed_rows:
        figures |= {"rows_fixed": result.changed_rows.fixed, "rows_broken": result.changed_rows.broken}
    for name, metric in result.metrics.items() if isinstance(result, Verdict) else ():
        own = {
            "baseline": metric.baseline.value,
            "candidate": metric.candidate.value,
            "difference": metric.difference.value,
            "difference_low": metric.difference.low,
            "difference_high": metric.difference.high,
            "wins": metric.wins,
            **{f"p_{test}": p for test, p in vars(metric.p_values).items()},
        }
        safe = re.sub(r"[^\w-]", "_", name)[:200]
        figures |= {f"{safe}.{key}": value for key, value in own.items()}
    return figures

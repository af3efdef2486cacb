"""The published JSON Schemas. Running this file writes them."""

import json

from pydantic import TypeAdapter

from comparator.policy import Policy
from comparator.results.gate import Admission
from comparator.results.ranking import Ranking
from comparator.results.verdict import Verdict
from tests.support import ROOT

SCHEMAS = {
    ROOT / f"docs/schemas/{kind.__name__.lower()}.json": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **TypeAdapter(kind).json_schema(),
    }
    for kind in (Verdict, Admission, Policy, Ranking)
}

if __name__ == "__main__":
    for path, schema in SCHEMAS.items():
        path.write_text(json.dumps(schema, indent=1) + "\n")

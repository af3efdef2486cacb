"""What was found in one source, as a page."""

from dataclasses import asdict
from itertools import product
from typing import Any

from comparator.evidence.forms import shared_scale
from comparator.evidence.joining import Structure
from comparator.evidence.side import Evidence
from comparator.report.page import Grid, Page
from comparator.report.verdict_page import read_as
from comparator.text import listing

_MOST = 40


def inspection(evidence: Evidence) -> dict[str, Any]:
    design = evidence.design or next((s.design for s in evidence.scores.values() if s.design), None)
    read = evidence.predictions
    rows = Structure.of(read) if read else None
    basis = evidence.design_basis if evidence.design else "rows" if rows else design and "layout"
    design = design or (rows.design if rows else None)
    return {
        "source": asdict(evidence.side),
        "design": design and str(design),
        "design_basis": basis,
        "fingerprints": dict(evidence.fingerprints),
        "scores": {name: scores.values.tolist() for name, scores in evidence.scores.items()},
        "predictions": read
        and rows
        and {
            "rows": rows.rows,
            "groups": None if rows.group is None else rows.units,
            "ids": read.ids is not None,
            "labels": list(shared_scale([read]).labels),
        },
        "available": list(evidence.available),
        "passed_over": list(evidence.passed_over),
        "findings": [asdict(finding) for finding in evidence.findings],
    }


def inspection_page(evidence: Evidence) -> Page:
    facts = inspection(evidence)
    design = f"{facts['design']} ({facts['design_basis']})" if facts["design"] else "not known; state it with --design"
    passed = [[reason] for reason in evidence.passed_over[:_MOST]]
    if len(evidence.passed_over) > _MOST:
        passed.append([f"and {len(evidence.passed_over) - _MOST} more, which --format json lists"])
    found = [
        [key, listing(value, 30) if isinstance(value, list) else str(value)]
        for key, value in (facts["predictions"] or {}).items()
        if value
    ]
    rows = Grid("Predictions", ["", ""], found, words=(0, 1))
    return Page(
        status="FOUND",
        tone="equivalent",
        summary=f"{evidence.name}: {read_as(evidence.side)}.",
        basis=f"Design: {design}. Fingerprints: {', '.join(evidence.fingerprints) or 'none'}.",
        grids=[grid for grid in (_values(evidence), rows, Grid("Passed over", [""], passed)) if grid.rows],
        findings=tuple(finding for finding in evidence.findings if finding.code != "passed-over"),
    )


def _values(evidence: Evidence) -> Grid:
    rows: dict[str, dict[str, str]] = {}
    for name, scores in evidence.scores.items():
        repeats = [f"{repeat}/" for repeat in scores.repeats] if len(scores.repeats) > 1 else [""]
        for (repeat, fold), value in zip(product(repeats, scores.folds), scores.values, strict=True):
            rows.setdefault(f"{repeat}{fold}", {})[name] = f"{value:.6g}"
    cells = [[fold, *(row.get(name, "") for name in evidence.scores)] for fold, row in rows.items()]
    return Grid("Scores", ["fold", *evidence.scores], cells)

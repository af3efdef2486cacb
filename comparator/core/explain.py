"""Put a verdict into words: the summary, its caveats, and what would settle it."""

from collections.abc import Iterator, Mapping

import numpy as np

from comparator.core.by_folds import scores_to_settle
from comparator.core.comparison import Comparison
from comparator.core.design import Design
from comparator.core.findings import Finding, finding
from comparator.core.settings import Settings
from comparator.core.significance import EXACT_PERMUTATION, EXACT_WILCOXON
from comparator.core.verdict import Study


def summarise(
    baseline: str, candidate: str, metrics: Mapping[str, Comparison], study: Study, margin: float
) -> str:
    (name, primary), *others = metrics.items()
    leaning = "better" if primary.gain > 0 else "worse"
    if primary.outcome == "equivalent":
        how = f"within {margin:g} of" if margin else "the same as"
        answer = f"{candidate} is {how} {baseline} on {name}."
    elif primary.outcome != "inconclusive":
        beyond = f", by more than {margin:g}" if margin else ""
        answer = f"{candidate} is {primary.outcome} than {baseline} on {name}{beyond}."
    elif primary.difference.value is None:
        answer = f"{name} is undefined here, so it cannot tell {candidate} from {baseline}."
    elif primary.gain:
        beyond = f" by more than {margin:g}" if margin else ""
        answer = f"{candidate} may be {leaning} than {baseline} on {name}{beyond}, but {study} cannot tell."
    else:
        answer = f"{candidate} and {baseline} are level on {name}, but {study} cannot rule out a difference."
    for other_name, other in others:
        if other.outcome in ("better", "worse") and other.outcome != primary.outcome:
            answer += f" On {other_name}, though, it is {other.outcome}."
        elif other.gain * primary.gain < 0:
            answer += f" On {other_name} it leans the other way."
    return answer


def what_would_settle(primary: Comparison, design: Design, settings: Settings) -> Iterator[Finding]:
    if primary.outcome != "inconclusive" or primary.over_folds is None:
        return
    differences = np.subtract(primary.over_folds.candidate_scores, primary.over_folds.baseline_scores)
    floor = 2.0 ** (1 - len(differences))
    said = []
    if floor > settings.alpha:
        said.append(f"With {len(differences)} scores neither exact test can go below p = {floor:g}.")
    needed = scores_to_settle(differences, design, settings)
    if needed is None:
        said.append("More repeats are unlikely to settle a change of this size.")
    elif design.kind in ("kfold", "repeated") and design.folds:
        rule = " under the calibrated rule" if settings.rule == "classic" else ""
        said.append(
            f"If the change holds, {needed // design.folds}x{design.folds} folds would settle it{rule}."
        )
    else:
        said.append(f"If the change holds, {needed} rounds in all would settle it.")
    yield finding("inconclusive", " ".join(said))


def caveats(metrics: Mapping[str, Comparison], design: Design, study: Study) -> Iterator[Finding]:
    count = study.folds * study.repeats
    if study.basis == "assumed":
        yield finding("design-assumed", f"The {count} scores are read as one {count}-fold cross-validation.")
    if design.kind == "independent":
        message = "Rounds on one test set speak only of those rows, not of how the models do on new data."
        yield finding("same-test-rows", message)
    if design.reuses_rows:
        message = (
            "These splits reuse rows, so the Wilcoxon and permutation p-values over folds are too small."
        )
        yield finding("p-values-too-small", message)
    if count > EXACT_PERMUTATION:
        wilcoxon = ", and Wilcoxon's is a normal approximation" if count > EXACT_WILCOXON else ""
        yield finding(
            "p-values-approximate", f"With {count} scores the permutation test is sampled{wilcoxon}."
        )
    for name, metric in metrics.items():
        if metric.difference.value is not None and metric.detectable is None:
            message = f"The change in {name} is the same everywhere, so its spread is unknown."
            yield finding("no-spread", message)

"""Put a verdict into words: the summary, its caveats, and what would settle it."""

from collections.abc import Iterator, Mapping

from comparator.evidence.design import Design
from comparator.evidence.findings import Finding, finding
from comparator.evidence.pairs import Pairs
from comparator.options import Options
from comparator.results.comparison import Comparison
from comparator.results.study import Study
from comparator.stats.exact import EXACT_PERMUTATION, EXACT_WILCOXON, least_p
from comparator.text import counted


def summarise(baseline: str, candidate: str, metrics: Mapping[str, Comparison], study: Study, margin: float) -> str:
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
            though = "" if other.gain * primary.gain > 0 and primary.outcome == "inconclusive" else ", though,"
            answer += f" On {other_name}{though} it is {other.outcome}."
        elif other.gain * primary.gain < 0:
            answer += f" On {other_name} it leans the other way."
    return answer


def what_would_settle(primary: Comparison, design: Design, study: Study, options: Options) -> Iterator[Finding]:
    if primary.outcome != "inconclusive" or primary.difference.value is None:
        return
    if (seen := primary.over_examples) and seen.baseline_unscored != seen.candidate_unscored:
        return  # the finding on those says what to do first
    count = study.count
    said, ways = [], []
    if primary.evidence == "folds" and least_p(count) > options.alpha:
        said.append(f"With {count} scores neither exact test can go below p = {least_p(count):g}.")
    if (primary.p_values.row_permutation or 1) <= options.alpha and count > 1 and not options.margin:
        said.append("These predictions do differ, but by no more than training again could change them.")
    if primary.detectable:
        said.append(f"The smallest gain that this evidence would reliably show is {primary.detectable:.2g}.")
    if primary.more_rows:
        ways.append(f"about {float(f'{primary.more_rows:.2g}'):,.0f} more {study.unit}s")
    if primary.more_folds and study.seeds:
        ways.append(f"{counted(primary.more_folds, 'more seed')} on each side")
    elif primary.more_folds and design.is_grid:
        ways.append(f"{(count + primary.more_folds) // study.folds}x{study.folds} folds")
    elif primary.more_folds:
        ways.append(f"{primary.more_folds} more rounds")
    rule = " under the calibrated rule" if options.rule == "classic" else ""
    again = "seeds" if study.seeds else "repeats" if count > 1 else None
    more = " or ".join(filter(None, [f"{study.unit}s" if primary.evidence == "rows" else None, again]))
    said.append(
        f"If the change holds, {' or '.join(ways)} would settle it{rule}."
        if ways
        else f"More {more} are unlikely to settle a change of this size."
    )
    remedy = "If changes this small do not matter, set a --margin." if study.rows or study.seeds else None
    yield finding("inconclusive", " ".join(said), remedy)


def design_caveats(study: Study) -> Iterator[Finding]:
    count = study.count
    if study.basis == "assumed":
        yield finding("design-assumed", f"The {count} scores are read as one {count}-fold cross-validation.")
    if study.kind == "holdout" and study.repeats == 1 and study.unit == "row":
        yield finding("one-holdout", "One holdout set speaks of these two fitted models, not of their recipes.")


def caveats(metrics: Mapping[str, Comparison], pairs: Pairs, study: Study) -> Iterator[Finding]:
    count = study.count
    yield from design_caveats(study)
    if pairs.design_of_scores.reuses_rows:
        message = "These splits reuse rows, so the Wilcoxon and permutation p-values over folds are too small."
        yield finding("p-values-too-small", message)
    if count > EXACT_PERMUTATION and not study.seeds:
        wilcoxon = ", and Wilcoxon's is a normal approximation" if count > EXACT_WILCOXON else ""
        yield finding("p-values-approximate", f"With {count} scores the permutation test is sampled{wilcoxon}.")
    for name, metric in metrics.items():
        if metric.evidence == "rows" and metric.difference.low is None:
            yield finding("undefined", f"The change in {name} has no interval on these rows.")
        elif metric.detectable is None:
            yield finding("no-spread", f"The change in {name} is the same everywhere, so its spread is unknown.")

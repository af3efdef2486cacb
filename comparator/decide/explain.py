"""Put a verdict into words: the summary, its caveats, and what would settle it."""

from collections.abc import Iterator, Mapping

from comparator.evidence.design import Design
from comparator.evidence.findings import Finding, finding
from comparator.evidence.pairs import Pairs
from comparator.options import Options
from comparator.results.comparison import Comparison
from comparator.results.study import Study
from comparator.stats.exact import fewest_for
from comparator.stats.method import MOST_TIMES
from comparator.text import counted

OF_SERIES = (
    "If the rows are of several series, name their column with --column id=NAME. If one never changes, use wape."
)


def summarise(baseline: str, candidate: str, metrics: Mapping[str, Comparison], study: Study, margin: float) -> str:
    (name, primary), *others = metrics.items()
    leaning = "better" if primary.gain > 0 else "worse"
    size = primary.size_in_words(margin)
    if primary.outcome == "equivalent":
        how = f"within {size} of" if margin else "the same as"
        answer = f"{candidate} is {how} {baseline} on {name}."
    elif primary.outcome != "inconclusive":
        beyond = f", by more than {size}" if margin else ""
        answer = f"{candidate} is {primary.outcome} than {baseline} on {name}{beyond}."
    elif primary.difference.value is None:
        answer = f"{name} is undefined here, so it cannot tell {candidate} from {baseline}."
    elif primary.gain:
        beyond = f" by more than {size}" if margin else ""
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
    count, said, fewest = study.count, [], fewest_for(options.alpha)
    if primary.evidence == "rows" and study.groups and study.groups < fewest:
        as_series = "If they are the series of a panel, give their column as the ID, and not as the group."
        message = f"{counted(study.groups, 'group')} cannot show a difference. It takes at least {fewest}."
        yield finding(
            "inconclusive", message, as_series if study.time else "Add groups; more rows of these will not do."
        )
        return
    remedy = "If changes this small do not matter, set a --margin." if study.rows or study.seeds else None
    remedy = "Add data sets, or judge one by itself with --where." if study.across else remedy
    if (primary.p_values.row_permutation or 1) <= options.alpha and count > 1 and not options.margin:
        said.append("These predictions do differ, but by no more than training again could change them.")
    if study.time and primary.difference.low is None:
        said.append(f"The series is too short: it takes at least {fewest} time points, and 30 where errors persist.")
        remedy = "If the rows do not depend on their time, state --column time=none."
    elif primary.detectable:
        gain = f"{primary.detectable:.1%}" if primary.is_relative else f"{primary.detectable:.2g}"
        said.append(f"The smallest gain that this evidence would reliably show is {gain}.")
    if ways := _ways(primary, design, study):
        rule = " under the calibrated rule" if options.rule == "classic" else ""
        end = "show it to be worse" if primary.gain < -options.margin else "settle it"
        said.append(f"If the change holds, {' or '.join(ways)} would {end}{rule} about four times in five.")
    elif primary.evidence == "rows" and primary.difference.low is not None:
        what = "as long a series" if study.time else f"the {study.unit}s"
        said.append(f"A change of this size would take over {MOST_TIMES} times {what} to settle.")
    elif primary.evidence != "rows":
        said.append(f"More {_what_is_scored(design, study)} are unlikely to settle a change of this size.")
    yield finding("inconclusive", " ".join(said), remedy)


def _what_is_scored(design: Design, study: Study) -> str:
    if study.across:
        return "data sets"
    if study.seeds:
        return "seeds"
    return "windows" if design.kind == "time" else "repeats"


def _ways(primary: Comparison, design: Design, study: Study) -> list[str]:
    ways = []
    if primary.more_time and study.time:
        ways.append(f"a series of about {_roughly(study.time + primary.more_time)} {study.time_unit}s")
    elif primary.more_rows:
        ways.append(f"about {_roughly(primary.more_rows)} more {study.unit}s")
    if primary.more_folds and study.across:
        ways.append(counted(primary.more_folds, "more data set"))
    elif primary.more_folds and study.seeds:
        ways.append(f"{counted(primary.more_folds, 'more seed')} on each side")
    elif primary.more_folds and design.is_grid:
        ways.append(f"{(study.count + primary.more_folds) // study.folds}x{study.folds} folds")
    elif primary.more_folds:
        ways.append(counted(primary.more_folds, "more window" if design.kind == "time" else "more round"))
    return ways


def _roughly(count: int) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def design_caveats(study: Study) -> Iterator[Finding]:
    count = study.count
    if study.basis == "assumed":
        yield finding("design-assumed", f"The {count} scores are read as one {count}-fold cross-validation.")
    if study.kind == "holdout" and study.repeats == 1 and study.unit == "row":
        yield finding("one-holdout", "One holdout set speaks of these two fitted models, not of their recipes.")


def caveats(metrics: Mapping[str, Comparison], pairs: Pairs, study: Study) -> Iterator[Finding]:
    yield from design_caveats(study)
    if pairs.design_of_scores.reuses_rows:
        message = "These splits reuse rows, so the Wilcoxon and permutation p-values over folds are too small."
        yield finding("p-values-too-small", message)
    for name, metric in metrics.items():
        if metric.evidence == "rows" and metric.difference.low is None and not (study.time and metric.detectable):
            of_series = any(each.of_series for each in pairs.metrics if each.name == name)
            yield finding(
                "undefined", f"The change in {name} has no interval on these rows.", OF_SERIES if of_series else None
            )
        elif metric.detectable is None:
            yield finding("no-spread", f"The change in {name} is the same everywhere, so its spread is unknown.")

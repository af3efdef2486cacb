"""What a reader must know beside the figures. Codes are stable, and listed in docs/reference.md."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple


class Code(NamedTuple):
    remedy: str
    # Whether it keeps a gate from passing, until it is cured or accepted. What flatters only the baseline does not.
    undermines: Literal["never", "always", "of the candidate"] = "never"
    quiet: bool = False  # it is no guess, and changes no decision, so the terminal shows it only with --verbose


CODES = {
    "inconclusive": Code("Log out-of-fold predictions to judge row by row."),
    "design-assumed": Code("State the design with --design, or log with comparator.log_folds."),
    "pairing-assumed": Code("Give log_folds the splits and target, or vouch for the pairs with --design."),
    "numbering-differs": Code("Check that neither side lacks its first or last fold."),
    "seed-differs": Code("If that seed also draws the splits, retrain one side on the other's splits."),
    "dataset-differs": Code("If the rows changed, and not only the features, retrain on the same rows."),
    "seeds-averaged": Code("If each seed drew its own split, they are repeats: state --design RxK."),
    "negated": Code("If it was logged the right way up, give its direction, as --metric loss:min."),
    "kappa-assumed": Code("If it is the quadratic one, log it as kappa or qwk; if not, as kappa_unweighted."),
    "metric-one-side": Code("Log it, or the predictions that give it, for both."),
    "weights-unused": Code(
        "If it weighs the rows, state --column weight=NAME; if not, --column weight=none.", "always"
    ),
    "losses-differ": Code("Log the same loss in both runs.", "always"),
    "same-test-rows": Code("Cross-validate, or log predictions, to speak of new data.", "always"),
    "p-values-too-small": Code("Read the interval of the change and the corrected t p-value.", quiet=True),
    "no-spread": Code("Check that both sides are what you meant; more folds or rows would show the spread."),
    "undefined": Code("Check the predictions: the metric needs more than one class, or more rows."),
    "one-holdout": Code(
        "To judge the recipes, cross-validate; if these are out-of-fold, add their fold column.", quiet=True
    ),
    "paired-by-position": Code("Add an id column to both sides.", quiet=True),
    "groups-span-folds": Code("Split by group, or the scores flatter both models.", "always"),
    "predictions-one-side": Code("Log predictions for both, to use all the evidence."),
    "predictions-disagree": Code("Log the predictions, with their folds, that the scores were made from.", "always"),
    "cut-at-midpoints": Code("If a model has cut points of its own, give them with --thresholds."),
    "thresholds-given": Code(
        "If they were tuned on these rows, they flatter that side; tune on training rows.", quiet=True
    ),
    "overlap-unchecked": Code(
        "Log the training rows' predictions with IDs, and name the holdout's with --column id=NAME.", "of the candidate"
    ),
    "groups-overlap": Code("Score on groups that neither model has seen.", "of the candidate"),
    "run-unusable": Code("Train it again, or restore its run.", "of the candidate"),
    "columns-by-position": Code("Fit the model on a DataFrame, so that it knows its columns by name.", "always"),
    "blanked-cells": Code("Save the holdout as Parquet, or leave missing cells empty.", "always"),
    "scores-of-run": Code("Log each model's scores with its model_id, or score it with --data.", "always"),
    "miscoded": Code("Check that both sides are coded, signed and scaled as the truth or the metric is.", "always"),
    "training-differs": Code("Train both on the same rows, unless that is the change being judged.", "always"),
    "unscored": Code("Score them, or say with --unscored NAME=X what they count as.", "always"),
    "scorers-differ": Code("Score both sides with the same scorers.", "always"),
    "same-splits": Code("To learn more from repeats, shuffle the rows afresh for each."),
    "candidates-tried": Code("Each try is another chance to pass by luck: judge them together, with rank --against."),
    "last-epoch": Code("To judge other epochs, log one score a fold with comparator.log_folds."),
    "best-of-search": Code("A gate allows for that. For a sharper answer, confirm the winner on fresh rows."),
    "truth-guessed": Code("If it is the truth, name it with --column y_true=NAME.", "always"),
    "data-sets-pooled": Code("To count each as one, give --across and their column."),
    "data-sets-missing": Code("Score both on every data set, or choose the sets with --where.", "always"),
    "drift": Code("Judge the candidate against that version too, or see comparator history."),
    "passed-over": Code("Run comparator inspect on the source to see how it is read."),
}


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    remedy: str

    @property
    def kind(self) -> Code:
        """A stored verdict may have a code that is no longer given."""
        return CODES.get(self.code, Code("", quiet=True))


def one_of_each_kind(findings: Iterable[Finding], likewise: str) -> list[Finding]:
    """The first of each code stands for the rest. `likewise` is added where those say something else."""
    by_code: dict[str, list[Finding]] = {}
    for found in dict.fromkeys(findings):
        by_code.setdefault(found.code, []).append(found)
    return [
        replace(first, message=f"{first.message} {likewise}") if rest else first for first, *rest in by_code.values()
    ]


def finding(code: str, message: str, remedy: str | None = None) -> Finding:
    usual = CODES[code].remedy
    return Finding(code, message, remedy or usual)

"""What a reader must know beside the figures. Codes are stable, and listed in docs/reference.md."""

from dataclasses import dataclass

REMEDIES = {
    "inconclusive": "Log out-of-fold predictions to judge row by row.",
    "design-assumed": "State the design with --design, or log with comparator.log_folds.",
    "pairing-assumed": "Give log_folds the splits and target, or vouch for the pairs with --design.",
    "numbering-differs": "Check that neither side lacks its first or last fold.",
    "seed-differs": "If that seed also draws the splits, retrain one side on the other's splits.",
    "dataset-differs": "If the rows changed, and not only the features, retrain on the same rows.",
    "seeds-averaged": "If each seed drew its own split, they are repeats: state --design RxK.",
    "negated": "To silence this, log the loss itself, or name it with neg_ as scikit-learn does.",
    "kappa-assumed": "If it is the quadratic one, log it as kappa or qwk; if not, as kappa_unweighted.",
    "metric-one-side": "Log it, or the predictions that give it, for both.",
    "weights-unused": "If it weighs the rows, state --column weight=NAME; if not, --column weight=none.",
    "losses-differ": "Log the same loss in both runs.",
    "same-test-rows": "Cross-validate, or log predictions, to speak of new data.",
    "p-values-too-small": "Read the interval of the change and the corrected t p-value.",
    "p-values-approximate": "Nothing to do: the error is small at this size.",
    "no-spread": "Check that both sides are what you meant; more folds or rows would show the spread.",
    "undefined": "Check the predictions: the metric needs more than one class, or more rows.",
    "one-holdout": "To judge the recipes, cross-validate; if these are out-of-fold, add their fold column.",
    "paired-by-position": "Add an id column to both sides.",
    "groups-span-folds": "Split by group, or the scores flatter both models.",
    "predictions-one-side": "Log predictions for both, to use all the evidence.",
    "predictions-disagree": "Log the predictions, with their folds, that the scores were made from.",
    "cut-at-midpoints": "If a model has cut points of its own, give them with --thresholds.",
    "thresholds-given": "If they were tuned on these rows, they flatter that side; tune on training rows.",
    "overlap-unchecked": "Log the training rows' predictions with IDs, and name the holdout's with --column id=NAME.",
    "candidates-tried": "Each try is another chance to pass by luck: judge them together, with rank --against.",
    "last-epoch": "To judge other epochs, log one score a fold with comparator.log_folds.",
    "best-of-search": "Use comparator rank on the search, or confirm the winner on fresh splits.",
    "passed-over": "Run comparator inspect on the source to see how it is read.",
}


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    remedy: str


def finding(code: str, message: str, remedy: str | None = None) -> Finding:
    usual = REMEDIES[code]
    return Finding(code, message, remedy or usual)

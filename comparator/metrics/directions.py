"""Which way is better, for a score that is known only by its name."""

from functools import lru_cache

from comparator.metrics.names import TRAINING, VALIDATION, built_in, says_negated, words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HIGHER = _set(
    "correct correctness right acc accuracy accurate pass passed passes success successful solved resolved match "
    "matches exact em bleu rouge chrf meteor bertscore reward win wins quality relevance relevant faithfulness "
    "faithful groundedness grounded safety safe helpfulness helpful coherence fluency completeness similarity "
    "precision recall ndcg mrr hit hits iou dice psnr ssim adherence sufficiency equivalence guidelines "
    "good valid accepted approved verified concise conciseness polite politeness useful fluent coherent complete "
    "rr ap map miou jaccard concordance"
)
_NEUTRAL = _set("score scores rating grade ok")  # alone, these rise with quality
_COSTS = _set("latency duration time seconds ms tokens token cost price usd")
_LOWER = _COSTS | _set(
    "loss error errors err wer cer perplexity ppl distance toxicity toxic harmful unsafe hallucination "
    "hallucinations hallucinated wrong incorrect fail failed failure failures violation violations penalty regret "
    "attack jailbreak injection pii leak leaked timed timeout crash crashed refusal refused bias "
    "rmsle smape ece crps"
)
_REVERSING = _set("no not non without free under within low")
_CUTOFFS = _set("at k top metrics")
_PADDING = _set("judge llm model overall final total mean avg test eval val")


def usual_direction(name: str) -> bool | None:
    """Whether higher is better. None where the name does not say, or says both."""
    parts = set(words(name))
    if metric := built_in(name):
        return metric.higher_is_better != says_negated(name)
    higher, lower = bool(parts & _HIGHER), bool(parts & _LOWER)
    if parts & _REVERSING or says_negated(name) or (higher and lower):
        return None
    if higher or lower:
        return None if lower and "ok" in parts else higher
    return True if parts & _NEUTRAL and parts <= _NEUTRAL | _PADDING else None


@lru_cache(maxsize=4096)
def is_measure(name: str) -> bool:
    """Whether every word of the name is of a score, as in `val_dice` and not in `unet_dice`."""
    parts = [word for word in words(name) if word not in TRAINING]
    if built_in(name) or (parts and built_in("_".join(parts))):
        return True
    telling = _HIGHER | _LOWER | _NEUTRAL
    return not telling.isdisjoint(parts) and {
        part for part in parts if not part.isdigit()
    } <= telling | _PADDING | VALIDATION | _CUTOFFS | {
        "cv",
        "fold",
        "is",
        "rate",
    }


def says_its_direction(name: str) -> bool:
    """Unlike `score`, which could as well be an error."""
    return not (_HIGHER | _LOWER).isdisjoint(words(name))


def is_cost(name: str) -> bool:
    return not _COSTS.isdisjoint(words(name))

"""What is known of each finished draft with nobody's work: its language, length and time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from survey.models import DraftMeasure, Trial
from survey.results.written import TrialKey, key_columns
from tutor.language.traits import TRAITS

# Their keys are outcomes, and columns of the export.
MEASURES = {
    "language_score": "Calibrated language score",
    **{trait: f"Calibrated {trait}" for trait in TRAITS},
    "errors_per_100": "Errors per 100 words",
    "words": "Length in words",
    "minutes": "Time on task, in minutes",
}
SETUP = "participant__version__setup"


class MeasuredDraft(NamedTuple):
    trial: TrialKey
    draft: str
    values: dict[str, Any]  # what is not known is None, or left out


def measured_drafts(trials: QuerySet[Trial]) -> Iterator[MeasuredDraft]:
    """In two queries."""
    rows = DraftMeasure.objects.filter(trial__in=trials).values_list(
        "trial", "draft", "profile", "errors", f"trial__{SETUP}__detector"
    )
    language = {(trial, draft): _language(*rest) for trial, draft, *rest in rows.iterator()}
    columns = ("id", "first_draft", "first_draft_seconds", "final_draft", "active_seconds")
    in_order = trials.order_by("participant__pseudonym", "id")
    for row in in_order.values_list(*columns, *key_columns()).iterator():
        trial_id, first, first_seconds, final, all_seconds, *key = row
        drafts = [("first", first, first_seconds), ("final", final, all_seconds)]
        for draft, text, seconds in drafts:
            if words := len(text.split()):
                values = _with_counts(language.get((trial_id, draft), {}), words, seconds)
                yield MeasuredDraft(TrialKey(*key), draft, values)


def _with_counts(language: dict[str, Any], words: int, seconds: int | None) -> dict[str, Any]:
    errors = language.get("errors")
    return language | {
        "words": words,
        "errors_per_100": None if errors is None else round(100 * errors / words, 3),
        # No time at all means that no page reported any.
        "minutes": round(seconds / 60, 2) if seconds else None,
    }


def _language(profile: dict[str, Any] | None, errors: int | None, detector: str) -> dict[str, Any]:
    counted = {} if errors is None else {"errors": errors, "detector": detector}
    if profile is None:
        return counted
    scorer = {"scorer": profile["scorer"]}
    if profile["zero_reason"]:  # such as a text in another language, which has no errors to count
        return scorer | {"unscored": "screened_out"}
    if profile["too_short"]:
        return counted | scorer | {"unscored": "too_short"}
    traits = {name.lower(): round(each["value"], 3) for name, each in profile["traits"].items()}
    others = [f"{name}={value}" for name, value in sorted(traits.items()) if name not in TRAITS]
    return {
        **counted,
        **scorer,
        **{name: traits.get(name) for name in TRAITS},
        "language_score": round(profile["score"]["value"], 3),
        "other_traits": " | ".join(others),
    }

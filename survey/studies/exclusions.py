"""Who is left out of the results.

The rules are those of the plan, which is fixed when the study opens.
"""

from survey.design import Exclusions
from survey.models import Participant

REASONS = {
    "attention_check": "Failed the attention check",
    "unfinished": "Did not finish",
    "too_fast": "Too fast, once waiting for the model is taken off",
    "withdrawn": "Withdrew, so their data is erased",
}


def passes_attention_check(choice: str, value: int | None) -> bool:
    return choice == "tie" or value == 2


def own_minutes(participant: Participant, waited_ms: float) -> float:
    """A slow model must not hide a hasty participant."""
    return max(0.0, participant.active_seconds - waited_ms / 1000) / 60


def reasons_for(rules: Exclusions, finished: bool, minutes: float, inattentive: bool) -> list[str]:
    applies = {
        "attention_check": rules.attention_check and inattentive,
        "unfinished": rules.unfinished and not finished,
        "too_fast": finished and minutes < rules.min_minutes,
    }
    return [reason for reason, holds in applies.items() if holds]

"""Who is left out of the results.

The rules are those of the plan, which is fixed when the study opens.
"""

from survey.design import Design, Exclusions
from survey.models import Participant

REASONS = {
    "attention_check": "Failed the attention check",
    "unfinished": "Did not finish",
    "too_fast": "Too fast, once waiting for the model is taken off",
    "withdrawn": "Withdrew, so their data is erased",
}


def rules_in_words(design: Design) -> list[str]:
    rules = design.plan.exclusions
    has_check = any(question.kind == "attention" for question in design.questions)
    too_fast = f"taking under {rules.min_minutes:g} minutes, net of waiting for the model"
    planned = {
        "failing an attention check": rules.attention_check and has_check,
        "not finishing": rules.unfinished,
        too_fast: rules.min_minutes,
    }
    return [rule for rule, is_on in planned.items() if is_on]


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

"""The parts of a turn that are shown before its reply.

They stay if the turn is stopped or fails.
"""

from pydantic import BaseModel

from tutor.models import Turn
from tutor.pipeline.terms import Assessment, Doubt


class EarlyParts(BaseModel):
    assessment: Assessment | None = None
    score_ms: int | None = None  # when it was shown, from `queued_at`
    no_score: str = ""  # why there is none
    doubts: list[Doubt] = []


def early_parts(turn: Turn) -> EarlyParts:
    return EarlyParts.model_validate(turn.early)

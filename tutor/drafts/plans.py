"""A conversation's plan.

The learner and the tutor both write to it, and neither undoes the other.
"""

from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from tutor.backends.database import lock
from tutor.models import Conversation, DraftPlan, Turn
from tutor.pipeline import danger
from tutor.pipeline.terms import PLAN_PARTS, Plan, PlanLine, PlanPart, Request

LABELS: dict[PlanPart, str] = {
    "claim": "Claim",
    "reasons": "Reasons",
    "evidence": "Evidence",
    "other_side": "The other side",
}
QUESTION_TURNS = 3


def plan_of(conversation_id: UUID) -> Plan:
    parts = DraftPlan.objects.filter(conversation=conversation_id).values(*PLAN_PARTS).first()
    return Plan(**parts or {})


def with_plan(request: Request, turn: Turn) -> Request:
    parts = plan_of(turn.conversation_id).model_dump()
    if any(parts.values()):  # an endpoint's filter would refuse every prompt that held a disclosure
        told = [
            passage for each in turn.conversation.disclosures.all() for passage in each.passages
        ]
        parts = {part: danger.without(text, told) for part, text in parts.items()}
    return replace(request, plan=Plan(**parts), plan_question=_open_question(turn))


def _open_question(turn: Turn) -> PlanPart | None:
    """A greeting, or a question about a word, may come between the tutor's question
    and its answer.
    """
    asked = ("stage", "outcome__plan_question")
    for stage, part in turn.answered_before().values_list(*asked)[:QUESTION_TURNS]:
        if stage not in ("none", "vocabulary"):
            return part
    return None


@transaction.atomic
def add(conversation_id: UUID, points: list[PlanLine]) -> None:
    _store(conversation_id, _locked(conversation_id).with_points(points))


@transaction.atomic
def change(conversation_id: UUID, typed: Plan, seen: Plan) -> Plan:
    """`seen` is what the learner began from.

    A line that the tutor or another tab has added since then stays.
    """
    stored = _locked(conversation_id)
    parts = {
        part: _merged(typed.lines(part), seen.lines(part), stored.lines(part))
        for part in PLAN_PARTS
    }
    _store(conversation_id, plan := Plan(**parts))
    Conversation.objects.filter(id=conversation_id).update(updated_at=timezone.now())
    return plan


def _merged(typed: list[str], seen: list[str], stored: list[str]) -> str:
    kept = stored if typed == seen else [*typed, *(line for line in stored if line not in seen)]
    return "\n".join(dict.fromkeys(kept))


def _locked(conversation_id: UUID) -> Plan:
    lock(Conversation.objects.filter(id=conversation_id))
    return plan_of(conversation_id)


def _store(conversation_id: UUID, plan: Plan) -> None:
    DraftPlan.objects.update_or_create(conversation_id=conversation_id, defaults=plan.model_dump())

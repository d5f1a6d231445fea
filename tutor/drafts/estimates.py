"""A learner's own score for a draft.

It counts only if they made it before they could see the tutor's.
"""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from tutor.drafts import standing
from tutor.drafts.early import early_parts
from tutor.language.rubrics import TOP_SCORE
from tutor.models import Turn
from tutor.models.rubric import rubric_table

# Its first attempt, with no score and no word of the reply saved. After a retry, the learner may
# have read either.
NOTHING_SHOWN = Q(status="running", attempt=1, first_word_ms=None, assessed="")
BEFORE_THE_SCORE = Q(status="queued", attempt=0) | NOTHING_SHOWN


def highest_on(rubric: str) -> int:
    """With a small model the score is for the English alone, and out of 5 on any rubric."""
    return max(TOP_SCORE, int(rubric_table(rubric).maximum))


def add(turn: Turn, estimate: int) -> int | None:
    """To a turn that is under way.

    Returns the estimate that stands, which is the first, or None if it is too late.
    """
    waiting = Turn.objects.filter(BEFORE_THE_SCORE, id=turn.id, estimate=None)
    if not _score_was_seen(turn, turn.draft):
        waiting.update(estimate=estimate, estimated_at=timezone.now())
    return Turn.objects.filter(id=turn.id).values_list("estimate", flat=True).first()


def that_counts(turn: Turn, text: str) -> int | None:
    """For a running turn whose reply is whole.

    It alone knows when the score was first shown: the database lags.
    """
    made = Turn.objects.filter(id=turn.id).values_list("estimate", "estimated_at").first()
    estimate, made_at = made or (None, None)
    shown_ms = early_parts(turn).score_ms or turn.first_word_ms or 0
    if made_at is None or made_at > turn.queued_at + timedelta(milliseconds=shown_ms):
        return None
    return None if _score_was_seen(turn, text) else estimate


def _score_was_seen(turn: Turn, text: str) -> bool:
    """Also in a reply that was stopped, or that came before there were versions."""
    same = {"conversation": turn.conversation_id, "task": turn.task, "rubric": turn.rubric}
    told = Q(outcome__assessment__has_key="score") | (Q(status="stopped") & ~Q(reply=""))
    return bool(text.strip()) and (
        standing.first_assessment(turn, standing.digest(text, turn.task, turn.rubric)) is not None
        or Turn.objects.filter(told, **same, draft=text).exclude(id=turn.id).exists()
    )

"""What a learner can do: send, stop, try again."""

from functools import partial
from textwrap import shorten
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from tutor.backends.database import lock
from tutor.models import Conversation, LearnerProfile
from tutor.models.turn import ACTIVE, Turn
from tutor.pipeline.support import support
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.safeguarding import door
from tutor.turns.dispatch import dispatch, interrupt
from tutor.turns.hooks import hooks_for
from tutor.turns.limits.learners import admit_message, admit_retry
from tutor.turns.model import prompts_for, runs_with
from tutor.turns.snapshot import publish
from tutor.turns.store import move
from tutor.turns.treatment import changes_since
from tutor.web.refusals import Busy, Closed

TITLE_CHARS = 60


def check_open(conversation_id: UUID) -> None:
    if Conversation.objects.filter(id=conversation_id, closed_at__isnull=False).exists():
        raise Closed


def _hold_open(conversation_id: UUID) -> None:
    """So that `close` sees this turn, and a second copy of the request waits."""
    lock(Conversation.objects.filter(id=conversation_id))
    check_open(conversation_id)


def _admit(turn: Turn) -> None:
    for hook in hooks_for(turn):
        hook.admit()


def submit(
    conversation: Conversation,
    estimate: int | None = None,
    *,
    key: str,
    message: str,
    draft: str,
    task: str,
    rubric: str,
) -> Turn:
    profiles = LearnerProfile.objects.filter(user=conversation.owner_id)
    profile = profiles.values_list("data", flat=True).first()
    sent_with = {
        "message": message,
        "draft": draft,
        "task": task,
        "rubric": rubric,
        "profile": profile or {},
    }
    run = {
        "condition": conversation.condition,
        "setup": conversation.setup,
        **runs_with(conversation.setup),
    }
    estimated = {} if estimate is None else {"estimate": estimate, "estimated_at": timezone.now()}
    # A teacher's or a study's is not the learner's words.
    own_task = task if task != conversation.task else ""
    try:
        with door.checking(conversation, message=message, draft=draft, task=own_task) as told:
            _hold_open(conversation.id)
            answer = _support(conversation, told) if told else {}
            turn, created = conversation.turns.get_or_create(
                key=key, defaults=sent_with | run | estimated | answer
            )
            if created:
                _admit(turn)
                admit_message(conversation)
                _touch(
                    conversation, draft if message == GET_FEEDBACK and draft.strip() else message
                )
                if told:
                    told.answer_with(turn)
                else:
                    transaction.on_commit(partial(dispatch, turn.id))
    except IntegrityError:
        raise Busy from None
    if told:
        async_to_sync(publish)(turn)  # for their other tabs
    return turn


def _support(conversation: Conversation, told: door.Told) -> dict[str, Any]:
    """The turn is stored as done, so it waits for no model and no other turn, and Stop cannot reach
    it.
    """
    outcome = support(prompts_for(conversation.setup), settings.TUTOR_HELP_CONTACTS, told.passages)
    answer = {
        "stage": outcome.stage,
        "reply": outcome.reply,
        "outcome": outcome.model_dump(mode="json"),
    }
    changes = changes_since(conversation.setup) if conversation.setup else []
    return answer | {
        "status": "done",
        "ended_at": timezone.now(),
        "pipeline_changes": " ".join(changes),
    }


def stop(turn: Turn) -> Turn:
    active = Turn.objects.filter(id=turn.id, status__in=ACTIVE)
    if move(active, "stopped", ended_at=timezone.now()):
        interrupt(turn.id)
    turn.refresh_from_db()
    async_to_sync(publish)(turn)
    return turn


def retry(turn: Turn) -> Turn:
    unanswered = Turn.objects.filter(id=turn.id, status__in=["failed", "stopped"])
    try:
        with door.checking(turn.conversation, message=turn.message, draft=turn.draft):
            _hold_open(turn.conversation_id)
            afresh = {"tries": 0, "reply": "", "error": "", "cause": "", "ended_at": None}
            if move(unanswered, "queued", queued_at=timezone.now(), **afresh):
                _admit(turn)
                admit_retry(turn.conversation, failed=turn.status == "failed")
                transaction.on_commit(partial(dispatch, turn.id))
    except IntegrityError:
        raise Busy from None
    turn.refresh_from_db()
    return turn


def close(conversation: Conversation) -> None:
    """It takes no more messages or changes, and a reply that is under way stops."""
    Conversation.objects.filter(id=conversation.id, closed_at=None).update(closed_at=timezone.now())
    for turn in conversation.turns.filter(status__in=ACTIVE):
        stop(turn)


def _touch(conversation: Conversation, message: str) -> None:
    """Not `save()`, which would write back a draft that another request has changed."""
    title = conversation.title or _title(message)
    Conversation.objects.filter(id=conversation.id).update(title=title, updated_at=timezone.now())


def _title(message: str) -> str:
    at_a_space = shorten(message, TITLE_CHARS, placeholder="…")
    return at_a_space if at_a_space != "…" else message.strip()[: TITLE_CHARS - 1] + "…"

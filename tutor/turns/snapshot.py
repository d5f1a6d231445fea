"""What a page is told about a turn."""

import logging
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.template.loader import render_to_string

from tutor.drafts.checking import was_checked
from tutor.drafts.early import early_parts
from tutor.lib import markdown
from tutor.llm.calls import ModelError
from tutor.llm.embedded import EARLIER_FALLBACK, FALLBACK
from tutor.llm.endpoint import BadSetting
from tutor.models import Turn
from tutor.models.setup import scorer_in_use
from tutor.pipeline.assess import is_about_the_score
from tutor.pipeline.reply import CUT_SHORT
from tutor.pipeline.run import LEFT_OUT
from tutor.pipeline.small.practice import STANDARD_TEXT
from tutor.pipeline.terms import Outcome
from tutor.turns.store import STRIDE

PARTLY_READ = "Your text is very long, so the tutor read only a part of it."

log = logging.getLogger(__name__)


def snapshot(turn: Turn) -> dict[str, Any]:
    """The whole turn, so a lost frame costs nothing: a page keeps the one with the highest `seq`.

    Makes no query.
    """
    outcome = Outcome.model_validate(turn.outcome) if turn.outcome else None
    if outcome and turn.setup_id:
        outcome = _blind(outcome)
    due = turn.language_due and not turn.setup_id and bool(scorer_in_use())
    panels: dict[str, Any] = {
        "outcome": outcome,
        "due": due,
        "checked_turn": turn.id if was_checked(turn) else None,
    }
    early = early_parts(turn)  # a study's turn has none
    panels |= {
        "assessment": outcome.assessment if outcome else early.assessment,
        "doubts": early.doubts,
    }
    panels["poor_rater"] = turn.model in (FALLBACK, EARLIER_FALLBACK)
    return {
        "id": str(turn.id),
        "key": turn.key,
        "seq": _blind_seq(turn) if turn.setup_id else turn.seq,
        "status": turn.status,
        "place": turn.place,
        "message": turn.message,
        "reply": turn.reply,
        "reply_html": markdown.render(turn.reply),
        "fixed": turn.stage == "support",
        "working": [] if turn.setup_id else list(turn.working),
        "error": _blind_error(turn.error) if turn.setup_id else turn.error,
        "notices": outcome.notices if outcome else list(filter(None, [early.no_score])),
        "extracted_draft": outcome.extracted_draft if outcome else "",
        "language_due": due,
        "panels_html": render_to_string("tutor/panels.html", panels)
        if outcome or turn.early
        else "",
    }


def _blind(outcome: Outcome) -> Outcome:
    """Only what every condition has."""
    shared = [
        each for each in outcome.notices if not is_about_the_score(each) and each != STANDARD_TEXT
    ]
    notices = [each if each in (CUT_SHORT, LEFT_OUT) else PARTLY_READ for each in shared]
    return Outcome(stage=outcome.stage, reply=outcome.reply, notices=list(dict.fromkeys(notices)))


def _blind_seq(turn: Turn) -> int:
    """An ended turn's last digits say when it was last saved, which follows its steps."""
    return turn.seq if turn.status == "running" else turn.seq - turn.seq % STRIDE


def _blind_error(error: str) -> str:
    """The conditions' prompts differ in length, so even "too long" would tell."""
    return error if error in ("", BadSetting.learner_message) else ModelError.learner_message


def group_of(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id}"


async def publish(turn: Turn) -> None:
    """Call it on the server's event loop.

    The database is the record, so a failure here never fails a turn.
    """
    try:
        frame = {"type": "turn", "turn": snapshot(turn)}
        await get_channel_layer().group_send(group_of(turn.conversation_id), frame)
    except Exception:
        log.exception("Turn %s: a frame was not sent", turn.id)

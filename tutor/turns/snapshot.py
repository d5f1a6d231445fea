"""What a page is told about a turn."""

import logging
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.template.loader import render_to_string

from tutor import markdown
from tutor.models import Turn
from tutor.pipeline.terms import Outcome

log = logging.getLogger(__name__)


def snapshot(turn: Turn) -> dict[str, Any]:
    """The whole turn, so a lost frame costs nothing: a page keeps the one with the highest `seq`. Makes no query."""
    outcome = Outcome.model_validate(turn.outcome) if turn.outcome else None
    return {
        "id": str(turn.id),
        "key": turn.key,
        "seq": turn.seq,
        "status": turn.status,
        "message": turn.message,
        "reply": turn.reply,
        "reply_html": markdown.render(turn.reply),
        "fixed": turn.stage == "support",
        "working": list(turn.working),
        "error": turn.error,
        "notices": outcome.notices if outcome else [],
        "extracted_draft": outcome.extracted_draft if outcome else "",
        "panels_html": render_to_string("tutor/panels.html", {"outcome": outcome}) if outcome else "",
    }


def group_of(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id}"


async def publish(turn: Turn) -> None:
    """Call it on the server's event loop. The database is the record, so a failure here never fails a turn."""
    try:
        frame = {"type": "turn", "turn": snapshot(turn)}
        await get_channel_layer().group_send(group_of(turn.conversation_id), frame)
    except Exception:
        log.exception("Turn %s: a frame was not sent", turn.id)

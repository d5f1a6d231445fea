"""Fetching what a desk shows only if it has the feature. `tutor.web.access` checks the owner."""

from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from tutor.drafts.features import features_of
from tutor.drafts.notes import kinds_for
from tutor.models import Conversation, Note, Turn
from tutor.web.access import conversation_for, turn_for
from tutor.web.json_routes import Refusal


def conversation_with(
    feature: str, request: HttpRequest, id: UUID, refusal: str = ""
) -> Conversation:
    """Without the feature, a JSON route gives the `refusal`. With none, the answer is 404."""
    conversation = conversation_for(request.user, id)
    _require(feature, conversation, refusal)
    return conversation


def turn_with(feature: str, request: HttpRequest, id: UUID, refusal: str = "") -> Turn:
    turn = turn_for(request.user, id)
    _require(feature, turn.conversation, refusal)
    return turn


def note_for(request: HttpRequest, id: UUID) -> tuple[Note, Conversation]:
    note = get_object_or_404(Note, id=id)
    holder = note.version or note.language_check
    conversation = conversation_for(request.user, holder.conversation_id if holder else "")
    if note.kind not in kinds_for(features_of(conversation)):
        raise Http404
    return note, conversation


def _require(feature: str, conversation: Conversation, refusal: str) -> None:
    if feature not in features_of(conversation):
        raise Refusal(refusal, 403) if refusal else Http404

"""The notes on the latest version, for the highlights."""

from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from tutor.access import conversation_for
from tutor.api_kit import Json, Refusal, body_of, route
from tutor.desk.features import features_of
from tutor.desk.notes import Action, act, allowed_notes, kinds_for
from tutor.models import Note
from tutor.turns.actions import check_open

FIELDS = ("id", "kind", "title", "start", "end", "quote", "hint", "help", "rank", "status")


@route("GET")
def notes(request: HttpRequest, id: UUID) -> Json:
    conversation = conversation_for(request.user, id)
    features = features_of(conversation)
    version = conversation.versions.last() if kinds_for(features) else None
    if version is None:
        return {"version": None, "text": "", "notes": []}
    return {
        "version": version.number,
        "text": version.text,
        "notes": [*allowed_notes(version, features).values(*FIELDS)],
    }


@route("POST")
def note(request: HttpRequest, id: UUID) -> Json:
    found = get_object_or_404(Note, id=id)
    conversation = conversation_for(request.user, found.version.conversation_id)
    if found.kind not in kinds_for(features_of(conversation)):
        raise Http404
    action = body_of(request).get("action")
    if action not in Action.values:
        raise Refusal(f"The action must be one of: {', '.join(Action.values)}.")
    check_open(conversation.id)
    return {"status": act(found, str(action))}

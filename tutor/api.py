"""The JSON routes that the conversation page uses. Every error is `{error: "a plain message"}`."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.core.exceptions import RequestDataTooBig
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from tutor.access import conversation_for, turn_for
from tutor.language.rubrics import RUBRICS
from tutor.limits.learners import OverLimit
from tutor.limits.sizes import LONG_TEXT
from tutor.models import Conversation
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS, MAX_TASK_CHARS
from tutor.project.security import signed_out
from tutor.turns import actions
from tutor.turns.database import storable
from tutor.turns.snapshot import snapshot

MAX_KEY_CHARS = 100

Json = dict[str, Any]
View = Callable[[HttpRequest, UUID], Json]


class Refusal(Exception):
    def __init__(self, message: str, status: int = 400, **details: Any) -> None:
        self.response = JsonResponse({"error": message, **details}, status=status)


def route(method: str) -> Callable[[View], Callable[..., HttpResponse]]:
    def decorate(view: View) -> Callable[..., HttpResponse]:
        @never_cache
        @require_http_methods([method])
        @wraps(view)
        def respond(request: HttpRequest, id: UUID) -> HttpResponse:
            if not request.user.is_authenticated:
                return signed_out()
            try:
                return JsonResponse(view(request, id))
            except Http404:
                return Refusal("We cannot find this conversation. It may have been deleted.", 404).response
            except actions.Busy:
                return Refusal("The tutor is still answering. Please wait, or press Stop.", 409).response
            except actions.Closed:
                return Refusal("This part of the study is finished. Please reload the page.", 403).response
            except Refusal as refusal:
                return refusal.response

        return respond

    return decorate


@route("GET")
def state(request: HttpRequest, id: UUID) -> Json:
    conversation = conversation_for(request.user, id)
    return {
        "turns": [snapshot(turn) for turn in conversation.turns.defer("draft", "task", "profile")],
        "draft": conversation.draft,
        "draft_revision": conversation.draft_revision,
        "task": conversation.task,
        "rubric": conversation.rubric,
    }


@route("POST")
def send(request: HttpRequest, id: UUID) -> Json:
    conversation, body = conversation_for(request.user, id), _body(request)
    key, message = _text(body, "key", MAX_KEY_CHARS), _text(body, "message", MAX_MESSAGE_CHARS)
    if not message.strip():
        raise Refusal("Please write a message first.")
    if not key:
        raise Refusal("The request has no key.")
    writing = _writing(body, conversation)
    try:
        return snapshot(actions.submit(conversation, key=key, message=message, **writing))
    except OverLimit as limit:
        raise Refusal(limit.message_for(message, writing["draft"], conversation=conversation), 429) from None


@route("POST")
def save_draft(request: HttpRequest, id: UUID) -> Json:
    conversation, body = conversation_for(request.user, id), _body(request)
    writing, revision = _writing(body, conversation), body.get("revision")
    if type(revision) is not int:
        raise Refusal("The revision must be a whole number.")
    unchanged = Conversation.objects.filter(id=id, draft_revision=revision, closed_at=None)
    if unchanged.update(**writing, draft_revision=F("draft_revision") + 1, updated_at=timezone.now()):
        return {"revision": revision + 1}
    saved = conversation_for(request.user, id)
    actions.check_open(id)
    if writing == _writing({}, saved):  # a repeat, after the first answer was lost
        return {"revision": saved.draft_revision}
    raise Refusal("This draft was changed in another tab.", 409, revision=saved.draft_revision, **_writing({}, saved))


@route("POST")
def stop(request: HttpRequest, id: UUID) -> Json:
    return snapshot(actions.stop(turn_for(request.user, id)))


@route("POST")
def retry(request: HttpRequest, id: UUID) -> Json:
    turn = turn_for(request.user, id)
    try:
        return snapshot(actions.retry(turn))
    except OverLimit as limit:
        raise Refusal(limit.message_for(turn.message, turn.draft, conversation=turn.conversation), 429) from None


def _body(request: HttpRequest) -> Json:
    try:
        body = json.loads(request.body)
    except RequestDataTooBig:
        raise Refusal(LONG_TEXT) from None
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refusal("The request must be a JSON object.")
    return body


def _writing(body: Json, conversation: Conversation) -> dict[str, str]:
    """What is left out stays as the conversation has it. So does a study's task."""
    if conversation.setup_id:
        body = {"draft": body.get("draft", conversation.draft)}
    rubric = body.get("rubric", conversation.rubric)
    if not isinstance(rubric, str) or rubric not in RUBRICS:
        raise Refusal(f"The rubric must be one of: {', '.join(RUBRICS)}.")
    return {
        "draft": _text(body, "draft", MAX_DRAFT_CHARS, conversation.draft),
        "task": _text(body, "task", MAX_TASK_CHARS, conversation.task),
        "rubric": rubric,
    }


def _text(body: Json, name: str, limit: int, default: str = "") -> str:
    text = body.get(name, default)
    if not isinstance(text, str):
        raise Refusal(f"The {name} must be text.")
    if len(text) > limit:
        raise Refusal(f"Your {name} is too long. It has {len(text):,} characters, and the limit is {limit:,}.")
    return storable(text)


app_name = "api"
urlpatterns = [
    path("conversations/<uuid:id>/", state, name="state"),
    path("conversations/<uuid:id>/turns/", send, name="send"),
    path("conversations/<uuid:id>/draft/", save_draft, name="draft"),
    path("turns/<uuid:id>/stop/", stop, name="stop"),
    path("turns/<uuid:id>/retry/", retry, name="retry"),
]

"""The JSON routes that the conversation page uses."""

from uuid import UUID

from django.http import HttpRequest
from django.urls import path

from tutor.desk import (
    checking_api,
    files_api,
    look_up_api,
    notes_api,
    plan_api,
    practice_api,
    versions_api,
)
from tutor.drafts import saving as drafts
from tutor.drafts.assigned import has_fixed_task
from tutor.drafts.features import features_of
from tutor.language.rubrics import RUBRICS
from tutor.models import Conversation
from tutor.models.rubric import stored_rubrics_of
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS, MAX_TASK_CHARS
from tutor.practice import exams
from tutor.safeguarding import contacts, door
from tutor.turns import actions
from tutor.turns.reading_ahead import read_ahead
from tutor.turns.snapshot import snapshot
from tutor.web.access import conversation_for, turn_for
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in
from tutor.web.users import user_of

MAX_KEY_CHARS = 100


@route("GET")
def state(request: HttpRequest, id: UUID) -> Json:
    conversation = conversation_for(request.user, id)
    return {
        "turns": [snapshot(turn) for turn in conversation.turns.defer("draft", "task", "profile")],
        "title": str(conversation),
        "draft": conversation.draft,
        "draft_revision": conversation.draft_revision,
        "task": conversation.task,
        "rubric": conversation.rubric,
    }


@route("POST")
def send(request: HttpRequest, id: UUID) -> Json:
    conversation, body = conversation_for(request.user, id), body_of(request)
    key, message = text_in(body, "key", MAX_KEY_CHARS), text_in(body, "message", MAX_MESSAGE_CHARS)
    if not message.strip():
        raise Refusal("Please write a message first.")
    if not key:
        raise Refusal("The request has no key.")
    writing = _writing(body, conversation)
    estimates = body.get("estimate") is not None and "estimates" in features_of(conversation)
    estimate = versions_api.estimate_in(body, writing["rubric"]) if estimates else None
    return snapshot(actions.submit(conversation, estimate, key=key, message=message, **writing))


@route("POST")
def save_draft(request: HttpRequest, id: UUID) -> Json:
    conversation, body = conversation_for(request.user, id), body_of(request)
    writing, revision = _writing(body, conversation), body.get("revision")
    if type(revision) is not int:
        raise Refusal("The revision must be a whole number.")
    saved_by = _saved_by(body)
    exam_draft = text_in(body, "exam_draft", MAX_DRAFT_CHARS) if "exam_draft" in body else None
    changed = {
        name: writing[name]
        for name in ("draft", "task")
        if writing[name] != getattr(conversation, name)
    }
    told = door.check(conversation.owner_id, conversation, typing=True, **changed)
    shown = {"contacts": contacts.panel_for(conversation.owner_id)} if told else {}
    exams.end_if_overdue(conversation)
    while not drafts.save(conversation, writing, revision, saved_by):
        conversation = conversation_for(request.user, id)
        actions.check_open(id)
        if writing == _writing({}, conversation):  # a repeat, after the first answer was lost
            break
        if not drafts.follows(conversation, revision, saved_by):
            now: Json = {"revision": conversation.draft_revision, **_writing({}, conversation)}
            raise Refusal("This draft was changed in another tab.", 409, **now)
    if exam_draft is not None:
        if exam_draft != writing["draft"]:
            door.check(conversation.owner_id, conversation, typing=True, draft=exam_draft)
        exams.receive(id, exam_draft)
    read_ahead(conversation, writing["draft"], writing["task"])
    return {"revision": conversation.draft_revision, **shown}


def _saved_by(body: Json) -> str:
    page, number = text_in(body, "page", drafts.MAX_PAGE_CHARS), body.get("number", 0)
    if type(number) is not int or not 0 <= number < drafts.MAX_SAVES:
        raise Refusal("The number of a save must be a whole number.")
    return f"{page}:{number}" if page else ""


@route("POST")
def stop(request: HttpRequest, id: UUID) -> Json:
    return snapshot(actions.stop(turn_for(request.user, id)))


@route("POST")
def retry(request: HttpRequest, id: UUID) -> Json:
    return snapshot(actions.retry(turn_for(request.user, id)))


@route("POST")
def close_contacts(request: HttpRequest) -> Json:
    shown = body_of(request).get("shown")
    if type(shown) is not int:
        raise Refusal("The request must say which contacts were shown.")
    contacts.close_panel(user_of(request).pk, shown)
    return {}


def _writing(body: Json, conversation: Conversation) -> dict[str, str]:
    """What is left out stays as the conversation has it. So does a study's or a teacher's task."""
    if has_fixed_task(conversation):
        draft = text_in(body, "draft", MAX_DRAFT_CHARS, conversation.draft)
        return {"draft": draft, "task": conversation.task, "rubric": conversation.rubric}
    rubric = body.get("rubric", conversation.rubric)
    if not isinstance(rubric, str) or not _is_offered(rubric, conversation):
        raise Refusal(f"The rubric must be one of: {', '.join(RUBRICS)}.")
    return {
        "draft": text_in(body, "draft", MAX_DRAFT_CHARS, conversation.draft),
        "task": text_in(body, "task", MAX_TASK_CHARS, conversation.task),
        "rubric": rubric,
    }


def _is_offered(rubric: str, conversation: Conversation) -> bool:
    return rubric in (conversation.rubric, *RUBRICS) or rubric in stored_rubrics_of(conversation)


app_name = "api"
urlpatterns = [
    path("conversations/<uuid:id>/", state, name="state"),
    path("conversations/<uuid:id>/turns/", send, name="send"),
    path("conversations/<uuid:id>/draft/", save_draft, name="draft"),
    path("conversations/<uuid:id>/file/", files_api.open_file, name="open_file"),
    path("conversations/<uuid:id>/download/", files_api.download, name="download"),
    path("conversations/<uuid:id>/printout/", files_api.printout, name="printout"),
    path("conversations/<uuid:id>/notes/", notes_api.notes, name="notes"),
    path("conversations/<uuid:id>/check/", notes_api.check_english, name="check_english"),
    path("conversations/<uuid:id>/look-up/", look_up_api.look_up, name="look_up"),
    path("conversations/<uuid:id>/plan/", plan_api.plan, name="plan"),
    path("conversations/<uuid:id>/plan/save/", plan_api.save, name="save_plan"),
    path("notes/<uuid:id>/", notes_api.note, name="note"),
    path("turns/<uuid:id>/checking/", checking_api.checking, name="checking"),
    path("conversations/<uuid:id>/target/", practice_api.word_target, name="word_target"),
    path("conversations/<uuid:id>/exam/", practice_api.clock, name="exam"),
    path("conversations/<uuid:id>/exam/finish/", practice_api.finish_exam, name="finish_exam"),
    path("conversations/<uuid:id>/versions/", versions_api.versions, name="versions"),
    path("turns/<uuid:id>/estimate/", versions_api.estimate, name="estimate"),
    path("turns/<uuid:id>/stop/", stop, name="stop"),
    path("turns/<uuid:id>/retry/", retry, name="retry"),
    path("contacts/close/", close_contacts, name="close_contacts"),
]

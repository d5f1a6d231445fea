"""A pupil's routes: starting an assignment, handing it in, and the receipts."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.assignments import handing_in, starting
from tutor.classes.assignments.for_pupils import on_the_desk
from tutor.classes.views import private
from tutor.models import ClassWork
from tutor.pipeline.terms import MAX_DRAFT_CHARS
from tutor.practice import exams
from tutor.safeguarding import contacts, door
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in
from tutor.web.users import user_of

MAX_KEY_CHARS = 100


@require_POST
@login_required(redirect_field_name=None)
def start(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    try:
        conversation = starting.start(*access.own_task(user_of(request), class_id, task_id))
    except starting.NotOpen as refusal:
        messages.error(request, str(refusal))
        return redirect("home")
    return redirect("conversation", conversation.id)


@route("GET")
def state(request: HttpRequest, conversation_id: UUID) -> Json:
    return _state(access.own_work(user_of(request), conversation_id))


@route("POST")
def hand_in(request: HttpRequest, conversation_id: UUID) -> Json:
    """The page sends the draft as it is now, saved or not."""
    work, body = access.own_work(user_of(request), conversation_id), body_of(request)
    conversation, sent = work.conversation, body.get("draft")
    # Before any refusal.
    told = isinstance(sent, str) and door.check(conversation.owner_id, conversation, draft=sent)
    shown = {"contacts": contacts.panel_for(conversation.owner_id)} if told else {}
    try:
        text, key = text_in(body, "draft", MAX_DRAFT_CHARS), text_in(body, "key", MAX_KEY_CHARS)
        if not text.strip():
            raise Refusal("Your draft is empty. Write something first.")
        submission = handing_in.hand_in(work, text, key)
    except handing_in.NotTaken as refusal:
        raise Refusal(str(refusal), 409, **shown) from None
    context = {"submission": submission, "class": work.task and work.task.school_class}
    receipt = render_to_string("tutor/classes/assignments/receipt.html", context)
    return {"receipt": submission.receipt, "receipt_html": receipt, **_state(work), **shown}


def _state(work: ClassWork) -> Json:
    assigned = on_the_desk(work.conversation)
    context = {"conversation": work.conversation, "assigned": assigned}
    return {
        "html": render_to_string("tutor/classes/assignments/state.html", context),
        "why_not_taken": assigned.why_not_taken if assigned else handing_in.NOT_IN_THE_CLASS,
        "would_be_late": bool(assigned and assigned.would_be_late),
    }


@private
def details(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    """The pupil keeps this page, with their receipts, when the class is gone."""
    work = access.own_work(user_of(request), conversation_id)
    exams.end_if_overdue(work.conversation)
    context = {
        "conversation": work.conversation,
        "class": work.task and work.task.school_class,
        "assigned": on_the_desk(work.conversation),
        "submissions": work.submissions.select_related("revision_request").reverse(),
    }
    return render(request, "tutor/classes/assignments/details.html", context)

"""The JSON routes of the marking screen, and those that a pupil's desk uses."""

from uuid import UUID

from django.http import HttpRequest
from pydantic import TypeAdapter, ValidationError

from tutor.classes.access import own_work, submission_for
from tutor.classes.marking import history, replies, returning, saving
from tutor.classes.marking.access import task_of
from tutor.classes.marking.sheet import Sheet
from tutor.classes.people.teachers import name_in
from tutor.drafts.saving import MAX_PAGE_CHARS
from tutor.models import Mark
from tutor.safeguarding import contacts, door
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in
from tutor.web.users import user_of

MAX_REPORT_CHARS = 20_000  # of the sizes of one page's pastes
CHANGES = TypeAdapter(list[saving.Change])


@route("GET")
def state(request: HttpRequest, submission_id: int) -> Json:
    return Sheet(submission_for(user_of(request), submission_id)).state()


@route("POST")
def save(request: HttpRequest, submission_id: int) -> Json:
    submission = submission_for(user_of(request), submission_id)
    try:
        changes = CHANGES.validate_python(body_of(request).get("changes"))
        conflicts = saving.save(submission, user_of(request), changes)
    except ValidationError:
        raise Refusal(
            "Each change needs a field, a value, and the values that were seen."
        ) from None
    except saving.BadChange as problem:
        raise Refusal(str(problem)) from None
    return Sheet(submission).state() | {"conflicts": conflicts}


@route("POST")
def return_mark(request: HttpRequest, submission_id: int) -> Json:
    submission = submission_for(user_of(request), submission_id)
    mark, revision = Sheet(submission).mark, body_of(request).get("revision")
    if type(revision) is not int:
        raise Refusal("The revision must be a whole number.")
    if returning.is_empty(mark):
        raise Refusal("There is nothing to return yet. Set a level, or write a comment first.")
    if revision != mark.revision or not returning.return_mark(mark, revision):
        raise Refusal("This mark was changed on another page. Look at it, then return it.", 409)
    return Sheet(submission).state()


@route("POST")
def take_back(request: HttpRequest, submission_id: int) -> Json:
    submission = submission_for(user_of(request), submission_id)
    returning.take_back(Sheet(submission).mark)
    return Sheet(submission).state()


@route("POST")
def answer(request: HttpRequest, submission_id: int) -> Json:
    teacher = user_of(request)
    submission = submission_for(teacher, submission_id)
    mark = Mark.objects.filter(submission=submission).first()
    if mark is None:
        raise Refusal("There is no reply to answer yet.")
    name = name_in(task_of(submission).school_class, teacher)
    replies.add_reply(mark, body_of(request), teacher=teacher, teacher_name=name)
    replies.note_seen(submission)
    return Sheet(submission).state()


@route("POST")
def reply(request: HttpRequest, conversation_id: UUID) -> Json:
    """The danger check comes first, so that no refusal keeps an alert from the teacher."""
    work, body = own_work(user_of(request), conversation_id), body_of(request)
    conversation, text = work.conversation, body.get("text")
    told = isinstance(text, str) and door.check(conversation.owner_id, conversation, reply=text)
    shown = {"contacts": contacts.panel_for(conversation.owner_id)} if told else {}
    marks = Mark.objects.returned().filter(submission__work=work)
    try:
        mark = _answerable(marks.filter(submission__receipt=text_in(body, "receipt", 20)).first())
        comment_key = replies.key_in(body, "comment") if body.get("comment") else None
        stored = replies.add_reply(mark, body, comment_key=comment_key)
    except Refusal as refusal:
        raise refusal.with_details(**shown) from None
    return {"text": stored.text, **shown}


def _answerable(mark: Mark | None) -> Mark:
    if mark is None:
        raise Refusal(
            "Your teacher is changing this mark. Your reply is still here. Please send it later.",
            409,
        )
    work = mark.submission.work
    if work.membership_id is None or work.task_id is None:
        raise Refusal(
            "This work is no longer part of a class, so no teacher would get a reply.", 409
        )
    return mark


@route("POST")
def writing(request: HttpRequest, conversation_id: UUID) -> Json:
    """A pupil's page reports that they are at work."""
    work, body = own_work(user_of(request), conversation_id), body_of(request)
    page, pastes = text_in(body, "page", MAX_PAGE_CHARS), text_in(body, "pastes", MAX_REPORT_CHARS)
    if work.membership_id:
        history.note_writing(work, page, pastes)
    return {}

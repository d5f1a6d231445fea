"""Opening a file, downloading and printing. The page sends the draft as it is now, saved or not."""

import base64
import re
from uuid import UUID

from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest
from django.template.loader import render_to_string

from tutor.desk.access import conversation_with
from tutor.desk.handout import handout_of
from tutor.documents import process
from tutor.documents.handout import Handout
from tutor.documents.reading import read_draft
from tutor.documents.refusals import MAX_BYTES, Unreadable
from tutor.drafts.assigned import has_fixed_task
from tutor.lib import markdown
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_TASK_CHARS
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in

MAX_NAME_CHARS = 60
NOT_HERE = "You cannot do this here."


@route("POST")
def open_file(request: HttpRequest, id: UUID) -> Json:
    """The body is the file. Nothing is stored: the learner chooses what to do with its text."""
    conversation = conversation_with("open_file", request, id, NOT_HERE)
    turnstile = f"opening-a-file:{conversation.owner_id}"
    if not cache.add(turnstile, True, 2 * process.SECONDS):  # so that nobody can take every slot
        raise Refusal(
            "Another of your files is being opened. Please wait a moment, and try again.", 429
        )
    if not connection.in_atomic_block:
        connection.close()  # a whole class may be waiting here, and the pool is small
    try:
        return read_draft(request.read(MAX_BYTES + 1), MAX_DRAFT_CHARS)._asdict()
    except Unreadable as refusal:
        raise Refusal(str(refusal)) from None
    finally:
        cache.delete(turnstile)


@route("POST")
def download(request: HttpRequest, id: UUID) -> Json:
    from tutor.documents.writing import as_docx

    handout = _handout(request, id)
    name = " ".join(re.sub(r"[^\w',-]+", " ", handout.title)[:MAX_NAME_CHARS].split()) or "My draft"
    return {"name": f"{name}.docx", "base64": base64.b64encode(as_docx(handout)).decode()}


@route("POST")
def printout(request: HttpRequest, id: UUID) -> Json:
    handout = _handout(request, id)
    sections = [(section, markdown.render(section.markdown)) for section in handout.sections]
    context = {"handout": handout, "sections": sections}
    return {"html": render_to_string("tutor/desk/printout.html", context)}


def _handout(request: HttpRequest, id: UUID) -> Handout:
    conversation, body = conversation_with("download", request, id, NOT_HERE), body_of(request)
    draft = text_in(body, "draft", MAX_DRAFT_CHARS, conversation.draft)
    if not draft.strip():
        raise Refusal("Your draft is empty. Write something first.")
    task = (
        conversation.task
        if has_fixed_task(conversation)
        else text_in(body, "task", MAX_TASK_CHARS, conversation.task)
    )
    return handout_of(conversation, draft, task)

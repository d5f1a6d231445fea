"""The desk's word target and exam clock."""

from uuid import UUID

from django.http import HttpRequest

from tutor.desk.access import conversation_with
from tutor.models import Conversation
from tutor.practice import exams
from tutor.practice.tasks import MAX_WORD_TARGET
from tutor.web.json_routes import Json, Refusal, body_of, route


@route("POST")
def word_target(request: HttpRequest, id: UUID) -> Json:
    conversation, words = _conversation(request, id), body_of(request).get("words")
    if type(words) is not int or not 0 <= words <= MAX_WORD_TARGET:
        raise Refusal(f"The target must be a whole number, up to {MAX_WORD_TARGET:,}.")
    conversation.word_target = words
    conversation.save(update_fields=["word_target"])  # a whole save could undo an autosave
    return {"words": words}


@route("GET")
def clock(request: HttpRequest, id: UUID) -> Json:
    exam = getattr(_conversation(request, id), "exam", None)
    return {"seconds_left": exam.seconds_left if exam else 0}


@route("POST")
def finish_exam(request: HttpRequest, id: UUID) -> Json:
    if exam := getattr(_conversation(request, id), "exam", None):
        exams.end(exam)
    return {"seconds_left": 0, "late": bool(exam and exam.late_at)}


def _conversation(request: HttpRequest, id: UUID) -> Conversation:
    return conversation_with("practice", request, id, "This is not part of the study.")

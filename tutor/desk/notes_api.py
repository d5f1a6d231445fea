"""The notes on the desk, and Check my English."""

from uuid import UUID

from django.http import HttpRequest

from tutor.desk.access import note_for
from tutor.drafts import language_notes
from tutor.drafts.assigned import check_no_class_exam
from tutor.drafts.features import SHOW_FIXES, features_of, has_language_notes
from tutor.drafts.gathering import ranked
from tutor.drafts.note_making import type_of
from tutor.drafts.notes import (
    Action,
    act,
    allowed_notes,
    check_of,
    checked_notes,
    help_of,
    kinds_for,
)
from tutor.language.alignment import unix_lines
from tutor.language.proofreading import BASIC
from tutor.models import Conversation, Note
from tutor.pipeline.terms import GET_FEEDBACK, MAX_DRAFT_CHARS
from tutor.turns.actions import check_open
from tutor.turns.detector import errors_now
from tutor.web.access import conversation_for
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in

FIELDS = ("id", "kind", "title", "start", "end", "quote", "hint", "rank", "status")


@route("GET")
def notes(request: HttpRequest, id: UUID) -> Json:
    conversation = conversation_for(request.user, id)
    return _on_the_desk(conversation, features_of(conversation))


@route("POST")
def check_english(request: HttpRequest, id: UUID) -> Json:
    """Of `draft`, or with none of what was last sent for feedback.

    While the answer is `pending`, the page asks again.
    """
    conversation, body = conversation_for(request.user, id), body_of(request)
    features = features_of(conversation)
    if not has_language_notes(features) or ("draft" in body and "check_english" not in features):
        raise Refusal("You cannot check your English here.", 403)
    check_open(id)
    check_no_class_exam(conversation.owner_id)
    sent = conversation.turns.filter(message=GET_FEEDBACK).values_list("draft", flat=True)
    text = text_in(body, "draft", MAX_DRAFT_CHARS) if "draft" in body else sent.last()
    if text is None:
        raise Refusal("The request has no draft.")
    result = errors_now(id, text := unix_lines(text))
    if result is None:
        return {"pending": True}
    language_notes.show(id, text, result)
    return _on_the_desk(conversation, features)


def _on_the_desk(conversation: Conversation, features: frozenset[str]) -> Json:
    """The latest version's notes.

    Those under `language` follow the draft, and take the place of its language notes.
    """
    version = conversation.versions.last() if kinds_for(features) else None
    kept = list(allowed_notes(version, features)) if version else []
    answer: Json = {
        "version": version.number if version else None,
        "text": version.text if version else "",
        "notes": [_shown(note, features) for note in kept],
    }
    if version and version.notes_due:
        answer["notes_due"] = True  # so the page asks again
    if check := check_of(conversation, features):
        checked = checked_notes(check)
        others = [note for note in kept if note.kind != Note.Kind.LANGUAGE]
        order = ranked([*others, *(each.note for each in checked)])
        answer["language"] = {
            "text": check.text,
            "basic": check.detector == BASIC,
            "notes": [
                _shown(note, features) | {"start": start, "end": end}
                for note, start, end in checked
            ],
        }
        answer["order"] = [note.id for note in order]
    return answer


def _shown(note: Note, features: frozenset[str]) -> Json:
    shown = {name: getattr(note, name) for name in FIELDS} | {"help": help_of(note, features)}
    if note.kind == Note.Kind.LANGUAGE:
        shown |= {"type": type_of(note), "fix": note.fix if SHOW_FIXES in features else None}
    if note.withdrawn:
        shown["withdrawn"] = True
    if note.flaw:
        shown["flaw"] = note.flaw
    return shown


@route("POST")
def note(request: HttpRequest, id: UUID) -> Json:
    chosen, conversation = note_for(request, id)
    action = body_of(request).get("action")
    if action not in Action.values:
        raise Refusal(f"The action must be one of: {', '.join(Action.values)}.")
    check_open(conversation.id)
    return {"status": act(chosen, str(action))}

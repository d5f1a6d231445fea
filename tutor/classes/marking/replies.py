"""A pupil's replies to a returned mark, and a teacher's answers."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tutor.models import ClassTask, Mark, MarkReply, Submission
from tutor.web.json_routes import Json, Refusal, text_in

MAX_REPLY_CHARS = 5_000
MAX_REPLIES = 500  # to one mark


def add_reply(mark: Mark, body: Json, **about: object) -> MarkReply:
    """Harmless to do twice."""
    text, key = text_in(body, "text", MAX_REPLY_CHARS), key_in(body, "key")
    if not text.strip():
        raise Refusal("Please write your reply first.")
    if mark.replies.exclude(key=key).count() >= MAX_REPLIES:
        raise Refusal(f"This mark has {MAX_REPLIES} replies, which is the limit.")
    return mark.replies.get_or_create(key=key, defaults={"text": text.strip(), **about})[0]


def key_in(body: Json, name: str) -> UUID:
    try:
        return UUID(text_in(body, name, 36))
    except ValueError:
        raise Refusal(f"The request has no {name}.") from None


def unseen_replies(task: ClassTask) -> QuerySet[MarkReply]:
    of_pupils = MarkReply.objects.filter(teacher_name="", seen_at=None)
    return of_pupils.filter(
        mark__submission__work__task=task, mark__submission__work__membership__isnull=False
    )


def note_seen(submission: Submission) -> None:
    replies = MarkReply.objects.filter(mark__submission=submission, teacher_name="")
    replies.filter(seen_at=None).update(seen_at=timezone.now())

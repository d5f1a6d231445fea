"""Giving a mark to its pupil, and taking it back to change it."""

from django.db import transaction
from django.utils import timezone

from tutor.models import Comment, Conversation, Mark
from tutor.signals import mark_returned


def is_empty(mark: Mark) -> bool:
    """Its pupil would find nothing in it."""
    comments = Comment.objects.filter(mark=mark.pk or 0).exclude(status=Comment.Status.STRUCK)
    return not (mark.levels or mark.closing_word.strip() or comments.exists())


@transaction.atomic
def return_mark(mark: Mark, revision: int) -> bool:
    """False if it has changed since the teacher saw it at this revision. Harmless to do twice."""
    now = timezone.now()
    as_seen = Mark.objects.filter(id=mark.id, revision=revision)
    if not as_seen.filter(returned_at=None).update(returned_at=now):
        return as_seen.exists()
    mark.refresh_from_db()
    # So it comes first in the pupil's list, and its retention time starts now.
    Conversation.objects.filter(class_work__submissions=mark.submission_id).update(updated_at=now)
    mark_returned.send(Mark, mark=mark)
    return True


def take_back(mark: Mark) -> None:
    Mark.objects.filter(id=mark.id).update(returned_at=None)

"""A teacher's returned comments. A note that they overruled leaves the desk."""

from collections.abc import Callable
from uuid import UUID

from tutor.language.spans import Span
from tutor.models import Comment, Mark
from tutor.pipeline.teacher import overrules
from tutor.pipeline.terms import TeachersComment


def teachers_comments(conversation_id: UUID) -> list[TeachersComment]:
    """Those on the latest submission first."""
    marks = Mark.objects.returned().filter(submission__work__conversation=conversation_id)
    texts = dict(marks.order_by("-submission__number").values_list("id", "submission__text"))
    comments = list(Comment.objects.filter(mark__in=list(texts)))
    return [
        TeachersComment(text, Span(each.start, each.end), each.text, each.status, each.kind)
        for mark_id, text in texts.items()
        for each in comments
        if each.mark_id == mark_id
    ]


def overruled_in(conversation_id: UUID, text: str) -> Callable[[Span, str], bool] | None:
    """A test of a note's span in this text, and its kind. None if no comment has been returned."""
    comments = teachers_comments(conversation_id)
    return (lambda span, kind: overrules(comments, text, span, kind)) if comments else None

"""A teacher's own comments, to use again."""

from collections import Counter

from accounts.models import User
from tutor.models import Comment

LOOKED_AT = 500  # of their latest
OFFERED = 100


def frequent_comments(teacher: User) -> list[str]:
    """The commonest first, and among equals the latest."""
    written = teacher.comments.filter(status__in=[Comment.Status.OWN, Comment.Status.EDITED])
    latest = written.order_by("-id").values_list("text", flat=True)[:LOOKED_AT]
    return [text for text, _ in Counter(map(str.strip, latest)).most_common(OFFERED)]

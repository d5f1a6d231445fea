from django import template
from django.db.models import F, QuerySet
from django.utils.safestring import SafeString, mark_safe

from accounts.models import User
from tutor.classes.marking.replies import unseen_replies
from tutor.classes.marking.returned import Returned, returned_in
from tutor.classes.people.teachers import heir_of
from tutor.lib import markdown
from tutor.models import ClassTask, Conversation, Membership
from tutor.web.sharing import shared_through

register = template.Library()
register.filter(shared_through)
register.filter(heir_of)


@register.filter
def as_shown(reply: str) -> SafeString:
    return mark_safe(markdown.render(reply))


@register.filter
def classes_joined(pupil: User) -> QuerySet[Membership]:
    """Archived ones come last."""
    archived_last = F("school_class__archived_at").desc(nulls_first=True)
    return pupil.memberships.select_related("school_class").order_by(archived_last, "-joined_at")


@register.filter
def returned_marks(conversation: Conversation) -> list[Returned]:
    return returned_in(conversation.id)


@register.filter
def unseen_reply_count(task: ClassTask) -> int:
    return unseen_replies(task).count()

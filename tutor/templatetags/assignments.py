from datetime import UTC, datetime

from django import template

from tutor.classes.assignments.for_pupils import listed_for, on_the_desk
from tutor.classes.assignments.times import shown
from tutor.drafts.assigned import assignment_of, has_no_tutor, is_study_coursework
from tutor.models import Conversation, SchoolClass

register = template.Library()
register.filter(assignment_of)
register.filter(has_no_tutor)
register.filter(is_study_coursework)
register.filter(listed_for)
register.filter(on_the_desk)


@register.filter
def time_in(moment: datetime, school_class: SchoolClass | None) -> str:
    return shown(moment, school_class.zone if school_class else UTC)


@register.filter
def has_chat(conversation: Conversation) -> bool:
    task = assignment_of(conversation)
    return task is None or task.has_chat

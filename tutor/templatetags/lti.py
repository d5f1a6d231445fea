from django import template

from tutor.lti.deliveries import failures_in
from tutor.models import SchoolClass

register = template.Library()


@register.filter
def marks_not_sent(school_class: SchoolClass) -> int:
    return failures_in(school_class).count()

"""So that a page can refuse a large file before it is sent."""

from django import template

from tutor.documents import refusals

register = template.Library()


@register.simple_tag
def max_file_bytes() -> str:
    return str(refusals.MAX_BYTES)


@register.simple_tag
def too_large_message() -> str:
    return refusals.TOO_LARGE

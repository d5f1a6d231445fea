"""Replaces Django's `csrf_token` in every template, allauth's too, so that no form can forget its
key.
"""

import secrets

from django.template import Context, Library
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from tutor.web.repeats import FIELD

register = Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: Context, afresh: bool = False) -> str:
    """`afresh` leaves the key out, for a form whose answer must never be an old one."""
    token = CsrfTokenNode().render(context)
    if afresh or not token:
        return token
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">', token, FIELD, secrets.token_urlsafe(24)
    )

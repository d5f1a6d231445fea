"""So that a page can refuse a large file before it is sent."""

from html import escape

from django import template
from django.utils.safestring import SafeString

from tutor.documents import refusals
from tutor.documents.handout import Handout, Piece

register = template.Library()


@register.simple_tag
def max_file_bytes() -> str:
    return str(refusals.MAX_BYTES)


@register.simple_tag
def too_large_message() -> str:
    return refusals.TOO_LARGE


@register.filter
def marked_draft(handout: Handout) -> SafeString:
    """A template's loop would take a second for a draft of many short lines."""
    return SafeString(
        "".join([f"<p>{''.join(map(_marked, pieces))}</p>" for pieces in handout.paragraphs()])
    )


def _marked(piece: Piece) -> str:
    if not piece.under:
        return escape(piece.text)
    numbers = ",".join(str(remark.number) for remark in piece.closes)
    return f"<mark>{escape(piece.text)}</mark>" + (f"<sup>{numbers}</sup>" if numbers else "")

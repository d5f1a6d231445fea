"""Showing a task."""

import re

from django import template

from tutor.models import Conversation
from tutor.practice.progress import count_words

register = template.Library()
register.filter(count_words)

HEADING_CHARS = 40
SHORT_TASK_CHARS = 140  # what its field shows without scrolling


@register.filter
def has_long_task(conversation: Conversation) -> bool:
    """A study shows its task in its own way."""
    return conversation.setup_id is None and len(conversation.task) > SHORT_TASK_CHARS


@register.filter
def paragraphs(task: str) -> list[tuple[str, str]]:
    """Each with its heading, which is a short first line that ends with a colon, or else empty."""
    parts = []
    for paragraph in re.split(r"\n\s*\n", task.strip()):
        first, _, rest = paragraph.partition("\n")
        is_heading = (
            rest and first.rstrip().endswith(":") and len(first) <= HEADING_CHARS and rest[0] != "•"
        )
        parts.append((first.rstrip()[:-1], rest) if is_heading else ("", paragraph))
    return parts

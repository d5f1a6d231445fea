"""For Get feedback, and comparing versions."""

from django import template
from django.template.defaultfilters import pluralize

from tutor.language.rubric_table import points
from tutor.pipeline.terms import GET_FEEDBACK

register = template.Library()


@register.simple_tag
def get_feedback_message() -> str:
    return GET_FEEDBACK


@register.filter
def in_words(change: float | None) -> str:
    if change is None:
        return "–"
    return f"{'Up' if change > 0 else 'Down'} {abs(change)}" if change else "The same"


@register.filter
def against(estimate: int, score: float) -> str:
    apart = points(abs(estimate - score))
    if not apart:
        return "the same as the score"
    side = "above" if estimate > score else "below"
    return f"{apart} point{pluralize(apart)} {side} the score"

"""For handing a draft in, and comparing versions."""

from django import template

from tutor.pipeline.terms import HAND_IN

register = template.Library()


@register.simple_tag
def hand_in_message() -> str:
    return HAND_IN


@register.filter
def in_words(change: float | None) -> str:
    if change is None:
        return "–"
    return f"{'Up' if change > 0 else 'Down'} {abs(change)}" if change else "The same"


@register.filter
def against(estimate: int, score: int) -> str:
    apart = abs(estimate - score)
    if not apart:
        return "the same as the score"
    return f"{apart} point{'s' * (apart > 1)} {'above' if estimate > score else 'below'} the score"

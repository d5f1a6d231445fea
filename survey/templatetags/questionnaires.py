from django import template

from survey.editing.questionnaires.points import when_asked
from survey.editing.questionnaires.words import MISSING_ITEMS, item_in_words

register = template.Library()
register.filter("in_words", item_in_words)
register.simple_tag(when_asked)


@register.simple_tag
def rule_for_missing_items() -> str:
    return MISSING_ITEMS

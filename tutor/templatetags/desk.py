from django import template

from tutor.desk.features import features_of, hands_in
from tutor.models import Conversation

register = template.Library()


@register.filter
def has(conversation: Conversation, feature: str) -> bool:
    return feature in features_of(conversation)


@register.filter
def has_feedback_button(conversation: Conversation) -> bool:
    return hands_in(features_of(conversation))

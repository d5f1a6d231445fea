from django import template

from tutor.desk.features import features_of
from tutor.models import Conversation

register = template.Library()


@register.filter
def has(conversation: Conversation, feature: str) -> bool:
    return feature in features_of(conversation)

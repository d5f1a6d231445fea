import json

from django import template

from tutor.drafts import plans
from tutor.drafts.assigned import hides_scores
from tutor.drafts.features import features_of, offers_feedback
from tutor.drafts.note_kinds import KINDS, NoteKind
from tutor.models import Conversation
from tutor.pipeline.conditions import STEPS
from tutor.pipeline.step_kinds import ASSESS

register = template.Library()


@register.filter
def has(conversation: Conversation, feature: str) -> bool:
    return feature in features_of(conversation)


@register.filter
def has_feedback_button(conversation: Conversation) -> bool:
    return offers_feedback(features_of(conversation))


@register.filter
def plan_parts(conversation: Conversation) -> list[tuple[str, str, str]]:
    """Each part's key, label and text."""
    plan = plans.plan_of(conversation.id)
    return [(part, label, getattr(plan, part)) for part, label in plans.LABELS.items()]


@register.simple_tag
def note_kinds() -> dict[str, NoteKind]:
    return KINDS


@register.simple_tag
def step_words(conversation: Conversation) -> str:
    """What the learner reads while each step runs, as JSON."""
    words = {name: step.waiting for name, step in STEPS.items()}
    if hides_scores(conversation):
        words[ASSESS.name] = "Reading your draft"
    return json.dumps(words)

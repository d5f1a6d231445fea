from django import template

from survey.editing.plan import plan_in_words
from survey.studies import versions

register = template.Library()
register.filter(versions.pipeline_changes)
register.filter(plan_in_words)

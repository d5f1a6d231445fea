from django import template

from survey.studies import versions

register = template.Library()
register.filter(versions.pipeline_changes)

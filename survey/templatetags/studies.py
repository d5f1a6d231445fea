from django import template

from survey import versions

register = template.Library()
register.filter(versions.pipeline_changes)

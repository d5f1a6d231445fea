from django import template

from tutor.marking_jobs import may_score

register = template.Library()
register.filter(may_score)

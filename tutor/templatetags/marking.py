from django import template

from tutor.marking.jobs import may_score

register = template.Library()
register.filter(may_score)

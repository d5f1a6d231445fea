from django import template

from tutor.turns.model import shutdown_of

register = template.Library()
register.filter(shutdown_of)

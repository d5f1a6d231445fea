"""The pages of teachers and of pupils."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.views.decorators.cache import never_cache

from tutor.web.forms import posted as posted


def private(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Not cached, so Back shows nothing to the next person at a school's computer."""
    return never_cache(login_required(view))

"""The pages of teachers and of pupils."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache


def private(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Not cached, so Back shows nothing to the next person at a school's computer."""
    return never_cache(login_required(view))


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None

"""Who is signed in."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from accounts.models import User


def user_of(request: HttpRequest) -> User:
    """For views behind `login_required`."""
    return cast(User, request.user)


def researcher_of(request: HttpRequest) -> User:
    """For views behind `login_required` that belong to no one study."""
    if not user_of(request).is_researcher:
        raise PermissionDenied
    return user_of(request)


def operators_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """To anybody else the page seems not to exist."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not (request.user.is_authenticated and user_of(request).is_staff):
            raise Http404
        return view(request, **arguments)

    return never_cache(checked)

"""Who is signed in."""

from typing import cast

from django.http import HttpRequest

from accounts.models import User


def user_of(request: HttpRequest) -> User:
    """For views behind `login_required`."""
    return cast(User, request.user)

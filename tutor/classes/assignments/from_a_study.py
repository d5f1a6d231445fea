"""What a teacher cannot do with an assignment that a study set."""

from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from tutor.classes import access
from tutor.web.users import user_of

FIXED = "A study set this assignment, so it cannot be changed, tried or copied."


def not_from_a_study(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def respond(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
        if not access.task_for(user_of(request), class_id, task_id).is_from_a_study:
            return view(request, class_id, task_id)
        messages.error(request, FIXED)
        return redirect("classes:task", class_id, task_id)

    return respond

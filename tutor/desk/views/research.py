"""What a researcher can do in their own conversations."""

from dataclasses import dataclass
from itertools import groupby
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tutor.drafts.assigned import hides_scores, is_study_coursework
from tutor.models import StepRecord, Turn
from tutor.web.access import conversation_for, turn_for
from tutor.web.forms import ConditionForm
from tutor.web.users import researcher_of

THINNEST_BAR = 0.5  # percent; a step of no time must still show


@dataclass(frozen=True)
class Bar:
    """A step, and its position in percent of the attempt's time."""

    step: StepRecord
    left: float
    width: float


@dataclass(frozen=True)
class Attempt:
    number: int
    total_ms: int
    bars: list[Bar]


@require_POST
@login_required(redirect_field_name=None)
def switch_condition(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(researcher_of(request), id)
    if is_study_coursework(conversation):
        raise PermissionDenied
    form = ConditionForm(request.POST)
    if not form.is_valid():
        raise BadRequest("Unknown condition")
    conversation.condition = form.cleaned_data["condition"]
    conversation.save(update_fields=["condition"])
    return redirect("conversation", id)


@login_required
def timeline(request: HttpRequest, id: UUID) -> HttpResponse:
    turn = turn_for(researcher_of(request), id)
    if hides_scores(turn.conversation):  # its steps hold the score
        raise PermissionDenied
    return render(request, "tutor/timeline.html", {"turn": turn, "attempts": _attempts(turn)})


def _attempts(turn: Turn) -> list[Attempt]:
    """Each attempt has a chart of its own, since a step's times count from the start of its
    attempt.
    """
    steps = turn.steps.order_by("attempt", "started_ms", "ended_ms")
    return [
        _attempt(number, list(group)) for number, group in groupby(steps, lambda step: step.attempt)
    ]


def _attempt(number: int, steps: list[StepRecord]) -> Attempt:
    total_ms = max(1, *(step.ended_ms for step in steps))
    return Attempt(number, total_ms, [_bar(step, total_ms) for step in steps])


def _bar(step: StepRecord, total_ms: int) -> Bar:
    width = max(THINNEST_BAR, 100 * (step.ended_ms - step.started_ms) / total_ms)
    return Bar(step, min(100 * step.started_ms / total_ms, 100 - width), width)

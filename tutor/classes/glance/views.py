"""The pages that show a whole class."""

from typing import Any, NamedTuple
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tutor.classes import access
from tutor.classes.glance import lesson as lessons
from tutor.classes.glance.criteria import weakest_in
from tutor.classes.glance.examples import Example, examples_of
from tutor.classes.glance.faults import Fault, common_errors, common_flaws
from tutor.classes.glance.grid import by_name, grid_of, set_tasks
from tutor.classes.glance.names import Names
from tutor.classes.glance.texts import MOST_TEXTS, latest_texts, writing_of
from tutor.classes.glance.workbook import workbook_of
from tutor.classes.views import private
from tutor.lib.spreadsheets import XLSX
from tutor.models import ClassTask, SchoolClass
from tutor.web.users import user_of

TICKED = 3  # of the commonest errors, and of the commonest flaws
MAY_HURT = ("stereotype", "personal_attack")  # somebody in the room, so they are never ticked


class Illustrated(NamedTuple):
    fault: Fault
    examples: list[Example]
    is_ticked: bool


@require_safe
@private
def grid(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    context = {"class": school_class, "grid": grid_of(school_class, by_name(school_class))}
    return render(request, "tutor/classes/glance/grid.html", context)


@require_safe
@private
def grid_file(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    workbook = workbook_of(grid_of(school_class, by_name(school_class)))
    name = slugify(f"{school_class.name} marks", allow_unicode=True)
    disposition = content_disposition_header(True, f"{name}.xlsx")
    return HttpResponse(workbook, XLSX, headers={"Content-Disposition": disposition})


@require_safe
@private
def lesson(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    tasks = set_tasks(school_class)
    task = _chosen_task(request, school_class) or lessons.task_in_hand(school_class, tasks)
    context = {
        "class": school_class,
        "tasks": tasks,
        "task": task,
        "seats": lessons.lesson_on(task) if task else {},
        "quiet_minutes": lessons.QUIET_MINUTES,
        "many_messages": lessons.MANY_MESSAGES,
    }
    return render(request, "tutor/classes/glance/lesson.html", context)


@require_safe
@never_cache
def lesson_seats(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    """The page asks for this again and again, and must never get the sign-in page in its place."""
    if not request.user.is_authenticated:
        raise Http404
    task = access.task_for(user_of(request), class_id, task_id)
    context = {"class": task.school_class, "seats": lessons.lesson_on(task)}
    return render(request, "tutor/classes/glance/seats.html", context)


@require_safe
@private
def weak_points(request: HttpRequest, class_id: UUID) -> HttpResponse:
    context = _weak_points(request, class_id)
    context |= {"tasks": set_tasks(context["class"]), "most_texts": MOST_TEXTS}
    return render(request, "tutor/classes/glance/weak_points.html", context)


@require_safe
@private
def wall(request: HttpRequest, class_id: UUID) -> HttpResponse:
    """Only what was ticked among the weak points."""
    context, ticked = _weak_points(request, class_id), set(request.GET.getlist("show"))
    standings = [standing for rubric in context["rubrics"] for standing in rubric.criteria]
    criteria = {each.key: each.criterion for each in standings if each.key in ticked}
    faults = [
        (fault, chosen)
        for fault, examples, _ in [*context["errors"], *context["flaws"]]
        if (chosen := [example for example in examples if example.key in ticked])
    ]
    context |= {"criteria": criteria.values(), "faults": faults}
    return render(request, "tutor/classes/glance/wall.html", context)


def _weak_points(request: HttpRequest, class_id: UUID) -> dict[str, Any]:
    school_class = access.class_for(user_of(request), class_id)
    task = _chosen_task(request, school_class)
    conversations, names = writing_of(school_class, task), Names(school_class)
    texts = latest_texts(conversations)
    return {
        "class": school_class,
        "task": task,
        "rubrics": weakest_in(conversations),
        "errors": _illustrated(common_errors(texts), names),
        "flaws": _illustrated(common_flaws(texts), names),
    }


def _illustrated(faults: list[Fault], names: Names) -> list[Illustrated]:
    return [
        Illustrated(fault, examples_of(fault, names), rank < TICKED and fault.key not in MAY_HURT)
        for rank, fault in enumerate(faults)
    ]


def _chosen_task(request: HttpRequest, school_class: SchoolClass) -> ClassTask | None:
    if not (chosen := request.GET.get("task")):
        return None
    try:
        return access.task_for(user_of(request), school_class.id, int(chosen))
    except ValueError:
        raise Http404 from None

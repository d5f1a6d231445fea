"""Setting a task, and following it."""

from uuid import UUID

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from tutor.classes import access, overview
from tutor.classes.common_errors import common_errors
from tutor.classes.forms import TaskForm
from tutor.classes.views import posted, private
from tutor.language.rubrics import RUBRICS
from tutor.models import ClassTask
from tutor.practice.tasks import bank
from tutor.web.users import user_of


@private
def new(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    chosen = bank().get(request.GET.get("from", ""))
    initial = {name: getattr(chosen, name) for name in TaskForm.base_fields} if chosen else {}
    form = TaskForm(posted(request), initial=initial)
    if form.is_valid():
        task = school_class.tasks.create(**form.cleaned_data)
        messages.success(request, "The task is set. Your pupils see it on “My writing”.")
        return redirect("classes:task", class_id, task.id)
    groups = [
        (each.name, [task for task in bank().values() if task.rubric == key])
        for key, each in RUBRICS.items()
    ]
    context = {"class": school_class, "form": form, "bank": groups, "chosen": chosen}
    return render(request, "tutor/classes/task_form.html", context)


@private
def show(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    context = {
        "class": task.school_class,
        "task": task,
        "rubric": RUBRICS.get(task.rubric),
        "rows": overview.progress_on(task),
        "errors": common_errors(overview.work_on(task)),
    }
    return render(request, "tutor/classes/task.html", context)


@private
def edit(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    form = TaskForm(posted(request), initial=model_to_dict(task))
    if not form.is_valid():
        context = {"class": task.school_class, "task": task, "form": form}
        return render(request, "tutor/classes/task_form.html", context)
    ClassTask.objects.filter(id=task.id).update(**form.cleaned_data)
    return redirect("classes:task", class_id, task.id)


@private
def delete(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    if request.method != "POST":
        return render(
            request, "tutor/classes/delete_task.html", {"class": task.school_class, "task": task}
        )
    task.delete()
    messages.success(request, "The task is deleted.")
    return redirect("classes:class", class_id)

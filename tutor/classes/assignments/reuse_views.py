"""Copying, saving and loading an assignment, and a class's term."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.assignments import copying, files
from tutor.classes.assignments.forms import CopyForm, LoadForm, TimeZoneForm
from tutor.classes.assignments.from_a_study import not_from_a_study
from tutor.classes.forms import ClassForm
from tutor.classes.people.teachers import name_in
from tutor.classes.views import posted, private
from tutor.models import SchoolClass
from tutor.web.users import user_of

MAX_FILE_NAME_CHARS = 60
CHECK_THE_TIMES = "It is a draft. Check its times, then set it."


@private
@not_from_a_study
def copy_task(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    form = CopyForm(posted(request), access.classes_of(user_of(request)).filter(archived_at=None))
    if not form.is_valid():
        context = {"class": task.school_class, "task": task, "form": form}
        return render(request, "tutor/classes/assignments/copy_task.html", context)
    copy = copying.copy_task(task, form.cleaned_data["to"])
    messages.success(request, f"This is the copy. {CHECK_THE_TIMES}")
    return redirect("classes:task", copy.school_class_id, copy.id)


@private
@not_from_a_study
def save_task(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    name = slugify(task.title, allow_unicode=True)[:MAX_FILE_NAME_CHARS] or "assignment"
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.json")}
    return HttpResponse(files.write(task), content_type="application/json", headers=headers)


@private
def load_task(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    form = LoadForm(posted(request), request.FILES or None)
    if not form.is_valid():
        context = {"class": school_class, "form": form}
        return render(request, "tutor/classes/assignments/load_task.html", context)
    task = files.load(form.cleaned_data["file"], school_class, user_of(request))
    messages.success(request, f"The assignment is loaded. {CHECK_THE_TIMES}")
    return redirect("classes:task", class_id, task.id)


@private
def copy_class(request: HttpRequest, class_id: UUID) -> HttpResponse:
    teacher = user_of(request)
    source = access.class_for(teacher, class_id)
    form = ClassForm(posted(request), initial={"teacher_name": name_in(source, teacher)})
    if not form.is_valid():
        context = {"class": source, "form": form}
        return render(request, "tutor/classes/assignments/copy_class.html", context)
    copy = copying.copy_class(source, teacher, **form.cleaned_data)
    messages.success(request, "This is the new class. Its assignments are drafts.")
    return redirect("classes:class", copy.id)


@require_POST
@private
def archive(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    stored, action = SchoolClass.objects.filter(id=school_class.id), request.POST.get("action")
    if action == "archive":
        stored.filter(archived_at=None).update(archived_at=timezone.now())
    elif action == "restore":
        stored.update(archived_at=None)
    return redirect("classes:class", class_id)


@private
def time_zone(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    form = TimeZoneForm(posted(request), school_class)
    if not form.is_valid():
        context = {"class": school_class, "form": form}
        return render(request, "tutor/classes/assignments/time_zone.html", context)
    SchoolClass.objects.filter(id=class_id).update(**form.cleaned_data)
    return redirect("classes:class", class_id)

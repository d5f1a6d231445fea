"""The teachers of one class."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.people import teachers
from tutor.classes.people.forms import CoTeacherForm
from tutor.classes.views import posted, private
from tutor.web.users import user_of


@private
def listed(request: HttpRequest, class_id: UUID) -> HttpResponse:
    teacher = user_of(request)
    fetch = access.own_class_for if request.method == "POST" else access.class_for
    school_class = fetch(teacher, class_id)
    form = CoTeacherForm(school_class, posted(request))
    if form.is_valid():
        added, _ = school_class.co_teachers.get_or_create(
            user=form.cleaned_data["username"], defaults={"name": form.cleaned_data["name"]}
        )
        messages.success(request, f"{added} now teaches this class, and finds it under Classes.")
        return redirect("classes:teachers", class_id)
    context = {
        "class": school_class,
        "co_teachers": school_class.co_teachers.select_related("user"),
        "is_owner": access.owns(teacher, school_class),
        "form": form,
    }
    return render(request, "tutor/classes/people/teachers.html", context)


@require_POST
@private
def remove(request: HttpRequest, class_id: UUID, co_teacher_id: int) -> HttpResponse:
    teacher = user_of(request)
    co_teacher = access.co_teacher_for(teacher, class_id, co_teacher_id)
    co_teacher.delete()
    if co_teacher.user_id == teacher.pk:
        messages.success(request, "You no longer teach that class.")
        return redirect("classes:classes")
    messages.success(request, f"{co_teacher} no longer teaches this class.")
    return redirect("classes:teachers", class_id)


@require_POST
@private
def hand_over(request: HttpRequest, class_id: UUID, co_teacher_id: int) -> HttpResponse:
    access.own_class_for(user_of(request), class_id)
    heir = access.co_teacher_for(user_of(request), class_id, co_teacher_id)
    teachers.hand_over(heir)
    messages.success(request, f"{heir} now owns this class. You still teach it.")
    return redirect("classes:teachers", class_id)

"""A teacher's classes."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.alerts import banners, in_danger, must_warn
from tutor.classes.assignments.keeping import is_unconfirmed, texts_handed_in
from tutor.classes.forms import ClassForm
from tutor.classes.glance.grid import by_name
from tutor.classes.glance.progress import tasks_of
from tutor.classes.people.teachers import name_in, rename_teacher
from tutor.classes.views import posted, private
from tutor.models import SchoolClass
from tutor.models.classes import new_class_code
from tutor.web.links import full_url
from tutor.web.users import user_of


@private
def classes(request: HttpRequest) -> HttpResponse:
    teacher = user_of(request)
    if not teacher.may_teach:
        return render(request, "tutor/classes/not_a_teacher.html", status=403)
    own = list(
        access.classes_of(teacher).annotate(pupils=Count("memberships")).order_by("-created_at")
    )
    known_as = name_in(own[0], teacher) if own else ""
    form = ClassForm(posted(request), initial={"teacher_name": known_as})
    if form.is_valid():
        return redirect("classes:class", teacher.classes.create(**form.cleaned_data).id)
    context = {
        "classes": [each for each in own if not each.archived_at],
        "archived": [each for each in own if each.archived_at],
        "form": form,
    }
    return render(request, "tutor/classes/classes.html", context)


@private
def school_class(request: HttpRequest, class_id: UUID) -> HttpResponse:
    found = access.class_for(user_of(request), class_id)
    context = {
        "class": found,
        "is_owner": access.owns(user_of(request), found),
        "link": full_url(request, reverse("classes:join", args=[found.code])),
        "in_danger": in_danger(found.memberships.all()),
        "tasks": tasks_of(found),
        "pupils": by_name(found),
    }
    return render(request, "tutor/classes/class.html", context)


@require_POST
@private
def joining(request: HttpRequest, class_id: UUID) -> HttpResponse:
    found, action = access.class_for(user_of(request), class_id), request.POST.get("action")
    if action == "renew":
        found.code = new_class_code()
        found.save(update_fields=["code"])
        messages.success(request, "The class has a new code. The old code and link no longer work.")
    elif action in ("open", "close"):
        found.is_open = action == "open"
        found.save(update_fields=["is_open"])
    return redirect("classes:class", found.id)


@require_POST
@private
def fixes(request: HttpRequest, class_id: UUID) -> HttpResponse:
    found, action = access.class_for(user_of(request), class_id), request.POST.get("action")
    if action in ("show", "hide"):
        found.show_fixes = action == "show"
        found.save(update_fields=["show_fixes"])
        messages.success(
            request, f"Corrections are now {'shown' if found.show_fixes else 'hidden'}."
        )
    return redirect("classes:class", found.id)


@private
def rename(request: HttpRequest, class_id: UUID) -> HttpResponse:
    teacher = user_of(request)
    found = access.class_for(teacher, class_id)
    form = ClassForm(
        posted(request), initial={"name": found.name, "teacher_name": name_in(found, teacher)}
    )
    if not form.is_valid():
        return render(request, "tutor/classes/rename.html", {"class": found, "form": form})
    SchoolClass.objects.filter(id=found.id).update(name=form.cleaned_data["name"])
    rename_teacher(found, teacher, form.cleaned_data["teacher_name"])
    return redirect("classes:class", found.id)


@private
def delete(request: HttpRequest, class_id: UUID) -> HttpResponse:
    found = access.own_class_for(user_of(request), class_id)
    unseen = in_danger(found.memberships.all())
    handed_in = texts_handed_in(membership__school_class=found)
    if request.method != "POST" or must_warn(request, unseen) or is_unconfirmed(request, handed_in):
        context = {"class": found, "in_danger": unseen, "handed_in": handed_in}
        return render(request, "tutor/classes/delete.html", context)
    found.delete()
    messages.success(
        request, "The class is deleted. Its pupils keep their accounts and their writing."
    )
    return redirect("classes:classes")


@never_cache
def alerts(request: HttpRequest) -> HttpResponse:
    """Empty for anyone else, so that a page that was left open clears its banner."""
    return JsonResponse({"alerts": banners(access.alerts_for(request.user))})

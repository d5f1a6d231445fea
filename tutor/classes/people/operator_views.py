"""The operator's page of all teachers."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.adapter import reset_path
from accounts.models import User
from tutor.classes.people.forms import TeacherForm
from tutor.classes.views import posted
from tutor.web.links import full_url
from tutor.web.users import operators_only


@operators_only
def teachers(request: HttpRequest) -> HttpResponse:
    form = TeacherForm(posted(request))
    if not form.is_valid():
        return _page(request, form)
    user = User.objects.filter(username=form.cleaned_data["username"]).first()
    user = user or User.objects.create_user(form.cleaned_data["username"])
    user.is_teacher = True
    user.save(update_fields=["is_teacher"])
    if _needs_a_password(user):
        return _page(request, TeacherForm(), invited=user)
    messages.success(request, f"{user.username} is now a teacher, and signs in as before.")
    return redirect("classes:site_teachers")


@require_POST
@operators_only
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    teacher = get_object_or_404(User, id=user_id, is_teacher=True)
    action = request.POST.get("action")
    if action == "link" and _needs_a_password(teacher):
        return _page(request, TeacherForm(), invited=teacher)
    if action == "remove":
        teacher.is_teacher = False
        teacher.save(update_fields=["is_teacher"])
        messages.success(request, f"{teacher.username} is no longer a teacher. Their classes stay.")
    return redirect("classes:site_teachers")


def _needs_a_password(user: User) -> bool:
    """A link opens the account, so this page gives none for one that is in use or
    has more rights.
    """
    has_more = user.is_researcher or user.is_staff or user.is_superuser
    return user.last_login is None and not user.has_usable_password() and not has_more


def _page(request: HttpRequest, form: TeacherForm, invited: User | None = None) -> HttpResponse:
    everyone = User.objects.filter(is_teacher=True).annotate(owned=Count("classes"))
    context = {
        "form": form,
        "teachers": [(each, _needs_a_password(each)) for each in everyone.order_by("username")],
        "invited": invited,
        "link": full_url(request, reset_path(invited)) if invited else "",
    }
    return render(request, "tutor/classes/people/site_teachers.html", context)

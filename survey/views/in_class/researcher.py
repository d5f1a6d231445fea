"""The link for teachers, and the classes that have come through it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from survey.access import study_for, teaches_in
from survey.in_class.counts import invitations_of
from survey.models import ClassInvitation, Study
from survey.studies import versions
from survey.views.designing.overview import link_to


@login_required
@never_cache
def classes(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    in_classes = versions.working_design(study).assignment.in_classes
    can_invite = in_classes and study.status != Study.Status.CLOSED and not study.simulated
    if request.method == "POST":
        _change_link(request, study, can_invite)
        return redirect("survey:classes", name)
    invitation = ClassInvitation.objects.filter(study=study).first()
    path = reverse("survey:class_invitation", args=[invitation.code]) if invitation else ""
    context = {
        "study": study,
        "in_classes": in_classes,
        "can_invite": can_invite,
        "link": path and link_to(request, path),
        # By name, so that their order does not lead to their pseudonyms.
        "classes": study.classes.select_related("school_class").order_by("school_class__name"),
        "counts": None if teaches_in(study, request.user) else invitations_of(study),
    }
    return render(request, "survey/in_class/classes.html", context)


def _change_link(request: HttpRequest, study: Study, can_invite: bool) -> None:
    action, actor = request.POST.get("action"), request.user.get_username()
    if action == "stop":
        ClassInvitation.objects.filter(study=study).delete()
        versions.log(study, actor, "stopped the link for teachers")
        messages.success(request, "The link no longer works. Classes that have joined go on.")
    elif action == "make" and can_invite and ClassInvitation.objects.get_or_create(study=study)[1]:
        versions.log(study, actor, "made a link for teachers")

"""One pupil, as their teacher sees them. Nothing here changes a pupil's writing."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from tutor.classes import access, pupils
from tutor.classes.alerts import in_danger, must_warn
from tutor.classes.assignments.keeping import is_unconfirmed, texts_handed_in
from tutor.classes.glance.term import term_of
from tutor.classes.views import private
from tutor.desk.comparing import compare
from tutor.drafts.features import features_of
from tutor.drafts.versions import listed
from tutor.models import DraftVersion
from tutor.web.users import user_of

TURNS_A_PAGE = 50


@private
def pupil(request: HttpRequest, class_id: UUID, pupil_id: int) -> HttpResponse:
    membership = access.pupil_for(user_of(request), class_id, pupil_id)
    context = {
        "class": membership.school_class,
        "pupil": membership,
        "alerts": list(membership.alerts.filter(seen_at=None).select_related("turn", "disclosure")),
        "seen": membership.alerts.exclude(seen_at=None),
        "term": term_of(membership),
        "may_reset": access.may_reset_password(user_of(request), membership),
    }
    return render(request, "tutor/classes/pupil.html", context)


@require_POST
@private
def mark_seen(request: HttpRequest, class_id: UUID, pupil_id: int, alert_id: int) -> HttpResponse:
    """Only up to the alert that the page showed: a later one must still raise its banner."""
    membership = access.pupil_for(user_of(request), class_id, pupil_id)
    membership.alerts.filter(seen_at=None, id__lte=alert_id).update(seen_at=timezone.now())
    return redirect("classes:pupil", class_id, pupil_id)


@private
def reset_password(request: HttpRequest, class_id: UUID, pupil_id: int) -> HttpResponse:
    membership = access.pupil_for(user_of(request), class_id, pupil_id)
    if not access.may_reset_password(user_of(request), membership):
        raise PermissionDenied
    password = pupils.reset_password(membership.pupil) if request.method == "POST" else ""
    context = {"class": membership.school_class, "pupil": membership, "password": password}
    return render(request, "tutor/classes/password.html", context)


@private
def remove(request: HttpRequest, class_id: UUID, pupil_id: int) -> HttpResponse:
    membership = access.pupil_for(user_of(request), class_id, pupil_id)
    unseen = in_danger(membership.school_class.memberships.filter(id=pupil_id))
    handed_in = texts_handed_in(membership=membership)
    if request.method != "POST" or must_warn(request, unseen) or is_unconfirmed(request, handed_in):
        context = {"class": membership.school_class, "pupil": membership, "in_danger": unseen}
        return render(request, "tutor/classes/remove.html", context | {"handed_in": handed_in})
    membership.delete()
    messages.success(request, f"{membership} is no longer in the class.")
    return redirect("classes:class", class_id)


@private
def work(request: HttpRequest, class_id: UUID, work_id: UUID) -> HttpResponse:
    membership, conversation = access.work_for(user_of(request), class_id, work_id)
    turns = conversation.turns.only(
        "conversation", "message", "reply", "stage", "status", "created_at"
    )
    context = {
        "class": membership.school_class,
        "pupil": membership,
        "text": conversation,
        "versions": list(listed(conversation).reverse().prefetch_related("notes")),
        "turns": Paginator(turns, TURNS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "tutor/classes/work.html", context)


@private
def comparison(request: HttpRequest, class_id: UUID, work_id: UUID) -> HttpResponse:
    membership, conversation = access.work_for(user_of(request), class_id, work_id)
    versions = list(conversation.versions.all())
    if len(versions) < 2:
        return redirect("classes:work", class_id, work_id)
    old = _numbered(versions, request.GET.get("old")) or versions[-2]
    new = _numbered(versions, request.GET.get("new")) or versions[-1]
    old, new = sorted([old, new], key=lambda version: version.number)
    context = {
        "class": membership.school_class,
        "pupil": membership,
        "text": conversation,
        "versions": versions,
    }
    context |= {"comparison": compare(old, new, features_of(conversation))}
    return render(request, "tutor/classes/comparison.html", context)


def _numbered(versions: list[DraftVersion], number: str | None) -> DraftVersion | None:
    return next((version for version in versions if str(version.number) == number), None)

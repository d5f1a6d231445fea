"""A pupil's pages: joining and leaving."""

from copy import copy
from uuid import UUID

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from tutor.classes import access, pupils
from tutor.classes.assignments.keeping import is_unconfirmed, texts_handed_in
from tutor.classes.forms import CodeForm, JoinForm, NewPupilForm
from tutor.classes.views import posted, private
from tutor.models import SchoolClass
from tutor.web.users import user_of

UNKNOWN = "We do not know this code. Please check it, or ask your teacher for the new one."


@never_cache
def by_code(request: HttpRequest) -> HttpResponse:
    form = CodeForm(posted(request))
    if not form.is_valid():
        return render(request, "tutor/classes/by_code.html", {"form": form})
    found = _look_up(request, form.cleaned_data["code"])
    return redirect("classes:join", found.code) if isinstance(found, SchoolClass) else found


@never_cache
def join(request: HttpRequest, class_code: str) -> HttpResponse:
    school_class = _look_up(request, class_code)
    if not isinstance(school_class, SchoolClass):
        return school_class
    signed_in = request.user.is_authenticated
    if signed_in and school_class.memberships.filter(pupil=user_of(request)).exists():
        return render(
            request, "tutor/classes/join.html", {"class": school_class, "is_member": True}
        )
    if why := pupils.why_closed(school_class):
        return _refuse(request, school_class, why)
    form = (JoinForm if signed_in else NewPupilForm)(posted(request))
    if form.is_valid():
        if not ratelimit.consume(request, action="signup"):
            return render(request, "429.html", status=429)
        try:
            return _admit(request, school_class, form)
        except pupils.NotOpen as refusal:
            return _refuse(request, school_class, str(refusal))
        except IntegrityError:
            form.add_error(
                None, "Somebody has just taken this username. Please choose another one."
            )
    return render(
        request,
        "tutor/classes/join.html",
        {"class": school_class, "form": form, "made_here": not signed_in},
    )


def _look_up(request: HttpRequest, typed: str) -> SchoolClass | HttpResponse:
    """Only wrong codes count, so a whole class can join from one address."""
    guess = copy(request)
    guess.method = "POST"  # allauth counts no GET, but a link is a guess too
    if not ratelimit.consume(guess, action="wrong_code", dry_run=True):
        return render(request, "429.html", status=429)
    if school_class := access.class_with_code(typed):
        return school_class
    ratelimit.consume(guess, action="wrong_code")
    form = CodeForm({"code": typed})
    form.add_error("code", UNKNOWN)
    return render(request, "tutor/classes/by_code.html", {"form": form}, status=404)


def _admit(request: HttpRequest, school_class: SchoolClass, form: JoinForm) -> HttpResponse:
    if isinstance(form, NewPupilForm):
        pupil = pupils.join_with_new_account(school_class, **form.cleaned_data).pupil
        login(request, pupil, backend=settings.AUTHENTICATION_BACKENDS[0])
    else:
        pupils.join(school_class, user_of(request), form.cleaned_data["name"])
    messages.success(request, f"You are now in the class “{school_class}”.")
    return redirect("home")


def _refuse(request: HttpRequest, school_class: SchoolClass, why: str) -> HttpResponse:
    return render(
        request, "tutor/classes/join.html", {"class": school_class, "problem": why}, status=403
    )


@private
def mine(request: HttpRequest, class_id: UUID) -> HttpResponse:
    """An account that was made through the class leaves it only when the teacher removes it."""
    membership = access.own_membership(user_of(request), class_id)
    handed_in = texts_handed_in(membership=membership)
    may_leave = not membership.made_here and not is_unconfirmed(request, handed_in)
    if request.method == "POST" and may_leave:
        membership.delete()
        messages.success(request, "You have left the class. You keep your writing.")
        return redirect("home")
    context = {
        "class": membership.school_class,
        "membership": membership,
        "made_here": membership.made_here,
        "handed_in": handed_in,
    }
    return render(request, "tutor/classes/mine.html", context)

"""The ways in.

Only a POST makes or signs in a participant, since chat programs fetch links to preview them.
"""

import re

from allauth.core import ratelimit
from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.middleware import participant_of
from survey.models import Study
from survey.taking_part import enrolment
from survey.views.taking_part import session
from tutor.web.forms import TextField

PROLIFIC_ID = re.compile(r"[\w-]{0,64}", re.ASCII)
GOODBYES = {
    "declined": "Thank you",
    "too_young": "Thank you",
    "closed": "This study is closed",
    "withdrawn": "Your data is deleted",
    "signed_out": "You are signed out",
}


class CodeForm(forms.Form):
    code = TextField(
        label="Your code",
        help_text="The code of the study, or your private code if you are coming back.",
        max_length=100,
        widget=forms.TextInput(
            {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}
        ),
    )


@never_cache
def by_code(request: HttpRequest, code: str = "") -> HttpResponse:
    if request.method == "GET" and not code and session.has_withdrawn(request):
        return session.sign_out(request, "withdrawn")
    if code and enrolment.has_withdrawn(code):
        return redirect("survey:goodbye", "withdrawn")
    form = CodeForm(request.POST if request.method == "POST" else None, initial={"code": code})
    if form.is_valid():
        if not ratelimit.consume(request, action="wrong_code", dry_run=True):
            return render(request, "429.html", status=429)
        typed = enrolment.tidy_code(form.cleaned_data["code"])
        if participant := enrolment.holder_of(typed):
            return session.sign_in(request, participant, "-".join(re.findall("....", typed)))
        if enrolment.has_withdrawn(typed):
            return redirect("survey:goodbye", "withdrawn")
        if Study.objects.filter(code=typed).exists():
            return redirect("survey:join", typed)
        ratelimit.consume(request, action="wrong_code")
        form.add_error(
            "code",
            "We do not know this code. Please check it, or ask the researcher for a new link.",
        )
    return render(
        request, "survey/taking_part/by_code.html", {"form": form, "coming_back": bool(code)}
    )


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    study = Study.objects.filter(code=enrolment.tidy_code(code)).first()
    if study is None:
        return _refuse(request, "We cannot find this study. Please check the link.", 404)
    prolific_id = request.GET.get("PROLIFIC_PID", "").strip()
    if not PROLIFIC_ID.fullmatch(prolific_id):
        return _refuse(
            request,
            "The Prolific ID in this link is not right. Please open the study from Prolific.",
            400,
        )
    here = participant_of(request)
    here = (
        here
        if here and here.study_id == study.pk and prolific_id in ("", here.prolific_id)
        else None
    )
    here = None if here and enrolment.can_join_afresh(here, study) else here
    if here and (prolific_id or request.method == "POST") and "someone_else" not in request.POST:
        return redirect("survey:step")
    if request.method == "POST":
        return _register(request, study, prolific_id)
    returning, version = enrolment.returning(study, prolific_id) is not None, study.versions.last()
    if not (returning or here) and (why := enrolment.why_not_to_join(study, prolific_id)):
        return _refuse(request, why, 403)
    if version is None or not (enrolment.is_recruiting(study) or returning or here):
        return _not_open(request, study)
    context = {"study": study, "design": version.design, "here": here, "returning": returning}
    return render(request, "survey/taking_part/join.html", context)


def goodbye(request: HttpRequest, why: str) -> HttpResponse:
    if why not in GOODBYES:
        raise Http404
    context = {"title": GOODBYES[why], "words": f"survey/taking_part/words/{why}.html", "why": why}
    return render(request, "survey/taking_part/goodbye.html", context)


def _register(request: HttpRequest, study: Study, prolific_id: str) -> HttpResponse:
    if not ratelimit.consume(request, action="signup"):
        return render(request, "429.html", status=429)
    try:
        return session.sign_in(request, *enrolment.register(study, prolific_id))
    except enrolment.NotOpen as why:
        return _refuse(request, str(why), 403) if why.args else _not_open(request, study)


def _not_open(request: HttpRequest, study: Study) -> HttpResponse:
    closed = study.status == Study.Status.CLOSED
    return _refuse(
        request,
        "This study is closed to new people." if closed else "This study is not open yet.",
        403,
    )


def _refuse(request: HttpRequest, problem: str, status: int) -> HttpResponse:
    return render(request, "survey/taking_part/refused.html", {"problem": problem}, status=status)

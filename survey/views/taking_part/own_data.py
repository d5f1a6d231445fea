"""Anyone can download or delete their own data."""

from typing import Any

from allauth.core import ratelimit
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.models import User
from survey.middleware import participant_of
from survey.personal import erasure
from survey.personal.own_data import data_of
from survey.views.taking_part import session
from tutor.web.users import user_of


def _tick(label: str) -> forms.BooleanField:
    return forms.BooleanField(
        label=label, error_messages={"required": "Please tick this box first."}
    )


class DeleteForm(forms.Form):
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)
    studies = _tick(
        "Also delete the studies that have no colleague, with all their participants’ data"
    )
    sure = _tick("I know that I cannot get my data back")

    def __init__(self, user: User, loses_studies: bool, data: Any) -> None:
        super().__init__(data)
        self._user = user
        if not user.has_usable_password():
            del self.fields["password"]
        if not loses_studies:
            del self.fields["studies"]

    def clean_password(self) -> None:
        if not self._user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("This is not your password.")


@never_cache
@session.unless_gone
@login_required
def my_data(request: HttpRequest) -> HttpResponse:
    user, participant = user_of(request), participant_of(request)
    if "password" in request.POST and not ratelimit.consume(
        request, action="reauthenticate", user=user
    ):
        return render(request, "429.html", status=429)
    studies = [(study, erasure.heir_of(study)) for study in user.own_studies.all()]
    form = DeleteForm(
        user,
        not all(heir for _, heir in studies),
        request.POST if request.method == "POST" else None,
    )
    if not form.is_valid():
        context = {"form": form, "participant": participant, "studies": studies}
        return render(request, "survey/taking_part/my_data.html", context)
    if participant is None:
        erasure.delete_with_studies(user)
        logout(request)
        messages.success(request, "Your account and your data are deleted.")
        return redirect("home")
    # With strata, one who has consented can have answers before they have an arm.
    if participant.consented_at or participant.trials.exists():
        erasure.withdraw(participant)
    else:
        erasure.turn_away(participant, "withdrawn")
    return session.sign_out(request, "withdrawn")


@never_cache
@login_required
def download(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        data_of(user_of(request)),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": 'attachment; filename="my-data.json"'},
    )

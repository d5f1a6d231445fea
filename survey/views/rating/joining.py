from typing import Any

from allauth.account.views import SignupView
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from survey.access import rater_roles_of, teaches_in
from survey.models import Rater, Study
from survey.results.raters import invitations
from tutor.web.users import user_of

TEMPLATE = "survey/rating/invitation.html"


def title_of(study: Study) -> str:
    """The one that participants see, which names no arm."""
    version = study.versions.last()
    return version.design.title if version else "A study of writing"


@never_cache
def invitation(request: HttpRequest, rater_code: str) -> HttpResponse:
    rater = Rater.objects.filter(code=rater_code).first()
    if rater is None or not invitations.is_open(rater):
        return _used_up(request)
    context = {"title": title_of(rater.study)}
    if not request.user.is_authenticated:
        return RaterSignup.as_view(extra_context=context)(request, rater=rater)
    if teaches_in(rater.study, request.user):
        return render(request, "survey/in_class/not_for_teachers.html", status=403)
    if request.method != "POST":
        return render(request, TEMPLATE, context)
    if invitations.accept(rater, user_of(request)) is None:
        return _used_up(request)
    return redirect("survey:my_rating")


def _used_up(request: HttpRequest) -> HttpResponse:
    return render(request, TEMPLATE, status=404)


class RaterSignup(SignupView):
    """The invitation lets its holder make an account, even where sign-up is closed."""

    template_name = TEMPLATE

    def is_open(self) -> bool:
        return True

    def get_success_url(self) -> str:
        return reverse("survey:my_rating")

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        if self.user and invitations.accept(self.kwargs["rater"], self.user) is None:
            return _used_up(self.request)
        return response


@login_required
def my_rating(request: HttpRequest) -> HttpResponse:
    roles = [(rater, title_of(rater.study)) for rater in rater_roles_of(user_of(request))]
    return render(request, "survey/rating/my_rating.html", {"roles": roles})

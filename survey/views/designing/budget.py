import re

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from survey.access import study_for
from survey.studies import budget
from survey.views.designing.overview import overview_page

TOKENS = re.compile(r"\d{0,15}|\d{1,3}([,. ]\d{3}){1,4}", re.ASCII)


@login_required
@require_POST
def change(request: HttpRequest, name: str) -> HttpResponse:
    study, typed = study_for(request.user, name), request.POST.get("tokens", "").strip()
    if not TOKENS.fullmatch(typed):
        error = "Write a whole number, such as 5,000,000. For no limit, leave it empty."
        return overview_page(request, study, typed_budget=typed, budget_error=error)
    budget.set_budget(
        study, int(re.sub(r"\D", "", typed)) if typed else None, request.user.get_username()
    )
    messages.success(request, "The budget is saved.")
    return redirect("survey:study", name)

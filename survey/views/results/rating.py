from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.access import study_for
from survey.results.rating import Pile, script_of
from tutor.web.users import user_of

GONE = "That draft is no longer in the study. Its writer may have withdrawn."
NO_SCORE = "Choose a score from 0 to 5."


class ScoreForm(forms.Form):
    score = forms.IntegerField(
        min_value=0,
        max_value=5,
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], NO_SCORE),
    )


@login_required
def rate_drafts(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    pile = Pile(study, user_of(request).username)
    token = request.POST.get("text", "") if request.method == "POST" else request.GET.get("text")
    item = pile.next_unscored() if token is None else pile.find(token)
    form = ScoreForm(request.POST or None)
    if token is not None and item is None:
        messages.error(request, GONE)
        return redirect("survey:rate_drafts", name)
    if item and form.is_valid():
        pile.score(item, form.cleaned_data["score"])
        return redirect("survey:rate_drafts", name)
    last = pile.last_scored()
    context = {"study": study, "form": form, "total": len(pile.items), "scored": len(pile.scores)}
    shown = (
        {"token": item.token, "script": script_of(item), "score": pile.scores.get(item)}
        if item
        else {}
    )
    previous = {"previous": last.token} if last and last != item else {}
    return render(request, "survey/results/rate.html", context | shown | previous)

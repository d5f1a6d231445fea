from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.models.study import new_seed
from survey.studies.planning import advice
from tutor.web.users import user_of

LAYOUTS = [
    ("within", "Within subjects: all three tutors"),
    ("between", "Between subjects: one tutor each"),
]
START = {"effect": 0.4, "layout": "within", "power": 80, "drop_out": 15}
EFFECTS = (0.2, 0.3, 0.4, 0.5, 0.75, 1.0)


class PlanForm(forms.Form):
    effect = forms.FloatField(
        label="Smallest difference worth finding",
        min_value=0.01,
        max_value=4,
        help_text="metacrit minus multi-agent, in points on the rating from 1 to 5.",
    )
    layout = forms.ChoiceField(choices=LAYOUTS)
    power = forms.IntegerField(label="Power (%)", min_value=50, max_value=99)
    drop_out = forms.IntegerField(label="Drop-out and exclusions (%)", min_value=0, max_value=90)
    sd = forms.FloatField(
        label="Standard deviation from a pilot",
        required=False,
        min_value=0.05,
        max_value=4,
        help_text="Leave it empty to use that of simulated people.",
    )

    def plan(self, effect: float | None = None) -> dict:
        from survey.analysis.power import participants_needed

        given = self.cleaned_data
        return participants_needed(
            effect or given["effect"],
            given["layout"],
            given["power"] / 100,
            drop_out=given["drop_out"] / 100,
            sd=given["sd"],
        )


@login_required
def planning(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_researcher:
        raise PermissionDenied
    if request.method == "POST":
        return _demonstrate(request)
    form = PlanForm(START | request.GET.dict())
    if not form.is_valid():
        return render(request, "survey/results/planning.html", {"form": form})
    plan = form.plan()
    context = {
        "form": form,
        "plan": plan,
        "advice": advice(plan),
        "others": [form.plan(effect) for effect in EFFECTS],
    }
    return render(request, "survey/results/planning.html", context)


def _demonstrate(request: HttpRequest) -> HttpResponse:
    from survey.demo.simulating import simulate

    between = request.POST.get("layout") == "between"
    study = simulate(
        layout="between" if between else "within", seed=new_seed(), owner=user_of(request)
    )
    return redirect("survey:results", study.name)

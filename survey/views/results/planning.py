from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.models import User
from survey.editing.template import PAPER, TEMPLATES
from survey.models.study import new_seed
from survey.studies.planning import advice
from tutor.web.users import researcher_of

LAYOUTS = [
    ("within", "Within subjects: all three tutors"),
    ("between", "Between subjects: one tutor each"),
]
START = {"effect": 0.4, "layout": "within", "power": 80, "drop_out": 15}
EFFECTS = (0.2, 0.3, 0.4, 0.5, 0.75, 1.0)
ASSIGNMENTS = [
    ("participant", "Each participant gets one arm"),
    ("class", "Each whole class gets one arm"),
    ("within", "Each participant gets every arm"),
]
OWN_START = {
    "own-effect": 0.4,
    "own-assignment": "participant",
    "own-arms": 2,
    "own-contrasts": 1,
    "own-pretest": "yes",
    "own-correlation": 0.6,
    "own-waves": 1,
    "own-icc": 0.1,
    "own-drop_out": 15,
    "own-power": 80,
}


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


class OwnDesignForm(forms.Form):
    prefix = "own"

    effect = forms.FloatField(
        label="Smallest effect worth finding",
        min_value=0.01,
        max_value=4,
        help_text="The difference between two arms, in standard deviations of the outcome.",
    )
    assignment = forms.ChoiceField(choices=ASSIGNMENTS)
    arms = forms.IntegerField(min_value=2, max_value=6)
    contrasts = forms.IntegerField(
        label="Planned contrasts",
        min_value=1,
        max_value=15,
        help_text="The pairs of arms that you will compare.",
    )
    pretest = forms.ChoiceField(label="Pre-test", choices=[("yes", "Yes"), ("no", "No")])
    correlation = forms.FloatField(
        label="Correlation between one person’s scores",
        min_value=0,
        max_value=0.95,
        help_text="Between the pre-test and a later test, or two arms if they get them all.",
    )
    waves = forms.IntegerField(
        label="Tests up to the primary one",
        min_value=1,
        max_value=20,
        help_text="Count the primary test, but not the pre-test.",
    )
    class_size = forms.IntegerField(
        label="Pupils in a class who take part",
        required=False,
        min_value=2,
        max_value=1000,
        help_text="Leave it empty if there are no classes.",
    )
    icc = forms.FloatField(
        label="Intraclass correlation (ICC)",
        min_value=0,
        max_value=0.9,
        help_text="The share of the outcome’s variance that lies between classes, if any.",
    )
    drop_out = forms.IntegerField(
        label="Drop-out by the primary test (%)", min_value=0, max_value=90
    )
    power = forms.IntegerField(label="Power to reach (%)", min_value=50, max_value=99)

    def clean(self) -> None:
        from survey.analysis.outcomes.power import Assumptions

        if self.errors:
            return
        given = self.cleaned_data
        as_given = ("effect", "arms", "contrasts", "correlation", "waves", "class_size", "icc")
        try:
            self.assumptions = Assumptions(
                layout="within" if given["assignment"] == "within" else "between",
                unit="class" if given["assignment"] == "class" else "participant",
                pretest=given["pretest"] == "yes",
                drop_out=given["drop_out"] / 100,
                **{name: given[name] for name in as_given},
            )
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def size(self, effect: float | None = None) -> dict:
        from survey.analysis.outcomes.power import sample_size

        assumptions = replace(self.assumptions, effect=effect or self.assumptions.effect)
        return sample_size(assumptions, self.cleaned_data["power"] / 100)


@login_required
def planning(request: HttpRequest) -> HttpResponse:
    researcher = researcher_of(request)
    if request.method == "POST":
        return _demonstrate(request, researcher)
    form, own_form = (
        PlanForm(START | request.GET.dict()),
        OwnDesignForm(OWN_START | request.GET.dict()),
    )
    context: dict[str, Any] = {"form": form, "own_form": own_form}
    if form.is_valid():
        plan = form.plan()
        context |= {"plan": plan, "advice": advice(plan), "others": list(map(form.plan, EFFECTS))}
    if own_form.is_valid():
        context |= {"size": own_form.size(), "other_sizes": list(map(own_form.size, EFFECTS))}
    return render(request, "survey/results/planning.html", context)


def _demonstrate(request: HttpRequest, researcher: User) -> HttpResponse:
    from survey.demo.simulating import demonstration, simulate

    template = request.POST.get("template", "")
    design = demonstration(template if template in TEMPLATES else PAPER, request.POST.get("layout"))
    study = simulate(design.plan.size, seed=new_seed(), owner=researcher, design=design)
    messages.info(request, study.events.get(action="simulated").detail)
    return redirect("survey:results", study.name)

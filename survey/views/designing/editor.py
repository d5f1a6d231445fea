from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.access import study_for
from survey.design import Design
from survey.editing.arm_differences import differences, wording_differences
from survey.editing.arm_warnings import things_to_check, threats_to_blinding
from survey.editing.forms import SECTIONS, SectionForm
from survey.editing.plan import contrasts_of
from survey.editing.rules import Fault
from survey.editing.wave_rules import unready_waves
from survey.editing.wave_words import waves_in_words
from survey.models import Study
from survey.studies.saving import save
from survey.studies.versions import working_design
from tutor.models.rubric import rubrics_for
from tutor.web.users import user_of


@login_required
def design(request: HttpRequest, name: str, section: str = "basics") -> HttpResponse:
    study = study_for(request.user, name)
    if section not in SECTIONS:
        raise Http404
    posted = request.method == "POST"
    base = _opened_with(request, study) if posted else working_design(study)
    form, warned_of = SectionForm(SECTIONS[section], base, request.POST if posted else None), ""
    form.offer_rubrics(dict(rubrics_for(user_of(request))))
    if form.is_valid():
        warned_of = save(
            study, form, request.user.get_username(), request.POST.get("warned_of", "")
        )
    if form.is_valid():
        later = "" if study.status == "draft" else " Participants get it only in a new version."
        messages.success(request, f"Saved.{later}")
        return redirect("survey:design", name, section)
    context = {
        "study": study,
        "sections": SECTIONS,
        "section": section,
        "form": form,
        "base": signing.dumps(base.model_dump(), salt=study.name, compress=True),
        "warned_of": warned_of,
        "frozen": study.status == "closed" or (section == "arms" and study.status == "open"),
    }
    if section == "arms":
        context |= _about_arms(working_design(study), request.GET.getlist("compare"))
    elif section == "waves":
        context |= _about_waves(working_design(study))
    return render(request, "survey/designing/design.html", context)


def _about_arms(design: Design, compared: list[str]) -> dict[str, Any]:
    """Of the design as it is saved. `compared` has the keys of the arms to show, if not all."""
    chosen = [arm for arm in design.arms if arm.key in compared]
    arms = chosen if len(chosen) > 1 else design.arms
    return {
        "design": design,
        "compared": arms,
        "contrast": contrasts_of(design)[0],
        "differences": differences(design, arms),
        "wordings": wording_differences(*arms) if len(arms) == 2 else {},
        "threats": list(threats_to_blinding(design)),
        "to_check": list(things_to_check(design)),
    }


def _about_waves(design: Design) -> dict[str, Any]:
    unready = [str(Fault(*problem)) for problem in unready_waves(design)]
    return {"design": design, "waves": waves_in_words(design), "unready": unready}


def _opened_with(request: HttpRequest, study: Study) -> Design:
    """The page carries the design that it started from, so we can tell its edits from a
    colleague's.
    """
    try:
        return Design.model_validate(signing.loads(request.POST.get("base", ""), salt=study.name))
    except signing.BadSignature:
        return working_design(study)

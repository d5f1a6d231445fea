from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.access import study_for
from survey.design import Design
from survey.editing.forms import SECTIONS, SectionForm
from survey.models import Study
from survey.studies.saving import save
from survey.studies.versions import working_design


@login_required
def design(request: HttpRequest, name: str, section: str = "basics") -> HttpResponse:
    study = study_for(request.user, name)
    if section not in SECTIONS:
        raise Http404
    posted = request.method == "POST"
    base = _opened_with(request, study) if posted else working_design(study)
    form, warned_of = SectionForm(SECTIONS[section], base, request.POST if posted else None), ""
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
    }
    return render(request, "survey/designing/design.html", context)


def _opened_with(request: HttpRequest, study: Study) -> Design:
    """The page carries the design that it started from, so we can tell its edits from a
    colleague's.
    """
    try:
        return Design.model_validate(signing.loads(request.POST.get("base", ""), salt=study.name))
    except signing.BadSignature:
        return working_design(study)

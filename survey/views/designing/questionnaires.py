"""The pages on which a researcher's own questionnaires are made."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.access import study_for
from survey.design import OwnQuestionnaire
from survey.editing.forms import SECTIONS
from survey.editing.questionnaires.forms import EditForm, HeadingForm, ItemForm, TableForm, digest
from survey.editing.questionnaires.table import write_items
from survey.models import Study
from survey.studies.saving import save_questionnaire
from survey.studies.versions import working_design
from tutor.web.forms import posted


@login_required
def questionnaires(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    form = _heading_form(request, study, "")
    if _saved(request, study, form):
        return redirect("survey:questionnaire", name, form.saved_key)
    return _page(request, study, "list", form)


@login_required
def questionnaire(request: HttpRequest, name: str, questionnaire_key: str) -> HttpResponse:
    study = study_for(request.user, name)
    own = _questionnaire_of(request, study, questionnaire_key)
    form = _heading_form(request, study, own.key)
    if not _saved(request, study, form):
        return _page(request, study, "questionnaire", form, own=own)
    if "remove" in request.POST:
        return redirect("survey:questionnaires", name)
    return redirect("survey:questionnaire", name, own.key)


@login_required
def item(
    request: HttpRequest, name: str, questionnaire_key: str, item_id: str = ""
) -> HttpResponse:
    study = study_for(request.user, name)
    own = _questionnaire_of(request, study, questionnaire_key)
    if item_id and not own.item_of(item_id) and request.method != "POST":
        raise Http404
    form = ItemForm(posted(request), own, item_id)
    if not _saved(request, study, form):
        return _page(request, study, "item", form, own=own)
    route = "new_questionnaire_item" if "another" in request.POST else "questionnaire"
    return redirect(f"survey:{route}", name, own.key)


@login_required
def table(request: HttpRequest, name: str, questionnaire_key: str) -> HttpResponse:
    """Only a table that has been previewed is saved."""
    study = study_for(request.user, name)
    own = _questionnaire_of(request, study, questionnaire_key)
    form = TableForm(posted(request), request.FILES or None, own.key)
    shown = OwnQuestionnaire(key=own.key, title="")
    if form.is_valid():
        shown.items = form.reading.items
    previewed = "save" in request.POST and request.POST.get("previewed") == digest(shown)
    if previewed and _saved(request, study, form):
        return redirect("survey:questionnaire", name, own.key)
    return _page(request, study, "table", form, own=own, previewed=digest(shown))


@login_required
def download(request: HttpRequest, name: str, questionnaire_key: str) -> HttpResponse:
    own = _questionnaire_of(request, study_for(request.user, name), questionnaire_key)
    headers = {"Content-Disposition": f'attachment; filename="{own.key}.csv"'}
    return HttpResponse(write_items(own.items), "text/csv; charset=utf-8", headers=headers)


def _questionnaire_of(request: HttpRequest, study: Study, key: str) -> OwnQuestionnaire:
    """What was typed is shown again even if a colleague has removed the questionnaire meanwhile."""
    if own := working_design(study).questionnaire_of(key):
        return own
    if request.method == "POST":
        return OwnQuestionnaire(key=key, title="A removed questionnaire")
    raise Http404


def _heading_form(request: HttpRequest, study: Study, key: str) -> HeadingForm:
    earlier = [version.design for version in study.versions.all()]
    return HeadingForm(posted(request), working_design(study), key, earlier)


def _saved(request: HttpRequest, study: Study, form: EditForm) -> bool:
    if form.is_valid():
        save_questionnaire(study, form, request.POST.get("seen", ""), request.user.get_username())
    if form.is_valid():
        later = "" if study.status == "draft" else " Participants get it only in a new version."
        messages.success(request, f"{'Removed' if 'remove' in request.POST else 'Saved'}.{later}")
    return form.is_valid()


def _page(
    request: HttpRequest, study: Study, template: str, form: EditForm, **more: Any
) -> HttpResponse:
    design = working_design(study)
    # Until they have been warned of a colleague's edit, the page stands for what it first showed.
    unwarned = form.is_bound and not form.has_error("__all__", "changed")
    context = {
        "study": study,
        "design": design,
        "sections": SECTIONS,
        "form": form,
        "seen": request.POST.get("seen", "") if unwarned else digest(form.edited(design)),
        "frozen": study.status == Study.Status.CLOSED,
    }
    return render(request, f"survey/designing/questionnaires/{template}.html", context | more)

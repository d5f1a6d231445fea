from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from accounts.models import User
from survey.access import manages, studies_for, study_for
from survey.editing.fields import FIELDS, LAYOUTS
from survey.editing.template import PAPER, TEMPLATES
from survey.models import Study
from survey.studies import study_file, versions
from survey.studies.rubrics import with_own_copies
from tutor.lib.saved_files import BadFile


class NewStudy(forms.Form):
    title = forms.CharField(max_length=FIELDS["title"].most, help_text=FIELDS["title"].hint)
    template = forms.ChoiceField(
        choices=[(key, f"{key.title()}: {each.summary}") for key, each in TEMPLATES.items()],
        initial=PAPER,
        required=False,
        widget=forms.RadioSelect,
    )
    layout = forms.ChoiceField(choices=LAYOUTS.items(), initial="within", widget=forms.RadioSelect)

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())


class LoadStudy(forms.Form):
    file = forms.FileField(label="Study file", help_text=f"Up to {study_file.FORMAT.megabytes} MB.")

    def clean_file(self) -> study_file.StudyFile:
        try:
            return study_file.read(self.cleaned_data["file"].read(study_file.FORMAT.max_bytes + 1))
        except BadFile as error:
            raise forms.ValidationError(str(error)) from None


def _researcher(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) and request.user.is_researcher else None


def _only_for_researchers(request: HttpRequest) -> HttpResponse:
    return render(request, "survey/designing/not_a_researcher.html", status=403)


@login_required
def studies(request: HttpRequest) -> HttpResponse:
    if not _researcher(request):
        return _only_for_researchers(request)
    joined = Count("participants", filter=Q(participants__pilot=False))
    visible = (
        studies_for(request.user)
        .select_related("owner")
        .annotate(joined=joined)
        .order_by("-created_at")
    )
    return render(request, "survey/designing/studies.html", {"studies": visible})


@login_required
def new(request: HttpRequest) -> HttpResponse:
    if not (user := _researcher(request)):
        return _only_for_researchers(request)
    form = NewStudy(request.POST or None)
    if not form.is_valid():
        return render(request, "survey/designing/new.html", {"form": form})
    template = form.cleaned_data.pop("template") or PAPER
    study = versions.create_study(TEMPLATES[template].design(**form.cleaned_data), user)
    versions.log(study, user.username, "made the study", f"From the template {template}")
    return redirect("survey:study", study.name)


@login_required
def load(request: HttpRequest) -> HttpResponse:
    if not (user := _researcher(request)):
        return _only_for_researchers(request)
    form = LoadStudy(request.POST, request.FILES) if request.method == "POST" else LoadStudy()
    if not form.is_valid():
        return render(request, "survey/designing/load.html", {"form": form})
    with transaction.atomic():
        file = form.cleaned_data["file"]
        study = versions.create_study(with_own_copies(file.design, file.rubrics, user), user)
        study.seed = file.seed
        study.save(update_fields=["seed"])
        origin = _origin(study, file)
        versions.log(study, user.username, "made the study", f"From a file. {origin}".strip())
    messages.success(request, f"The study is loaded, as a draft with no participants. {origin}")
    return redirect("survey:study", study.name)


def _origin(study: Study, file: study_file.StudyFile) -> str:
    if not file.versions:
        return ""
    there, here = file.versions[-1], versions.setup_now(study)
    if (there.model, there.prompt_version) == (here.model, here.prompt_version):
        same = "This server has the model and prompts that it ran with"
        if there.code_version != here.code_version:
            return f"{same}, but the tutor’s code has changed."
        return f"{same}."
    return (
        f"It ran with the model {there.model} and the prompts {there.prompt_version}. Here it will "
        f"run with {here.model or 'no model yet'} and the prompts {here.prompt_version}."
    )


@login_required
def save_to_file(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    response = HttpResponse(study_file.write(study), content_type="application/json")
    response["Content-Disposition"] = (
        content_disposition_header(True, f"{study.name}.study.json") or ""
    )
    return response


@login_required
def delete(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    has_classes = study.classes.exists()  # then no count shows, since a teacher may be reading
    people = 0 if study.simulated else has_classes or study.participants.count()
    context = {"study": study, "people": people, "has_classes": has_classes}
    context["manages"] = manages(request.user, study)
    if request.method != "POST" or not context["manages"]:
        return render(
            request,
            "survey/designing/delete.html",
            context,
            status=200 if context["manages"] else 403,
        )
    if people and request.POST.get("name", "").strip().lower() != study.name:
        return render(request, "survey/designing/delete.html", context | {"mistyped": True})
    versions.delete_study(study)
    messages.success(request, f"“{study}” is deleted.")
    return redirect("survey:studies")

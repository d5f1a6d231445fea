"""Scoring a class's essays: upload a table, say what its columns hold, and see the scores."""

import hashlib
import json
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tutor import jobs
from tutor.backends.database import storable
from tutor.jobs.queue import JOB_DAYS
from tutor.language import scorer
from tutor.language.scorer.terms import ScorerError
from tutor.lib.spreadsheets import XLSX
from tutor.lib.tables import MAX_BYTES, fold
from tutor.marking import wording
from tutor.marking.jobs import MOST_ESSAYS, READ, SCORE, may_score
from tutor.models import Job
from tutor.pipeline.terms import MAX_TASK_CHARS
from tutor.web.users import user_of

ESSAYS_A_PAGE = 100
USES = ("text", "names", "human", "group", "tasks")  # of a column
DOWNLOADS = {
    "scores.csv": "text/csv; charset=utf-8",
    "scores.xlsx": XLSX,
    "report.json": "application/json",
    "agreement.png": "image/png",
}


def _column(label: str, hint: str = "", required: bool = False) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label, help_text=hint, required=required, coerce=int, empty_value=None
    )


class ColumnsForm(forms.Form):
    """A column goes by its place, since it may have no name, or share one."""

    text = _column("Essays", required=True)
    names = _column("Writers’ names or IDs (optional)")
    human = _column(
        "Your overall scores (optional)",
        "To see how well the scorer agrees with you. Use its scale.",
    )
    group = _column(
        "Groups (optional)", "Such as class or first language. Each gets its mean, and its bias."
    )
    tasks = _column("Each essay’s task (optional)")
    task = forms.CharField(
        label="Or one task for all (optional)",
        help_text="With the task, an essay that only copies it gets 0.",
        required=False,
        max_length=MAX_TASK_CHARS,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, data: Any, page: dict[str, Any], earlier: dict[str, Any]) -> None:
        super().__init__(data, initial={"text": page["text"]} | earlier)
        choices = [
            (index, one["name"][:80] or f"Column {index + 1}")
            for index, one in enumerate(page["columns"])
        ]
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.choices = choices if field.required else [("", "None"), *choices]

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("task") and chosen.get("tasks") is not None:
            self.add_error("task", "Choose a column of tasks or write one task, not both.")
        for name in ("human", "group", "tasks"):
            if chosen.get(name) is not None and chosen[name] == chosen.get("text"):
                self.add_error(name, "This column holds the essays. Choose another.")


@login_required
@never_cache
def upload(request: HttpRequest) -> HttpResponse:
    user, error = user_of(request), ""
    if not may_score(user):
        raise PermissionDenied
    about = _about_the_scorer()
    if request.method == "POST" and not about["off"]:
        if file := request.FILES.get("file"):
            name, content = storable(file.name or ""), file.read(MAX_BYTES + 1)
            key = hashlib.sha256(repr((user.pk, name)).encode() + content).hexdigest()
            job = jobs.submit(
                READ.name, key, user, scope=f"essays:{key}", given={"file": content}, name=name
            )
            return redirect("job", job.id)
        error = "Please choose a file."
    context = {
        "error": error,
        "megabytes": MAX_BYTES >> 20,
        "most": f"{MOST_ESSAYS:,}",
        "days": JOB_DAYS,
    }
    context |= about | {"earlier": _earlier(request)}
    return render(request, "tutor/marking/upload.html", context, status=400 if error else 200)


@login_required
@never_cache
def marking(request: HttpRequest, job_id: UUID) -> HttpResponse:
    job = _job(request, job_id)
    if job.status != "done":
        return redirect("job", job.id)
    page = json.loads(job.read("page.json") or b"{}") | {
        "job": job,
        "name": job.arguments["name"],
        "days": JOB_DAYS,
    }
    return _columns(request, job, page) if job.kind == READ.name else _scores(request, page)


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, job_id: UUID, file: str) -> HttpResponse:
    job = _job(request, job_id)
    if job.status != "done":
        return redirect("job", job.id)
    if file not in DOWNLOADS or (content := job.read(file)) is None:
        raise Http404
    disposition = content_disposition_header(True, f"{PurePath(job.arguments['name']).stem}-{file}")
    return HttpResponse(content, DOWNLOADS[file], headers={"Content-Disposition": disposition})


@login_required
@never_cache
def delete(request: HttpRequest, job_id: UUID) -> HttpResponse:
    """The upload goes with all its scores, and a job that is still at work on it stops."""
    job = _job(request, job_id)
    if request.method != "POST":
        return render(request, "tutor/marking/confirm_delete.html", {"job": job})
    user_of(request).jobs.filter(kind__in=[READ.name, SCORE.name], scope=job.scope).delete()
    messages.success(request, "The essays and their scores are deleted.")
    return redirect("upload_essays")


def _job(request: HttpRequest, job_id: UUID) -> Job:
    return jobs.job_for(user_of(request), job_id, READ, SCORE)


def _about_the_scorer() -> dict[str, Any]:
    """It, for its scale, or why it is off."""
    try:
        return {"scorer": scorer.load(), "off": ""}
    except ScorerError as error:
        return {"off": str(error)}


def _earlier(request: HttpRequest) -> list[Job]:
    """The latest job for each upload."""
    own = user_of(request).jobs.filter(kind__in=[READ.name, SCORE.name]).order_by("created_at")
    return sorted(
        {job.scope: job for job in own}.values(), key=lambda job: job.created_at, reverse=True
    )


def _columns(request: HttpRequest, job: Job, page: dict[str, Any]) -> HttpResponse:
    form = ColumnsForm(
        request.POST if request.method == "POST" else None, page, _last_choice(request, job, page)
    )
    if not form.is_valid():
        context = page | _about_the_scorer() | {"form": form}
        return render(
            request, "tutor/marking/columns.html", context, status=400 if form.errors else 200
        )
    chosen: dict[str, Any] = form.cleaned_data | {"upload": str(job.id), "name": page["name"]}
    key = hashlib.sha256(repr(chosen).encode()).hexdigest()
    return redirect(
        "job", jobs.submit(SCORE.name, key, user_of(request), scope=job.scope, **chosen).id
    )


def _last_choice(request: HttpRequest, upload: Job, page: dict[str, Any]) -> dict[str, Any]:
    """What was chosen for this table, or else the columns of the same names as in the table that
    was scored last.
    """
    own = user_of(request).jobs.order_by("created_at")
    if same := own.filter(kind=SCORE.name, scope=upload.scope).last():
        return same.arguments
    last = own.filter(kind=SCORE.name).last()
    read = last and own.filter(id=last.arguments.get("upload")).first()
    if not (last and read):
        return {}
    before = [
        fold(column["name"]) for column in json.loads(read.read("page.json") or b"{}")["columns"]
    ]
    now = [fold(column["name"]) for column in page["columns"]]
    names = {use: before[last.arguments[use]] for use in USES if last.arguments[use] is not None}
    return {use: now.index(name) for use, name in names.items() if name and now.count(name) == 1}


def _scores(request: HttpRequest, page: dict[str, Any]) -> HttpResponse:
    summary = page["found"]
    page["most"] = max(1, *(bar["essays"] for bar in summary["distribution"]))
    page["scale"] = next(
        (essay["scale"] for essay in page["essays"] if essay["score"] is not None), None
    )
    page["too_short"] = sum(essay["too_short"] for essay in page["essays"])
    page["essays"] = Paginator(page["essays"], ESSAYS_A_PAGE).get_page(request.GET.get("page"))
    if agreement := summary["agreement"]:
        page["agreement"] = {
            "rows": wording.agreement_rows(agreement),
            "notes": wording.agreement_notes(agreement),
        }
        page["counts"] = wording.count_rows(agreement)
    if summary["groups"]:
        page["groups"] = {
            "rows": wording.group_rows(summary),
            "notes": wording.group_notes(summary),
        }
    return render(request, "tutor/marking/scores.html", page)

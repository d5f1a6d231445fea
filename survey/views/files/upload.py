"""The results of answers that were collected elsewhere.

The file is stored only until its job has read it.
"""

import hashlib
import json
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.analysis.arms import PAPER_ARMS, Arms
from survey.analysis.reading_labels import RATINGS, SKIP
from survey.results.uploads import MOST_LABELS, UPLOAD
from survey.views.results.dashboard import AGREEMENT
from tutor import jobs
from tutor.for_studies import storable
from tutor.jobs import JOB_DAYS
from tutor.lib.tables import MAX_BYTES
from tutor.web.users import researcher_of, user_of


def _options(arms: Arms) -> dict[str, str]:
    """What a label of the file can mean."""
    others = {"tie": "a tie", SKIP: "no answer (leave it out)"}
    ratings = {rating: f"a rating of {rating}" for rating in RATINGS}
    return {arm: arm for arm in arms} | others | ratings


@login_required
@never_cache
def upload(request: HttpRequest) -> HttpResponse:
    researcher_of(request)
    if request.method != "POST":
        return _form(request)
    if packed := request.POST.get("answers"):
        return _start(request, request.POST.get("name", ""), "answers", packed.encode())
    if file := request.FILES.get("file"):
        return _start(request, file.name or "", "file", file.read(MAX_BYTES + 1))
    return _form(request, "Please choose a file.")


@login_required
@never_cache
def uploaded(request: HttpRequest, id: UUID) -> HttpResponse:
    job = jobs.job_for(user_of(request), id, UPLOAD)
    if job.status != "done":
        return redirect("job", id)
    page = json.loads(job.read("page.json") or b"{}") | {
        "name": job.arguments["name"],
        "days": JOB_DAYS,
    }
    if "error" in page:
        return _form(request, page["error"])
    if "asked" in page:
        options = _options(page.get("arms", PAPER_ARMS))
        return render(request, "survey/files/labels.html", page | {"options": options})
    return render(
        request,
        "survey/files/results.html",
        page | {"agreement": AGREEMENT},
    )


def _form(request: HttpRequest, error: str = "") -> HttpResponse:
    context = {"error": error, "megabytes": MAX_BYTES >> 20, "days": JOB_DAYS}
    return render(request, "survey/files/upload.html", context, status=400 if error else 200)


def _start(request: HttpRequest, name: str, part: str, content: bytes) -> HttpResponse:
    meanings = [
        storable(request.POST.get(f"meaning-{number}", "")) for number in range(MOST_LABELS)
    ]
    key = hashlib.sha256(repr((request.user.pk, name, meanings)).encode() + content).hexdigest()
    job = jobs.submit(
        UPLOAD.name,
        key,
        user_of(request),
        given={part: content},
        name=storable(name),
        meanings=meanings,
    )
    return redirect("job", job.id)

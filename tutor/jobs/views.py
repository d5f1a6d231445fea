from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tutor.jobs import job_for
from tutor.jobs.kinds import KINDS
from tutor.web.users import user_of

DOING = {"queued": "Waiting to start", "running": "Starting", "done": "Ready", "failed": "Stopped"}


@login_required
@require_safe
@never_cache
def progress(request: HttpRequest, id: UUID) -> HttpResponse:
    """The page asks its own address for JSON."""
    job = job_for(user_of(request), id)
    kind = KINDS[job.kind]
    doing = job.doing if job.status == "running" and job.doing else DOING[job.status]
    state = {"status": job.status, "percent": job.percent, "doing": doing, "error": job.error}
    if "state" in request.GET:
        return JsonResponse(state)
    if job.status == "done":
        return redirect(kind.result_url(job))
    return render(
        request, "tutor/job.html", {"title": kind.title, "back": kind.back_url(job), **state}
    )

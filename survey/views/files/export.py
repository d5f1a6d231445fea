from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from survey.access import study_for
from survey.export import jobs
from survey.results.results import METHOD
from tutor.web.users import user_of


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def export(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    if request.method == "POST":
        return redirect("job", jobs.start(jobs.EXPORT, study, user_of(request)).id)
    last = study.exports.defer("archive").last()
    context = {"study": study, "last": last, "outdated": last and last.method != METHOD}
    return render(request, "survey/files/export.html", context)


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    if not (stored := study.exports.last()):
        messages.info(
            request, "There is no stored export. It is deleted whenever a participant withdraws."
        )
        return redirect("survey:export", name)
    study.events.create(actor=request.user.get_username(), action="exported")
    filename = (
        f"{'simulated-' if study.simulated else ''}{study.name}-{stored.created_at:%Y-%m-%d}.zip"
    )
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(bytes(stored.archive), content_type="application/zip", headers=headers)

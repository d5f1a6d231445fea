from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from survey.access import studies_for, study_for
from survey.taking_part.alerts import alerts_in
from survey.taking_part.roster import Payment, last_failure, payments, rows_of, totals, wave_totals
from survey.taking_part.waves import State
from tutor.lib.spreadsheets import to_csv

PER_PAGE = 250


def _roster(request: HttpRequest, name: str) -> dict[str, Any]:
    study = study_for(request.user, name)
    rows = rows_of(study)
    return {
        "study": study,
        "totals": totals(rows),
        "wave_totals": wave_totals(rows),
        "wave_states": list(State),
        "page": Paginator(rows, PER_PAGE).get_page(request.GET.get("page")),
        "unanswered": sum(bool(row.unanswered) for row in rows),
        "failure": last_failure(study),
    }


@login_required
def roster(request: HttpRequest, name: str) -> HttpResponse:
    return render(request, "survey/running/roster.html", _roster(request, name))


@never_cache
def roster_rows(request: HttpRequest, name: str) -> HttpResponse:
    return render(request, "survey/running/rows.html", _roster(request, name))


@never_cache
def alerts(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alerts": alerts_in(studies_for(request.user))})


@login_required
def log(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    page = Paginator(study.events.all(), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "survey/running/log.html", {"study": study, "page": page})


@login_required
@never_cache
def payment_list(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    rows = payments(study)
    context = {"study": study, "payments": rows, "by_wave": any(row.wave for row in rows)}
    return render(request, "survey/running/payments.html", context)


@login_required
@never_cache
def payment_file(request: HttpRequest, name: str) -> HttpResponse:
    import pandas as pd

    study = study_for(request.user, name)
    table = pd.DataFrame(payments(study), columns=Payment._fields).drop(columns="earlier_code")
    if not any(version.design.waves for version in study.versions.all()):
        table = table.drop(columns="wave")
    headers = {"Content-Disposition": f'attachment; filename="{study.name}-payments.csv"'}
    return HttpResponse(to_csv(table), content_type="text/csv; charset=utf-8", headers=headers)

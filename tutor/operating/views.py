from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tutor.operating.status import figures
from tutor.web.users import operators_only


@operators_only
def status(request: HttpRequest) -> HttpResponse:
    page = "tutor/status_figures.html" if "figures" in request.GET else "tutor/status.html"
    return render(request, page, figures())

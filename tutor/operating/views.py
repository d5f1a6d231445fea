from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from tutor.operating.status import figures
from tutor.web.users import user_of


@never_cache
def status(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated and user_of(request).is_staff):
        raise Http404
    page = "tutor/status_figures.html" if "figures" in request.GET else "tutor/status.html"
    return render(request, page, figures())

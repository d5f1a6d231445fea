from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from tutor.operating.status import figures
from tutor.web.users import user_of


@never_cache
def status(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated and user_of(request).is_staff):
        raise Http404
    return render(
        request, f"tutor/status{'_figures' if 'figures' in request.GET else ''}.html", figures()
    )

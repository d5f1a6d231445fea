"""The operator's pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from lti_tool.models import LtiRegistration

from tutor.classes.views import posted
from tutor.lti.forms import PlatformForm
from tutor.web.links import full_url
from tutor.web.users import operators_only

ADDRESSES = {
    "Launch and redirect URL": "lti:launch",
    "Login URL": "lti:login",
    "Deep linking URL": "lti:choose",
    "Public keyset URL": "lti:keys",
}


@operators_only
def listed(request: HttpRequest) -> HttpResponse:
    form = PlatformForm(posted(request))
    if form.is_valid():
        messages.success(request, f"{form.save()} is registered. A teacher can now open a link.")
        return redirect("lti:platforms")
    context = {
        "form": form,
        "platforms": LtiRegistration.objects.order_by("name"),
        "addresses": {name: full_url(request, reverse(route)) for name, route in ADDRESSES.items()},
        "is_https": full_url(request, "/").startswith("https:"),
    }
    return render(request, "tutor/lti/platforms.html", context)


@operators_only
def edit(request: HttpRequest, registration_id: int) -> HttpResponse:
    form = PlatformForm(posted(request), get_object_or_404(LtiRegistration, id=registration_id))
    if form.is_valid():
        messages.success(request, f"{form.save()} is saved.")
        return redirect("lti:platforms")
    return render(request, "tutor/lti/platform.html", {"form": form})

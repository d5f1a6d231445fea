"""The versions of a draft, and any two of them compared."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from tutor.desk.access import conversation_with
from tutor.desk.comparing import compare
from tutor.drafts.features import features_of
from tutor.drafts.versions import listed
from tutor.models import DraftVersion


@never_cache
@login_required
def versions(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_with("versions", request, id)
    features = features_of(conversation)
    every = list(listed(conversation).defer("text", "task"))
    context: dict[str, object] = {
        "conversation": conversation,
        "versions": every,
        "features": features,
    }
    if len(every) > 1:
        pair = _chosen(request, "old", every, every[-2]), _chosen(request, "new", every, every[-1])
        old, new = sorted(pair, key=lambda version: version.number)
        context["comparison"] = compare(old, new, features)
    return render(request, "tutor/desk/versions.html", context)


def _chosen(
    request: HttpRequest, name: str, every: list[DraftVersion], default: DraftVersion
) -> DraftVersion:
    return next(
        (version for version in every if str(version.number) == request.GET.get(name)), default
    )

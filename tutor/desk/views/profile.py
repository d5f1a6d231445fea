"""The learner's introduction, and the profile made from it."""

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tutor.llm.calls import ModelError
from tutor.models import LearnerProfile
from tutor.pipeline.terms import Profile
from tutor.safeguarding import door
from tutor.turns.profile import build_profile
from tutor.web.forms import IntroductionForm, ProfileForm, posted
from tutor.web.refusals import OverLimit
from tutor.web.users import user_of


def _profile_of(request: HttpRequest) -> LearnerProfile:
    return LearnerProfile.objects.filter(user=user_of(request)).first() or LearnerProfile()


@never_cache
@login_required
def introduction(request: HttpRequest) -> HttpResponse:
    profile = _profile_of(request)
    form = IntroductionForm(posted(request), initial={"introduction": profile.introduction})
    told = door.check(user_of(request).pk, introduction=request.POST.get("introduction", ""))
    if form.is_valid() and told.is_new:  # the contacts must not wait for a model
        LearnerProfile.objects.update_or_create(user=user_of(request), defaults=form.cleaned_data)
        messages.info(
            request,
            "Your introduction is saved. When you are ready, send it again to make your profile.",
        )
    elif form.is_valid():
        try:
            async_to_sync(build_profile)(user_of(request), form.cleaned_data["introduction"])
        except ModelError as error:
            form.add_error(None, f"{error.learner_message} Your introduction is saved.")
        except OverLimit as limit:
            form.add_error(None, str(limit))
        else:
            messages.success(
                request, "This is what the tutor understood. Please correct anything that is wrong."
            )
            return redirect("profile")
    return render(
        request,
        "tutor/introduction.html",
        {"form": form, "has_profile": any(profile.data.values())},
    )


@require_POST
@login_required(redirect_field_name=None)
def skip(request: HttpRequest) -> HttpResponse:
    LearnerProfile.objects.get_or_create(user=user_of(request))
    return redirect("home")


@never_cache
@login_required
def edit(request: HttpRequest) -> HttpResponse:
    profile = _profile_of(request)
    form = ProfileForm(posted(request), initial=profile.data)
    for name in form.fields:
        door.check(user_of(request).pk, profile=request.POST.get(name, ""))
    if not form.is_valid():
        return render(request, "tutor/profile.html", {"form": form, "profile": profile})
    data = Profile(**form.cleaned_data).model_dump()
    LearnerProfile.objects.update_or_create(user=user_of(request), defaults={"data": data})
    messages.success(request, "Your profile is saved.")
    return redirect("home")

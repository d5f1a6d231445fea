"""A launch, as the browser goes through it: login, launch, and then enter or choose.

The site's own pages cannot be framed, and a frame may have no cookies. So signing in happens in a
window of its own. Choosing a link must stay in the platform's frame, and so uses no session.
"""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from tutor.backends.database import lock
from tutor.classes.assignments import starting
from tutor.lti import Refused, launching
from tutor.lti.admitting import Admitted, admit, task_named
from tutor.lti.claims import Message
from tutor.lti.deep_linking import signed_link
from tutor.lti.forms import LinkForm
from tutor.models import ClassTask, Launch, Membership, PlatformCourse
from tutor.web.links import full_url

COOKIE = "lti_browser"
FRAMES = ("iframe", "frame", "embed", "object")
# A school's pages need not be at its issuer's address, so any may frame these. They hold nothing
# of a session, and the last of them posts to the platform.
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors *"
ANOTHER_BROWSER = (
    "This sign-in began in another browser, or your browser did not keep its cookie. The tutor "
    "must open in a window of its own."
)


def from_a_platform(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def framable(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            response = view(request, **arguments)
        except Refused as refusal:
            response = _page("refused", {"why": refusal, "operator": settings.TUTOR_OPERATOR}, 403)
        response["Content-Security-Policy"] = POLICY
        # A platform that opened a pop-up must still hear from it.
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return never_cache(csrf_exempt(xframe_options_exempt(framable)))


def _page(name: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """Drawn without the request, so that it cannot show who is signed in."""
    return HttpResponse(render_to_string(f"tutor/lti/{name}.html", context), status=status)


@from_a_platform
def login(request: HttpRequest) -> HttpResponse:
    sent = request.POST or request.GET
    registration = launching.registration_for(sent)
    is_choosing = reverse("lti:choose").rstrip("/") in sent.get("target_link_uri", "")
    if request.headers.get("Sec-Fetch-Dest") in FRAMES and not is_choosing:
        return _page("open", {"again": f"{request.path}?{sent.urlencode()}"})
    cookie = request.COOKIES.get(COOKIE) or secrets.token_urlsafe(32)  # one for all its tabs
    launch_url = full_url(request, reverse("lti:launch"))
    response = redirect(launching.authentication_url(registration, sent, launch_url, cookie))
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, cookie, path="/lti/", secure=secure, httponly=True, samesite="Lax")
    return response


@from_a_platform
def launch(request: HttpRequest) -> HttpResponse:
    """A post from another site carries no cookie of ours. The GET that it leads to does."""
    accepted = launching.accept(request)
    if Message.model_validate(accepted.message).deep_linking:
        return _choice(request, accepted.ticket, None)
    return HttpResponseRedirect(reverse("lti:enter", args=[accepted.ticket]), status=303)


@from_a_platform
def enter(request: HttpRequest, ticket: str) -> HttpResponse:
    """Only the browser that both began and delivered the launch is signed in."""
    accepted, message = launching.launch_with(ticket)
    launching.use_up(accepted)
    if launching.browser_hash(request.COOKIES.get(COOKIE, "")) != accepted.browser:
        raise Refused(ANOTHER_BROWSER)
    admitted = admit(accepted.deployment, message)
    auth.login(request, admitted.user, backend=settings.AUTHENTICATION_BACKENDS[0])
    if admitted.membership:
        return _land_pupil(request, admitted, admitted.membership, message)
    return _land_teacher(request, admitted, message)


def _land_teacher(request: HttpRequest, admitted: Admitted, message: Message) -> HttpResponse:
    class_id = admitted.course.school_class_id
    if task := admitted.task:
        return redirect("classes:task" if task.text else "classes:edit_task", class_id, task.id)
    if message.assignment:
        messages.error(
            request,
            "That link is for an assignment that is not in this class. Edit the link on your "
            "platform, and choose its assignment again.",
        )
    return redirect("classes:class", class_id)


def _land_pupil(
    request: HttpRequest, admitted: Admitted, membership: Membership, message: Message
) -> HttpResponse:
    school_class, task = membership.school_class, admitted.task
    if admitted.is_new_pupil:
        readers = school_class.teacher_names
        told = f"You are now in the class “{school_class}”. {readers} can read your work."
        messages.success(request, told)
    if task is None or task.is_draft:
        if message.assignment:
            messages.error(request, "That assignment is not ready. Please ask your teacher.")
        return redirect("home")
    if task.exam_minutes and not membership.work.filter(task=task).exists():
        # A click on a link must not start the clock.
        messages.info(request, f"“{task}” is timed. Start it from My writing when you are ready.")
        return redirect("home")
    try:
        return redirect("conversation", starting.start(membership, task).id)
    except starting.NotOpen as refusal:
        messages.error(request, str(refusal))
        return redirect("home")


@from_a_platform
def choose(request: HttpRequest) -> HttpResponse:
    """The ticket in the form does the work of a session and of a CSRF token."""
    if "ticket" not in request.POST:
        raise Refused(launching.NOT_BEGUN)
    return _choice(request, request.POST["ticket"], request.POST)


def _choice(request: HttpRequest, ticket: str, posted: Any) -> HttpResponse:
    accepted, message = launching.launch_with(ticket)
    if not (message.deep_linking and message.is_teacher):
        raise Refused("Only this course’s teachers can choose an assignment for it.")
    course = admit(accepted.deployment, message).course
    form = LinkForm(course.school_class, posted)
    if not form.is_valid():
        return _page("choose", {"form": form, "ticket": ticket, "class": course.school_class})
    task = _chosen_task(accepted, course, form)
    launch_url = full_url(request, reverse("lti:launch"))
    answer = signed_link(accepted.deployment, message.deep_linking, launch_url, task)
    return _page("chosen", {"url": message.deep_linking.deep_link_return_url, "answer": answer})


@transaction.atomic
def _chosen_task(accepted: Launch, course: PlatformCourse, form: LinkForm) -> ClassTask | None:
    """A second click finds the draft that the first one made."""
    if form.cleaned_data["assignment"] != form.NEW:
        return task_named(course, form.cleaned_data["assignment"])
    lock(Launch.objects.filter(nonce=accepted.nonce))
    draft = {"title": form.cleaned_data["title"], "text": "", "is_draft": True}
    tasks = course.school_class.tasks
    return tasks.filter(**draft).first() or tasks.create(rubric="analytical", **draft)

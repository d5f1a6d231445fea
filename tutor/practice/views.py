"""The task bank, the word bank, and progress."""

from textwrap import shorten

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tutor.language.rubrics import RUBRICS
from tutor.models import BankWord, Conversation, WordUse
from tutor.practice import error_rates, exams, progress
from tutor.practice.forms import OwnTaskForm, StartForm
from tutor.practice.tasks import LEVELS, bank
from tutor.safeguarding import door
from tutor.turns.actions import TITLE_CHARS
from tutor.web.forms import posted
from tutor.web.users import user_of

WORDS_PER_PAGE = 60


@never_cache
@login_required
def tasks(request: HttpRequest) -> HttpResponse:
    level, rubric = request.GET.get("level", ""), request.GET.get("type", "")
    shown = [
        task
        for task in bank().values()
        if level in ("", task.level) and rubric in ("", task.rubric)
    ]
    begun = Conversation.objects.filter(
        owner=user_of(request), task__in=[task.text for task in shown]
    )
    context = {
        "tasks": shown,
        "begun": set(begun.values_list("task", flat=True)),
        "level": level,
        "rubric": rubric,
    }
    return render(
        request,
        "tutor/practice/tasks.html",
        context | {"levels": LEVELS, "rubrics": RUBRICS.values()},
    )


@login_required
def task(request: HttpRequest, task_key: str) -> HttpResponse:
    chosen = bank().get(task_key)
    if chosen is None:
        raise Http404
    initial = {"words": chosen.words, "minutes": chosen.minutes}
    form = StartForm(posted(request), initial=initial)
    if form.is_valid():
        return redirect(
            "conversation", _start(request, form, chosen.title, chosen.text, chosen.rubric).id
        )
    return render(request, "tutor/practice/task.html", {"task": chosen, "form": form})


@login_required
def own_task(request: HttpRequest) -> HttpResponse:
    form = OwnTaskForm(posted(request))
    if not form.is_valid():
        return render(request, "tutor/practice/task.html", {"form": form})
    given = form.cleaned_data
    title = given["title"] or shorten(given["text"], TITLE_CHARS, placeholder="…").removeprefix("…")
    conversation = _start(request, form, title, given["text"], given["rubric"])
    door.check(conversation.owner_id, conversation, task=given["text"], title=given["title"])
    return redirect("conversation", conversation.id)


@transaction.atomic
def _start(
    request: HttpRequest, form: StartForm, title: str, text: str, rubric: str
) -> Conversation:
    conversation = Conversation.objects.create(
        owner=user_of(request),
        title=title,
        task=text,
        rubric=rubric,
        word_target=form.cleaned_data["words"] or 0,
    )
    if minutes := form.cleaned_data["minutes"]:
        exams.start(conversation, minutes)
    return conversation


@never_cache
@login_required
def words(request: HttpRequest) -> HttpResponse:
    own = BankWord.objects.filter(user=user_of(request))
    used = Exists(WordUse.objects.filter(word=OuterRef("pk")))
    show = request.GET.get("show", "")
    chosen = {"used": own.filter(used), "unused": own.filter(~used)}.get(show, own)
    pages = Paginator(chosen.prefetch_related("uses"), WORDS_PER_PAGE)
    page = pages.get_page(request.GET.get("page"))
    context = {"page": page, "show": show, "total": own.count(), "used": own.filter(used).count()}
    return render(request, "tutor/practice/words.html", context)


@require_POST
@login_required(redirect_field_name=None)
def remove_word(request: HttpRequest) -> HttpResponse:
    """A word that has gone already is no error: it may have been removed in another tab."""
    key = request.POST.get("word", "").replace("\0", "")
    if word := BankWord.objects.filter(user=user_of(request), key=key).first():
        word.delete()
        messages.success(request, f"“{word.card['word']}” is not in your word bank any more.")
    return redirect(reverse("word_bank", query=request.GET))


@never_cache
@login_required
def progress_page(request: HttpRequest) -> HttpResponse:
    versions = progress.versions_of(user_of(request))
    counted = error_rates.comparable(versions)
    context = {
        "versions": len(versions),
        "texts": len({version.conversation_id for version in versions}),
        "is_cut": len(versions) == progress.MAX_VERSIONS,
        "scores": progress.scores(versions),
        "traits": progress.traits(versions),
        "estimates": progress.estimates(versions),
        "errors": error_rates.over_time(counted),
        "not_counted": len(versions) - len(counted),
        "counted_texts": len({version.conversation_id for version in counted}),
        "recurring": error_rates.recurring(counted),
    }
    return render(request, "tutor/practice/progress.html", context)

"""Setting an assignment, and following it."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.assignments import rescheduling, starting
from tutor.classes.assignments.forms import AssignmentForm, ExtensionForm, RevisionForm
from tutor.classes.assignments.from_a_study import not_from_a_study
from tutor.classes.assignments.keeping import is_unconfirmed, texts_handed_in
from tutor.classes.assignments.times import use_zone
from tutor.classes.glance.progress import progress_on
from tutor.classes.views import posted, private
from tutor.language.rubrics import RUBRICS
from tutor.models import ClassTask, RevisionRequest, SchoolClass
from tutor.models.rubric import rubric_tables
from tutor.pipeline.assess import MIN_SOURCE_WORDS
from tutor.pipeline.context import RESERVE_TOKENS, tokens
from tutor.practice.tasks import bank
from tutor.turns.model import current_endpoint
from tutor.web.users import user_of

DRAFT_TOKENS = 1_500  # of an essay of some 900 words
IS_SET = "The assignment is set. Your pupils see it on “My writing”."
NEEDS_INSTRUCTIONS = "It is still a draft. Write and save its instructions, and then set it."
IS_A_DRAFT = "The assignment is saved as a draft. Your pupils do not see it yet."


@private
def new(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    task = ClassTask(school_class=school_class, rubric="analytical")
    if chosen := bank().get(request.GET.get("from", "")):
        for name in ("title", "text", "rubric", "words"):
            setattr(task, name, getattr(chosen, name))
    form = AssignmentForm(posted(request), task, user_of(request))
    if form.is_valid():
        task.is_draft = request.POST.get("action") == "draft"
        _fill(task, form)
        task.save()
        messages.success(request, IS_A_DRAFT if task.is_draft else IS_SET)
        return redirect("classes:task", class_id, task.id)
    groups = [
        (rubric.name, [each for each in bank().values() if each.rubric == key])
        for key, rubric in RUBRICS.items()
    ]
    context = {"class": school_class, "form": form, "bank": groups, "chosen": chosen}
    return render(request, "tutor/classes/task_form.html", context)


@private
@not_from_a_study
def edit(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    form = AssignmentForm(posted(request), task, user_of(request))
    if not form.is_valid():
        context = {
            "class": task.school_class,
            "task": task,
            "form": form,
            "started": task.work.filter(membership__isnull=False).count(),
        }
        return render(request, "tutor/classes/task_form.html", context)
    with transaction.atomic():
        ClassTask.objects.filter(id=task.id).update(**_fill(task, form))
        rescheduling.reschedule(task)
        if "for_started" in request.POST:
            starting.give_again(task)
    messages.success(request, "Your changes are saved.")
    return redirect("classes:task", class_id, task.id)


def _fill(task: ClassTask, form: AssignmentForm) -> dict[str, object]:
    """Returns what it has set."""
    values = dict(form.cleaned_data)
    if zone := values.pop("time_zone", ""):
        SchoolClass.objects.filter(id=task.school_class_id).update(time_zone=zone)
    for name, value in values.items():
        setattr(task, name, value)
    return values


@private
def show(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    rows = progress_on(task)
    context = {
        "class": task.school_class,
        "task": task,
        "rubric": rubric_tables([task.rubric]).get(task.rubric),
        "cautions": _cautions(task),
        "rows": rows,
        "is_started": any(row.status.work for row in rows),
    }
    return render(request, "tutor/classes/task.html", context)


def _cautions(task: ClassTask) -> list[str]:
    """What would otherwise first show in a pupil's feedback."""
    cautions, endpoint, rubric = [], current_endpoint(), RUBRICS.get(task.rubric)
    if rubric and rubric.needs_sources and len(task.whole_text.split()) < MIN_SOURCE_WORDS:
        cautions.append("This rubric needs a reading and a lecture. Add them as source texts.")
    needed = tokens(task.whole_text) + DRAFT_TOKENS + RESERVE_TOKENS
    if endpoint and task.sources and needed > endpoint.context_tokens:
        cautions.append(
            "The source texts leave this site’s model too little room to read a whole essay. "
            "Shorten them if you want the tutor’s feedback. Handing in works all the same."
        )
    if endpoint and endpoint.small and task.focus:
        cautions.append(
            "This site’s model is small. It is told what the assignment is about in the chat, but "
            "its feedback on a draft makes no use of that."
        )
    return cautions


@require_POST
@private
@not_from_a_study
def publish(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    stored = ClassTask.objects.filter(id=task.id)
    if request.POST.get("action") != "draft":
        if not task.text.strip():  # a draft that a learning platform made has only a title
            messages.error(request, NEEDS_INSTRUCTIONS)
            return redirect("classes:edit_task", class_id, task.id)
        stored.update(is_draft=False)
        messages.success(request, IS_SET)
    elif task.work.filter(membership__isnull=False).exists():
        messages.error(request, "A pupil has started, so it cannot be a draft again.")
    else:
        stored.update(is_draft=True)
        messages.success(request, IS_A_DRAFT)
    return redirect("classes:task", class_id, task.id)


@require_POST
@private
@not_from_a_study
def preview(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    return redirect("conversation", starting.start_preview(user_of(request), task).id)


@private
def delete(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    handed_in = texts_handed_in(task=task)
    if request.method != "POST" or is_unconfirmed(request, handed_in):
        context = {"class": task.school_class, "task": task, "handed_in": handed_in}
        return render(request, "tutor/classes/delete_task.html", context)
    task.delete()
    messages.success(request, "The assignment is deleted.")
    return redirect("classes:class", class_id)


@private
def extension(request: HttpRequest, class_id: UUID, task_id: int, pupil_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    pupil = access.pupil_for(user_of(request), class_id, pupil_id)
    given = task.extensions.filter(membership=pupil).values("due_at", "extra_minutes").first()
    form = ExtensionForm(posted(request), task, initial=dict(given or {}))
    if not form.is_valid():
        context = {"class": task.school_class, "task": task, "pupil": pupil, "form": form}
        context["has_handed_in"] = texts_handed_in(task=task, membership=pupil)
        return render(request, "tutor/classes/assignments/extension.html", context)
    more = form.cleaned_data
    rescheduling.extend(task, pupil, more.get("due_at"), more.get("extra_minutes") or 0)
    messages.success(request, f"The time for {pupil} is saved.")
    return redirect("classes:task", class_id, task.id)


@private
def revision(request: HttpRequest, submission_id: int) -> HttpResponse:
    """It names nobody, since a teacher may be marking with the names hidden."""
    teacher = user_of(request)
    submission = access.submission_for(teacher, submission_id)
    task = ClassTask.objects.get(work=submission.work)
    school_class = task.school_class
    asked = RevisionRequest.objects.filter(submission=submission).values("note", "due_at").first()
    form = RevisionForm(posted(request), initial=dict(asked or {}))
    use_zone(form, school_class.zone)
    back = redirect("classes:task", school_class.id, task.id)
    if request.GET.get("from") == "marking":
        back = redirect("marking:screen", submission.id)
    try:
        if request.POST.get("action") == "withdraw":
            rescheduling.withdraw_revision(submission)
            messages.success(request, "You no longer ask for a revision.")
            return back
        if form.is_valid():
            rescheduling.ask_for_revision(submission, teacher, **form.cleaned_data)
            messages.success(request, "The pupil is asked for a revision.")
            return back
    except rescheduling.NotTheLatest:
        form.add_error(None, "The pupil has handed in a newer text. Please read that one first.")
    context = {"class": school_class, "task": task, "asked": asked, "form": form}
    return render(request, "tutor/classes/assignments/revision.html", context)

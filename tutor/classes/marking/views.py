"""The teacher's pages: an assignment's pile, and the screen on which one text is marked."""

from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from tutor.classes import access
from tutor.classes.marking import agreement, reading_queue, replies, returning
from tutor.classes.marking.access import pupil_of, rubric_key_of, task_of
from tutor.classes.marking.frequent import frequent_comments
from tutor.classes.marking.history import history_of
from tutor.classes.marking.names import masked, shown_name
from tutor.classes.marking.pile import neighbours_of, pile_of
from tutor.classes.marking.sheet import Sheet
from tutor.classes.namesakes import distinct_names
from tutor.classes.views import private
from tutor.language.rubric_table import Level, RubricCriterion
from tutor.models import ClassTask, Mark
from tutor.models.rubric import rubric_table
from tutor.practice.progress import count_words
from tutor.web.users import user_of

DIGITS = [str(digit) for digit in range(10)]


class Choice(NamedTuple):
    key: str  # the digit that sets it
    level: Level
    points: float  # that it gives: the middle of a range


class RubricRow(NamedTuple):
    criterion: RubricCriterion
    levels: list[Choice]  # the lowest first
    has_ranges: bool


@require_safe
@private
def pile(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    entries = pile_of(task)
    reading_queue.ask_for_unread(task)
    waiting = [entry for entry in entries if not entry.is_done]
    context = {
        "class": task.school_class,
        "task": task,
        "entries": entries,
        "done": len(entries) - len(waiting),
        "first": waiting[0] if waiting else None,
        "may_return": any(entry.may_be_returned for entry in entries),
        "missing": task.school_class.memberships.count() - len(entries),
        "replied": _replied(task),
        "rubric": rubric_table(task.rubric),
        "agreements": agreement.agreement_with(user_of(request), task.rubric),
        "enough": agreement.ENOUGH,
        "steady": agreement.STEADY,
    }
    return render(request, "tutor/classes/marking/pile.html", context)


def _replied(task: ClassTask) -> list[tuple[str, int, int]]:
    """A name, a submission's ID, and the number of new replies to its mark."""
    work = "mark__submission__work"
    rows = replies.unseen_replies(task).values_list(
        work, f"{work}__membership__name", "mark__submission"
    )
    return sorted(
        (shown_name(task, work_id, name), submission_id, count)
        for work_id, name, submission_id, count in rows.annotate(count=Count("id")).order_by()
    )


@require_POST
@private
def hide_names(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    task = access.task_for(user_of(request), class_id, task_id)
    task.hide_names = request.POST.get("names") == "hidden"
    task.save(update_fields=["hide_names"])
    return redirect("marking:pile", class_id, task_id)


@require_POST
@private
def return_chosen(request: HttpRequest, class_id: UUID, task_id: int) -> HttpResponse:
    """Each is named as "submission:revision", so one that has changed since is held back."""
    task = access.task_for(user_of(request), class_id, task_id)
    chosen = dict(each.partition(":")[::2] for each in request.POST.getlist("mark"))
    marks = Mark.objects.filter(
        submission__work__task=task, submission__work__membership__isnull=False
    )
    returned = held = 0
    for mark in marks.filter(returned_at=None):
        if (seen := chosen.get(str(mark.submission_id))) is None:
            continue
        is_as_seen = seen == str(mark.revision) and not returning.is_empty(mark)
        if is_as_seen and returning.return_mark(mark, mark.revision):
            returned += 1
        else:
            held += 1
    if returned:
        messages.success(request, f"You returned {returned} mark{pluralize(returned)}.")
    if held:
        messages.error(
            request,
            f"{held} mark{pluralize(held, ' was,s were')} not returned: empty, or changed since "
            "this page was loaded. Please look again.",
        )
    if not chosen:
        messages.error(request, "Tick the marks that you want to return.")
    return redirect("marking:pile", class_id, task_id)


@require_safe
@private
def screen(request: HttpRequest, submission_id: int) -> HttpResponse:
    teacher = user_of(request)
    submission = access.submission_for(teacher, submission_id)
    task, name, work = task_of(submission), pupil_of(submission).name, submission.work
    reading_queue.ask_again(submission)
    replies.note_seen(submission)
    sheet, text, history = Sheet(submission), submission.text, history_of(submission)
    if task.hide_names:
        text = masked(text, name)
        if history:
            history = replace(history, questions=[masked(each, name) for each in history.questions])
    names = distinct_names(task.school_class_id)
    others = list(work.submissions.select_related("mark").defer("text"))
    context = {
        "class": task.school_class,
        "task": task,
        "submission": submission,
        "name": shown_name(task, work.id, names.get(pupil_of(submission).id, name)),
        "words": count_words(submission.text),
        "neighbours": neighbours_of(task, work.id, names),
        "earlier": [each for each in others if each.number < submission.number],
        "newer": others[-1] if others[-1].number > submission.number else None,
        "history": history,
        "rubric": sheet.rubric,
        "has_older_rubric": sheet.mark.rubric != rubric_key_of(submission),
        "rows": [_row(criterion) for criterion in sheet.rubric.criteria],
        "start": {
            "id": submission.id,
            "user": teacher.pk,
            "text": text,
            "state": sheet.state(),
            "frequent": frequent_comments(teacher),
        },
    }
    return render(request, "tutor/classes/marking/screen.html", context)


def _row(criterion: RubricCriterion) -> RubricRow:
    """A level's key is its score if every score is a digit, and else its rank from the lowest."""
    levels = criterion.levels[::-1]
    keys = [level.span for level in levels]
    if not set(keys) <= set(DIGITS):
        keys = [str(place) if place < len(DIGITS) else "" for place in range(1, len(levels) + 1)]
    has_ranges = any(level.lowest is not None for level in levels)
    choices = [
        Choice(key, level, criterion.nearest(level.middle))
        for key, level in zip(keys, levels, strict=True)
    ]
    return RubricRow(criterion, choices, has_ranges)

"""A teacher lets a study invite their class, and its tasks become the class's assignments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.design import Design, Wave
from survey.in_class import placing
from survey.models import ConsentedWork, InvitedPupil, Study, StudyClass
from survey.models.study import new_code
from survey.studies import versions
from survey.taking_part import enrolment, progress, waves
from survey.taking_part.assignment import UNAIDED
from tutor.models import ClassTask, CoTeacher, SchoolClass
from tutor.web.forms import MAX_TITLE_CHARS

UNAIDED_TITLE = "Writing with no tutor"


class Refused(Exception):
    """Its text is for the teacher."""


@dataclass(frozen=True)
class Planned:
    """One assignment."""

    step: progress.Step
    title: str
    prompts: list[str]
    rubric: str
    span: waves.Span
    has_tutor: bool  # for any arm
    minutes: int


def plan_for(design: Design, starts_at: datetime) -> list[Planned]:
    spans = waves.spans_in_class(design, starts_at)
    steps = [step for step in progress.steps_of(design) if step.kind in progress.FINAL_TEXT]
    return [
        _planned(design, step, spans.get(step.wave, waves.Span(starts_at, None))) for step in steps
    ]


def _planned(design: Design, step: progress.Step, span: waves.Span) -> Planned:
    if design.unaided and step.task == UNAIDED:
        prompts, rubric = [design.unaided.prompt], design.unaided.rubric
        return Planned(step, UNAIDED_TITLE, prompts, rubric, span, has_tutor=False, minutes=0)
    task = next(task for task in design.tasks if task.key == step.task)
    wave = design.wave_of(step.wave) if step.wave else Wave(key="", title="")
    title = f"{wave.title}: {task.title}" if step.wave else task.title
    if design.layout == "within":
        title = f"{title}, text {step.position}"
    return Planned(step, title, task.prompts, task.rubric, span, wave.tutor, wave.minutes)


def why_no_class_can_join(study: Study) -> str:
    if study.status == Study.Status.CLOSED:
        return "This study is closed."
    if study.status != Study.Status.OPEN or study.simulated:
        return "This study is not open yet. Come back to this link when the researcher tells you."
    design = placing.latest_version(study).design
    if not design.assignment.in_classes:
        return "This study takes no more classes."
    if waves.is_too_late_to_join(design):
        return "The last part of this study has closed."
    return enrolment.why_paused(study)


@transaction.atomic
def accept(study: Study, school_class: SchoolClass, starts_at: datetime, by: User) -> StudyClass:
    """Raises Refused."""
    study = enrolment.locked(study.pk)
    if study.classes.filter(school_class=school_class).exists():
        raise Refused(f"“{school_class}” has been invited to this study already.")
    if why := why_no_class_can_join(study):
        raise Refused(why)
    design = placing.latest_version(study).design
    study_class = study.classes.create(
        school_class=school_class,
        pseudonym=_new_pseudonym(study),
        arm=placing.arm_for_a_class(study, design),
        starts_at=starts_at,
    )
    co_teachers = school_class.co_teachers.values_list("user", flat=True)
    study_class.teachers.add(school_class.teacher, *co_teachers)
    for planned, task in _assignments(school_class, plan_for(design, starts_at)):
        step = planned.step
        study_class.assignments.create(
            class_task=task, wave=step.wave, task=step.task, position=step.position
        )
    InvitedPupil.objects.bulk_create(
        [
            InvitedPupil(study=study, study_class=study_class, user_id=user_id)
            for user_id in school_class.memberships.values_list("pupil", flat=True)
        ],
        ignore_conflicts=True,  # invited through another class
    )
    versions.log(study, by.username, "let the study invite a class")
    return study_class


def _new_pseudonym(study: Study) -> str:
    """Not in the order of joining, which researchers know."""
    pseudonym = f"C-{new_code(4)}"
    return (
        _new_pseudonym(study) if study.classes.filter(pseudonym=pseudonym).exists() else pseudonym
    )


def _assignments(
    school_class: SchoolClass, plan: list[Planned]
) -> Iterator[tuple[Planned, ClassTask]]:
    times_set: Counter[str] = Counter()
    for planned in plan:
        yield (
            planned,
            school_class.tasks.create(
                title=planned.title[:MAX_TITLE_CHARS],
                # For those who start once the class is no longer in the study.
                text=planned.prompts[times_set[planned.step.task] % len(planned.prompts)],
                rubric=planned.rubric,
                opens_at=planned.span.opens_at,
                due_at=planned.span.closes_at,
                late_work=ClassTask.LateWork.REFUSED,
                help=ClassTask.Help.ALL if planned.has_tutor else ClassTask.Help.NONE,
                show_scores=False,
                exam_minutes=planned.minutes or None,
            ),
        )
        times_set[planned.step.task] += 1


@transaction.atomic
def leave(study_class: StudyClass, by: User) -> None:
    """The assignments stay, as the teacher's own. The study keeps what it has, and gets no more."""
    enrolment.locked(study_class.study_id)
    if StudyClass.objects.filter(pk=study_class.pk, left_at=None).update(left_at=timezone.now()):
        ConsentedWork.objects.filter(work__task__in_study__study_class=study_class).delete()
        study_class.assignments.all().delete()
        versions.log(study_class.study, by.username, "took a class out of the study")


def note_co_teacher(instance: CoTeacher, raw: bool = False, **_: Any) -> None:
    if not raw:  # a backup is being restored, and has these rows too
        for study_class in StudyClass.objects.filter(school_class=instance.school_class_id):
            study_class.teachers.add(instance.user_id)

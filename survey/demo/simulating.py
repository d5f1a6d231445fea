"""A demonstration study, filled with simulated people."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.demo.cohort import Member, cohort_of, usual_classes
from survey.demo.population import Population
from survey.demo.simulated_raters import simulate_rating
from survey.demo.simulated_turns import MODEL
from survey.demo.visit import Visit
from survey.design import Design, Layout, UnaidedTask
from survey.editing.template import PAPER, TEMPLATES
from survey.models import (
    Answer,
    DraftMeasure,
    DraftScore,
    InvitedPupil,
    Participant,
    Response,
    Sitting,
    Study,
    Trial,
    Version,
)
from survey.studies.setups import save_setups
from survey.studies.versions import create_study
from survey.taking_part.assignment import arm_of
from tutor.models import Conversation, DraftVersion, Note, NoteAction, Setup, StepRecord, Turn

PARTICIPANTS = 60
MAX_PARTICIPANTS = 10_000
BATCH = 100  # participants whose rows are in memory at once
IN_ORDER_OF_NEED: Any = (
    *(User, Participant, Conversation, Trial, Sitting),
    *(Turn, StepRecord, Answer, Response, DraftScore, DraftMeasure),
    *(DraftVersion, Note, NoteAction),
)
AGREE_FOR_EACH_WHO_DECLINES = 9


@transaction.atomic
def simulate(
    participants: int = PARTICIPANTS,
    layout: Layout = "within",
    effect: float | None = None,
    seed: int = 0,
    owner: User | None = None,
    design: Design | None = None,
    classes: int | None = None,
) -> Study:
    """Of this design, or else of the paper's in this layout. `Population` says what `effect` is."""
    design = design.model_copy(deep=True) if design else demonstration(PAPER, layout)
    design.plan.size = participants
    population = Population(design, effect)
    cohort = cohort_of(design, participants, classes or usual_classes(design, participants), seed)
    fates = population.fates_of(cohort, seed)
    opened_at = timezone.now() - timedelta(days=1 + _days_of_waves(design))
    version = _closed_study(design, seed, owner, opened_at)
    study, start = version.study, opened_at + timedelta(hours=1)
    for first in range(0, participants, BATCH):
        rows: list[Any] = []
        for member in cohort[first : first + BATCH]:
            rows += Visit(version, population, member, fates.get(member.pseudonym), start).rows
        for model in IN_ORDER_OF_NEED:
            model._default_manager.bulk_create([row for row in rows if isinstance(row, model)])
    if design.assignment.in_classes:
        _invite_classes(version, cohort, start)
    if population.has_invited_raters:
        simulate_rating(study, design, fates)
    settings = f"{participants} participants, effect {population.effect}, seed {seed}"
    study.events.create(action="simulated", detail=f"{settings}. {population.in_words()}")
    return study


def demonstration(template: str, layout: str | None = None) -> Design:
    design = TEMPLATES[template].design(f"Simulated study, {template}", layout)
    if template == PAPER:  # with what fills the rest of its dashboard
        design.title = f"Simulated study, {design.layout} subjects"
        design.desk = ["language_notes", "versions"]
        for task in design.tasks:
            task.lock_first_draft = True
        design.unaided = UnaidedTask(
            prompt="Should homework be optional? Give your opinion, in about 120 words."
        )
    return design


def _days_of_waves(design: Design) -> int:
    """Enough for every window that is counted in days to open and close."""
    days = 0
    for window in (wave.window for wave in design.waves):
        origin = 0 if window.counted_from == "start" else days
        days = max(days, origin + window.after_days + window.open_days)
    return days


def _closed_study(design: Design, seed: int, owner: User | None, opened_at: datetime) -> Version:
    study = create_study(design, owner, simulated=True)
    study.status, study.seed = "closed", seed
    study.opened_at, study.closed_at = opened_at, timezone.now()
    study.save()
    unreal: dict[str, Any] = {"model": MODEL, "prompts": {}, "prompt_version": MODEL}
    own = [
        Setup(arm=arm.name, steps_off=arm.steps_off, desk=design.desk_of(arm), **unreal)
        for arm in design.tutors
        if not arm.is_bare
    ]
    setup = save_setups(Setup(desk=design.desk, **unreal), own)
    return study.versions.create(number=1, frozen_design=study.working_design, setup=setup)


def _invite_classes(version: Version, cohort: list[Member], start: datetime) -> None:
    """They stand for no class of the site, and their pupils have no accounts."""
    study, is_whole = version.study, version.design.assignment.unit == "class"
    arms = {member.cluster: arm_of(member.trials) if is_whole else "" for member in cohort}
    classes = {
        name: study.classes.create(pseudonym=name, arm=arm, starts_at=start)
        for name, arm in arms.items()
    }
    pupils = []
    for person in study.participants.order_by("slot"):
        invited: dict[str, Any] = {"study": study, "study_class": classes[person.cluster]}
        if person.withdrawn_at:
            pupils.append(InvitedPupil(answer=InvitedPupil.Answer.WITHDREW, **invited))
        else:
            agreed = InvitedPupil.Answer.AGREED
            pupils.append(InvitedPupil(answer=agreed, participant=person, **invited))
        if len(pupils) % (AGREE_FOR_EACH_WHO_DECLINES + 1) == AGREE_FOR_EACH_WHO_DECLINES:
            pupils.append(InvitedPupil(answer=InvitedPupil.Answer.DECLINED, **invited))
    InvitedPupil.objects.bulk_create(pupils, batch_size=500)

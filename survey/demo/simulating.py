"""A demonstration study, filled with simulated people.

They get the assignments that real ones would.
"""

import uuid
from dataclasses import asdict
from datetime import timedelta
from itertools import chain, islice, repeat
from random import Random
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.analysis.simulation import Person
from survey.demo.simulated_drafts import simulated_version
from survey.demo.simulated_responses import simulated_response
from survey.demo.simulated_turns import MODEL, simulated_turn
from survey.design import Design, Layout, Question, UnaidedTask
from survey.editing.plan import contrasts_of
from survey.editing.template import paper_design
from survey.models import Answer, DraftScore, Participant, Response, Sitting, Study, Trial, Version
from survey.results.tidy import prompt_of
from survey.studies.setups import save_setups
from survey.studies.versions import create_study
from survey.taking_part.assignment import arm_of, assign
from survey.taking_part.progress import Step, steps_of
from tutor.models import Conversation, DraftVersion, Note, NoteAction, Setup, StepRecord, Turn

PARTICIPANTS, EFFECT = 60, 0.4
MAX_PARTICIPANTS = 10_000
BATCH = 100  # participants whose rows are in memory at once
IN_ORDER_OF_NEED: Any = (
    *(User, Participant, Conversation, Trial, Sitting),
    *(Turn, StepRecord, Answer, Response, DraftScore),
)
ON_THE_DESK: Any = (DraftVersion, Note, NoteAction)
RATERS = ("simulated rater 1", "simulated rater 2")  # with spaces, which no username has
DRAFT = "[Simulated draft] Nobody wrote this. In a real study, a participant's text is here."
COMMENT = "[Simulated comment] In a real study, a participant's own words are here."
INATTENTIVE, HASTY, WITHDRAWS, COMMENTS, PASTES = 0.06, 0.05, 0.25, 0.06, 0.15
BEFORE_A_SLOT = 2  # age and consent
STEP_SECONDS = {
    "draft": 240,
    "tutor": 200,
    "alone": 200,
    "unaided": 300,
    "questions": 150,
    "test": 300,
}


@transaction.atomic
def simulate(
    participants: int = PARTICIPANTS,
    layout: Layout = "within",
    effect: float = EFFECT,
    seed: int = 0,
    owner: User | None = None,
    design: Design | None = None,
) -> Study:
    """Of this design, or else of the paper's in this layout.

    People rate the first arm of the primary contrast `effect` points higher than the others.
    """
    design = design.model_copy(deep=True) if design else _demonstration(layout)
    design.plan.size = participants
    version = _closed_study(design, seed, owner)
    for first in range(0, participants, BATCH):
        slots = range(first, min(first + BATCH, participants))
        rows: list[Any] = [row for slot in slots for row in _Visit(version, slot, effect).rows]
        for model in (*IN_ORDER_OF_NEED, *ON_THE_DESK):
            model._default_manager.bulk_create([row for row in rows if isinstance(row, model)])
    version.study.events.create(
        action="simulated", detail=f"{participants} participants, effect {effect}, seed {seed}"
    )
    return version.study


def _demonstration(layout: Layout) -> Design:
    design = paper_design(f"Simulated study, {layout} subjects", layout)
    design.desk = ["language_notes", "versions"]
    for task in design.tasks:
        task.lock_first_draft = True
    design.unaided = UnaidedTask(
        prompt="Should homework be optional? Give your opinion, in about 120 words."
    )
    return design


def _closed_study(design: Design, seed: int, owner: User | None) -> Version:
    study, now = create_study(design, owner, simulated=True), timezone.now()
    study.status, study.seed = "closed", seed
    study.opened_at, study.closed_at = now - timedelta(days=1), now
    study.save()
    unreal: dict[str, Any] = {"model": MODEL, "prompts": {}, "prompt_version": MODEL}
    own = [
        Setup(arm=arm.name, steps_off=arm.steps_off, desk=design.desk_of(arm), **unreal)
        for arm in design.tutors
        if not arm.is_bare
    ]
    setup = save_setups(Setup(desk=design.desk, **unreal), own)
    return study.versions.create(number=1, frozen_design=study.working_design, setup=setup)


class _Visit:
    """One simulated participant's way through the study, as rows to save."""

    def __init__(self, version: Version, slot: int, effect: float) -> None:
        study = version.study
        self.design, self.rng = version.design, Random(f"{study.seed} person {slot}")
        # Its own, so that a seed's answers do not depend on it.
        self.desk_rng = Random(f"{study.seed} desk {slot}")
        self.person = Person(self.rng, effect, favoured=contrasts_of(self.design)[0].first)
        self.attentive = self.rng.random() > INATTENTIVE
        self.pace = 0.1 if self.rng.random() < HASTY else self.rng.uniform(0.7, 1.4)
        self.now = study.created_at - timedelta(hours=23, seconds=-slot)
        planned = assign(self.design, study.seed, slot)
        self.participant = Participant(
            study=study,
            version=version,
            pseudonym=f"P{slot + 1:03}",
            slot=slot,
            arm=arm_of(planned),
        )
        self.participant.joined_at = self.participant.consented_at = self.now
        self.trials = {
            (at.wave, at.task, at.position): Trial(participant=self.participant, **asdict(at))
            for at in planned
        }
        self.sitting: Sitting | None = None
        self.rows: list[Any] = [self.participant, *self.trials.values()]
        alone = {(at.task, at.position) for at in planned if at.condition and not at.label}
        self._take_part(steps_of(self.design, alone)[BEFORE_A_SLOT:])

    def _take_part(self, steps: list[Step]) -> None:
        stop = self.person.drops_out_at(len(steps) - 1)
        self.participant.step = steps[-1 if stop is None else stop].key
        if stop is not None and self.rng.random() < WITHDRAWS:
            self.participant.withdrawn_at = self.participant.last_seen_at = self.now
            return
        self.user = self.participant.user = User(
            username=f"participant-{uuid.uuid4().hex}", password=make_password(None)
        )
        self.rows.append(self.user)
        for step in steps[:stop]:
            self._do(step)
            self._spend(self.pace * STEP_SECONDS.get(step.kind, 30))
        if stop is None or steps[stop].kind == "wave":
            self._end_sitting()
        self.participant.last_seen_at = self.now
        self.participant.finished_at = self.now if stop is None else None

    def _do(self, step: Step) -> None:
        match step.kind:
            case "background":
                for question in self.design.background:
                    weights = list(islice(chain([2, 5, 3], repeat(1)), len(question.options)))
                    self._answer(question.id, text=self.rng.choices(question.options, weights)[0])
            case "wave":
                self._end_sitting()
                self.sitting = Sitting(participant=self.participant, wave=step.wave)
                self.sitting.started_at = self.now
                self.rows.append(self.sitting)
            case "tutor" | "alone" | "unaided" | "test":
                self._write(self._trial_of(step))
            case "rating":
                for rating in self.design.ratings:
                    self._answer(rating.id, **self._rating(self._trial_of(step)))
            case "questionnaire":
                self.rows.append(simulated_response(self.participant, step, self.rng, {}))
            case "questions":
                here = (step.wave, step.task)
                of_task = (trial for key, trial in self.trials.items() if key[:2] == here)
                with_tutor = [trial for trial in of_task if trial.label]
                for asked in self.design.questions:
                    self._survey(asked, with_tutor)

    def _trial_of(self, step: Step) -> Trial:
        return self.trials[step.wave, step.task, step.position]

    def _end_sitting(self) -> None:
        if self.sitting:
            self.sitting.finished_at = self.now

    def _write(self, trial: Trial) -> None:
        trial.started_at, trial.final_draft = self.now, DRAFT
        trial.pastes = [self.rng.randint(10, 300)] if self.rng.random() < PASTES else []
        tasks = self.design.tasks if trial.condition else []
        locks = any(task.lock_first_draft for task in tasks if task.key == trial.task)
        trial.first_draft = DRAFT if locks else ""
        if trial.label:
            self._talk(trial)
        trial.finished_at = self.now
        for draft in ("first", "final") if locks else ("final",):
            kind, tutor = (
                (draft, trial.condition) if trial.condition else ("unaided", self.participant.arm)
            )
            for rater in RATERS:
                score = self.person.score(kind, tutor, trial.task)
                self.rows.append(DraftScore(trial=trial, draft=draft, rater=rater, score=score))

    def _talk(self, trial: Trial) -> None:
        task, rubric = prompt_of(self.design, trial.task, trial.prompt)
        trial.conversation = Conversation(
            owner=self.user,
            title=trial.label,
            condition=self.design.arm_named(trial.condition).condition,
            task=task,
            rubric=rubric,
            draft=DRAFT,
        )
        trial.conversation.setup = self.participant.version.setups[trial.condition]
        self.rows.append(trial.conversation)
        for number in range(self.rng.choice([1, 1, 2, 3])):
            turn, steps = simulated_turn(trial.conversation, number, self.now, self.rng)
            self.rows += [turn, *steps]
            if not number:
                self.rows += simulated_version(turn, self.desk_rng)
            self._spend(((turn.ended_at or self.now) - self.now).total_seconds())

    def _survey(self, question: Question, trials: list[Trial]) -> None:
        task, attention = trials[0].task, question.kind == "attention"
        if question.kind == "comment":
            if self.rng.random() < COMMENTS:
                self._answer(question.id, task=task, text=COMMENT)
        elif self.design.layout == "between":
            check = {"value": 2 if self.attentive else 4} if attention else {}
            self._answer(question.id, **self._rating(trials[0]) | check)
        elif attention:
            self._answer(
                question.id, task=task, choice="tie" if self.attentive else trials[0].condition
            )
        else:
            order = [trial.condition for trial in trials]
            self._answer(question.id, task=task, choice=self.person.choice(question.aspect, order))

    def _rating(self, trial: Trial) -> dict[str, Any]:
        position = trial.position - 1 if self.design.layout == "within" else 1
        value = self.person.rating(trial.condition, position, trial.task)
        return {"task": trial.task, "condition": trial.condition, "value": value}

    def _answer(self, question: str, **given: Any) -> None:
        who = self.participant
        self.rows.append(
            Answer(
                participant=who,
                version=who.version,
                wave=self.sitting.wave if self.sitting else "",
                question=question,
                created_at=self.now,
                **given,
            )
        )

    def _spend(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)
        self.participant.active_seconds += round(seconds)

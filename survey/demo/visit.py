"""One simulated participant's way through a study, as rows to save."""

import uuid
from dataclasses import asdict
from datetime import datetime, timedelta
from random import Random
from typing import Any

from django.contrib.auth.hashers import make_password

from accounts.models import User
from survey.analysis.simulation import Person
from survey.demo.cohort import Member, any_option
from survey.demo.population import WITHDRAWS, Fate, Place, Population
from survey.demo.scales import QUESTIONNAIRE, at_share, scores_around
from survey.demo.simulated_drafts import simulated_version
from survey.demo.simulated_measures import simulated_measure
from survey.demo.simulated_responses import simulated_response
from survey.demo.simulated_turns import simulated_turn
from survey.design import RATING, Question
from survey.models import Answer, DraftScore, Participant, Sitting, Trial, Version
from survey.results.measures.questionnaires import CHANGE
from survey.results.measures.raters import RESEARCHERS_SCORE
from survey.results.tidy import prompt_of
from survey.taking_part.assignment import arm_of
from survey.taking_part.progress import GATE, Step, steps_of
from survey.taking_part.waves import span_of
from tutor.models import Conversation

RATERS = ("simulated rater 1", "simulated rater 2")  # with spaces, which no username has
DRAFT = "[Simulated draft] Nobody wrote this. In a real study, a participant's text is here."
COMMENT = "[Simulated comment] In a real study, a participant's own words are here."
INATTENTIVE, HASTY, COMMENTS, PASTES = 0.06, 0.05, 0.06, 0.15
BEFORE_A_SLOT = 2  # age and consent
STEP_SECONDS = {
    "draft": 240,
    "tutor": 200,
    "alone": 200,
    "unaided": 300,
    "questions": 150,
    "test": 300,
}


class Visit:
    """A `fate` gives their values of the primary outcome, and says if they leave. Their habits as a
    `Person` decide the rest.
    """

    def __init__(
        self,
        version: Version,
        population: Population,
        member: Member,
        fate: Fate | None,
        start: datetime,
    ) -> None:
        study, slot, planned = version.study, member.slot, member.trials
        self.design, self.rng = version.design, Random(f"{study.seed} person {slot}")
        self.population, self.member, self.fate = population, member, fate
        # Its own, so that a seed's answers do not depend on it.
        self.desk_rng = Random(f"{study.seed} desk {slot}")
        self.skill = Random(f"{study.seed} skill {slot}").betavariate(6, 6)
        liking = population.effect if population.outcome == RATING else 0
        self.person = Person(self.rng, liking, favoured=population.favoured)
        self.attentive = self.rng.random() > INATTENTIVE
        self.pace = 0.1 if self.rng.random() < HASTY else self.rng.uniform(0.7, 1.4)
        self.now = start + timedelta(seconds=slot)
        self.participant = Participant(
            study=study,
            version=version,
            pseudonym=member.pseudonym,
            slot=slot,
            arm=arm_of(planned),
            cluster=member.cluster,
            stratum=member.stratum,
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
        if self.fate:
            steps = [step for step in steps if step.wave != self.fate.missed_wave]
        stop, withdraws = self._leaving(steps)
        self.participant.step = steps[-1 if stop is None else stop].key
        if withdraws:
            self.participant.withdrawn_at = self.participant.last_seen_at = self.now
            return
        self.user = self.participant.user = User(
            username=f"participant-{uuid.uuid4().hex}", password=make_password(None)
        )
        self.rows.append(self.user)
        for step in steps[:stop]:
            self._do(step)
            self._spend(self.pace * STEP_SECONDS.get(step.kind, 30))
        if stop is None or steps[stop].kind == GATE:
            self._end_sitting()
        self.participant.last_seen_at = self.now
        self.participant.finished_at = self.now if stop is None else None

    def _leaving(self, steps: list[Step]) -> tuple[int | None, bool]:
        """The first step that they do not do, if there is one, and whether they withdraw."""
        if self.fate is None:
            stop = self.person.drops_out_at(len(steps) - 1)
            return stop, stop is not None and self.rng.random() < WITHDRAWS
        if (place := self.fate.leaves_before) is None:
            return None, False
        is_within_wave = any(done.wave == place.wave for done in self.fate.shares)
        for index, step in enumerate(steps):
            is_there = _place_of(step) == place if is_within_wave else step.wave == place.wave
            if is_there:
                return index, self.fate.withdraws
        raise AssertionError(place)  # places and steps come from the same design

    def _drawn(self, outcome: str, place: Place) -> float | None:
        """Their value there, if this is the outcome that was drawn."""
        if self.fate is None or outcome != self.population.outcome or place not in self.fate.shares:
            return None
        return at_share(self.population.scale, self.fate.shares[place])

    def _do(self, step: Step) -> None:
        match step.kind:
            case "background":
                for question in self.design.background:
                    known = self.member.background.get(question.id)
                    self._answer(question.id, text=known or any_option(question, self.rng))
            case "wave":
                self._begin_sitting(step.wave)
            case "tutor" | "alone" | "unaided" | "test":
                self._write(self._trial_of(step))
            case "rating":
                self._rate_tutor(self._trial_of(step))
            case "questionnaire":
                true_scores = self._true_scores(step)
                self.rows.append(simulated_response(self.participant, step, self.rng, true_scores))
            case "questions":
                here = (step.wave, step.task)
                of_task = (trial for key, trial in self.trials.items() if key[:2] == here)
                with_tutor = [trial for trial in of_task if trial.label]
                for asked in self.design.questions:
                    self._survey(asked, with_tutor)

    def _trial_of(self, step: Step) -> Trial:
        return self.trials[step.wave, step.task, step.position]

    def _begin_sitting(self, key: str) -> None:
        """When the wave opens. Fixed dates are passed over, since they may lie ahead."""
        self._end_sitting()
        wave, joined_at = self.design.wave_of(key), self.participant.joined_at
        if wave.window.counted_from != "dates":
            self.now = max(
                self.now, span_of(self.design, wave, joined_at, self.now).opens_at or self.now
            )
        self.sitting = Sitting(participant=self.participant, wave=key, started_at=self.now)
        self.rows.append(self.sitting)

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
        if not self.population.has_invited_raters:
            for draft in ("first", "final") if locks else ("final",):
                self.rows += [
                    DraftScore(trial=trial, draft=draft, rater=rater, score=score)
                    for rater, score in zip(RATERS, self._scores(trial, draft), strict=True)
                ]
        if not self.population.is_the_papers:
            share = self.fate.shares.get(_place_of(trial)) if self.fate else None
            known = {} if share is None else {self.population.outcome: share}
            self.rows.append(simulated_measure(trial, self.skill, known, self.desk_rng))

    def _scores(self, trial: Trial, draft: str) -> list[int]:
        """The researchers' own."""
        value = self._drawn(RESEARCHERS_SCORE, _place_of(trial))
        if value is not None and draft == "final":
            return scores_around(value, range(6), len(RATERS), self.rng)
        if not trial.condition:
            practised = any(each.condition and each.finished_at for each in self.trials.values())
            draft = "unaided" if practised else "first"
        arm = trial.condition or self.participant.arm
        return [self.person.score(draft, arm, trial.task) for _ in RATERS]

    def _rate_tutor(self, trial: Trial) -> None:
        given = {rating.id: self._rating(trial) for rating in self.design.ratings}
        if (mean := self._drawn(RATING, _place_of(trial))) is not None:
            primary = self.design.plan.primary_outcome
            values = scores_around(mean, range(1, 6), len(primary), self.rng)
            for id, value in zip(primary, values, strict=True):
                given[id]["value"] = value
        for id, answer in given.items():
            self._answer(id, **answer)

    def _true_scores(self, step: Step) -> dict[str, float]:
        """The drawn score, if this step gives the primary outcome."""
        outcome = self.population.outcome
        if not outcome.startswith(f"{QUESTIONNAIRE}{step.questionnaire}:"):
            return {}
        score, _, moment = outcome.split(":", 2)[2].partition(":")
        if moment not in ("", step.moment) and (moment, step.moment) != (CHANGE, "end"):
            return {}
        place = _place_of(step) if self.population.of_a_trial else Place(step.wave)
        value = self._drawn(outcome, place)
        return {} if value is None else {score: value}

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


def _place_of(where: Step | Trial) -> Place:
    return Place(where.wave, where.task, where.position)

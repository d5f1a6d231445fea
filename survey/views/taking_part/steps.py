"""One class for each kind of step: what it shows, what it keeps while the participant works, and
when it is done.
"""

import asyncio
import math
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

from asgiref.sync import async_to_sync
from django import forms
from django.http import QueryDict
from django.utils import timezone

from accounts.models import User
from survey.models import Participant, Trial
from survey.taking_part import enrolment, progress, timed, trials, waves
from survey.taking_part.answering import AnswersForm, trials_asked_about
from survey.taking_part.questionnaires import ResponseForm
from survey.views.taking_part import wave_pages
from survey.views.taking_part.forms import AgeForm, GuardianForm, WritingForm
from tutor.for_studies import ModelError, build_profile
from tutor.language.rubrics import RUBRICS
from tutor.lib import markdown
from tutor.models import Conversation, LearnerProfile, Setup
from tutor.models.rubric import stored_rubrics_of
from tutor.web.forms import IntroductionForm

PROFILE_SECONDS = 90


class TurnedAway(Exception):
    """This person will not take part. The argument names the page that says why."""


class Page:
    template = "debrief"

    def __init__(
        self, participant: Participant, step: progress.Step, data: QueryDict | None
    ) -> None:
        self.participant, self.step, self.data = participant, step, data
        self.design = participant.version.design
        self.form = self.make_form()

    @cached_property
    def trial(self) -> Trial:
        return progress.trial_of(self.participant, self.step)

    def make_form(self) -> forms.Form:
        return forms.Form(self.data)

    def context(self) -> dict[str, Any]:
        return {}

    def keep(self) -> None:
        """Stores what there is so far."""

    def typed(self, name: str) -> str | None:
        """None if the box was not sent, or is refused.

        An emptied box is kept, though nobody can go on with it.
        """
        if name in self.form.data and self.form.has_error(name, "required"):
            return ""
        return self.form.cleaned_data[name] if self.form.is_valid() else None

    def complete(self) -> bool:
        """Whether the participant may go on. If not, the form says why."""
        return self.form.is_valid()

    def linger(self) -> None:
        """Slow work before going on, outside the transaction."""


class Age(Page):
    template = "age"

    def make_form(self) -> forms.Form:
        return AgeForm(self.data)

    def complete(self) -> bool:
        if not self.form.is_valid():
            return False
        age = self.participant.age = self.form.cleaned_data["age"]
        if age < self.design.adult_age and not self.design.minors_allowed:
            raise TurnedAway("too_young")
        self.participant.save(update_fields=["age"])
        return True


class Consent(Page):
    template = "consent"

    def make_form(self) -> forms.Form:
        minor = (self.participant.age or 0) < self.design.adult_age
        return (GuardianForm if minor else forms.Form)(self.data)

    def complete(self) -> bool:
        answer = self.form.data.get("consent")
        if answer == "no":
            raise TurnedAway("declined")
        if not self.form.is_valid() or answer != "yes":
            return False
        participant = self.participant
        try:
            enrolment.admit(participant)
        except enrolment.NotOpen:
            raise TurnedAway("closed") from None
        participant.consented_at = timezone.now()
        participant.guardian = self.form.cleaned_data.get("guardian", "")
        participant.guardian_consented_at = (
            participant.consented_at if participant.guardian else None
        )
        participant.save(update_fields=["consented_at", "guardian", "guardian_consented_at"])
        return True


class Introduction(Page):
    template = "introduction"

    def make_form(self) -> forms.Form:
        stored = LearnerProfile.objects.filter(user=self._user).values("introduction").first()
        return IntroductionForm(self.data, initial=dict(stored or {}))

    @property
    def _user(self) -> User:
        return cast(User, self.participant.user)

    def keep(self) -> None:
        if (text := self.typed("introduction")) is not None:
            LearnerProfile.objects.update_or_create(
                user=self._user, defaults={"introduction": text}
            )

    def linger(self) -> None:
        with suppress(ModelError, TimeoutError):  # the tutor works without a profile too
            async_to_sync(self._build)(self._user, self.participant.version.first_setup)

    async def _build(self, user: User, setup: Setup) -> None:
        await asyncio.wait_for(
            build_profile(user, self.form.cleaned_data["introduction"], setup), PROFILE_SECONDS
        )


class Writing(Page):
    """A first draft, or a text with no tutor."""

    template = "writing"

    @property
    def _column(self) -> str:
        return "first_draft" if self.step.kind == "draft" else "final_draft"

    def make_form(self) -> forms.Form:
        return WritingForm(self.data, initial={"text": getattr(self.trial, self._column)})

    def context(self) -> dict[str, Any]:
        return {"prompt": trials.prompt_of(self.trial)}

    def keep(self) -> None:
        if (text := self.typed("text")) is not None:
            Trial.objects.filter(pk=self.trial.pk).update(**{self._column: text})


class Test(Writing):
    """A text in a wave with no tutor, which may be timed."""

    template = "test"

    def make_form(self) -> forms.Form:
        if minutes := self.design.wave_of(self.step.wave).minutes:
            timed.start_clock(self.trial, minutes)
        form = super().make_form()
        if timed.seconds_left(self.trial) == 0:
            form.fields["text"].required = False  # they can no longer write one
            form.fields["text"].widget.attrs["readonly"] = True
        return form

    def context(self) -> dict[str, Any]:
        left = timed.seconds_left(self.trial)
        minutes, seconds = divmod(math.ceil(left or 0), 60)
        clock = {"seconds_left": left, "clock": f"{minutes}:{seconds:02}", "time_is_up": left == 0}
        return super().context() | clock

    def keep(self) -> None:
        if "text" in self.form.data and (text := self.typed("text")) is not None:
            timed.keep(self.trial, text)


class Gate(Page):
    """Before a wave: when it opens, and the code for the one before it."""

    template = "wave"

    def context(self) -> dict[str, Any]:
        return wave_pages.before_a_wave(self.participant, self.step.wave)

    def complete(self) -> bool:
        states = {each.wave.key: each.state for each in waves.schedule_of(self.participant)}
        return states[self.step.wave] == waves.State.DUE


class Debrief(Page):
    def context(self) -> dict[str, Any]:
        shows_code = self.participant.finished_at or wave_pages.has_just_finished(self.participant)
        return {"parts": wave_pages.parts_of(self.participant), "shows_code": shows_code}


class Desk(Page):
    template = "desk"

    @property
    def _conversation(self) -> Conversation:
        return cast(Conversation, self.trial.conversation)

    def context(self) -> dict[str, Any]:
        conversation = self._conversation
        return {
            "conversation": conversation,
            "rubrics": [rubric for key, rubric in RUBRICS.items() if key == conversation.rubric],
            "own_rubrics": stored_rubrics_of(conversation),
            "tutor_name": self.trial.label,
        }

    def complete(self) -> bool:
        needed = trials.task_of(self.trial).min_messages
        # A failed turn counts, so that a broken model holds nobody up.
        if self._conversation.turns.filter(status__in=["done", "failed"]).count() < needed:
            wanted = "a message" if needed == 1 else f"{needed} messages"
            self.form.add_error(
                None, f"Please send {wanted} to the tutor first, and wait for the reply."
            )
        if not self._conversation.draft.strip():
            self.form.add_error(None, "Your draft is empty. Please write your text there.")
        return self.form.is_valid()


class Questions(Page):
    template = "questions"
    form: AnswersForm

    def make_form(self) -> forms.Form:
        return AnswersForm(self.participant, self.step, self.data)

    def context(self) -> dict[str, Any]:
        return {
            "looks": [
                _look_back(trial) for trial in trials_asked_about(self.participant, self.step)
            ]
        }

    def keep(self) -> None:
        self.form.save()


class Questionnaire(Page):
    template = "questionnaire"
    form: ResponseForm

    def make_form(self) -> forms.Form:
        return ResponseForm(self.participant, self.step, self.data)

    def keep(self) -> None:
        self.form.save()


def _look_back(trial: Trial) -> dict[str, Any]:
    said = trial.conversation.turns.values_list("message", "reply") if trial.conversation else []
    turns = [{"message": message, "reply_html": markdown.render(reply)} for message, reply in said]
    return {
        "label": trial.label,
        "prompt": trials.prompt_of(trial),
        "draft": trial.final_draft,
        "turns": turns,
    }


PAGES: dict[str, type[Page]] = {
    "age": Age,
    "consent": Consent,
    "background": Questions,
    "introduction": Introduction,
    "draft": Writing,
    "tutor": Desk,
    "alone": Writing,
    "rating": Questions,
    "questions": Questions,
    "questionnaire": Questionnaire,
    "unaided": Writing,
    "wave": Gate,
    "test": Test,
    "debrief": Debrief,
}

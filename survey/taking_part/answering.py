"""The questions of a step, and their answers.

A form names a tutor by its position, never by its arm.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms

from survey.models import Answer, Participant, Trial
from survey.taking_part.progress import Step
from tutor.web.forms import TextField

MAX_COMMENT_CHARS = 10_000
SCALE = ["Strongly disagree", "Disagree", "Not sure", "Agree", "Strongly agree"]


@dataclass(frozen=True)
class Item:
    question: str
    text: str
    column: str  # of Answer
    # What is stored, and what is shown.
    options: list[tuple[Any, str]] = field(default_factory=list)
    condition: str = ""

    def as_field(self) -> forms.Field:
        if not self.options:
            widget = forms.Textarea({"rows": 4})
            return TextField(
                label=self.text, required=False, max_length=MAX_COMMENT_CHARS, widget=widget
            )
        return forms.TypedChoiceField(
            label=self.text,
            choices=[(number, shown) for number, (_, shown) in enumerate(self.options, 1)],
            coerce=lambda number: self.options[int(number) - 1][0],
            widget=forms.RadioSelect({"class": "scale" if self.column == "value" else "options"}),
            error_messages=dict.fromkeys(
                ["required", "invalid_choice"], "Please choose an answer."
            ),
        )

    def as_shown(self, answer: Answer) -> Any:
        stored = getattr(answer, self.column)
        return next(
            (number for number, (value, _) in enumerate(self.options, 1) if value == stored), stored
        )


class AnswersForm(forms.Form):
    # The page's own message is clearer, and the answers so far get saved.
    use_required_attribute = False

    def __init__(
        self, participant: Participant, step: Step, data: Mapping[str, Any] | None = None
    ) -> None:
        self._participant, self._step = participant, step
        self._items = {
            f"answer{number}": item for number, item in enumerate(items_of(participant, step), 1)
        }
        stored = {
            (each.question, each.condition): each
            for each in participant.answers.filter(wave=step.wave, task=step.task)
        }
        initial = {
            name: item.as_shown(answer)
            for name, item in self._items.items()
            if (answer := stored.get((item.question, item.condition)))
        }
        super().__init__(None if data is None else initial | dict(data.items()), initial=initial)
        self.fields = {name: item.as_field() for name, item in self._items.items()}

    def save(self) -> None:
        """Keeps every good answer, even while others are missing."""
        self.is_valid()
        for name in self.cleaned_data:
            if str(self.data.get(name, "")) != str(self.initial.get(name, "")):
                self._store(self._items[name], self.cleaned_data[name])

    def _store(self, item: Item, value: Any) -> None:
        answers = self._participant.answers
        which: dict[str, Any] = {
            "wave": self._step.wave,
            "task": self._step.task,
            "condition": item.condition,
            "question": item.question,
        }
        if value == "":
            answers.filter(**which).delete()
        else:
            answers.update_or_create(
                **which, defaults={item.column: value, "version": self._participant.version}
            )


def items_of(participant: Participant, step: Step) -> list[Item]:
    design = participant.version.design
    if step.kind == "background":
        return [
            Item(each.id, each.text, "text", [(text, text) for text in each.options])
            for each in design.background
        ]
    trials = trials_asked_about(participant, step)
    if step.kind == "rating":
        return [_statement(rating.id, rating.statement, trials[0]) for rating in design.ratings]
    within = design.layout == "within"
    tutors = [*((trial.condition, trial.label) for trial in trials), ("tie", "No difference")]
    items = []
    for question in design.questions:
        text = question.comparison if within else question.statement
        if question.kind == "comment":
            items.append(Item(question.id, text, "text"))
        else:
            items.append(
                Item(question.id, text, "choice", tutors)
                if within
                else _statement(question.id, text, trials[0])
            )
    return items


def trials_asked_about(participant: Participant, step: Step) -> list[Trial]:
    controls = [arm.name for arm in participant.version.design.controls]
    of_task = participant.trials.filter(wave=step.wave, task=step.task)
    trials = of_task.exclude(condition__in=controls).order_by("position")
    return list(trials.filter(position=step.position) if step.position else trials)


def _statement(question: str, text: str, trial: Trial) -> Item:
    return Item(question, text, "value", list(enumerate(SCALE, 1)), trial.condition)

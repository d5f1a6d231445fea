"""A participant's form for one of the researcher's own questionnaires."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone

from survey.design import QuestionnaireItem
from survey.editing.questionnaires.rules import LARGEST_NUMBER
from survey.editing.questionnaires.table import number_in
from survey.models import Participant, Response
from survey.taking_part.answering import MAX_COMMENT_CHARS
from survey.taking_part.progress import Step
from tutor.web.forms import TextField

CHOOSE = "Please choose an answer."


class ItemField(forms.Field):
    """Turns what a page sends into what is stored, which is None for no answer.

    A choice is sent as the numbers of its options, from 1, with spaces between.
    """

    def __init__(self, item: QuestionnaireItem, number: int) -> None:
        super().__init__(label=item.text, required=item.required)
        self.item, self.number = item, number
        if item.is_number:
            # Not type="number", with which a browser sends a mistake as an empty box.
            has_minus = item.lowest is None or item.lowest < 0
            self.widget = forms.TextInput({} if has_minus else {"inputmode": "decimal"})
            self.help_text = f"Write {self._wanted}."
        elif item.kind == "text":
            self.widget = forms.Textarea({"rows": 4})

    @property
    def _wanted(self) -> str:
        noun = "a whole number" if self.item.kind == "whole" else "a number"
        return f"{noun} {self.item.limits}".strip()

    @property
    def choices(self) -> dict[str, Any]:
        """What is stored, by what is sent."""
        if self.item.kind == "scale":
            return {str(point): point for point in self.item.points}
        return {str(number): option for number, option in enumerate(self.item.options, 1)}

    def as_sent(self, stored: Any) -> str:
        if not self.choices:
            return str(stored)
        chosen = stored if isinstance(stored, list) else [stored]
        return " ".join(sent for sent, value in self.choices.items() if value in chosen)

    def clean(self, value: Any) -> Any:
        sent = (value or "").strip()
        if self.item.kind == "text":
            return (
                TextField(required=self.required, max_length=MAX_COMMENT_CHARS).clean(sent) or None
            )
        if not sent and not self.required:
            return None
        answer = self._number_in(sent) if self.item.is_number else self._choice_in(sent)
        if answer is None:
            message = f"Please write {self._wanted}." if self.item.is_number else CHOOSE
            if sent:  # this is also shown at the foot of the page, while they type
                raise forms.ValidationError(f"Question {self.number}: {message}", "invalid")
            raise forms.ValidationError(message, "required")
        return answer

    def _number_in(self, sent: str) -> float | None:
        item, number = self.item, number_in(sent)
        lowest = -LARGEST_NUMBER if item.lowest is None else item.lowest
        highest = LARGEST_NUMBER if item.highest is None else item.highest
        if number is None or not lowest <= number <= highest:
            return None
        if number.is_integer():
            return int(number)
        return None if item.kind == "whole" else number

    def _choice_in(self, sent: str) -> Any:
        if self.item.kind != "multiple":
            return self.choices.get(sent)
        numbers = set(sent.split())
        chosen = [option for number, option in self.choices.items() if number in numbers]
        return chosen if chosen and len(chosen) == len(numbers) else None


class ResponseForm(forms.Form):
    # The page's own message is clearer, and the answers so far get saved.
    use_required_attribute = False

    def __init__(self, participant: Participant, step: Step, data: QueryDict | None) -> None:
        questionnaire = participant.version.design.questionnaire_of(step.questionnaire)
        assert questionnaire  # the steps come from the same design
        self.questionnaire, self._response = questionnaire, _response_at(participant, step)
        fields = {
            # The danger check reads every field that is called `answer`.
            f"{'answer' if item.is_typed else 'choice'}{number}": ItemField(item, number)
            for number, item in enumerate(questionnaire.items, 1)
        }
        stored = self._response.answers
        initial = {
            name: field.as_sent(stored[field.item.id])
            for name, field in fields.items()
            if field.item.id in stored
        }
        sent = {name: " ".join(data.getlist(name)) for name in fields if data and name in data}
        super().__init__(None if data is None else initial | sent, initial=initial)
        self.fields, self._ids = dict(fields), {name: fields[name].item.id for name in sent}

    def save(self) -> None:
        """Keeps every good answer, even while others are missing. An emptied one is erased.

        The participant's row must be locked, as closing the study locks it too.
        """
        self.is_valid()
        response = self._response
        answers = dict(response.answers)
        for name, id in self._ids.items():
            if self.has_error(name, "required") or self.cleaned_data.get(name, "") is None:
                answers.pop(id, None)
            elif name in self.cleaned_data:
                answers[id] = self.cleaned_data[name]
        if answers == response.answers:
            return
        if response.at_closing is None and response.participant.study.closed_at:
            response.at_closing = response.answers
        response.answers, response.saved_at = answers, timezone.now()
        response.save()

    def questions(self) -> list[dict[str, Any]]:
        return [self._question(field) for field in self]

    def _question(self, bound: forms.BoundField) -> dict[str, Any]:
        field: Any = bound.field
        item, chosen = field.item, (bound.value() or "").split()
        options = [
            {
                "value": sent,
                "label": item.labels[value] if item.kind == "scale" else value,
                "is_chosen": sent in chosen,
            }
            for sent, value in field.choices.items()
        ]
        return {"field": bound, "item": item, "options": options}


def new_response(participant: Participant, step: Step) -> Response:
    """Not saved."""
    return Response(participant=participant, version=participant.version, **_place_of(step))


def _response_at(participant: Participant, step: Step) -> Response:
    stored = participant.responses.filter(**_place_of(step)).first()
    return stored or new_response(participant, step)


def _place_of(step: Step) -> dict[str, Any]:
    names = ("questionnaire", "wave", "moment", "task", "position")
    return {name: getattr(step, name) for name in names}

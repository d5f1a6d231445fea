"""The forms of the pages."""

from typing import Any

from django import forms
from django.http import HttpRequest

from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.terms import MAX_INTRODUCTION_CHARS

MAX_TITLE_CHARS = 200
LEVELS = [
    ("", "I don’t know"),
    ("A1", "A1 · Beginner"),
    ("A2", "A2 · Elementary"),
    ("B1", "B1 · Intermediate"),
    ("B2", "B2 · Upper intermediate"),
    ("C1", "C1 · Advanced"),
    ("C2", "C2 · Proficient"),
]


def posted(request: HttpRequest) -> Any:
    """A form's data, which is None until it is sent."""
    return request.POST if request.method == "POST" else None


class TextField(forms.CharField):
    """Refuses a long text with a message.

    A `maxlength` attribute would cut a pasted one without a word.
    """

    default_error_messages = {
        "required": "Please write something here.",
        "max_length": (
            "This has %(show_value)d characters. The most you can use is %(limit_value)d."
        ),
    }

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def _about(label: str, rows: int = 2) -> TextField:
    widget = forms.Textarea({"rows": rows}) if rows > 1 else forms.TextInput()
    return TextField(label=label, required=False, max_length=MAX_INTRODUCTION_CHARS, widget=widget)


class IntroductionForm(forms.Form):
    introduction = TextField(
        label="About you",
        help_text="You do not need to give your name. Mistakes are fine.",
        max_length=MAX_INTRODUCTION_CHARS,
        widget=forms.Textarea({"rows": 7, "class": "writing", "translate": "no"}),
    )


class ProfileForm(forms.Form):
    level = forms.ChoiceField(label="Your level of English", choices=LEVELS, required=False)
    first_language = _about("Your first language", rows=1)
    background = _about("Your school or work")
    goals = _about("Your goals")
    interests = _about("Your interests")
    weak_points = _about("What is hard for you")
    preferred_feedback = _about("The feedback you like")


class TitleForm(forms.Form):
    title = TextField(label="Name", max_length=MAX_TITLE_CHARS)


class ConditionForm(forms.Form):
    condition = forms.ChoiceField(choices=[(name, name) for name in CONDITIONS])

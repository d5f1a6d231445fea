"""Starting a task."""

from django import forms

from tutor.language.rubrics import RUBRICS
from tutor.pipeline.terms import MAX_TASK_CHARS
from tutor.practice.exams import MAX_MINUTES
from tutor.practice.tasks import MAX_WORD_TARGET
from tutor.web.forms import MAX_TITLE_CHARS, TextField


class StartForm(forms.Form):
    """The button that starts an exam sends `exam`."""

    words = forms.IntegerField(
        label="Word target", min_value=0, max_value=MAX_WORD_TARGET, required=False
    )
    minutes = forms.IntegerField(
        label="Minutes, for an exam", min_value=1, max_value=MAX_MINUTES, required=False
    )

    def clean_minutes(self) -> int | None:
        """None unless it is an exam."""
        if "exam" not in self.data:
            return None
        minutes: int | None = self.cleaned_data["minutes"]
        if minutes is None:
            raise forms.ValidationError("Please say how many minutes the exam has.")
        return minutes


class OwnTaskForm(StartForm):
    text = TextField(
        label="What does the task ask you to write?",
        help_text="If it has a reading or a lecture, paste them here too.",
        max_length=MAX_TASK_CHARS,
        widget=forms.Textarea({"rows": 7, "translate": "no"}),
    )
    rubric = forms.ChoiceField(
        label="Type of task", choices=[(key, rubric.name) for key, rubric in RUBRICS.items()]
    )
    title = TextField(label="Name (optional)", max_length=MAX_TITLE_CHARS, required=False)

    field_order = ["text", "rubric", "title"]

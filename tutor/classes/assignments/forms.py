"""A teacher's forms for assignments."""

from datetime import tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from tutor.classes.assignments import content, files
from tutor.classes.assignments.times import LocalTimeField, shown, use_zone, zone_choices
from tutor.classes.forms import LineField
from tutor.lib.saved_files import BadFile
from tutor.models import ClassTask, SchoolClass
from tutor.models.rubric import rubrics_for
from tutor.pipeline.terms import MAX_TASK_CHARS
from tutor.practice.exams import MAX_MINUTES
from tutor.practice.tasks import MAX_WORD_TARGET
from tutor.web.forms import MAX_TITLE_CHARS, TextField

MAX_NOTE_CHARS = 5_000
SPARE_SOURCES = 3  # empty ones that the page offers
SOURCE_NUMBERS = range(1, content.MAX_SOURCES + 1)


def _optional_number(label: str, most: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, required=False, min_value=1, max_value=most
    )


class AssignmentForm(forms.Form):
    """A field that is not sent stays as it is, so a program need send only some."""

    title = LineField(label="Title", max_length=MAX_TITLE_CHARS)
    text = TextField(
        label="Instructions",
        help_text="What pupils must write.",
        max_length=MAX_TASK_CHARS,
        widget=forms.Textarea({"rows": 6}),
    )
    rubric = forms.ChoiceField(label="Rubric", help_text="You and the tutor both score by it.")
    words = _optional_number("Fewest words", MAX_WORD_TARGET, "The desk counts towards it.")
    max_words = _optional_number(
        "Most words", MAX_WORD_TARGET, "Outside the range, a pupil is warned and can still hand in."
    )
    opens_at = LocalTimeField(
        label="Opens", help_text="If empty, it opens at once.", required=False
    )
    due_at = LocalTimeField(label="Due", help_text="If empty, it has no due time.", required=False)
    late_work = forms.ChoiceField(label="Late work", choices=ClassTask.LateWork)
    late_until = LocalTimeField(
        label="Accept late work until", help_text="If empty, there is no end.", required=False
    )
    exam_minutes = _optional_number(
        "Minutes, if it is a timed exam",
        MAX_MINUTES,
        "A pupil’s clock runs from Start, and the tutor is silent. "
        "At the end the text is handed in.",
    )
    help = forms.ChoiceField(
        label="Help", help_text="In an exam, it begins when the time is up.", choices=ClassTask.Help
    )
    feedback_rounds = _optional_number(
        "Rounds of feedback",
        content.MAX_ROUNDS,
        "How often a pupil can choose Get feedback. Leave it empty for any number.",
    )
    show_scores = forms.TypedChoiceField(
        label="The tutor’s scores",
        choices=[(True, "Show them to pupils"), (False, "Do not show them")],
        coerce=lambda sent: sent == "True",
    )
    focus = TextField(
        label="Tell the tutor what this assignment is about",
        help_text="For example: “We are practising counter-arguments.” Pupils may learn of it.",
        required=False,
        max_length=content.MAX_FOCUS_CHARS,
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(self, data: Any, task: ClassTask, teacher: User) -> None:
        """`task` has the values to begin with, and need not be stored."""
        initial = {name: getattr(task, name) for name in self.base_fields}
        for number, source in enumerate(task.sources, 1):
            initial |= {f"source_{part}_{number}": words for part, words in source.items()}
        super().__init__(data, initial=initial)
        self.fields["rubric"].choices = rubrics_for(teacher, task.rubric)  # type: ignore[attr-defined]
        self._add_sources()
        use_zone(self, self._zone_for(task.school_class))
        if data is not None:
            self.data = {name: self._sent_or_initial(name, data) for name in self.fields}

    def _sent_or_initial(self, name: str, data: Any) -> Any:
        return data[name] if name in data else self.initial.get(name)

    def _add_sources(self) -> None:
        for number in SOURCE_NUMBERS:
            self.fields[f"source_title_{number}"] = LineField(
                label=f"Name of source {number}", required=False, max_length=MAX_TITLE_CHARS
            )
            self.fields[f"source_text_{number}"] = TextField(
                label=f"Text of source {number}", required=False, widget=forms.Textarea({"rows": 8})
            )

    def _zone_for(self, school_class: SchoolClass) -> tzinfo:
        """A class that has no time zone yet gets one here."""
        if school_class.time_zone:
            return school_class.zone
        self.fields["time_zone"] = zone_field(school_class, required=False)
        chosen = self.data.get("time_zone")
        return ZoneInfo(chosen) if chosen in dict(zone_choices()) else school_class.zone

    def source_fields(self) -> list[list[forms.BoundField]]:
        """The title and the text of each that is filled in, and of a few more."""
        pairs = [[self[f"source_title_{n}"], self[f"source_text_{n}"]] for n in SOURCE_NUMBERS]
        filled = [n for n, pair in enumerate(pairs, 1) if any(each.value() for each in pair)]
        return pairs[: max(filled, default=0) + SPARE_SOURCES]

    def clean(self) -> None:
        self.cleaned_data["sources"] = self._sources()
        try:
            content.check_word_range(*map(self.cleaned_data.get, ("words", "max_words")))
        except ValueError as error:
            self.add_error("max_words", str(error))
        self._check_times()

    def _sources(self) -> list[dict[str, str]]:
        sources, last = [], 0
        for number in SOURCE_NUMBERS:
            title, text = (
                self.cleaned_data.pop(f"source_{part}_{number}", "") for part in ("title", "text")
            )
            if text:
                sources.append({"title": title, "text": text})
                last = number
            elif title:
                self.add_error(f"source_text_{number}", "Paste its text, or delete its name.")
        try:
            content.check_source_size([source["text"] for source in sources])
        except ValueError as error:
            self.add_error(f"source_text_{last}", str(error))
        return sources

    def _check_times(self) -> None:
        opens_at, due_at, until = map(self.cleaned_data.get, ("opens_at", "due_at", "late_until"))
        if opens_at and due_at and due_at <= opens_at:
            self.add_error("due_at", "This must be after the time when it opens.")
        if self.cleaned_data.get("late_work") == ClassTask.LateWork.REFUSED:
            self.cleaned_data["late_until"] = None
        elif until and "due_at" not in self.errors and not (due_at and until > due_at):
            self.add_error("late_until", "This needs a due time that comes before it.")


def zone_field(school_class: SchoolClass, required: bool = True) -> forms.ChoiceField:
    """Where the class has none yet, time_zone.js chooses the browser's."""
    return forms.ChoiceField(
        label="Time zone of the class",
        required=required,
        choices=zone_choices,
        initial=school_class.zone.key,
        widget=forms.Select({"data-guess": not school_class.time_zone}),
    )


class TimeZoneForm(forms.Form):
    def __init__(self, data: Any, school_class: SchoolClass) -> None:
        super().__init__(data)
        self.fields["time_zone"] = zone_field(school_class)


class ExtensionForm(forms.Form):
    due_at = LocalTimeField(label="Their due time", required=False)
    extra_minutes = forms.IntegerField(
        label="Extra minutes in the exam",
        help_text="Their due time moves by as much. A clock that is running gets them too.",
        required=False,
        min_value=0,
        max_value=MAX_MINUTES,
    )

    def __init__(self, data: Any, task: ClassTask, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.task = task
        use_zone(self, task.school_class.zone)
        if not task.due_at:
            del self.fields["due_at"]
        if not task.exam_minutes:
            del self.fields["extra_minutes"]

    def clean_due_at(self) -> Any:
        due_at, for_all = self.cleaned_data["due_at"], self.task.due_at
        if due_at and for_all and due_at <= for_all:
            usual = shown(for_all, self.task.school_class.zone)
            raise forms.ValidationError(f"This must be after the class’s due time, {usual}.")
        return due_at


class RevisionForm(forms.Form):
    note = TextField(
        label="What should they work on?",
        help_text="They see this at once, on their desk.",
        required=False,
        max_length=MAX_NOTE_CHARS,
        widget=forms.Textarea({"rows": 4}),
    )
    due_at = LocalTimeField(label="Due", help_text="If empty, it has no due time.", required=False)

    def clean_due_at(self) -> Any:
        due_at = self.cleaned_data["due_at"]
        if due_at and due_at < timezone.now():
            raise forms.ValidationError("This time has passed. Please choose a later one.")
        return due_at


class CopyForm(forms.Form):
    def __init__(self, data: Any, classes: QuerySet[SchoolClass]) -> None:
        super().__init__(data)
        self.fields["to"] = forms.ModelChoiceField(classes, label="Copy it to", empty_label=None)


class LoadForm(forms.Form):
    file = forms.FileField(
        label="Assignment file",
        help_text=f"One that “Save to a file” made, of up to {files.FORMAT.megabytes} MB.",
    )

    def clean_file(self) -> files.AssignmentFile:
        try:
            return files.read(self.cleaned_data["file"].read(files.FORMAT.max_bytes + 1))
        except BadFile as error:
            raise forms.ValidationError(str(error)) from None

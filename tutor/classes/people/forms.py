"""The forms that make teachers, and bring people into a class."""

from base64 import urlsafe_b64decode
from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.contrib.auth.forms import UsernameField

from accounts.models import User
from tutor.classes import access
from tutor.classes.forms import AS_TYPED, MAX_NAME_CHARS, LineField
from tutor.models import SchoolClass


class CoTeacherForm(forms.Form):
    username = LineField(
        label="Their username",
        max_length=150,
        widget=forms.TextInput(AS_TYPED | {"autocapitalize": "none"}),
    )
    name = LineField(
        label="Their name", help_text="As your pupils know them.", max_length=MAX_NAME_CHARS
    )

    def __init__(self, school_class: SchoolClass, data: Any) -> None:
        super().__init__(data)
        self._class = school_class

    def clean_username(self) -> User:
        """A pupil's username gets the same answer as one that does not exist."""
        user = User.objects.filter(username=self.cleaned_data["username"].lower()).first()
        if user is None or not user.may_teach:
            raise forms.ValidationError(
                "No teacher has this username. Check it with your colleague, or ask the person "
                "who runs this site to make them a teacher."
            )
        if user in access.teachers_of(self._class):
            raise forms.ValidationError("They already teach this class.")
        return user


class ClassListForm(forms.Form):
    pasted = forms.CharField(
        label="Paste the list",
        help_text="One pupil on each line. You can copy whole rows from a spreadsheet.",
        required=False,
        strip=False,  # a tab at the start is an empty cell
        widget=forms.Textarea(AS_TYPED | {"rows": 8}),
    )
    file = forms.FileField(
        label="Or choose a file",
        help_text="CSV or XLSX, as your school’s system exports it.",
        required=False,
    )
    # The list travels through the preview, so that its other columns are never stored.
    previewed = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        if self.errors:
            return
        pasted, file, previewed = (self.cleaned_data[name] for name in self.fields)
        if file and pasted.strip():
            raise forms.ValidationError("Please paste a list or choose a file, but not both.")
        if not (file or pasted.strip() or previewed):
            raise forms.ValidationError("Please paste a list, or choose a file.")
        try:
            self.content = file.read() if file else pasted.encode() or urlsafe_b64decode(previewed)
        except ValueError:
            raise forms.ValidationError("The list was damaged. Please send it again.") from None


class ColumnsForm(forms.Form):
    name = forms.TypedChoiceField(label="Name, or first name", coerce=int)
    surname = forms.TypedChoiceField(label="Surname", coerce=int, required=False, empty_value=None)
    number = forms.TypedChoiceField(
        label="Pupil number", coerce=int, required=False, empty_value=None
    )

    def __init__(self, titles: dict[int, str], data: Any) -> None:
        super().__init__(data)
        for field in self.fields.values():
            nothing = [] if field.required else [("", "No column")]
            field.choices = [*nothing, *titles.items()]  # type: ignore[attr-defined]

    def clean(self) -> None:
        chosen = [index for index in self.cleaned_data.values() if index is not None]
        if len(set(chosen)) < len(chosen):
            raise forms.ValidationError("Please choose each column only once.")


class TeacherForm(forms.Form):
    username = UsernameField(
        label="Username",
        help_text="Letters and numbers, with no spaces.",
        max_length=150,
        widget=forms.TextInput(AS_TYPED),
    )
    existing = forms.BooleanField(label="They already have this account", required=False)

    def clean(self) -> None:
        """The tick keeps a pupil from becoming a teacher because they have the same name."""
        if self.errors:
            return
        username = self.cleaned_data["username"] = self.cleaned_data["username"].lower()
        user = User.objects.filter(username=username).first()
        if user is None and self.cleaned_data["existing"]:
            self.add_error("username", "There is no account with this username.")
        elif user is None:
            get_adapter().clean_username(username)
        elif hasattr(user, "participant"):
            self.add_error("username", "This account belongs to a study. Choose another username.")
        elif not self.cleaned_data["existing"]:
            self.add_error(
                "username",
                "This account exists. Tick the box if it is the teacher’s, or choose another name.",
            )

"""The forms that bring people into a class."""

from typing import Any

from django import forms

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

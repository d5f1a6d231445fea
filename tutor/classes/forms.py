"""The forms of teachers and of pupils."""

from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password

from tutor.web.forms import TextField

MAX_NAME_CHARS = 100
AS_TYPED = {"autocomplete": "off", "spellcheck": "false"}


class LineField(TextField):
    def to_python(self, value: Any) -> str:
        return " ".join(super().to_python(value).split())


class ClassForm(forms.Form):
    name = LineField(label="Name of the class", max_length=MAX_NAME_CHARS)
    teacher_name = LineField(
        label="Your name", help_text="As your pupils know you.", max_length=MAX_NAME_CHARS
    )


class CodeForm(forms.Form):
    code = TextField(
        label="Class code",
        help_text="Your teacher gives it to you. It has 8 letters and numbers.",
        max_length=100,
        widget=forms.TextInput(AS_TYPED | {"autocapitalize": "characters"}),
    )


class JoinForm(forms.Form):
    name = LineField(
        label="Your name",
        help_text="So that your teacher knows who you are.",
        max_length=MAX_NAME_CHARS,
    )


class NewPupilForm(JoinForm):
    username = UsernameField(
        label="Username",
        help_text="You sign in with this. Use letters and numbers, with no spaces.",
        max_length=150,
    )
    password = forms.CharField(
        label="Password",
        strip=False,  # as on the sign-in page
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
    )

    def clean_username(self) -> str:
        return get_adapter().clean_username(self.cleaned_data["username"]).lower()

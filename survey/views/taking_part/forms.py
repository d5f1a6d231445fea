from django import forms

from tutor.pipeline.terms import MAX_DRAFT_CHARS
from tutor.web.forms import TextField

NOT_AN_AGE = "Please write your age in years, as a number."
NOT_AN_ADDRESS = "Please write an e-mail address, such as name@example.com."


class AgeForm(forms.Form):
    age = forms.IntegerField(
        label="How old are you?",
        min_value=5,
        max_value=120,
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], NOT_AN_AGE),
    )


class GuardianForm(forms.Form):
    guardian = TextField(label="Full name of the parent or guardian", max_length=200)
    guardian_agrees = forms.BooleanField(
        label="I am the parent or guardian. I have read this page, and I agree.",
        error_messages={"required": "A parent or guardian must tick this box."},
    )


class ReminderForm(forms.Form):
    address = forms.EmailField(
        label="Your e-mail address",
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
        error_messages=dict.fromkeys(["required", "invalid", "max_length"], NOT_AN_ADDRESS),
    )


class WritingForm(forms.Form):
    text = TextField(
        label="Your text",
        max_length=MAX_DRAFT_CHARS,
        widget=forms.Textarea({"rows": 12, "class": "writing", "translate": "no"}),
    )

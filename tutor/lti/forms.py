"""An operator's registration of a platform, and a teacher's choice of a link."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction
from lti_tool.models import Key, LtiRegistration

from tutor.classes.forms import AS_TYPED, LineField
from tutor.models import SchoolClass
from tutor.web.forms import MAX_TITLE_CHARS, TextField

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
MAX_ID_CHARS = 255


def _is_secure(url: str) -> None:
    if not url.startswith("https://") and not (
        url.startswith("http://") and urlsplit(url).hostname in THIS_COMPUTER
    ):
        raise forms.ValidationError("This address must start with https://.")


class AddressField(forms.URLField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, max_length=200, assume_scheme="https")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # `maxlength` would cut a pasted address without a word

    def run_validators(self, value: Any) -> None:
        super().run_validators(value)
        _is_secure(value)


def _id_field(label: str, **options: Any) -> LineField:
    widget = forms.TextInput(AS_TYPED)
    return LineField(label=label, max_length=MAX_ID_CHARS, widget=widget, **options)


class PlatformForm(forms.ModelForm):
    name = LineField(label="Name", help_text="As teachers know it.", max_length=100)
    issuer = _id_field("Issuer", help_text="Also called the platform ID. Copy it exactly.")
    client_id = _id_field("Client ID")
    deployment_ids = TextField(
        label="Deployment IDs",
        help_text="One on each line. A launch from any other is refused.",
        max_length=50_000,
        widget=forms.Textarea(AS_TYPED | {"rows": 2}),
    )
    auth_url = AddressField("Authentication request URL")
    token_url = AddressField("Access token URL")
    keyset_url = AddressField("Public keyset URL")
    audience = _id_field(
        "Token audience (optional)",
        help_text="Only if the platform names one that is not its access token URL.",
        required=False,
    )
    is_active = forms.BooleanField(label="Switched on", required=False, initial=True)

    class Meta:
        model = LtiRegistration
        fields = (
            *("name", "issuer", "client_id", "deployment_ids"),
            *("auth_url", "token_url", "keyset_url", "audience", "is_active"),
        )

    def __init__(self, data: Any, instance: LtiRegistration | None = None) -> None:
        super().__init__(data, instance=instance)
        if instance:
            active = instance.deployments.active().order_by("id")
            self.initial["deployment_ids"] = "\n".join(each.deployment_id for each in active)

    def clean_deployment_ids(self) -> list[str]:
        ids = [line.strip() for line in self.cleaned_data["deployment_ids"].splitlines()]
        if any(len(each) > MAX_ID_CHARS for each in ids):
            raise forms.ValidationError(f"An ID can have at most {MAX_ID_CHARS} characters.")
        return list(filter(None, ids))

    @transaction.atomic
    def save(self, commit: bool = True) -> LtiRegistration:
        """A deployment that is no longer listed keeps its courses, in case it comes back."""
        registration = super().save()
        registration.deployments.update(is_active=False)
        for each in self.cleaned_data["deployment_ids"]:
            registration.deployments.update_or_create(
                deployment_id=each, defaults={"is_active": True}
            )
        if not Key.objects.active().exists():
            Key.objects.generate()
        return registration


class LinkForm(forms.Form):
    NEW, WHOLE_CLASS = "new", "class"

    assignment = forms.ChoiceField(label="What the link opens")
    title = LineField(
        label="Title, if it is a new assignment",
        help_text="It starts as a draft. Open the link afterwards to write and set it.",
        max_length=MAX_TITLE_CHARS,
        required=False,
    )

    def __init__(self, school_class: SchoolClass, data: Any = None) -> None:
        super().__init__(data)
        tasks = [
            (task.id, f"{task} (draft)" if task.is_draft else task.title)
            for task in school_class.tasks.all()
        ]
        others = [(self.NEW, "A new assignment"), (self.WHOLE_CLASS, "The class as a whole")]
        self.fields["assignment"].choices = [*tasks, *others]  # type: ignore[attr-defined]

    def clean(self) -> None:
        is_new = self.cleaned_data.get("assignment") == self.NEW
        if is_new and self.cleaned_data.get("title") == "":
            self.add_error("title", "Please give the new assignment a title.")

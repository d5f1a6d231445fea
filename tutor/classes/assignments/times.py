"""Times are stored in UTC, and typed and shown in the class's time zone."""

from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.utils import dateformat, timezone

YEARS = range(2000, 2101)
CLOCKS_CHANGE = (
    "The clocks change at this time in {zone}, so it comes twice or not at all. Please choose a "
    "time an hour earlier or later."
)


@cache
def zone_choices() -> list[tuple[str, str]]:
    """By place. In a name such as Etc/GMT+3 the sign is the opposite of what people expect."""
    places = (name for name in available_timezones() if "/" in name and not name.startswith("Etc"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *sorted(places)]]


def shown(moment: datetime, zone: tzinfo) -> str:
    """Such as "Fri 27 March 2026, 17:00 CET"."""
    local = moment.astimezone(zone)
    name = local.tzname() or ""
    zone_name = name if name[:1].isalpha() else f"UTC{name}"  # many have only "+03"
    return f"{dateformat.format(local, 'D j F Y, H:i')} {zone_name}"


class LocalTimeField(forms.DateTimeField):
    """Its form sets `zone`."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    input_formats: list[str] = []  # only ISO 8601, since 01/02 can be read in two ways
    default_error_messages = {"invalid": "Please give a date and a time, such as 2030-03-27 17:00."}
    zone: tzinfo = UTC

    def prepare_value(self, value: Any) -> Any:
        with timezone.override(self.zone):
            return super().prepare_value(value)

    def to_python(self, value: Any) -> datetime | None:
        try:
            with timezone.override(self.zone):
                moment = super().to_python(value)
        except forms.ValidationError as error:
            if error.code != "ambiguous_timezone":
                raise
            raise forms.ValidationError(CLOCKS_CHANGE.format(zone=self.zone)) from None
        if moment is None:
            return None
        if moment.year not in YEARS:
            raise forms.ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")
        return moment.astimezone(UTC)


def use_zone(form: forms.BaseForm, zone: tzinfo) -> None:
    for field in form.fields.values():
        if isinstance(field, LocalTimeField):
            field.zone = zone

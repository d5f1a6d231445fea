"""The pages on which a design is edited. Each is one plain form, made from the table of fields."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms

from survey.design import Design
from survey.editing.fields import FIELDS, ITEMS, choices_of, describe, spec_of
from survey.editing.merging import NEW, Edits
from survey.editing.paths import LISTS, flatten, ids_in, inside, item_of
from survey.editing.rules import Fault


@dataclass(frozen=True)
class Section:
    title: str
    lead: str = ""
    items: str = ""  # the list that it edits
    paths: tuple[str, ...] = ()


SECTIONS = {
    "basics": Section(
        "Basics", paths=("title", "layout", "contact", "even_wait", "completion_code")
    ),
    "arms": Section(
        "Arms",
        "What the study compares. Open an arm to edit it. Opening the study freezes them.",
        "arms",
    ),
    "assignment": Section(
        "Assignment",
        "How people get their arm. The unit and the strata cannot change once the study is open.",
        paths=("assignment.in_classes", "assignment.unit", "assignment.strata"),
    ),
    "consent": Section(
        "Consent and debrief",
        paths=("consent", "adult_age", "minors_allowed", "retention_days", "debrief"),
    ),
    "background": Section(
        "Background",
        "Asked once, after consent. Q1 is the academic level, and Q2 the English proficiency.",
        "background",
    ),
    "tasks": Section(
        "Tasks",
        "A task has three prompts or more, so that each arm starts blank. Within subjects it "
        "needs one for each arm. Make them equally hard.",
        "tasks",
        ("unaided.prompt", "unaided.rubric"),
    ),
    "waves": Section(
        "Waves",
        "Sittings that are days or weeks apart, such as a pre-test, practice and a post-test. "
        "Participants do them in this order.",
        "waves",
        ("time_zone", "reminders"),
    ),
    "desk": Section(
        "Desk",
        "What participants can use beside the draft and the chat, with every tutor. "
        "Under Arms you can give one arm more.",
        paths=("desk", "show_fixes"),
    ),
    "ratings": Section(
        "Ratings", "Asked straight after each tutor, from 1 (disagree) to 5 (agree).", "ratings"
    ),
    "questions": Section(
        "Questions", "Asked at the end of each task. Open one to edit it.", "questions"
    ),
    "aspects": Section(
        "Aspects",
        "Results are given for each aspect. If you remove one, its questions count toward none.",
        "aspects",
    ),
    "raters": Section(
        "Raters",
        "How invited raters will rate the drafts. You invite them and start the rating on the "
        "Raters tab, which freezes these rules.",
        paths=tuple(path for path in FIELDS if path.startswith("raters.")),
    ),
    "plan": Section(
        "Plan",
        "How the study will be analysed. It cannot change once the study is open. The primary "
        "result keeps everyone who was assigned; only the paper’s study applies its exclusions.",
        paths=tuple(path for path in FIELDS if path.startswith("plan.")),
    ),
}


class Text(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(Text):
    def prepare_value(self, value: Any) -> str:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class Moment(Text):
    widget = forms.TextInput({"type": "datetime-local"})

    def to_python(self, value: Any) -> str:
        return super().to_python(value).replace(" ", "T")


def form_field(path: str, design: Design) -> forms.Field:
    """It only reads the value. Limits are for `rules`, which a loaded file must pass too."""
    spec = spec_of(path)
    required = spec.required and spec.kind in ("whole", "number", "choice")
    common: dict[str, Any] = {"label": spec.label, "help_text": spec.hint, "required": required}
    match spec.kind:
        case "line":
            return Text(**common)
        case "moment":
            return Moment(**common)
        case "text" | "lines":
            return (Text if spec.kind == "text" else Lines)(
                widget=forms.Textarea({"rows": 4}), **common
            )
        case "whole" | "number":
            return (forms.IntegerField if spec.kind == "whole" else forms.FloatField)(**common)
        case "tick":
            return forms.BooleanField(**common)
        case "choice":
            return forms.ChoiceField(choices=choices_of(path, design).items(), **common)
    choices = choices_of(path, design).items()
    return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)


class SectionForm(forms.Form):
    use_required_attribute = False  # a browser cannot point at a field inside a folded item

    def __init__(self, section: Section, base: Design, data: Any = None) -> None:
        self.section, self.base = section, base
        self.items = (
            [f"{section.items}.{id}" for id in ids_in(base, section.items)] if section.items else []
        )
        self.new = f"{section.items}.{NEW}"
        super().__init__(data, initial=flatten(base))
        for path in section.paths:
            self.fields[path] = form_field(path, base)
        for position, item in enumerate(self.items, 1):
            self._add_fields(item)
            self.fields[f"{item}.position"] = forms.IntegerField(
                label="Position in the list", min_value=1, max_value=1000
            )
            self.fields[f"{item}.remove"] = forms.BooleanField(
                label=f"Remove this {self.noun}", required=False
            )
            self.initial[f"{item}.position"] = position
        if section.items:
            self._add_fields(self.new)
            self.initial.update(
                {f"{self.new}.{leaf}": value for leaf, value in ITEMS[section.items].blank.items()}
            )

    def offer_rubrics(self, rubrics: dict[str, str]) -> None:
        """The editor's own, beside those that the design has. Call it before the form is read."""
        for path, field in self.fields.items():
            if path.endswith(".rubric") and isinstance(field, forms.ChoiceField):
                field.choices = (choices_of(path, self.base) | rubrics).items()

    def _add_fields(self, item: str) -> None:
        prefix = f"{self.section.items}.*."
        for pattern, spec in FIELDS.items():
            if pattern.startswith(prefix) and spec.kind != "wording":  # that has its own pages
                path = pattern.replace(prefix, f"{item}.")
                self.fields[path] = form_field(path, self.base)

    @property
    def noun(self) -> str:
        return ITEMS[self.section.items].noun

    def edits(self) -> Edits:
        edits = Edits(self.base)
        changed = {
            path: value
            for path, value in self.cleaned_data.items()
            if value != self.initial.get(path, False)
        }
        if inside(changed, self.new):
            new = inside(self.cleaned_data, self.new)
            edits.added[self.section.items] = {
                path.removeprefix(f"{self.new}."): new[path] for path in new
            }
        for path, value in changed.items():
            item, _, leaf = path.rpartition(".")
            if leaf == "remove":
                edits.removed.append(item)
            elif leaf == "position":
                edits.moved[item] = value
            elif not path.startswith(self.new):
                edits.values[path] = value
        return edits

    def refuse(self, faults: Iterable[Fault], new_ids: dict[str, str]) -> None:
        for fault in faults:
            path = fault.path
            for name, id in new_ids.items():
                path = path.replace(f"{name}.{id}.", f"{name}.{NEW}.")
            field = next((name for name in (path, f"{path}.remove") if name in self.fields), None)
            self.add_error(field, fault.message if field else str(fault))

    def problems(self) -> list[tuple[str, str]]:
        """Each error in words that name its field, with the id to link to."""
        return [
            (
                (self[path].auto_id, f"{self._name_of(path)}: {error}")
                if path in self.fields
                else ("", str(error))
            )
            for path, errors in self.errors.items()
            for error in errors
        ]

    def _name_of(self, path: str) -> str:
        item = item_of(path)
        label = self.fields[path].label
        if item == self.new:
            return f"New {self.noun}, {label}"
        if item and self.section.items == "arms":  # its key may be an earlier name
            return f"Arm {self.initial[f'{item}.name']}, {label}"
        if item and self.section.items == "waves":
            return f"Wave “{self.initial[f'{item}.title']}”, {label}"
        return f"{describe(item)}, {label}" if item else str(label)

    def loose_fields(self) -> list[forms.BoundField]:
        unused = [] if self.base.waves else ["plan.wave", "plan.baseline"]
        if len(self.base.arms) == 2 and not self.base.plan.other_contrasts:
            unused.append("plan.other_contrasts")
        return [self[path] for path in self.section.paths if path not in unused]

    def groups(self) -> list[dict[str, Any]]:
        return [self._group(item) for item in (*self.items, self.new)] if self.section.items else []

    def _group(self, item: str) -> dict[str, Any]:
        fields = [self[path] for path in inside(self.fields, item)]
        shown = fields[self.section.items == "questions" and self.base.layout == "between"]
        aspect = f"{item}.aspect"
        return {
            "id": item.split(".")[1] if LISTS[self.section.items] == "id" else "",
            "key": item.split(".")[1],
            "new": item == self.new,
            "summary": shown.initial,
            "aspect": (
                self.initial.get(aspect) and choices_of(aspect, self.base).get(self.initial[aspect])
            ),
            "fields": fields,
            "open": (
                self.is_bound
                and any(field.errors or field.name in self.changed_data for field in fields)
            ),
        }

"""The forms for a questionnaire's heading, for one item, and for a table of items."""

import hashlib
from itertools import count
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from survey.design import Design, OwnQuestionnaire, Part, QuestionnaireItem, plain_number
from survey.editing.forms import Lines, Text
from survey.editing.merging import AGAIN
from survey.editing.questionnaires import rules, table
from survey.editing.questionnaires.points import points_to_offer
from survey.editing.questionnaires.words import KINDS
from tutor.lib.tables import BadTable

CHANGED = f"Since you opened the page, someone changed this. {AGAIN}"
REMOVED = "Someone has removed this questionnaire since you opened the page."
MAX_TABLE_BYTES = 2**20


def digest(part: Part | None) -> str:
    """A page carries that of what it edits, so that it cannot undo a colleague's edit unseen."""
    return hashlib.sha256(part.model_dump_json().encode()).hexdigest()[:20] if part else ""


def new_key(title: str, designs: list[Design]) -> str:
    """One that no version has had, since responses may carry it."""
    taken = {each.key for design in designs for each in design.questionnaires}
    words = slugify(title).replace("-", "_").lstrip("0123456789_")
    stem = words[: rules.MAX_KEY_CHARS - 4].rstrip("_") or "questionnaire"
    return next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)


def _place(parts: list[Any], old: Any, new: Any, position: int | None) -> None:
    """Puts `new` in the place of `old`, either of which can be None, or at a position from 1."""
    index = parts.index(old) if old else len(parts)
    parts[index : index + 1] = []
    if new:
        parts.insert(position - 1 if position else index, new)


class EditForm(forms.Form):
    use_required_attribute = False

    def apply(self, design: Design) -> None:
        """Changes the design as it is now, or puts errors on the form."""
        raise NotImplementedError

    def edited(self, design: Design) -> Part | None:
        """The part of this design that the form would replace."""
        return None

    def _moved_to(self) -> int | None:
        return self.cleaned_data["position"] if "position" in self.changed_data else None


class HeadingForm(EditForm):
    title = Text(label="Title", help_text="Participants see it.", required=False)
    instructions = Text(
        label="Instructions (optional)", required=False, widget=forms.Textarea({"rows": 3})
    )
    asked = forms.MultipleChoiceField(
        label="When it is asked", required=False, widget=forms.CheckboxSelectMultiple
    )
    position = forms.IntegerField(
        label="Position among the questionnaires", min_value=1, max_value=1000, required=False
    )

    def __init__(self, data: Any, design: Design, key: str, earlier: list[Design]) -> None:
        """With no `key` it adds a questionnaire. `earlier` has the designs of the versions."""
        self.key, self.earlier = key, earlier
        own = design.questionnaire_of(key)
        place = {"position": design.questionnaires.index(own) + 1} if own else {}
        super().__init__(data, initial=(own.model_dump() if own else {}) | place)
        asked: Any = self.fields["asked"]
        asked.choices = points_to_offer(design, own.asked if own else []).items()
        if not key:
            del self.fields["position"]

    def edited(self, design: Design) -> Part | None:
        own = design.questionnaire_of(self.key)
        return own.model_copy(update={"items": []}) if own else None

    def apply(self, design: Design) -> None:
        old, typed = design.questionnaire_of(self.key), self.cleaned_data
        if "remove" in self.data:
            _place(design.questionnaires, old, None, None)
            return
        new = OwnQuestionnaire(
            key=self.key or new_key(typed["title"], [design, *self.earlier]),
            items=old.items if old else [],
            **{name: typed[name] for name in ("title", "instructions", "asked")},
        )
        for field, message in rules.problems_with_heading(new):
            self.add_error(field, message)
        self.saved_key = new.key
        _place(design.questionnaires, old, new, self._moved_to())


class Labels(Lines):
    """A point with no label is a dash, since an empty line is easily lost."""

    def prepare_value(self, value: Any) -> str:
        return "\n".join(each or "-" for each in value) if isinstance(value, list) else value


class ItemForm(EditForm):
    text = Text(label="Question", required=False)
    kind = forms.ChoiceField(label="Type", choices=KINDS.items())
    lowest = forms.FloatField(
        label="Lowest value",
        required=False,
        help_text="A scale starts from 0 or 1. For a number, leave it empty for no limit.",
    )
    highest = forms.FloatField(
        label="Highest value",
        required=False,
        help_text="A scale has 2 to 11 points. To change those of a whole subscale, edit its "
        "items as a table.",
    )
    options = Labels(
        label="Labels or options",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="One on each line. A scale takes two for its ends, or one for each point, with "
        "a dash (-) for a point that has none.",
    )
    subscales = Lines(
        label="Subscales",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="The names of those that this item counts toward, one on each line.",
    )
    reversed = forms.BooleanField(
        label="Reverse it when scoring",
        required=False,
        help_text="Participants see the same points.",
    )
    required = forms.BooleanField(label="It must be answered", required=False)
    id = Text(label="Id", required=False, help_text="It names the item’s column in the export.")
    position = forms.IntegerField(
        label="Position in the questionnaire", min_value=1, max_value=1000, required=False
    )

    def __init__(self, data: Any, own: OwnQuestionnaire, item_id: str) -> None:
        """With no `item_id` it adds an item, which starts with the last one's answers."""
        self.key, self.item_id = own.key, item_id
        item = own.item_of(item_id)
        initial = (item or _next_item(own)).model_dump()
        initial |= {limit: plain_number(initial[limit]) for limit in ("lowest", "highest")}
        initial["position"] = own.items.index(item) + 1 if item else len(own.items) + 1
        super().__init__(data, initial=initial)

    def edited(self, design: Design) -> QuestionnaireItem | None:
        own = design.questionnaire_of(self.key)
        return own.item_of(self.item_id) if own else None

    def apply(self, design: Design) -> None:
        if (own := design.questionnaire_of(self.key)) is None:
            self.add_error(None, REMOVED)
            return
        new = None if "remove" in self.data else self._item()
        position = self._moved_to()
        others = [item for item in own.items if item.id != self.item_id]
        # It goes last here, so that a clash with another item is told of this one.
        for index, problem in rules.problems_with_items([*others, new] if new else []):
            if index == len(others):
                self.add_error(*problem)
        _place(own.items, self.edited(design), new, position)

    def _item(self) -> QuestionnaireItem:
        typed = {name: self.cleaned_data[name] for name in QuestionnaireItem.model_fields}
        if typed["kind"] == "scale":
            typed["options"] = ["" if label == "-" else label for label in typed["options"]]
        return table.with_usual_points(QuestionnaireItem(**typed))


def _next_item(own: OwnQuestionnaire) -> QuestionnaireItem:
    taken = {item.id.casefold() for item in own.items}
    id = next(f"Q{n}" for n in count(len(own.items) + 1) if f"q{n}" not in taken)
    last = own.items[-1] if own.items else QuestionnaireItem(id=id, text="", lowest=1, highest=5)
    return last.model_copy(update={"id": id, "text": "", "reversed": False})


class TableForm(EditForm):
    """A file's rows come back in the box, where they can be mended and sent again."""

    pasted = forms.CharField(
        label="Paste the table",
        required=False,
        strip=False,  # a first cell can be empty
        widget=forms.Textarea({"rows": 8, "wrap": "off", "spellcheck": "false"}),
        help_text="Copy the cells from a spreadsheet, with their header.",
    )
    file = forms.FileField(
        label="Or choose a file (CSV or XLSX)",
        required=False,
        help_text="It replaces what is in the box.",
    )

    def __init__(self, data: Any, files: Any, key: str) -> None:
        self.key, self.reading = key, table.Reading([], [])
        super().__init__(data, files)

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.reading = table.read_items(self._content(self.cleaned_data["file"]))
        except table.BadRows as refusal:
            self.add_error(None, forms.ValidationError(refusal.problems))
        except BadTable as refusal:
            self.add_error(None, str(refusal))

    def _content(self, file: UploadedFile | None) -> bytes:
        if file is None and not self.cleaned_data["pasted"].strip():
            raise BadTable("Paste a table, or choose a file.")
        content = file.read(MAX_TABLE_BYTES + 1) if file else self.cleaned_data["pasted"].encode()
        if len(content) > MAX_TABLE_BYTES:
            raise BadTable("The table is larger than 1 MB. Leave out all but the items.")
        if file:
            self.data = {"pasted": table.as_pasted(content)}
        return content

    def edited(self, design: Design) -> Part | None:
        return design.questionnaire_of(self.key)

    def apply(self, design: Design) -> None:
        if own := design.questionnaire_of(self.key):
            own.items = self.reading.items
        else:
            self.add_error(None, REMOVED)

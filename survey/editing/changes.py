"""What differs between two designs, or two setups."""

from collections.abc import Iterator
from typing import NamedTuple

from survey.design import Design
from survey.editing.fields import ITEMS, describe, features_in_words, in_words
from survey.editing.paths import flatten, ids_in
from tutor.models import Setup

WITH_THE_CODE = {  # a setup has all of these or none
    "code_version": "Tutor’s code",
    "small_model": "Small model",
    "model_options": "Model’s options",
    "detector": "Error detector",
}
SETUP = {
    "model": "Model",
    "provider": "Model provider",
    "prompt_version": "Tutor’s prompts",
    "scorer": "Language scorer",
    **WITH_THE_CODE,
}


class Change(NamedTuple):
    what: str
    before: str
    after: str


def design_changes(old: Design, new: Design) -> Iterator[Change]:
    before, after = flatten(old), flatten(new)
    for values in (before, after):
        values["desk"] = "; ".join(features_in_words(values["desk"])) or "none"
    for path, value in after.items():
        if before.get(path, value) != value:
            yield Change(describe(path), in_words(before[path]), in_words(value))
    for name, items in ITEMS.items():
        was, now, summary = ids_in(old, name), ids_in(new, name), next(iter(items.blank))
        yield from (
            Change(describe(f"{name}.{id}"), before[f"{name}.{id}.{summary}"], "")
            for id in was
            if id not in now
        )
        yield from (
            Change(describe(f"{name}.{id}"), "", after[f"{name}.{id}.{summary}"])
            for id in now
            if id not in was
        )
        if [id for id in was if id in now] != [id for id in now if id in was]:
            yield Change(f"{describe(name)}, order", in_words(was), in_words(now))


def setup_changes(old: Setup, new: Setup) -> Iterator[Change]:
    for field, what in SETUP.items():
        before, after = (_recorded(setup, field) for setup in (old, new))
        if before != after:
            yield Change(what, before, after)


def _recorded(setup: Setup, field: str) -> str:
    return (
        "not recorded"
        if field in WITH_THE_CODE and not setup.code_version
        else in_words(getattr(setup, field))
    )

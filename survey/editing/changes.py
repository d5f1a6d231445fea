"""What differs between two designs, or two setups."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from survey.design import Design
from survey.editing.fields import ITEMS, describe, features_in_words, in_words, rubric_names
from survey.editing.paths import flatten, ids_in, pattern_of
from survey.editing.questionnaires.words import questionnaire_changes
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
OF_AN_ENDPOINT = ("model", "provider", "small_model", "model_options")


class Change(NamedTuple):
    what: str
    before: str
    after: str


def design_changes(old: Design, new: Design) -> Iterator[Change]:
    before, after = flatten(old), flatten(new)
    yield from (Change(*change) for change in questionnaire_changes(old, new))
    names = rubric_names(old) | rubric_names(new)
    for values in (before, after):
        del values["questionnaires"]
        values["desk"] = "; ".join(features_in_words(values["desk"])) or "none"
        for path in (path for path in values if pattern_of(path) == "arms.*.prompts"):
            values[path] = "\n\n".join(f"{name}: {text}" for name, text in values[path])
    for path, value in after.items():
        if before.get(path, value) != value:
            shown = (before[path], value)
            if path.endswith(".rubric"):
                shown = (names.get(before[path], before[path]), names.get(value, value))
            yield Change(describe(path), *map(in_words, shown))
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


def endpoint_changes(old: Mapping[str, Setup], new: Mapping[str, Setup]) -> Iterator[Change]:
    """Of the arms that have a model of their own, by their names."""
    for arm, setup in new.items():
        if setup.endpoint and arm in old:
            for what, before, after in setup_changes(old[arm], setup):
                if what in (SETUP[field] for field in OF_AN_ENDPOINT):
                    yield Change(f"Arm {arm}, {what}", before, after)


def _recorded(setup: Setup, field: str) -> str:
    return (
        "not recorded"
        if field in WITH_THE_CODE and not setup.code_version
        else in_words(getattr(setup, field))
    )

"""One form's edits, laid over the design as it is now: a colleague may have saved since the form
was opened.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from django.utils.text import slugify

from survey.design import Design
from survey.editing.fields import in_words
from survey.editing.paths import LISTS, Values, build, flatten, ids_in, inside, item_of
from survey.editing.rules import RESERVED_IDS, Fault

NEW = "_new"  # stands for the id of an item that is being added; no real id starts so
AGAIN = "Save again if yours should stand."


@dataclass
class Edits:
    base: Design  # what the form was opened with
    values: Values = field(default_factory=dict)  # only those that differ from it
    # A list's name, and its new item's values.
    added: dict[str, Values] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    moved: dict[str, int] = field(default_factory=dict)  # an item, and its new position from 1


def conflicts(edits: Edits, current: Design) -> Iterator[Fault]:
    base, theirs = flatten(edits.base), flatten(current)
    for path, mine in edits.values.items():
        if path not in theirs:
            yield Fault(path, f"Someone has removed this since you opened the page. {AGAIN}")
        elif theirs[path] not in (base[path], mine):
            yield Fault(
                path,
                f"Since you opened the page, someone changed this to “{in_words(theirs[path])}”. "
                f"{AGAIN}",
            )
    for item in edits.removed:
        if inside(theirs, item) not in ({}, inside(base, item)):
            yield Fault(
                item,
                "Someone has changed this since you opened the page. Save again to remove it "
                "anyway.",
            )


def new_ids(edits: Edits, designs: list[Design]) -> dict[str, str]:
    """An id that any of the designs used is never given out again, since answers may carry it."""
    taken = {id for design in designs for name in LISTS for id in ids_in(design, name)}
    taken |= RESERVED_IDS
    return {name: _new_id(name, values, taken) for name, values in edits.added.items()}


def _new_id(name: str, values: Values, taken: set[str]) -> str:
    if LISTS[name] == "id":
        letter = "R" if name == "ratings" else "Q"
        numbers = (int(id[1:]) for id in taken if re.fullmatch(f"{letter}[0-9]+", id))
        return f"{letter}{max(numbers, default=0) + 1}"
    words = slugify(values.get("title") or values.get("name") or "").replace("-", "_")
    stem = words.lstrip("0123456789_")[:30] or name.removesuffix("s")
    return next(
        id for id in (stem if n == 1 else f"{stem}_{n}" for n in count(1)) if id not in taken
    )


def merge(edits: Edits, current: Design, ids: dict[str, str]) -> Design:
    values, base = flatten(current), flatten(edits.base)
    for path, value in edits.values.items():
        if path not in values:
            values |= inside(base, item_of(path))  # a colleague removed the item
        values[path] = value
    for name, item in edits.added.items():
        values |= {f"{name}.{ids[name]}.{leaf}": value for leaf, value in item.items()}
    design = build(
        {path: value for path, value in values.items() if item_of(path) not in edits.removed}
    )
    for question in design.questions:
        if f"aspects.{question.aspect}" in edits.removed:
            question.aspect = question.sub_dimension = ""
    for wave in design.waves:
        wave.tasks = [key for key in wave.tasks if f"tasks.{key}" not in edits.removed]
    for moved, position in sorted(edits.moved.items(), key=lambda move: move[1]):
        _move(design, *moved.split("."), position=position)
    return design


def _move(design: Design, name: str, id: str, *, position: int) -> None:
    items, ids = getattr(design, name), ids_in(design, name)
    if id in ids:
        items.insert(position - 1, items.pop(ids.index(id)))

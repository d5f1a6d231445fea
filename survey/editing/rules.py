"""What a design must satisfy.

Only new input is checked, so a stored study opens even if a rule gets stricter.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import apnumber

from survey.analysis.arms import MOST_ARMS
from survey.design import RATING, Design
from survey.editing import plan_rules, wave_rules
from survey.editing.arm_rules import problems_with_arms
from survey.editing.assignment_rules import problems_with_assignment
from survey.editing.fields import ITEMS, MAX_OPTIONS, Spec, choices_of, describe, spec_of
from survey.editing.paths import FEWEST_PROMPTS, LISTS, flatten, ids_in, pattern_of
from survey.editing.questionnaires import rules as questionnaire_rules

ID = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
ARM_ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")  # a condition's name can be one
LISTED_CHOICES = 30
RESERVED_IDS = {"unaided"}
FIXED_BACKGROUND = {"Q1": "academic level", "Q2": "English proficiency"}
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NOT_TEXT = "It holds a character that is not text."
FIXED_ONCE_OPEN = (
    *("layout", "tasks.*.rubric", "tasks.*.lock_first_draft", "questions.*.kind"),
    *wave_rules.FIXED_ONCE_OPEN,
)
NOT_COMPARABLE = "once the study is open: earlier answers could not be compared with later ones."
RATING_IS_PLANNED = (
    "The rules of rating were fixed when the study opened. You can depart from them on the Raters "
    "tab, when you start the rating."
)
PLAN_IS_FIXED = "The plan was fixed when the study opened."


class Fault(NamedTuple):
    path: str
    message: str

    def __str__(self) -> str:
        return f"{describe(self.path)}: {self.message}"


def faults(design: Design) -> list[Fault]:
    # Paths are made of ids, so nothing else can be checked until those are sound.
    of_the_parts = list(_of_ids(design)) or [
        *_of_values(design),
        *_of_lists(design),
        *_of_questions(design),
        *_in_questionnaires(questionnaire_rules.problems_with_questionnaires(design)),
        *(Fault(*problem) for problem in problems_with_arms(design)),
        *(Fault(*problem) for problem in wave_rules.problems_with_waves(design)),
        *(Fault(*problem) for problem in problems_with_assignment(design)),
    ]
    # The plan names the other parts, so it is checked last.
    return of_the_parts or [Fault(*problem) for problem in plan_rules.problems_with_plan(design)]


def faults_since(accepted: Design, design: Design) -> list[Fault]:
    """An upgrade can change a prompt's slots. The wording that an arm already had must not then
    block every other edit, least of all in an open study, whose arms cannot change.
    """
    old = {fault for fault in faults(accepted) if pattern_of(fault.path) == "arms.*.prompts"}
    return [fault for fault in faults(design) if fault not in old]


def _in_questionnaires(messages: Iterator[str]) -> Iterator[Fault]:
    return (Fault("questionnaires", message) for message in messages)


def _of_ids(design: Design) -> Iterator[Fault]:
    asked = Counter(
        id for name in ("background", "ratings", "questions") for id in ids_in(design, name)
    )
    for name in LISTS:
        counts = Counter(ids_in(design, name))
        for id, count in counts.items():
            if not (ARM_ID if name == "arms" else ID).fullmatch(id) or id in RESERVED_IDS:
                yield Fault(
                    name,
                    f"{id[:50]!r} cannot be an id. Use a letter, then up to 39 letters, digits "
                    "or _.",
                )
            elif count > 1 or (LISTS[name] == "id" and asked[id] > 1):
                yield Fault(name, f"The id {id} is used twice.")
    for task in design.tasks:
        further = task.prompts[FEWEST_PROMPTS:]
        if not (FEWEST_PROMPTS <= len(task.prompts) <= MOST_ARMS and all(further)):
            yield Fault("tasks", f"Each task needs three prompts, and can have up to {MOST_ARMS}.")


def _of_values(design: Design) -> Iterator[Fault]:
    for path, value in flatten(design).items():
        spec = spec_of(path)
        if pattern_of(path) in ("arms.*.steps_off", "questionnaires", *plan_rules.CHECKED_HERE):
            continue  # their own rules give better reasons
        if spec.kind == "wording":
            message = NOT_TEXT if any(UNSTORABLE.search(text) for _, text in value) else ""
        elif pattern_of(path) == "arms.*.endpoint":
            message = "" if ARM_ID.fullmatch(value or "own") else "This is no endpoint’s name."
        elif spec.kind in ("choice", "choices"):
            message = _of_choice(value, choices_of(path, design), spec)
        elif spec.kind in ("whole", "number"):
            message = (
                ""
                if spec.least <= value <= spec.most
                else f"Use a number from {spec.least} to {spec.most:,}."
            )
        elif spec.kind == "lines":
            message = _of_options(value, spec)
        else:
            message = "" if spec.kind == "tick" else _of_text(value, spec)
        if message:
            yield Fault(path, message)
    if not re.fullmatch(r"[\w-]*", design.completion_code, re.ASCII):
        yield Fault("completion_code", "Give only the code, such as C1A2B3C4, and not a link.")


def _of_choice(value: Any, choices: dict[str, str], spec: Spec) -> str:
    chosen = value if isinstance(value, list) else [value]
    if unknown := [choice for choice in chosen if choice not in choices]:
        known = list(filter(None, choices))
        more = ", and so on" if len(known) > LISTED_CHOICES else ""
        return (
            f"It names {unknown[0][:50]!r}, which is not one of: "
            f"{', '.join(known[:LISTED_CHOICES])}{more}."
        )
    if len(set(chosen)) < len(chosen):
        return "Choose each only once."
    return "Choose at least one." if spec.required and not chosen else ""


def _of_options(options: list[str], spec: Spec) -> str:
    if not 2 <= len(options) <= MAX_OPTIONS:
        return f"Give 2 to {MAX_OPTIONS} options, one on each line."
    if len(set(options)) < len(options):
        return "Two options are the same."
    return next(filter(None, (_of_text(option, spec) for option in options)), "")


def _of_text(text: str, spec: Spec) -> str:
    if UNSTORABLE.search(text):
        return NOT_TEXT
    if len(text) > spec.most:
        return f"This has {len(text):,} characters. The most you can use is {spec.most:,}."
    if spec.kind != "text" and re.search(r"[\r\n]", text):
        return "Keep this on one line."
    return "This cannot be empty." if spec.required and not text else ""


def _of_lists(design: Design) -> Iterator[Fault]:
    for name, items in ITEMS.items():
        if not items.least <= len(getattr(design, name)) <= items.most:
            needs = f"needs at least {apnumber(items.least)}, and " if items.least else ""
            yield Fault(name, f"A study {needs}can have up to {items.most}.")
    for id, meaning in FIXED_BACKGROUND.items():
        if id not in ids_in(design, "background"):
            yield Fault(f"background.{id}", f"It must stay, since the results show the {meaning}.")
    names = [aspect.name.casefold() for aspect in design.aspects]
    for position, aspect in enumerate(design.aspects):
        if names[position] in names[:position]:
            yield Fault(f"aspects.{aspect.key}.name", "Another aspect has this name.")


def _of_questions(design: Design) -> Iterator[Fault]:
    for question in design.questions:
        if question.kind != "scored" and question.aspect:
            yield Fault(
                f"questions.{question.id}.aspect",
                "Only a scored question can count toward an aspect.",
            )
        if question.sub_dimension and not question.aspect:
            yield Fault(
                f"questions.{question.id}.sub_dimension", "A sub-dimension needs an aspect."
            )


def unready(design: Design) -> Iterator[Fault]:
    """What may be left undone while editing, but not when participants come."""
    yield from (Fault(*problem) for problem in wave_rules.unready_waves(design))
    for task in design.tasks if design.layout == "within" else []:
        if len(task.prompts) < len(design.arms):
            yield Fault(
                f"tasks.{task.key}",
                f"It has {len(task.prompts)} prompts. Within subjects it needs one for each of the "
                f"{len(design.arms)} arms, so that nobody writes on a prompt twice.",
            )
    yield from _in_questionnaires(questionnaire_rules.unready_questionnaires(design))
    for key, questions in design.questionnaire.aspects.items():
        if not questions:
            yield Fault(
                f"aspects.{key}", "No question counts toward it. Give it one, or remove it."
            )
    if design.plan.exclusions.attention_check and all(
        question.kind != "attention" for question in design.questions
    ):
        yield Fault(
            "plan.exclusions.attention_check",
            "No question is an attention check. Add one, or turn this off.",
        )


def _of_changed_rating(opened: Design, design: Design) -> Iterator[Fault]:
    for name, value in design.raters:
        if value != getattr(opened.raters, name):
            yield Fault(f"raters.{name}", RATING_IS_PLANNED)


def incomparable(opened: Design, design: Design) -> Iterator[Fault]:
    """Changes that an open study cannot take, even as a new version."""
    before = flatten(opened)
    yield from _of_changed_rating(opened, design)
    for path, value in flatten(design).items():
        if pattern_of(path) in FIXED_ONCE_OPEN and before.get(path, value) != value:
            yield Fault(path, f"This cannot change {NOT_COMPARABLE}")
    for name in ("unit", "strata"):
        if getattr(opened.assignment, name) != getattr(design.assignment, name):
            yield Fault(f"assignment.{name}", f"This cannot change {NOT_COMPARABLE}")
    for change in questionnaire_rules.incomparable_questionnaires(opened, design):
        yield Fault("questionnaires", f"{change} {NOT_COMPARABLE}")
    if opened.arms != design.arms:
        yield Fault("arms", f"They cannot change {NOT_COMPARABLE}")
    yield from (
        Fault(name, f"They cannot be added, removed or moved {NOT_COMPARABLE}")
        for name in ("tasks", "waves")
        if ids_in(opened, name) != ids_in(design, name)
    )
    if (opened.unaided and opened.unaided.rubric) != (design.unaided and design.unaided.rubric):
        yield Fault(
            "unaided.prompt",
            f"It cannot be added, removed or given another rubric {NOT_COMPARABLE}",
        )
    for name in ("background", "ratings", "questions"):
        for id in sorted(set(ids_in(opened, name)) - set(ids_in(design, name))):
            yield Fault(f"{name}.{id}", f"It cannot be removed {NOT_COMPARABLE}")


def against_the_plan(current: Design, design: Design) -> Iterator[Fault]:
    """Edits to the plan itself, and those that would change its outcome or its exclusions another
    way.
    """
    for path, message in plan_rules.redefined(current, design):
        yield Fault(path, f"{message} {PLAN_IS_FIXED}")
    before = flatten(current)
    rated = current.plan.primary_outcome if current.plan.outcome == RATING else []
    outcome = {f"ratings.{id}.statement" for id in rated}
    for path, value in flatten(design).items():
        if before.get(path) == value:
            continue
        if path.startswith("plan."):
            yield Fault(path, f"This cannot change. {PLAN_IS_FIXED}")
        elif path in outcome:
            yield Fault(
                path,
                f"This cannot change, since it is part of the primary outcome. {PLAN_IS_FIXED}",
            )
        elif pattern_of(path) == "questions.*.kind" and value == "attention" and path not in before:
            yield Fault(
                path, f"A new attention check would change who is excluded. {PLAN_IS_FIXED}"
            )

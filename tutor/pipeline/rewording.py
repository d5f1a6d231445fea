"""A study's own wording of the tutor's prompts: which may change, and what each must keep."""

from collections.abc import Collection, Mapping
from string import Template

from tutor.llm.prompts import Prompts
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.prompts import STAGE_SYSTEM, shipped
from tutor.pipeline.step_kinds import StepKind

MAX_CHARS = 5_000
FOR_DANGER = ("stage", "stage_wants", "support", "contacts")
_DANGER = "It is part of the check for danger, which is the same in every arm."
_ONLY_EVALUATE = "Only `evaluate` uses it. The tutor’s own is in numbered/."
# By a prompt's name, or its folder's. The check for danger shares its call with the choice of a
# stage, so any word in that call could undo it.
LOCKED = {
    **dict.fromkeys(FOR_DANGER, _DANGER),
    **dict.fromkeys(("examiner", "monitor", "control", "synthesize"), _ONLY_EVALUATE),
    **dict.fromkeys(("class", "criteria"), "Only a teacher’s assignment or rubric uses it."),
    "profile": "A participant’s profile is made once, for all arms.",
    "rubrics": "A rubric belongs to the task, and is the same in every arm.",
    "shapes": "It is a grammar for small models, and no model reads it.",
}
# The program reads these line by line, as "key: words".
TABLES = ("meanings", "discussion/verdicts", "small/openings")
GAP = "…"  # where a line of such a table takes the learner's words


def why_locked(name: str) -> str:
    return LOCKED.get(name.partition("/")[0], "")


def prompts_of(steps: Collection[StepKind]) -> list[str]:
    """Those that can be reworded, and that a turn with these steps can use.

    One that no step claims, such as `system`, belongs to every condition.
    """
    every_step = [step for condition in CONDITIONS.values() for step in condition.steps]
    return [
        name
        for name in sorted(shipped().texts)
        if not why_locked(name)
        and (
            any(step.uses(name) for step in steps)
            or not any(step.uses(name) for step in every_step)
        )
    ]


def slots_in(text: str) -> list[str]:
    return [f"${slot}" for slot in Template(text).get_identifiers()]


def problem_with(name: str, text: str) -> str:
    """Empty if the text can take the place of this prompt."""
    if reason := why_locked(name):
        return f"It cannot be edited. {reason}"
    if (standard := shipped().texts.get(name)) is None:
        return "The tutor has no prompt with this name."
    if not text.strip():
        return "It cannot be empty."
    if len(text) > MAX_CHARS:
        return f"It has {len(text):,} characters. The most you can use is {MAX_CHARS:,}."
    return _of_slots(text, standard) or (_of_table(text, standard) if name in TABLES else "")


def _of_slots(text: str, standard: str) -> str:
    if not Template(text).is_valid():
        return "It has a $ that starts no slot. For a dollar sign, write $$."
    given, wanted = slots_in(text), slots_in(standard)
    problems = []
    if unknown := [slot for slot in given if slot not in wanted]:
        offered = f"Its slots are {', '.join(wanted)}." if wanted else "It has no slots."
        problems.append(f"The tutor has nothing to put in {', '.join(unknown)}. {offered}")
    if missing := [slot for slot in wanted if slot not in given]:
        problems.append(f"It must keep {', '.join(missing)}, which the tutor fills in.")
    return " ".join(problems)


def _of_table(text: str, standard: str) -> str:
    given, wanted = _rows(text), _rows(standard)
    if sorted(key for key, _ in given) != sorted(key for key, _ in wanted) or not all(
        words.strip() for _, words in given
    ):
        keys = ", ".join(f"“{key}:”" for key, _ in wanted)
        return f"It needs just one line that starts with each of {keys}, and no other line."
    gaps = {key: words.count(GAP) for key, words in wanted}
    if changed := [key for key, words in given if words.count(GAP) != gaps[key]]:
        return f"In the line “{changed[0]}”, keep {GAP} as it was. It stands for a learner’s words."
    return ""


def _rows(table: str) -> list[tuple[str, str]]:
    return [line.partition(": ")[::2] for line in table.splitlines()]


def reworded(own: Mapping[str, str]) -> Prompts:
    """The shipped prompts, with these in their place.

    Every call starts with `system`, so the one that looks for danger gets a copy of the original.
    """
    texts = dict(shipped().texts)
    if "system" in own:
        texts[STAGE_SYSTEM] = texts["system"]
    return Prompts(texts | {name: text for name, text in own.items() if not why_locked(name)})

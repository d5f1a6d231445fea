"""How arms differ, as a table for the design page and in words for the study's documents."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from survey.design import Arm, Design
from survey.editing.arm_rules import steps_run_by
from survey.editing.fields import features_in_words, models_for
from tutor.for_studies import FOR_STUDIES, rewording, shipped
from tutor.pipeline.conditions import CONDITIONS, STEPS

NOT_USED = "–"


class Row(NamedTuple):
    what: str
    cells: tuple[str, ...]  # one for each arm


class Stretch(NamedTuple):
    kind: str  # equal, delete or insert
    text: str


def differences(design: Design, arms: Sequence[Arm]) -> list[Row]:
    """Only what is not the same in all of these arms."""
    models = models_for(design)
    rows = [
        Row("Condition", tuple(map(_condition_of, arms))),
        *_step_rows(arms),
        Row("Model", tuple(models[arm.endpoint] if arm.has_tutor else NOT_USED for arm in arms)),
        *_wording_rows(arms),
        *(
            Row(f"Desk: {words}", tuple(_yes_no(feature in design.desk_of(arm)) for arm in arms))
            for feature, words in FOR_STUDIES.items()
        ),
    ]
    return [row for row in rows if len(set(row.cells)) > 1]


def _condition_of(arm: Arm) -> str:
    return CONDITIONS[arm.condition].title if arm.has_tutor else "No tutor"


def _yes_no(holds: bool) -> str:
    return "yes" if holds else "no"


def _step_rows(arms: Sequence[Arm]) -> Iterator[Row]:
    """Steps that run in the same arms share a row."""
    running = [{step.name for step in steps_run_by(arm)} for arm in arms]
    alike: dict[tuple[str, ...], list[str]] = {}
    for name in STEPS:
        alike.setdefault(tuple(_yes_no(name in steps) for steps in running), []).append(name)
    for cells, names in alike.items():
        yield Row(f"Runs {', '.join(names)}", cells)


def _wording_rows(arms: Sequence[Arm]) -> Iterator[Row]:
    """Arms with the same wording of their own have the same number."""
    used = [own_wording(arm) for arm in arms]
    for name in sorted({name for wording in used for name in wording}):
        texts = list(dict.fromkeys(wording[name] for wording in used if name in wording))
        cells = []
        for arm, wording in zip(arms, used, strict=True):
            if name in wording:
                cells.append(f"own wording {texts.index(wording[name]) + 1}")
            else:
                cells.append("standard" if name in prompts_of(arm) else NOT_USED)
        yield Row(f"Prompt {name}", tuple(cells))


def prompts_of(arm: Arm) -> list[str]:
    """Those that it uses and can reword."""
    return rewording.prompts_of(steps_run_by(arm)) if arm.has_tutor else []


def own_wording(arm: Arm) -> dict[str, str]:
    """Without that of prompts which the arm never uses."""
    used = prompts_of(arm) if arm.prompts else []
    return {name: arm.prompts[name] for name in used if name in arm.prompts}


def wording_in(arm: Arm, prompt: str) -> str:
    return arm.prompts.get(prompt, shipped().texts.get(prompt, ""))


def wording_differences(first: Arm, second: Arm) -> dict[str, list[Stretch]]:
    """For each prompt that both use in other words."""
    shared = sorted(set(prompts_of(first)) & set(prompts_of(second)))
    texts = {name: (wording_in(first, name), wording_in(second, name)) for name in shared}
    return {name: word_diff(one, other) for name, (one, other) in texts.items() if one != other}


def word_diff(before: str, after: str) -> list[Stretch]:
    old, new = (re.findall(r"\S+\s*|\s+", text) for text in (before, after))
    stretches = []
    for step in Indel.opcodes(old, new):
        if step.tag != "insert":
            stretches.append(Stretch(step.tag, "".join(old[step.src_start : step.src_end])))
        else:
            stretches.append(Stretch(step.tag, "".join(new[step.dest_start : step.dest_end])))
    return stretches


def arm_in_words(arm: Arm) -> str:
    """All but its model, which a version's setups know. It completes "The arm had …"."""
    if not arm.has_tutor:
        return "no tutor, and a plain page to write on"
    condition = CONDITIONS[arm.condition]
    parts = [f"the {condition.title} tutor, which {condition.about}"]
    if off := [step for step in condition.steps if step.name in arm.steps_off]:
        parts.append("without " + " or ".join(f"{step.name} ({step.title})" for step in off))
    if reworded := own_wording(arm):
        parts.append(f"with its own wording of {', '.join(reworded)}")
    if features := features_in_words(arm.desk):
        parts.append("with a desk that adds " + ", ".join(f"“{each}”" for each in features))
    return "; ".join(parts)

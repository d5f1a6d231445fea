"""What a design's arms must satisfy. Each rule gives a path and a message."""

from collections.abc import Iterator

from survey.analysis.arms import problem_with_name
from survey.design import Arm, Design
from tutor.for_studies import StepKind, rewording
from tutor.pipeline.conditions import CONDITIONS, STEPS

ONLY_WITH_A_TUTOR = {
    "steps_off": "An arm with no tutor runs no steps. Clear these ticks.",
    "endpoint": "An arm with no tutor calls no model. Choose the site’s own.",
    "desk": "An arm with no tutor has a plain page for its text, and no desk. Clear these ticks.",
}


def steps_run_by(arm: Arm) -> list[StepKind]:
    return CONDITIONS[arm.condition].steps_without(arm.steps_off) if arm.has_tutor else []


def problems_with_arms(design: Design) -> Iterator[tuple[str, str]]:
    if not design.tutors:
        yield "arms", "At least one needs a tutor."
    for position, arm in enumerate(design.arms):
        earlier = [other.name for other in design.arms[:position]]
        if arm.name and (problem := problem_with_name(arm.name, earlier)):
            yield f"arms.{arm.key}.name", problem
        for field, problem in _of_settings(arm):
            yield f"arms.{arm.key}.{field}", problem


def _of_settings(arm: Arm) -> Iterator[tuple[str, str]]:
    if not arm.has_tutor:
        yield from (rule for rule in ONLY_WITH_A_TUTOR.items() if getattr(arm, rule[0]))
    elif arm.condition in CONDITIONS:
        yield from (("steps_off", problem) for problem in _of_steps(arm))
    for name, text in arm.prompts.items():
        if problem := rewording.problem_with(name, text):
            yield "prompts", f"{name[:50]!r}: {problem}"


def _of_steps(arm: Arm) -> Iterator[str]:
    condition = CONDITIONS[arm.condition]
    own = {step.name: step for step in condition.steps}
    for name in arm.steps_off:
        if name not in own:
            lacks = "does not run" if name in STEPS else "has no step called"
            yield f"{condition.title} {lacks} {name[:50]}, so it cannot be switched off."
        elif own[name].always_on:
            yield f"{name} cannot be switched off. {own[name].always_on}"
        elif own[name].part_of:
            yield f"{name} goes off only with {own[name].part_of}."
    running = {step.name: step for step in steps_run_by(arm)}
    for name, step in running.items():
        if lacking := [other for other in step.needs if other not in running]:
            needed = " and ".join(lacking)
            yield f"{name} works on what {needed} finds. Switch {name} off too, or keep {needed}."
        elif step.needs_one_of and not running.keys() & set(step.needs_one_of):
            either = " or ".join(step.needs_one_of)
            yield f"{name} has no use without {either}. Switch {name} off too, or keep one of them."

"""What a design's plan must satisfy. Each rule gives a path and a message."""

from collections.abc import Iterator

from survey.design import MINUS, RATING, Design
from survey.editing.outcomes import measure_of, offered
from survey.editing.plan import all_contrasts, contrasts_of, wave_titles, waves_measured

Problem = tuple[str, str]
# The generic check of a choice would only list keys, so these have rules of their own.
CHECKED_HERE = (
    "plan.outcome",
    "plan.wave",
    "plan.baseline",
    "plan.contrast",
    "plan.other_contrasts",
)
LACKING = "The plan names {} “{}”, which the design would not have. Choose another under Plan."


def problems_with_plan(design: Design) -> list[Problem]:
    """Only what the plan names is checked, so that its defaults never block another page's edit."""
    return list(_of_names(design)) or [*_of_outcome(design), *_of_waves(design)]


def _of_names(design: Design) -> Iterator[Problem]:
    plan = design.plan
    if plan.outcome not in offered(design):
        yield "plan.outcome", LACKING.format("the outcome", plan.outcome[:100])
    for path, wave in (("plan.wave", plan.wave), ("plan.baseline", plan.baseline)):
        if wave and wave not in wave_titles(design):
            yield path, LACKING.format("the wave", wave[:50])
    known, keys = all_contrasts(design), {arm.key for arm in design.arms}
    named = [("plan.contrast", plan.contrast)] if plan.contrast else []
    for path, contrast in named + [("plan.other_contrasts", each) for each in plan.other_contrasts]:
        if lacking := [key for key in contrast.split(MINUS) if key not in keys]:
            yield path, LACKING.format("the arm", lacking[0][:50])
        elif contrast not in known:
            yield path, "A contrast is one arm minus another."


def _of_outcome(design: Design) -> Iterator[Problem]:
    plan = design.plan
    if plan.outcome == RATING and not plan.primary_outcome:
        yield "plan.primary_outcome", "Choose at least one, or another primary outcome."
    if design.layout == "within" and not measure_of(design, plan.outcome).of_a_trial:
        yield (
            "plan.outcome",
            "Within subjects everybody meets every arm, so this outcome belongs to none of them. "
            "Choose one that is measured with each arm.",
        )


def _of_waves(design: Design) -> Iterator[Problem]:
    plan, titles, measured = design.plan, wave_titles(design), waves_measured(design)
    for path, wave in (("plan.wave", plan.wave), ("plan.baseline", plan.baseline)):
        if wave and wave not in measured:
            yield path, f"“{titles[wave]}” does not measure the primary outcome."
    if not plan.baseline:
        return
    waves = list(titles)
    later = [wave for wave in waves[waves.index(plan.baseline) + 1 :] if wave in measured]
    if not later or (plan.wave in measured and plan.wave not in later):
        yield "plan.baseline", "The pre-test must come before the primary wave."


def unanswerable(design: Design) -> Iterator[Problem]:
    """What would leave a planned contrast with no number, whoever takes part."""
    if not waves_measured(design):
        yield "plan.outcome", "Nothing in the design measures it. Choose another under Plan."
    compared = {arm for each in contrasts_of(design) for arm in (each.first, each.second)}
    for arm in design.controls:
        if arm.name in compared and measure_of(design, design.plan.outcome).needs_tutor:
            yield (
                "plan.outcome",
                f"A contrast has “{arm.name}”, which has no tutor and so no value of it. "
                "Under Plan, choose an outcome that every arm has, or other contrasts.",
            )


def redefined(opened: Design, design: Design) -> Iterator[Problem]:
    """Edits that would change what the primary outcome means. Ratings have a rule of their own."""
    outcome = opened.plan.outcome
    if outcome != RATING and measure_of(opened, outcome) != measure_of(design, outcome):
        yield "plan.outcome", "This edit would change its questions, or when it is measured."


def advice(design: Design) -> Iterator[str]:
    """None of it stops a study from opening."""
    measured = [wave for wave in design.waves if wave.key in waves_measured(design)]
    if design.plan.baseline:
        if (pretest := design.wave_of(design.plan.baseline)).tutor:
            yield f"The pre-test “{pretest.title}” has a tutor, so the arms may differ in it."
    elif len(measured) > 1 and measured[0] == design.waves[0] and not measured[0].tutor:
        yield f"The plan names no pre-test. If “{measured[0].title}” is one, choose it under Plan."

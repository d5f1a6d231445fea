"""A design's plan as the statistics take it, and what the editor offers for it."""

from survey.analysis.arms import PAPER_CONTRAST, pairs_of
from survey.analysis.outcomes.plan import AnalysisPlan, Contrast
from survey.design import BY_CLASS, MINUS, RATING, Assignment, Design
from survey.editing.outcomes import measure_of, offered


def analysis_plan(design: Design) -> AnalysisPlan:
    """Of a design that has passed the rules."""
    plan, waves = design.plan, wave_titles(design)
    return AnalysisPlan(
        arms=design.reported_arms,
        contrasts=contrasts_of(design),
        outcome=plan.outcome,
        layout=design.layout,
        unit="class" if design.assignment.unit == "class" else "participant",
        in_classes=design.assignment.in_classes,
        stratified=bool(set(design.assignment.strata) - {BY_CLASS}),  # classes have their own term
        waves=list(waves) or [""],
        measured_in=waves_measured(design),
        baseline=plan.baseline or None,
        wave=plan.wave or None,
        exclusions=applies_exclusions(design),
        labels=offered(design),
        wave_titles=waves,
    )


def applies_exclusions(design: Design) -> bool:
    """Only the paper's study does, as it always has. Any other keeps everyone who was assigned."""
    has_new_parts = design.waves or design.assignment != Assignment()
    return design.has_paper_arms and design.plan.outcome == RATING and not has_new_parts


def is_the_papers(design: Design) -> bool:
    """The paper's study, with its one contrast."""
    return applies_exclusions(design) and contrasts_of(design) == [Contrast(*PAPER_CONTRAST)]


def wave_titles(design: Design) -> dict[str, str]:
    return {wave.key: wave.title for wave in design.waves}


def waves_measured(design: Design) -> list[str]:
    """Those in which the primary outcome has values that belong to an arm."""
    measure = measure_of(design, design.plan.outcome)
    return list(measure.waves) if measure.of_a_trial or design.layout == "between" else []


def contrasts_of(design: Design) -> list[Contrast]:
    """The primary one first. Each pair of arms comes once."""
    known, plan = all_contrasts(design), design.plan
    contrasts = [known.get(plan.contrast) or Contrast(*design.reported_arms[:2])]
    for other in filter(None, map(known.get, plan.other_contrasts)):
        if other not in contrasts and Contrast(other.second, other.first) not in contrasts:
            contrasts.append(other)
    return contrasts


def all_contrasts(design: Design) -> dict[str, Contrast]:
    """By the text that the plan stores. Each pair comes in both directions, the usual one first."""
    keys = {arm.name: arm.key for arm in design.arms}
    pairs = pairs_of(design.reported_arms)
    return {
        keys[first] + MINUS + keys[second]: Contrast(first, second)
        for first, second in [*pairs, *(pair[::-1] for pair in pairs)]
    }


def plan_in_words(design: Design) -> str:
    plan = analysis_plan(design)
    outcome = plan.label(plan.outcome)
    if plan.outcome == RATING:
        outcome = f"The mean of {', '.join(design.plan.primary_outcome)}"
    when = f" at “{plan.title_of(plan.primary_wave)}”" if plan.primary_wave else ""
    return f"{outcome}{when}, for {plan.name_of(plan.contrasts[0])}"


def choices_for_the_plan(field: str, design: Design) -> dict[str, str]:
    contrasts = {
        key: each.first + MINUS + each.second for key, each in all_contrasts(design).items()
    }
    usual = list(contrasts)[: len(contrasts) // 2]
    first_in_order = next(iter(contrasts.values()), "")
    return {
        "outcome": offered(design),
        "primary_outcome": {each.id: f"{each.id}: {each.statement}" for each in design.ratings},
        "wave": {"": "The last wave that measures it"} | wave_titles(design),
        "baseline": {"": "None"} | wave_titles(design),
        "contrast": {"": f"By the order of the arms: {first_in_order}"} | contrasts,
        "other_contrasts": {
            key: words
            for key, words in contrasts.items()
            if key in usual or key in design.plan.other_contrasts
        },
    }[field]

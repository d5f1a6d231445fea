"""How many participants a design needs, if they are like its simulated ones."""

import math
from typing import Any

from survey.analysis.outcomes.power import ALPHA, Assumptions, sample_size
from survey.demo.cohort import CLASS_SIZE
from survey.demo.population import Population

POWER = 0.8


def spread_of(population: Population) -> tuple[float, float]:
    """The standard deviation of a participant's mean over tasks, and the correlation of two."""
    truth = population.truth
    lasting = truth.correlation * truth.sd**2
    passing = truth.sd**2 - lasting + population.scale.step**2 / 12  # with that of rounding
    variance = lasting + passing / len(truth.tasks)
    return math.sqrt(variance), lasting / variance


def assumptions_of(population: Population, sd: float | None = None) -> Assumptions:
    """Raises ValueError, with a message for the researcher."""
    plan, truth = population.plan, population.truth
    own_sd, correlation = spread_of(population)
    waves = plan.follow_ups.index(plan.primary_wave) + 1
    return Assumptions(
        effect=float(f"{abs(population.effect) / (sd or own_sd):.3g}"),
        arms=len(plan.arms),
        contrasts=len(plan.contrasts),
        layout=plan.layout,
        unit=plan.unit,
        pretest=plan.baseline is not None,
        correlation=correlation,
        waves=waves,
        class_size=CLASS_SIZE if plan.in_classes else None,
        icc=truth.icc,
        drop_out=truth.drop_out * waves / len(plan.follow_ups),
    )


def size_for(population: Population, sd: float | None) -> tuple[dict[str, Any], str]:
    """The fields of `participants_needed`, with `classes`, and the advice in words."""
    if sd is not None and not 0 < sd <= population.width:
        raise ValueError(f"The sd setting must be above 0, and at most {population.width:g}.")
    if not 0 < abs(population.effect) <= population.width:
        raise ValueError(f"The effect setting must be above 0, and at most {population.width:g}.")
    assumptions = assumptions_of(population, sd)
    size, spread = sample_size(assumptions, POWER), sd or spread_of(population)[0]
    fields = {name: size[name] for name in ("participants", "finishers", "classes")} | {
        "effect": population.effect,
        "layout": assumptions.layout,
        "power": POWER,
        "alpha": ALPHA,
        "drop_out": assumptions.drop_out,
        "sd": spread,
        "sd_simulated": sd is None,
    }
    advice = (
        f"{size['advice']} That is {abs(population.effect):g} in "
        f"“{population.plan.label(population.outcome)}”, with a standard deviation of "
        f"{spread:.2f} between participants. Whatever you did not give comes from simulated "
        "people, so use your pilot’s figures on the page “Plan a study” once you have them."
    )
    return fields, advice

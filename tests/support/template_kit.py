"""What the analysis gets of a simulated study, made with no database."""

import pandas as pd

from survey.analysis.outcomes.table import COLUMNS
from survey.demo.scales import at_share
from survey.demo.simulating import demonstration
from survey.design import Assignment


def by_whole_class(template="course"):
    design = demonstration(template)
    design.assignment = Assignment(in_classes=True, unit="class")
    return design


def drawn_table(population, cohort, seed):
    """Its primary outcome. A test holds it to what `simulate` stores."""
    fates, rows = population.fates_of(cohort, seed), []
    for member in cohort:
        fate = fates[member.pseudonym]
        prompts = {(each.wave, each.task, each.position): each.prompt for each in member.trials}
        for place, arm, _ in population.places_of(member):
            share = None if fate.withdraws else fate.shares.get(place)
            value = None if share is None else at_share(population.scale, share)
            task = f"{place.task}/{prompts[place]}" if place.task else ""
            who = (member.pseudonym, arm, member.cluster, member.stratum)
            rows.append((*who, place.wave, task, population.outcome, value))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"value": float})

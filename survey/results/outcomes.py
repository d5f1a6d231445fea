"""The planned analysis: `analysis` in a study's results.

It has all that `analyze_outcomes` gives, and:

plan             the AnalysisPlan's fields
description      the analysis in words
arms             also `withdrawn`. Their drop-out is of everybody, before any exclusions
with_exclusions  the primary difference without the excluded, if the plan keeps some
stages           [{name, count, lost: {reason: count}}], before assignment
other_versions   the pilots who are left out, since their version had other arms or waves
"""

from dataclasses import asdict, replace

import pandas as pd

from survey.analysis.estimates import Result
from survey.analysis.outcomes.description import describe
from survey.analysis.outcomes.figures import Stage
from survey.analysis.outcomes.plan import AnalysisPlan
from survey.analysis.outcomes.results import analyze_outcomes
from survey.editing.plan import analysis_plan
from survey.in_class.counts import invitations_of
from survey.models import Study
from survey.results.outcome_table import outcome_labels, outcome_table
from survey.results.tidy import Tables


def plan_of(study: Study) -> AnalysisPlan:
    return replace(analysis_plan(study.planned_design()), labels=outcome_labels(study))


def analysis_of(study: Study, sample: Tables, exclusions: bool, tests: bool) -> Result:
    """`exclusions` can only switch them off: a plan that keeps everyone always does."""
    plan = plan_of(study)
    plan = replace(plan, exclusions=plan.exclusions and exclusions)
    table = outcome_table(study, sample, plan)
    analysis = analyze_outcomes(table, plan, tests=tests)
    primary_rows = table[table.outcome == plan.outcome]
    other = analyze_outcomes(
        primary_rows, replace(plan, exclusions=not plan.exclusions), tests=tests
    )
    everybody = other if plan.exclusions else analysis
    for name, arm in analysis["arms"].items():
        arm |= {key: everybody["arms"][name][key] for key in ("dropped_out", "drop_out")}
        arm["withdrawn"] = table.participant[table.withdrawn & (table.arm == name)].nunique()
    is_checked = (table.excluded & table.value.notna()).any() and not plan.exclusions
    assigned = int((sample.participants.arm != "").sum())
    stages = [*_invited(study, sample.participants), *_stages(sample.participants, analysis)]
    return analysis | {
        "outcomes": _measured(analysis["outcomes"], plan),
        "plan": plan.as_json(),
        "description": describe(plan),
        "with_exclusions": other["primary"] if is_checked else None,
        "stages": [asdict(stage) for stage in stages],
        "other_versions": assigned - analysis["participants"],
    }


def as_primary(analysis: Result, arms: list[str]) -> Result:
    """In the shape of `ratings.primary_contrast`, which programs read in results.json."""
    plan = analysis["plan"]
    outcome = analysis["outcomes"][plan["outcome"]]
    at_the_wave = (mean for mean in outcome["means"] if mean["wave"] == outcome["wave"])
    means = {mean["arm"]: mean for mean in at_the_wave if mean["arm"] in arms}
    return analysis["primary"] | {"paired": plan["layout"] == "within", "means": means}


def _measured(outcomes: dict[str, Result], plan: AnalysisPlan) -> dict[str, Result]:
    """The primary one first, and the others in the design's order."""
    order = dict.fromkeys([plan.outcome, *plan.labels, *outcomes])
    return {key: outcomes[key] for key in order if key in outcomes}


def _invited(study: Study, participants: pd.DataFrame) -> list[Stage]:
    counts = invitations_of(study)
    if not counts.invited:
        return []
    by_link = int((participants.cluster == "").sum())
    lost = {
        "Declined": counts.declined,
        "Too young": counts.too_young,
        "No answer": counts.unanswered,
    }
    name = "Invited, or came by the link" if by_link else "Invited"
    return [Stage(name, counts.invited + by_link, lost)]


def _stages(participants: pd.DataFrame, analysis: Result) -> list[Stage]:
    waiting = int((participants.arm == "").sum())
    lost = {
        "Not assigned": waiting,
        "In an earlier design": len(participants) - waiting - analysis["participants"],
    }
    return [Stage("Joined", len(participants), lost)]

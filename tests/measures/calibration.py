"""Error rates of the models of outcomes: python -m tests.measures.calibration [STUDIES] [NAME...]

Each template is simulated with no effect, and again with one, as `simulate` would draw it. A
study's seed comes from the design's name and the study's number alone.
"""

# ruff: noqa: E402
import os
import sys
import time
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import django
import numpy as np
import pandas as pd

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.project.settings")
django.setup()  # the designs' outcomes come from the apps, but no database is opened

from survey.analysis.outcomes.power import Assumptions, power_of
from survey.analysis.outcomes.results import analyze_outcomes
from survey.analysis.outcomes.table import COLUMNS
from survey.analysis.reliability import STATISTICS, reliability
from survey.analysis.simulation import Person
from survey.demo.cohort import cohort_of, usual_classes
from survey.demo.population import Population
from survey.demo.sample_size import assumptions_of
from survey.demo.simulating import demonstration
from survey.design import Design
from tests.support import outcomes_kit as kit
from tests.support.template_kit import by_whole_class, drawn_table

EFFECT = 0.3  # in points
COHORTS = 50  # assigning people takes longer than analysing them, so studies share assignments


@dataclass(eq=False)
class FromTemplate:
    design: Design
    participants: int

    @cached_property
    def populations(self):
        return {effect: Population(self.design, effect) for effect in (0, EFFECT)}

    @cached_property
    def cohorts(self):
        classes = usual_classes(self.design, self.participants)
        return [cohort_of(self.design, self.participants, classes, n) for n in range(COHORTS)]

    @property
    def plan(self):
        return self.populations[0].plan

    def table(self, seed, effect):
        population = self.populations[effect]
        table_of = drawn_table if population.is_drawn else rated_table
        return table_of(population, self.cohorts[seed % COHORTS], seed)


TEMPLATES = {
    "paper": FromTemplate(demonstration("paper"), 60),
    "ablation": FromTemplate(demonstration("ablation"), 60),
    "ablation-between": FromTemplate(demonstration("ablation", "between"), 120),
    "course": FromTemplate(demonstration("course"), 120),
    "course-8-classes": FromTemplate(by_whole_class(), 160),
    "course-12-classes": FromTemplate(by_whole_class(), 240),
}
BY_CLASS = kit.COURSE_BY_CLASS
# These are no templates, and are run only with an effect. An interval misses it as often as a test
# rejects a true null.
OTHERS = {
    "pre-post": kit.PRE_POST,
    "10-classes-icc-0": BY_CLASS.among(icc=0),
    "10-classes-icc-0.3": BY_CLASS.among(icc=0.3, drop_out=0.3),
    "9-classes-3-arms": replace(BY_CLASS.planned(**kit.THREE_ARMS), participants=180, classes=9),
    "6-classes": replace(BY_CLASS, participants=120, classes=6),
}


def seeds(name, studies):
    return range(zlib.crc32(name.encode()), zlib.crc32(name.encode()) + studies)


def rated_table(population, members, seed):
    """The paper's template has people whose habits give the ratings. Who leaves is excluded."""
    rng, rows = Random(seed), []
    for member in members:
        person = Person(rng, population.effect)
        if person.drops_out_at(1) is not None:
            continue
        for trial in (trial for trial in member.trials if trial.condition):
            where = (member.pseudonym, trial.condition, "", "", "", trial.task, population.outcome)
            rows += [
                (*where, person.rating(trial.condition, trial.position - 1, trial.task))
                for _ in population.design.plan.primary_outcome
            ]
    return pd.DataFrame(rows, columns=COLUMNS)


def planned_contrasts(scenario, seed, effect):
    results = analyze_outcomes(scenario.table(seed, effect), scenario.plan)
    return results["outcomes"][scenario.plan.outcome]["differences"][: len(scenario.plan.contrasts)]


def with_no_effect(name, scenario, studies):
    runs = [planned_contrasts(scenario, seed, 0) for seed in seeds(f"{name} null", studies)]
    rejects = np.mean([run[0]["test"]["p"] < 0.05 for run in runs])
    any_rejects = np.mean([any(each["test"]["p_holm"] < 0.05 for each in run) for run in runs])
    return f"rejects {rejects:.1%}, any after Holm {any_rejects:.1%}"


def with_an_effect(name, scenario, studies):
    runs = [planned_contrasts(scenario, seed, EFFECT)[0] for seed in seeds(name, studies)]
    covers = np.mean([run["interval"][0] <= EFFECT <= run["interval"][1] for run in runs])
    bias = np.mean([run["value"] for run in runs]) - EFFECT
    power = np.mean([run["test"]["p"] < 0.05 for run in runs])
    return f"covers {covers:.1%}, bias {bias:+.3f}, power {power:.1%}, planned {planned(scenario)}"


def planned(scenario):
    """The planner's power for the primary contrast alone."""
    if not isinstance(scenario, FromTemplate):
        assumptions = assumptions_of_another(scenario)
    elif (population := scenario.populations[EFFECT]).is_drawn:
        assumptions = replace(assumptions_of(population), contrasts=1)
    else:
        return "by the paper's own planner"
    return f"{power_of(assumptions, scenario.participants):.1%}"


def assumptions_of_another(scenario):
    plan, truth = scenario.plan, scenario.truth
    rounded_sd = np.hypot(truth.sd, truth.scale.step / np.sqrt(12))
    return Assumptions(
        effect=EFFECT / rounded_sd,
        arms=len(plan.arms),
        layout=plan.layout,
        unit=plan.unit,
        pretest=plan.baseline is not None,
        correlation=truth.correlation * (truth.sd / rounded_sd) ** 2,
        waves=len(plan.follow_ups),
        class_size=scenario.participants // scenario.classes if scenario.classes else None,
        icc=truth.icc,
        drop_out=truth.drop_out,
    )


def raters_agreement(people, seed):
    """Each person has three drafts, and two of four raters score each draft."""
    rng = np.random.default_rng(seed)
    draft = np.repeat(np.arange(people * 3), 2)
    quality = rng.normal(0, 0.7, people)[draft // 3] + rng.normal(0, 0.5, people * 3)[draft]
    ratings = pd.DataFrame(
        {
            "draft": draft,
            "participant": draft // 3,
            "rater": rng.random((people * 3, 4)).argsort()[:, :2].ravel(),
            "criterion": "ideas",
            "score": np.clip(np.round(2.5 + quality + rng.normal(0, 0.5, len(draft))), 0, 5),
        }
    )
    return reliability(ratings, {"ideas": range(6)})["ideas"]


def raters(studies):
    truth = raters_agreement(30_000, 0)
    runs = [raters_agreement(30, seed) for seed in seeds("raters", studies)]
    for name in STATISTICS:
        intervals, value = [run[name]["interval"] for run in runs], truth[name]["value"]
        covers = np.mean([low <= value <= high for low, high in intervals])
        print(f"raters, {name}: covers {covers:.1%} (true value {value:.2f})")


def main(studies="1000", *names):
    for name, scenario in (TEMPLATES | OTHERS).items():
        if name in names or not names:
            start = time.process_time()
            parts = [with_no_effect(name, scenario, int(studies))] if name in TEMPLATES else []
            parts.append(with_an_effect(name, scenario, int(studies)))
            print(f"{name}: {'; '.join(parts)} ({time.process_time() - start:.1f} s)", flush=True)
    if "raters" in names or not names:
        raters(int(studies))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Error rates of the models of outcomes: python -m tests.measures.calibration [STUDIES] [NAME...]

Each design is simulated with no effect, and again with one. A study's seed comes from the design's
name and the study's number alone.
"""

import sys
import time
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd

from survey.analysis.outcomes.power import Assumptions, power_of
from survey.analysis.outcomes.results import analyze_outcomes
from survey.analysis.reliability import STATISTICS, reliability
from tests.support import outcomes_kit as kit

EFFECT = 0.3  # in points, which is 0.375 standard deviations
BY_CLASS = kit.COURSE_BY_CLASS
TEMPLATES = {
    "paper": kit.PAPER,
    "ablation": kit.ABLATION,
    "ablation-between": kit.ABLATION_BETWEEN,
    "course": kit.COURSE,
    "course-8-classes": replace(BY_CLASS, participants=160, classes=8),
    "course-12-classes": replace(BY_CLASS, participants=240, classes=12),
}
# These are run only with an effect. An interval misses it as often as a test rejects a true null.
OTHERS = {
    "pre-post": kit.PRE_POST,
    "10-classes-icc-0": BY_CLASS.among(icc=0),
    "10-classes-icc-0.3": BY_CLASS.among(icc=0.3, drop_out=0.3),
    "9-classes-3-arms": replace(BY_CLASS.planned(**kit.THREE_ARMS), participants=180, classes=9),
    "6-classes": replace(BY_CLASS, participants=120, classes=6),
}


def seeds(name, studies):
    return range(zlib.crc32(name.encode()), zlib.crc32(name.encode()) + studies)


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
    plan, truth = scenario.plan, scenario.truth
    if len(truth.tasks) > 1:
        return "for one task only"
    rounded_sd = np.hypot(truth.sd, truth.scale.step / np.sqrt(12))
    assumptions = Assumptions(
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
    return f"{power_of(assumptions, scenario.participants):.1%}"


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

"""What is true of a design's simulated people: the effect, and each one's values and drop-out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import pandas as pd

from survey.analysis.outcomes.simulation import Scale, Truth, simulate_outcomes
from survey.demo.cohort import Member
from survey.demo.scales import QUESTIONNAIRE, is_rated, scale_of
from survey.design import RATING, Design
from survey.editing.outcomes import measure_of
from survey.editing.plan import analysis_plan, applies_exclusions
from survey.taking_part.assignment import arm_of

# As shares of the outcome's range.
USUAL_EFFECT, LARGEST_EFFECT, SPREAD, GROWTH = 0.1, 0.375, 1 / 6, 0.05
WITHDRAWS = 0.25  # of those who leave
RATING_SCALE = Scale(1, 5, 1)


class Place(NamedTuple):
    """Where a value is measured. One that is about no trial has only its wave."""

    wave: str
    task: str = ""
    position: int = 0


@dataclass
class Fate:
    """One person's part in the primary outcome."""

    shares: dict[Place, float] = field(default_factory=dict)  # their values, from 0 to 1
    missed_wave: str | None = None
    leaves_before: Place | None = None
    withdraws: bool = False


class Population:
    """In it, the first arm of the primary contrast is `effect` points above every other arm.

    The effect is on the primary outcome if that can be drawn, and otherwise on the ratings. The
    paper's study draws nothing here: its people are each a `Person`, whose habits give the ratings.
    """

    def __init__(self, design: Design, effect: float | None = None) -> None:
        self.design, self.plan = design, analysis_plan(design)
        scale = scale_of(design, design.plan.outcome)
        self.is_the_papers = applies_exclusions(design)
        self.is_drawn = scale is not None and not self.is_the_papers
        self.has_invited_raters = is_rated(design, design.plan.outcome)
        self.outcome, self.scale = design.plan.outcome if scale else RATING, scale or RATING_SCALE
        self.width = self.scale.highest - self.scale.lowest
        self.effect = round(USUAL_EFFECT * self.width, 6) if effect is None else effect
        self.largest_effect = round(LARGEST_EFFECT * self.width, 6)
        is_asked = self.outcome.startswith(QUESTIONNAIRE)
        self.of_a_trial = not is_asked or measure_of(design, self.outcome).of_a_trial
        self.favoured = self.plan.contrasts[0].first
        self.truth = Truth(
            effects={self.favoured: self.effect},
            mean=self.scale.lowest + self.width / 2,
            growth=GROWTH * self.width / len(self.plan.measured),
            sd=SPREAD * self.width,
            scale=self.scale,
            tasks=[str(number) for number in range(self._most_tasks())],
        )

    def true_effect(self) -> dict[str, Any]:
        contrast, is_primary = self.plan.contrasts[0], self.outcome == self.plan.outcome
        return {
            "value": self.effect,
            "outcome": self.outcome,
            "first": contrast.first,
            "second": contrast.second,
            "wave": self.plan.primary_wave if is_primary else "",
        }

    def in_words(self) -> str:
        contrast, label = self.plan.name_of(self.plan.contrasts[0]), self.plan.label(self.outcome)
        words = f"The true effect, {contrast}, is {self.effect:g} in “{label}”"
        if self.outcome != self.plan.outcome:
            return f"{words}. Its size in “{self.plan.label(self.plan.outcome)}” is not known."
        return f"{words}, after the pre-test." if self.plan.baseline else f"{words}."

    def fates_of(self, cohort: list[Member], seed: int) -> dict[str, Fate]:
        """By pseudonym."""
        if not self.is_drawn:
            return {}
        table = simulate_outcomes(self.plan, self._roster(cohort), self.truth, seed)
        columns = [table[name].tolist() for name in ("participant", "arm", "wave", "task")]
        cells = zip(*columns, strict=True)
        shares = (table.value - self.scale.lowest) / self.width
        drawn, rng = dict(zip(cells, shares.tolist(), strict=True)), Random(f"{seed} withdrawal")
        return {member.pseudonym: self._fate(member, drawn, rng) for member in cohort}

    def places_of(self, member: Member) -> Iterator[tuple[Place, str, str]]:
        """In order, each with its arm and its task's name in the table that is drawn."""
        own_arm = arm_of(member.trials) if self.design.layout == "between" else ""
        for wave in self.plan.measured:
            if not self.of_a_trial:
                yield Place(wave), own_arm, "0"
                continue
            trials = [trial for trial in member.trials if trial.wave == wave]
            tasks = list(dict.fromkeys(trial.task for trial in trials))
            for trial in trials:
                if arm := trial.condition or own_arm:
                    yield Place(wave, trial.task, trial.position), arm, str(tasks.index(trial.task))

    def _fate(self, member: Member, drawn: dict[Any, float], rng: Random) -> Fate:
        fate = Fate()
        for place, arm, task in self.places_of(member):
            if not math.isnan(share := drawn[member.pseudonym, arm, place.wave, task]):
                fate.shares[place] = share
            elif place.wave == self.plan.baseline:
                fate.missed_wave = place.wave
            else:
                fate.leaves_before, fate.withdraws = place, rng.random() < WITHDRAWS
                break
        return fate

    def _roster(self, cohort: list[Member]) -> pd.DataFrame:
        rows = [
            (member.pseudonym, arm, member.cluster, member.stratum)
            for member in cohort
            for arm in dict.fromkeys(trial.condition for trial in member.trials)
            if arm
        ]
        return pd.DataFrame(rows, columns=["participant", "arm", "class", "stratum"])

    def _most_tasks(self) -> int:
        design = self.design
        if not self.of_a_trial:
            return 1
        if design.waves:
            return max(1, *(len(design.wave_of(key).tasks) for key in self.plan.measured))
        return len(design.tasks) + bool(design.unaided and design.layout == "between")

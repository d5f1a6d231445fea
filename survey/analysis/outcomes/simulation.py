"""Outcomes of simulated people, with a known true effect. Their habits are assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from survey.analysis.outcomes.plan import AnalysisPlan
from survey.analysis.outcomes.table import COLUMNS

LEAVING_AND_PRETEST = 0.5  # their correlation: weaker writers leave more often


class Scale(NamedTuple):
    lowest: float
    highest: float
    step: float


@dataclass(frozen=True, kw_only=True)
class Truth:
    """`effects` is how much higher an arm's true mean is after the pre-test, in the outcome's
    units. It is exact on a `scale` too.
    """

    effects: Mapping[str, float] = field(default_factory=dict)
    mean: float = 2.5  # at the first wave
    growth: float = 0.1  # from each wave to the next, in every arm
    sd: float = 0.8  # of one value, over all classes
    correlation: float = 0.6  # between any two values of one participant
    icc: float = 0.1  # the share of the variance that lies between classes, if there are any
    drop_out: float = 0.15  # the share who have left by the end
    missing_pretest: float = 0.03
    scale: Scale | None = None  # values are rounded to it
    tasks: Sequence[str] = ("task-1",)  # each is done in every wave


def deal_classes(participants: int, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each participant's class, from 0. Classes differ in size by up to twofold."""
    ends = np.cumsum(rng.uniform(1, 2, max(classes, 1)))
    return np.searchsorted(ends / ends[-1], (np.arange(participants) + 0.5) / participants)


def simulate_roster(
    plan: AnalysisPlan, participants: int, classes: int = 0, seed: int = 0
) -> pd.DataFrame:
    """For a study that has no assignment of its own."""
    rng, arms = np.random.default_rng([seed, 0]), np.array(plan.arms, object)
    person, school_class = np.arange(participants), deal_classes(participants, classes, rng)
    block, arm = np.divmod(school_class if plan.unit == "class" else person, len(arms))
    if plan.layout == "within":
        arm = rng.permuted(np.tile(np.arange(len(arms)), (participants, 1)), axis=1).ravel()
        person = np.repeat(person, len(arms))
    return pd.DataFrame(
        {
            "participant": [f"simulated-{index + 1}" for index in person],
            "arm": arms[arm],
            "class": [f"class-{index + 1}" if classes else "" for index in school_class[person]],
            "stratum": [f"stratum-{n % 2 + 1}" if plan.stratified else "" for n in block[person]],
        }
    )


def simulate_outcomes(
    plan: AnalysisPlan, roster: pd.DataFrame, truth: Truth, seed: int = 0
) -> pd.DataFrame:
    """A table of the plan's outcome. Someone who has left has no value from then on.

    `roster` has `participant, arm, class, stratum`. Within subjects it has a row for each of a
    participant's arms, in the order in which they meet them. Raises ValueError if a true mean would
    lie outside the scale.
    """
    rng = np.random.default_rng([seed, 1])
    shape = (len(plan.measured), len(truth.tasks), len(roster))
    wave, task, entry = (index.ravel() for index in np.indices(shape))
    person = pd.factorize(roster["participant"])[0][entry]
    school_class = pd.factorize(roster["class"], use_na_sentinel=False)[0][entry]
    is_follow_up = np.isin(plan.measured, plan.follow_ups)[wave]
    is_pretest = np.array([name == plan.baseline for name in plan.measured])[wave]

    deviations = _deviations(rng, truth, person, school_class, wave)
    effects = np.array([truth.effects.get(arm, 0.0) for arm in roster["arm"]])[entry]
    values = _values(truth.mean + truth.growth * wave + effects * is_follow_up, deviations, truth)

    people = person.max() + 1
    staying = rng.normal(size=people)  # those with the lowest leave first
    if is_pretest.any():
        pretest = np.zeros(people)
        pretest[person[is_pretest]] = deviations[is_pretest]
        staying = LEAVING_AND_PRETEST * pretest + np.sqrt(1 - LEAVING_AND_PRETEST**2) * staying
    gone = special.ndtr(staying)[person] < truth.drop_out * _progress(person, is_follow_up)
    absent = is_pretest & (rng.random(people) < truth.missing_pretest)[person]

    columns = {name: roster[name].to_numpy(object)[entry] for name in COLUMNS[:4]}
    columns["wave"] = np.array(plan.measured, object)[wave]
    columns["task"] = np.array(truth.tasks, object)[task]
    return pd.DataFrame(
        columns | {"outcome": plan.outcome, "value": np.where(gone | absent, np.nan, values)}
    )


def _deviations(
    rng: np.random.Generator,
    truth: Truth,
    person: np.ndarray,
    school_class: np.ndarray,
    wave: np.ndarray,
) -> np.ndarray:
    """Standard normal. A class and a participant each have a lasting part and a passing one."""

    def shared_by(group: np.ndarray) -> np.ndarray:
        return rng.normal(size=group.max() + 1)[group]

    lasting, passing = np.sqrt(truth.correlation), np.sqrt(1 - truth.correlation)
    own = lasting * shared_by(person) + passing * rng.normal(size=len(person))
    if not school_class.any():
        return own
    class_in_wave = school_class * (wave.max() + 1) + wave
    of_class = lasting * shared_by(school_class) + passing * shared_by(class_in_wave)
    return np.sqrt(1 - truth.icc) * own + np.sqrt(truth.icc) * of_class


def _progress(person: np.ndarray, is_follow_up: np.ndarray) -> np.ndarray:
    """The share of their values after the pre-test that a participant has reached in each row."""
    reached = pd.Series(is_follow_up).groupby(person).cumsum().to_numpy()
    return reached / np.bincount(person, is_follow_up)[person]


def _values(means: np.ndarray, deviations: np.ndarray, truth: Truth) -> np.ndarray:
    if truth.scale is None:
        return means + truth.sd * deviations
    lowest, highest, step = truth.scale
    wanted, position = np.unique(means, return_inverse=True)
    centres = np.array([_centre_for(mean, truth.sd, truth.scale) for mean in wanted])[position]
    steps = np.floor((centres + truth.sd * deviations - lowest) / step + 0.5)
    return np.clip(lowest + step * steps, lowest, highest)


@cache
def _centre_for(mean: float, sd: float, scale: Scale) -> float:
    """The scale's ends pull a mean inwards, so values are drawn around a point further out."""
    lowest, highest, step = scale
    if not lowest < mean < highest:
        raise ValueError(f"A true mean of {mean:g} is off the scale of {lowest:g} to {highest:g}.")
    borders = np.arange(lowest + step / 2, highest, step)

    def excess(centre: float) -> float:
        return lowest + step * special.ndtr((centre - borders) / sd).sum() - mean

    return optimize.brentq(excess, lowest - 10 * sd, highest + 10 * sd)

"""How many participants or classes a design needs, for an effect in standard deviations."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

from scipy import stats

from survey.analysis.estimates import Result, number
from survey.analysis.outcomes.plan import FEWEST_CLASSES, FEWEST_IN_AN_ARM, Unit

ALPHA = 0.05
LIMITS = {
    "effect": (0.01, 4),
    "power": (0.5, 0.999),
    "arms": (2, 6),
    "contrasts": (1, 15),
    "correlation": (0, 0.95),
    "waves": (1, 20),
    "class_size": (2, 1000),
    "icc": (0, 0.9),
    "drop_out": (0, 0.9),
}


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """Raises ValueError, with a message for the researcher, for a design that cannot be."""

    effect: float  # in standard deviations of the outcome, over all classes
    arms: int = 2
    contrasts: int = 1
    layout: Literal["within", "between"] = "between"
    unit: Unit = "participant"
    pretest: bool = False
    correlation: float = 0.0  # between two values of one participant
    waves: int = 1  # after any pre-test, up to and including the primary one
    class_size: int | None = None  # those of a class who take part; None if there are no classes
    icc: float = 0.0
    drop_out: float = 0.15  # by the primary wave, spread evenly over the waves

    def __post_init__(self) -> None:
        for name in LIMITS:
            _check(name, getattr(self, name, None))
        if self.unit == "class" and self.layout == "within":
            raise ValueError("Whole classes can be assigned only between subjects.")
        if self.unit == "class" and self.class_size is None:
            raise ValueError("To assign whole classes, give the number of pupils in a class.")
        if self.contrasts > (pairs := math.comb(self.arms, 2)):
            raise ValueError(
                f"With {self.arms} arms, the number of contrasts can be at most {pairs}."
            )


def power_of(design: Assumptions, participants: float) -> float:
    """Of one contrast, with so many recruited over all arms.

    It is tested at α over the number of contrasts, which is the most that Holm's correction asks.
    """
    variance, df = _variance_and_df(design, participants)
    if df < 1:
        return 0.0
    shift = design.effect / math.sqrt(variance)
    critical = stats.t.isf(ALPHA / design.contrasts / 2, df)
    return 1.0 if shift > 200 else float(stats.nct.sf(critical, df, shift))


def sample_size(design: Assumptions, power: float = 0.8) -> Result:
    """`{participants, classes, finishers, effect, power, advice}`, in whole blocks.

    `classes` is None unless they are assigned, and `power` is what the size gives.
    """
    _check("power", power)
    per_class = design.class_size if design.unit == "class" else None
    block, fewest = design.arms * (per_class or 1), FEWEST_IN_AN_ARM
    if per_class:
        fewest = max(fewest, math.ceil(FEWEST_CLASSES / design.arms))
    if design.layout == "within":
        # The orders of a balanced Latin square.
        block, fewest = design.arms * (2 if design.arms % 2 else 1), 1
    blocks = bisect_left(range(10**9), power, fewest, key=lambda n: power_of(design, n * block))
    participants = blocks * block
    size = {
        "participants": participants,
        "classes": participants // per_class if per_class else None,
        "finishers": round(participants * (1 - design.drop_out)),
        "effect": design.effect,
        "power": number(power_of(design, participants)),
    }
    return size | {"advice": _advice(design, size, power)}


def _check(name: str, value: float | None) -> None:
    low, high = LIMITS[name]
    if value is not None and not low <= value <= high:
        raise ValueError(f"The setting {name.replace('_', ' ')} must be between {low} and {high}.")


def _variance_and_df(design: Assumptions, participants: float) -> tuple[float, float]:
    """Of a difference between two arms."""
    icc = design.icc if design.class_size else 0.0
    if design.layout == "within":
        finishers = participants * (1 - design.drop_out)
        return 2 * (1 - design.correlation) * (1 - icc) / finishers, finishers - 1
    in_arm = participants / design.arms
    variance = (1 - icc) * _variance_with_drop_out(design) / in_arm
    if design.unit == "class" and design.class_size:
        classes = in_arm / design.class_size
        variance += icc * _unexplained(design.correlation, int(design.pretest)) / classes
        return 2 * variance, 2 * (classes - 1)
    return 2 * variance, 2 * (in_arm * (1 - design.drop_out) - 1) - design.pretest


def _variance_with_drop_out(design: Assumptions) -> float:
    """For each recruit. What a wave tells of the primary one is known from all who were left."""
    variance = 0.0
    for wave in range(1, design.waves + 1):
        seen = design.pretest + wave
        after = _unexplained(design.correlation, seen) if wave < design.waves else 0.0
        told = _unexplained(design.correlation, seen - 1) - after
        variance += told / (1 - design.drop_out * wave / design.waves)
    return variance


def _unexplained(correlation: float, others: int) -> float:
    """The share of a value's variance that so many other values leave open."""
    return 1 - others * correlation**2 / (1 + (others - 1) * correlation)


def _advice(design: Assumptions, size: Result, power: float) -> str:
    recruits = f"{size['participants']} participants"
    if size["classes"]:
        recruits = f"{size['classes']} classes of {design.class_size}, which is {recruits}"
    spread = "each in all" if design.layout == "within" else "shared equally among the"
    level = f"{ALPHA:.0%}"
    if design.contrasts > 1:
        level += f", corrected for {design.contrasts} contrasts"
    return (
        f"Recruit {recruits}, {spread} {design.arms} arms. About {size['finishers']} are left "
        f"after {design.drop_out:.0%} drop out. The study then has at least {power:.0%} power to "
        f"find a difference of {design.effect:g} standard deviations between two arms, in a "
        f"two-sided test at {level}."
    )

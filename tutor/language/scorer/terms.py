"""What the calibrated scorer gives."""

from pydantic import BaseModel


class ScorerError(Exception):
    """The scorer cannot be had or fitted. The message says why, and what to do."""


class Estimate(BaseModel):
    """Unrounded. The raters' score lies between `low` and `high` four times in five."""

    value: float
    low: float
    high: float


class LanguageProfile(BaseModel):
    score: Estimate
    traits: dict[str, Estimate]  # in the order of the columns that the scorer was fitted to
    lowest: float  # the ends of the raters' scale
    highest: float
    scorer: str  # a hash of the weights, so that profiles from different fits are not compared
    zero_reason: str = ""  # why every figure is 0, if it is
    too_short: bool = False  # the figures are a guess: a page shows the caution alone
    cautions: list[str] = []  # in B1 English: too short, unlike the essays it knows, parts left out

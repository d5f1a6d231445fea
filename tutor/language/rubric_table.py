"""A rubric as a table: a row for each criterion, and a column for each level."""

import math
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    field_validator,
    model_validator,
)

from tutor.language.rubrics import Rubric
from tutor.language.traits import TRAITS
from tutor.llm.schemas import storable

MAX_CRITERIA = 40
MAX_LEVELS = 21
MAX_POINTS = 1_000  # of a score, and of a weight
MAX_TOTAL = 9_999
MAX_CELLS = 250  # the levels of all criteria together
MAX_RANGE_STEPS = 100  # in which a scale with ranges is offered to the model
MAX_NAME_CHARS = 300
MAX_DESCRIPTOR_CHARS = 3_000
MAX_TABLE_CHARS = 40_000


def points(value: float) -> float:
    """To two decimals, and an `int` if it is whole, so that 3 is never shown as 3.0."""
    rounded = float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))
    return int(rounded) if rounded.is_integer() else rounded


def problem_in(error: ValueError) -> str:
    """What is wrong with a rubric, without pydantic's words around it."""
    if isinstance(error, ValidationError):
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    return str(error)


def _checked_points(value: float) -> float:
    if not 0 <= value <= MAX_POINTS:
        raise ValueError(f"A score or a weight must be from 0 to {MAX_POINTS:,}, not {value:g}.")
    return points(value)


def _checked_name(text: str) -> str:
    name = " ".join(storable(text).split())
    if len(name) > MAX_NAME_CHARS:
        raise ValueError(f"The name “{name[:40]}…” has more than {MAX_NAME_CHARS} characters.")
    return name


def _checked_descriptor(text: str) -> str:
    lines = (" ".join(line.split()) for line in storable(text).splitlines())
    descriptor = "\n".join(filter(None, lines))
    if len(descriptor) > MAX_DESCRIPTOR_CHARS:
        raise ValueError(
            f"The text “{descriptor[:40]}…” has more than {MAX_DESCRIPTOR_CHARS:,} characters."
        )
    return descriptor


Points = Annotated[int | float, AfterValidator(_checked_points)]
Name = Annotated[str, AfterValidator(_checked_name)]
Descriptor = Annotated[str, AfterValidator(_checked_descriptor)]


class Level(BaseModel):
    model_config = ConfigDict(frozen=True)

    score: Points
    label: Name = ""
    descriptor: Descriptor = ""
    lowest: Points | None = None  # where the level is a range of scores, whose top is `score`

    @property
    def span(self) -> str:
        return str(self.score) if self.lowest is None else f"{self.lowest}–{self.score}"

    @property
    def bottom(self) -> float:
        return self.score if self.lowest is None else self.lowest

    @property
    def middle(self) -> float:
        return (self.bottom + self.score) / 2

    @property
    def heading(self) -> str:
        """Such as "Excellent (4)"."""
        return f"{self.label} ({self.span})" if self.label else self.span


class RubricCriterion(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name
    weight: Points = 1
    levels: list[Level]  # the best first
    description: Descriptor = ""
    trait: str = ""  # of the calibrated scorer, if the teacher has tied the criterion to one

    @field_validator("levels")
    @classmethod
    def _best_first(cls, levels: list[Level]) -> list[Level]:
        return sorted(levels, key=lambda level: -level.score)

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        scores = [level.score for level in self.levels]
        if not self.name:
            raise ValueError("The criterion has no name.")
        if not 2 <= len(scores) <= MAX_LEVELS:
            raise ValueError(
                f"“{self.name}” needs from 2 to {MAX_LEVELS} levels, and has {len(scores)}."
            )
        if repeated := [score for score in scores if scores.count(score) > 1]:
            raise ValueError(f"“{self.name}” has two levels with the score {repeated[0]}.")
        if self.trait and self.trait not in TRAITS:
            raise ValueError(
                f"The scorer has no trait “{self.trait[:40]}”. It has: {', '.join(TRAITS)}."
            )
        return self

    @property
    def top(self) -> float:
        return self.levels[0].score

    def level_at(self, score: float | None) -> Level | None:
        """The level that has this score, or whose range holds it. The better one, if two do."""
        for level in self.levels:
            if score is not None and level.bottom <= score <= level.score:
                return level
        return None

    @property
    def scores(self) -> list[float]:
        """Those that the tutor may propose, the best first. A range has its whole numbers too."""
        step = math.ceil(self.top / MAX_RANGE_STEPS)
        scores = {end for level in self.levels for end in (level.bottom, level.score)}
        for level in self.levels:
            scores.update(range(math.ceil(level.bottom), math.floor(level.score) + 1, step))
        return sorted(scores, reverse=True)

    def nearest(self, value: float) -> float:
        """Of those scores. The better one, if two are as near."""
        return min(self.scores, key=lambda score: abs(score - value))


class RubricTable(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name
    criteria: list[RubricCriterion]
    # times: a score is multiplied by its weight.
    # share: a weight is what the criterion's best level earns, such as 40 of 100.
    weighting: Literal["times", "share"] = "times"
    argues: bool = False  # whether a good answer has a claim, reasons and evidence

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        names = [criterion.name.casefold() for criterion in self.criteria]
        if not self.name:
            raise ValueError("The rubric has no name.")
        if not 1 <= len(names) <= MAX_CRITERIA:
            raise ValueError(
                f"A rubric needs from 1 to {MAX_CRITERIA} criteria, and this has {len(names)}."
            )
        for criterion in self.criteria:
            if names.count(criterion.name.casefold()) > 1:
                raise ValueError(f"Two criteria are called “{criterion.name}”. Rename one.")
        if not self.maximum:
            raise ValueError("Every weight is 0, so nothing would count.")
        if self.maximum > MAX_TOTAL:
            raise ValueError(f"The highest total is {self.maximum:,}. The limit is {MAX_TOTAL:,}.")
        if sum(len(criterion.levels) for criterion in self.criteria) > MAX_CELLS:
            raise ValueError(f"The criteria have more than {MAX_CELLS} levels in all.")
        if sum(map(len, self.texts)) > MAX_TABLE_CHARS:
            raise ValueError(f"The rubric has more than {MAX_TABLE_CHARS:,} characters.")
        return self

    @classmethod
    def from_holistic(cls, rubric: Rubric) -> Self:
        levels = [Level(score=score, descriptor=words) for score, words in rubric.levels.items()]
        overall = RubricCriterion(
            name="Overall", description=f"What counts: {rubric.judged_on}", levels=levels
        )
        return cls(name=rubric.name, criteria=[overall], argues=rubric.argues)

    def total(self, levels: Mapping[str, float | None]) -> float | None:
        """`levels` has a score for each criterion's name. None while any is missing."""
        earned = 0.0
        for criterion in self.criteria:
            if (score := levels.get(criterion.name)) is None:
                return None
            earned += self._earned(criterion, score)
        return points(earned)

    @property
    def maximum(self) -> float:
        return points(sum(self._earned(criterion, criterion.top) for criterion in self.criteria))

    @property
    def minimum(self) -> float:
        return points(sum(self._earned(each, each.levels[-1].bottom) for each in self.criteria))

    @property
    def is_weighted(self) -> bool:
        return self.weighting == "share" or any(each.weight != 1 for each in self.criteria)

    @property
    def has_ties(self) -> bool:
        return any(criterion.trait for criterion in self.criteria)

    @property
    def texts(self) -> list[str]:
        levels = [level for criterion in self.criteria for level in criterion.levels]
        names = [text for each in self.criteria for text in (each.name, each.description)]
        return names + [text for each in levels for text in (each.label, each.descriptor)]

    def _earned(self, criterion: RubricCriterion, score: float) -> float:
        return criterion.weight * (score / criterion.top if self.weighting == "share" else score)

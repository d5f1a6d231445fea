"""The editor's fields as the teacher typed them, which need not make a rubric yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Self

from tutor.backends.database import storable
from tutor.documents.rubrics.cells import heading_in, weight_in
from tutor.language.rubric_table import (
    MAX_CELLS,
    MAX_CRITERIA,
    MAX_LEVELS,
    Level,
    RubricCriterion,
    RubricTable,
    problem_in,
)

FIRST_LEVELS = (("4", "Excellent"), ("3", "Good"), ("2", "Fair"), ("1", "Weak"))


@dataclass
class LevelFields:
    score: str = ""
    label: str = ""
    descriptor: str = ""

    def level(self) -> Level:
        heading = heading_in(self.score)
        if heading.score is None or heading.label:
            raise ValueError(
                f"“{self.score[:40]}” is not a score. Write a number such as 4, or a range such "
                "as 17-20."
                if self.score
                else "Each level needs a score."
            )
        return Level(
            score=heading.score, lowest=heading.lowest, label=self.label, descriptor=self.descriptor
        )


@dataclass
class CriterionFields:
    name: str = ""
    weight: str = "1"
    description: str = ""
    trait: str = ""
    levels: list[LevelFields] = field(default_factory=list)
    problem: str = ""

    def criterion(self) -> RubricCriterion:
        if (weight := weight_in(self.weight)) is None:
            raise ValueError("The weight must be a number, such as 2 or 40.")
        return RubricCriterion(
            name=self.name,
            weight=weight.value,
            description=self.description,
            trait=self.trait,
            levels=[each.level() for each in self.levels if each != LevelFields()],
        )


@dataclass
class Editor:
    name: str = ""
    in_shares: bool = False
    argues: bool = False
    criteria: list[CriterionFields] = field(default_factory=list)
    problem: str = ""
    focus: str = ""  # the name of the field to go on in

    @classmethod
    def blank(cls) -> Self:
        levels = [LevelFields(score, label) for score, label in FIRST_LEVELS]
        return cls(criteria=[CriterionFields(levels=levels)])

    @classmethod
    def of(cls, table: RubricTable) -> Self:
        criteria = [
            CriterionFields(
                each.name,
                str(each.weight),
                each.description,
                each.trait,
                [LevelFields(level.span, level.label, level.descriptor) for level in each.levels],
            )
            for each in table.criteria
        ]
        return cls(table.name, table.weighting == "share", table.argues, criteria)

    @classmethod
    def posted(cls, data: Mapping[str, str]) -> Self:
        """A criterion's fields are named as `2-weight`, and a level's as `2-0-score`."""

        def texts(prefix: str, *names: str) -> list[str]:
            return [storable(data.get(f"{prefix}{name}", "")).strip() for name in names]

        def prefixes(start: str, name: str) -> list[str]:
            every = (f"{start}{number}-" for number in count())
            return list(takewhile(lambda prefix: prefix + name in data, every))

        criteria = []
        for prefix in prefixes("", "name"):
            name, weight, description, trait = texts(
                prefix, "name", "weight", "description", "trait"
            )
            levels = [
                LevelFields(*texts(level, "score", "label", "descriptor"))
                for level in prefixes(prefix, "score")
            ]
            criteria.append(CriterionFields(name, weight, description, trait, levels))
        name, weighting = texts("", "name", "weighting")
        return cls(name, weighting == "share", "argues" in data, criteria)

    def change(self, action: str) -> None:
        """One of the buttons that add, move or remove, such as `remove-level:2:0`."""
        verb, *numbers = action.split(":")
        places = [int(each) for each in numbers if each.isdecimal() and len(each) < 4]
        match verb, places:
            case "add", []:
                self._add_criterion()
            case "remove", [at] if at < len(self.criteria):
                del self.criteria[at]
                self.focus = f"{max(at - 1, 0)}-name"
            case "up", [at] if 0 < at < len(self.criteria):
                self.criteria.insert(at - 1, self.criteria.pop(at))
                self.focus = f"{at - 1}-name"
            case "add-level", [at] if at < len(self.criteria):
                self._add_level(at)
            case "remove-level", [at, level] if at < len(self.criteria):
                del self.criteria[at].levels[level : level + 1]
                self.focus = f"{at}-{max(level - 1, 0)}-score"

    def _add_criterion(self) -> None:
        """With the levels of the last one, since most rubrics have one scale."""
        last = (self.criteria or self.blank().criteria)[-1]
        if len(self.criteria) >= MAX_CRITERIA:
            self.problem = f"A rubric can have {MAX_CRITERIA} criteria."
        elif self._has_room(len(last.levels)):
            levels = [LevelFields(level.score, level.label) for level in last.levels]
            self.focus = f"{len(self.criteria)}-name"
            self.criteria.append(CriterionFields(levels=levels))

    def _add_level(self, at: int) -> None:
        levels = self.criteria[at].levels
        if len(levels) >= MAX_LEVELS:
            self.problem = f"A criterion can have {MAX_LEVELS} levels."
        elif self._has_room(1):
            self.focus = f"{at}-{len(levels)}-score"
            levels.append(LevelFields())

    def _has_room(self, more: int) -> bool:
        if sum(len(criterion.levels) for criterion in self.criteria) + more > MAX_CELLS:
            self.problem = f"The criteria can have {MAX_CELLS} levels in all."
        return not self.problem

    def table(self) -> RubricTable | None:
        """None if there is a problem, which is then noted where it is."""
        criteria = []
        for at, fields in enumerate(self.criteria):
            try:
                criteria.append(fields.criterion())
            except ValueError as error:
                fields.problem = problem_in(error)
                self.problem = self.problem or f"Criterion {at + 1}: {fields.problem}"
                self.focus = self.focus or f"{at}-name"
        if self.problem:
            return None
        has_percent = any("%" in fields.weight for fields in self.criteria)
        try:
            return RubricTable(
                name=self.name,
                criteria=criteria,
                weighting="share" if self.in_shares or has_percent else "times",
                argues=self.argues,
            )
        except ValueError as error:
            self.problem = problem_in(error)
            return None

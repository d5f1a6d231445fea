"""How the tutor's proposals agree with the levels that one teacher set."""

from dataclasses import dataclass

from accounts.models import User
from tutor.classes.access import classes_of
from tutor.language.agreement import score_agreement
from tutor.language.rubric_table import RubricCriterion
from tutor.models import Mark
from tutor.models.rubric import rubric_table

ENOUGH = 10  # texts; below this κ says next to nothing
STEADY = 30  # below this it is rough

Pair = tuple[int, int]  # the tutor's level and the teacher's, counted from the lowest


@dataclass(frozen=True)
class Agreement:
    criterion: str
    count: int
    kappa: float | None  # None if both always gave the same one level
    same: float  # the share of texts
    difference: float  # the tutor's level less the teacher's, on average
    lean: str

    @property
    def is_rough(self) -> bool:
        return self.count < STEADY


def agreement_with(teacher: User, rubric_key: str) -> list[Agreement]:
    """Over all of their classes, for each criterion of this rubric that has enough texts."""
    marks = Mark.objects.filter(
        rubric=rubric_key,
        submission__reading__rubric=rubric_key,
        submission__work__membership__school_class__in=classes_of(teacher),
    )
    rows = list(marks.values_list("levels", "set_by", "submission__reading__proposals"))
    agreements = []
    for criterion in rubric_table(rubric_key).criteria:
        name = criterion.name
        pairs = [
            (_rank(criterion, proposals[name]["score"]), _rank(criterion, levels[name]))
            for levels, set_by, proposals in rows
            if set_by.get(name) == teacher.pk and name in proposals
        ]
        if len(pairs) >= ENOUGH:
            agreements.append(_agreement(criterion, pairs))
    return agreements


def _rank(criterion: RubricCriterion, score: float) -> int:
    """Scores may be unevenly spaced, or ranges, so κ counts in levels."""
    return criterion.levels[::-1].index(criterion.level_at(score) or criterion.levels[-1])


def _agreement(criterion: RubricCriterion, pairs: list[Pair]) -> Agreement:
    tutor, teacher = zip(*pairs, strict=True)
    figures = score_agreement(tutor, teacher, scale=range(len(criterion.levels)))
    kappa, same, mean = figures["kappa"]["value"], figures["exact"]["value"], figures["bias"]
    low, high = mean["interval"] or (mean["value"], mean["value"])
    lean = "Higher than you" if low > 0 else "Lower than you" if high < 0 else "No clear lean"
    return Agreement(criterion.name, len(pairs), kappa, same, mean["value"], lean)

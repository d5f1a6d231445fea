"""What the ratings of a draft come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

from survey.design import RatingRules
from survey.models import DraftRating, RatingScheme
from survey.results.raters.pool import pool_of
from survey.results.written import TrialKey, key_columns
from tutor.language.rubric_table import RubricTable, points

Levels = Mapping[str, float]
FINAL_RULE = (
    "A criterion’s final score is its one rating, the mean of two, or the median of three. The "
    "total is worked out from those."
)


def far_apart(rubric: RubricTable, rules: RatingRules) -> float:
    """Two totals that differ by more than this get a third rating."""
    return points((rubric.maximum - rubric.minimum) * rules.far_apart_percent / 100)


def are_far_apart(one: Levels, other: Levels, rubric: RubricTable, rules: RatingRules) -> bool:
    difference = abs((rubric.total(one) or 0) - (rubric.total(other) or 0))
    return points(difference) > far_apart(rubric, rules)


@dataclass(frozen=True)
class Given:
    rater: int  # their number
    role: str
    levels: Levels


@dataclass(frozen=True)
class RatedDraft:
    trial: TrialKey
    draft: str
    rubric_key: str
    rubric: RubricTable
    for_practice: bool
    ratings_needed: int
    ratings: list[Given]  # the finished ones, with those given in practice

    @property
    def counted(self) -> list[Given]:
        return [each for each in self.ratings if each.role != DraftRating.Role.PRACTICE]

    @property
    def is_complete(self) -> bool:
        return len(self.counted) >= self.ratings_needed

    def shows_agreement(self, given: Given) -> bool:
        """Raters have compared their views of a practice draft, and only quarrels get a third."""
        is_of_a_pair = given.role in (DraftRating.Role.FIRST, DraftRating.Role.SECOND)
        return is_of_a_pair and not self.for_practice

    def final_levels(self) -> dict[str, float]:
        """By FINAL_RULE, from the ratings so far. The median of two is their mean."""
        counted = self.counted
        names = [criterion.name for criterion in self.rubric.criteria] if counted else []
        return {name: median(each.levels[name] for each in counted) for name in names}


def rated_drafts(scheme: RatingScheme) -> list[RatedDraft]:
    """The whole pool, in two queries."""
    pool, given = pool_of(scheme), defaultdict(list)
    finished = DraftRating.objects.filter(pooled__in=pool, finished_at__isnull=False)
    ratings = finished.exclude(role=DraftRating.Role.PASSED).order_by("rater__number", "role")
    columns = ratings.values_list("pooled", "rater__number", "role", "levels")
    for pooled_id, rater, role, levels in columns:
        given[pooled_id].append(Given(rater, role, levels))
    rows = pool.order_by("trial__participant__pseudonym", "trial", "-draft").values_list(
        "id", "draft", "for_practice", "ratings_needed", *key_columns("trial__")
    )
    drafts = []
    for pooled_id, draft, for_practice, needed, *key in rows:
        trial = TrialKey(*key)
        rubric_key = scheme.rubric_by_task[trial.task]
        rubric = scheme.rubrics[rubric_key]
        drafts.append(
            RatedDraft(trial, draft, rubric_key, rubric, for_practice, needed, given[pooled_id])
        )
    return drafts

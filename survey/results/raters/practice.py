"""The practice round's ratings, side by side."""

from typing import NamedTuple

from survey.models import DraftRating, Rater, RatingScheme
from survey.results.raters.pool import pool_of


class Comparison(NamedTuple):
    text: str
    raters: list[Rater]
    rows: list[tuple[str, list[float | None]]]  # a criterion or the total, and each one's score


def comparisons(scheme: RatingScheme) -> list[Comparison]:
    """In the order of their words, which tells nothing about them."""
    compared = []
    for pooled in pool_of(scheme).filter(for_practice=True).select_related("trial"):
        given = pooled.ratings.filter(role=DraftRating.Role.PRACTICE, finished_at__isnull=False)
        ratings, rubric = list(given.select_related("rater").order_by("rater")), pooled.rubric
        names = [criterion.name for criterion in rubric.criteria]
        rows = [(name, [each.levels[name] for each in ratings]) for name in names]
        if len(names) > 1:
            rows.append(("Total", [rubric.total(each.levels) for each in ratings]))
        if ratings:
            compared.append(Comparison(pooled.text, [each.rater for each in ratings], rows))
    return sorted(compared, key=lambda comparison: comparison.text)

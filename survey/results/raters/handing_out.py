"""A rater's next draft, and keeping what they give it.

All of it runs with the scheme locked, so two raters never hold the same task.
"""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from survey.models import DraftRating, PooledDraft, Rater, RatingScheme
from survey.models.rating import COUNTED_ROLES
from survey.results.raters import pool
from survey.results.raters.scores import are_far_apart

Role = DraftRating.Role
ABANDONED_AFTER = timedelta(minutes=30)


class Desk:
    """One rater's work under one scheme."""

    def __init__(self, rater: Rater, scheme: RatingScheme) -> None:
        self.rater, self.scheme = rater, scheme
        self._pool = pool.pool_of(scheme)
        self.ratings = rater.ratings.filter(pooled__in=self._pool).exclude(role=Role.PASSED)

    @transaction.atomic
    def next_rating(self) -> DraftRating | None:
        """The one that they hold, or else a new one."""
        pool.fill(self.scheme)
        if held := self.ratings.filter(finished_at=None).first():
            self.ratings.filter(pk=held.pk).update(touched_at=timezone.now())
            return held
        if pooled := self.practice_left().order_by("?").first():
            return pooled.ratings.create(rater=self.rater, role=Role.PRACTICE)
        return self._take_free() or self._take_abandoned()

    def practice_left(self) -> QuerySet[PooledDraft]:
        done = self.ratings.filter(role=Role.PRACTICE, finished_at__isnull=False)
        return self._pool.filter(for_practice=True).exclude(pk__in=done.values("pooled"))

    def finished(self) -> QuerySet[DraftRating]:
        return self.ratings.filter(role__in=COUNTED_ROLES, finished_at__isnull=False)

    def changeable(self) -> DraftRating | None:
        """Their last rating, unless somebody has been asked to settle it."""
        last = self.finished().order_by("finished_at").last()
        if last is None or last.role == Role.THIRD:
            return last
        return None if last.pooled.ratings.filter(role=Role.THIRD).exists() else last

    def open_rating(self, rating_id: str) -> DraftRating | None:
        """None if it has gone, or can no longer be changed."""
        candidates = [self.ratings.filter(finished_at=None).first(), self.changeable()]
        return next((each for each in candidates if each and each.id.hex == rating_id), None)

    def lock(self) -> None:
        RatingScheme.objects.select_for_update().get(pk=self.scheme.pk)

    def _unseen(self) -> QuerySet[PooledDraft]:
        own = self.rater.ratings.filter(pooled=OuterRef("pk")).exclude(role=Role.PRACTICE)
        return self._pool.exclude(Exists(own))

    def _take_free(self) -> DraftRating | None:
        """At random among all roles, so that the order tells nothing about a draft."""
        pooled = self._unseen().filter(_has_a_free_role()).order_by("?").first()
        if pooled is None:
            return None
        taken = set(pooled.ratings.values_list("role", flat=True))
        role = next(role for role in COUNTED_ROLES if role not in taken)
        return pooled.ratings.create(rater=self.rater, role=role)

    def _take_abandoned(self) -> DraftRating | None:
        """Only when nothing else is left, so that a rater who comes back mostly keeps theirs."""
        is_idle = Q(touched_at__lt=timezone.now() - ABANDONED_AFTER) | Q(rater__user=None)
        abandoned = DraftRating.objects.filter(
            is_idle, pooled__in=self._unseen(), role__in=COUNTED_ROLES, finished_at=None
        )
        if (rating := abandoned.order_by("?").first()) is None:
            return None
        rating.delete()
        return self._take_free()


def _has_a_free_role() -> Q:
    condition = Q()
    for needed, role in enumerate(COUNTED_ROLES, 1):
        holder = DraftRating.objects.filter(pooled=OuterRef("pk"), role=role)
        condition |= Q(~Exists(holder), ratings_needed__gte=needed)
    return condition


def keep(rating: DraftRating, levels: Mapping[str, float], *, finish: bool) -> None:
    """Call it with the scheme locked. A rating is finished only once it has every level."""
    rating.levels, rating.touched_at = rating.levels | dict(levels), timezone.now()
    if finish and rating.pooled.rubric.total(rating.levels) is not None:
        rating.finished_at = rating.touched_at
    rating.save()
    if rating.finished_at and rating.role in (Role.FIRST, Role.SECOND):
        _decide_on_a_third(rating.pooled)


def pass_on(rating: DraftRating) -> None:
    if rating.role in COUNTED_ROLES and not rating.finished_at:
        rating.role, rating.levels, rating.finished_at = Role.PASSED, {}, timezone.now()
        rating.save()


def _decide_on_a_third(pooled: PooledDraft) -> None:
    pair = pooled.ratings.filter(role__in=(Role.FIRST, Role.SECOND), finished_at__isnull=False)
    if len(pair) == 2:
        is_far = are_far_apart(pair[0].levels, pair[1].levels, pooled.rubric, pooled.scheme.rules)
        pooled.ratings_needed = 3 if is_far else 2
        pooled.save(update_fields=["ratings_needed"])

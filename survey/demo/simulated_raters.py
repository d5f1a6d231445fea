"""Invited raters who rate a simulated study's whole pool, by its own rules."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random

from django.utils import timezone

from survey.demo.population import Fate, Place
from survey.demo.scales import scores_around
from survey.design import Design
from survey.models import DraftRating, PooledDraft, Rater, RatingScheme, Study
from survey.models.rating import COUNTED_ROLES
from survey.results.measures.raters import FIRST_TOTAL
from survey.results.raters import pool
from survey.results.raters.scores import Levels, are_far_apart
from survey.studies.versions import Refused
from tutor.language.rubric_table import RubricCriterion

RATERS = 3  # the fewest who can settle a disagreement
DISAGREE = 0.1  # the chance that two raters fall on either side of a score that both could give


def simulate_rating(study: Study, design: Design, fates: Mapping[str, Fate]) -> None:
    """`fates` is by pseudonym. A draft's final score is the value that was drawn for it."""
    with suppress(Refused):  # nobody has finished a draft
        scheme = pool.start(study, design, actor="")
        raters = [study.raters.create(number=n + 1, code="") for n in range(RATERS)]
        panel = _Panel(scheme, raters, Random(f"{study.seed} raters"))
        drawn_draft = "first" if design.plan.outcome == FIRST_TOTAL else "final"
        ratings: list[DraftRating] = []
        for pooled in scheme.pool.select_related("trial__participant").order_by("trial", "draft"):
            trial = pooled.trial
            fate = fates.get(trial.participant.pseudonym)
            shares = fate.shares if fate and pooled.draft == drawn_draft else {}
            ratings += panel.rate(pooled, shares.get(Place(trial.wave, trial.task, trial.position)))
        DraftRating.objects.bulk_create(ratings, batch_size=500)
        scheme.pool.filter(ratings__role=DraftRating.Role.THIRD).update(ratings_needed=3)


class _Panel:
    def __init__(self, scheme: RatingScheme, raters: list[Rater], rng: Random) -> None:
        self.scheme, self.raters, self.rng = scheme, raters, rng

    def rate(self, pooled: PooledDraft, share: float | None) -> Iterator[DraftRating]:
        """`share` is how good the draft is, from 0 to 1. With None it is left to chance."""
        share = self.rng.betavariate(4, 4) if share is None else share
        given = self._levels(pooled, share, pooled.ratings_needed)
        if len(given) == 2 and are_far_apart(given[0], given[1], pooled.rubric, self.scheme.rules):
            criteria = pooled.rubric.criteria
            given.append({each.name: self._between(each, given) for each in criteria})
        turns = [*zip(self.rng.sample(self.raters, RATERS), COUNTED_ROLES, given, strict=False)]
        if pooled.for_practice:
            practice = zip(self.raters, self._levels(pooled, share, RATERS), strict=True)
            turns += [(rater, DraftRating.Role.PRACTICE, levels) for rater, levels in practice]
        for rater, role, levels in turns:
            yield DraftRating(
                pooled=pooled, rater=rater, role=role, levels=levels, finished_at=timezone.now()
            )

    def _levels(self, pooled: PooledDraft, share: float, count: int) -> list[Levels]:
        scores = {each.name: self._scores(each, share, count) for each in pooled.rubric.criteria}
        return [{name: scores[name][rater] for name in scores} for rater in range(count)]

    def _scores(self, criterion: RubricCriterion, share: float, count: int) -> list[float]:
        scale = criterion.scores[::-1]
        value = round(scale[0] + share * (scale[-1] - scale[0]), 9)
        on_either_side = [each for each in scale if abs(each - value) == 1]
        if count == len(on_either_side) == 2 and self.rng.random() < DISAGREE:
            return self.rng.sample(on_either_side, 2)
        return scores_around(value, scale, count, self.rng)

    def _between(self, criterion: RubricCriterion, pair: list[Levels]) -> float:
        """The third rating is the median, so it must have the pair's mean as its expectation."""
        mean = sum(levels[criterion.name] for levels in pair) / 2
        return scores_around(mean, criterion.scores[::-1], 1, self.rng)[0]

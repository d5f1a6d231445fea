"""The scale of each outcome that simulated people can have a known effect on."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from survey.analysis.outcomes.simulation import Scale
from survey.demo.simulated_responses import limits_of
from survey.design import RATING, Design
from survey.results.measures import raters
from tutor.language.rubric_table import RubricTable
from tutor.language.traits import TRAITS
from tutor.models.rubric import rubric_tables

Score = TypeVar("Score", int, float)
QUESTIONNAIRE = "questionnaire:"  # then its key, a score's key and perhaps a moment
OF_DRAFTS = {
    **dict.fromkeys(["language_score", *TRAITS], Scale(1, 5, 0.01)),
    "errors_per_100": Scale(0, 20, 0.1),
    "words": Scale(20, 300, 1),
    "minutes": Scale(2, 28, 0.1),
}
RESEARCHERS = Scale(0, 5, 0.5)  # the mean of two


def scale_of(design: Design, outcome: str) -> Scale | None:
    if outcome == RATING:
        return Scale(1, 5, 1 / max(1, len(design.plan.primary_outcome)))
    if outcome == raters.RESEARCHERS_SCORE:
        return RESEARCHERS
    if outcome.startswith(QUESTIONNAIRE):
        return _of_questionnaire(design, *outcome.split(":")[1:3])
    return _of_raters(design, outcome) if is_rated(design, outcome) else OF_DRAFTS.get(outcome)


def is_rated(design: Design, outcome: str) -> bool:
    """By invited raters."""
    return outcome != raters.RESEARCHERS_SCORE and outcome in raters.offered(design)


def at_share(scale: Scale, share: float) -> float:
    return round(scale.lowest + share * (scale.highest - scale.lowest), 9)


def scores_around(value: float, scores: Sequence[Score], count: int, rng: Random) -> list[Score]:
    """So many of the two scores on either side of the value. They ascend in `scores`.

    Their mean is the value where it can be, and otherwise has it as its expectation.
    """
    upper = min(max(bisect_right(scores, value), 1), len(scores) - 1)
    low, high = scores[upper - 1], scores[upper]
    highs = int(round(count * (value - low) / (high - low), 6) + rng.random())
    return rng.sample([high] * highs + [low] * (count - highs), count)


def _of_questionnaire(design: Design, key: str, score_key: str) -> Scale | None:
    questionnaire = design.questionnaire_of(key)
    scores = questionnaire.scores if questionnaire else []
    item = next(score for score in scores if score.key == score_key).items[0]
    lowest, highest = limits_of(item)
    return Scale(lowest, highest, (highest - lowest) / 100) if lowest < highest else None


def _of_raters(design: Design, outcome: str) -> Scale | None:
    """None if the tasks' rubrics differ in it, since one effect would then be several."""
    rubrics = rubric_tables(design.raters_rubrics.values()).values()
    ranges = {ends for rubric in rubrics if (ends := _ends_in(rubric, outcome))}
    if len(ranges) != 1:
        return None
    lowest, highest = ranges.pop()
    return Scale(lowest, highest, (highest - lowest) / 10)


def _ends_in(rubric: RubricTable, outcome: str) -> tuple[float, float] | None:
    bottoms = {each.name: each.levels[-1].bottom for each in rubric.criteria}
    if outcome in (raters.TOTAL, raters.FIRST_TOTAL):
        return rubric.total(bottoms) or 0, rubric.maximum
    named = (each for each in rubric.criteria if raters.criterion_key(each.name) == outcome)
    return next(((bottoms[each.name], each.top) for each in named), None)

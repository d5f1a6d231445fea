"""The score with a small model, whose own marks say nothing of a text.

It rests on the calibrated scorer.
"""

from typing import Literal

from tutor.language.rubrics import LANGUAGE, Rubric
from tutor.language.scorer.terms import LanguageProfile
from tutor.language.traits import in_order, trait_named
from tutor.pipeline import criteria
from tutor.pipeline.steps import within
from tutor.pipeline.terms import Assessment, Criterion, NoScore, Request
from tutor.pipeline.turn import TurnState

CLEAR_GAP = 0.3  # between two traits, on the rubric's scale; a smaller one may be chance

LANGUAGE_ONLY = "This score judges your English, not your ideas."
TRAITS_COMPARED = "Your strongest area is {strongest}. Your weakest is {weakest}."
THERE_IS_NONE = "There is no score"
SCORER_OFF = (
    f"{THERE_IS_NONE}, because the scorer is off on this site, and its small AI model cannot score "
    "well."
)
SCORER_NOT_READY = (
    f"{THERE_IS_NONE} this time, because the scorer is not ready. You can ask again later."
)
TOO_SHORT = THERE_IS_NONE + " yet. {}"


class ScorerNotReady(Exception):
    """It could not be fetched or started, or it took too long."""


async def by_scorer(turn: TurnState, draft: str) -> Assessment | NoScore:
    """Of the whole draft, however little of it the model can read. Raises ScorerNotReady."""
    if turn.scoring is None:
        return NoScore(reason=SCORER_OFF)
    profile = await profile_of(turn, draft)
    if profile is None:
        raise ScorerNotReady("The calibrated scorer gave no profile.")
    if profile.zero_reason:
        return zero(turn.request, "scorer", [profile.zero_reason])
    if profile.too_short:
        return NoScore(reason=TOO_SHORT.format(profile.cautions[0]))
    assessment = from_profile(profile, LANGUAGE)
    assessment.rubric, assessment.provisional = turn.request.rubric, turn.stage == "drafting"
    if table := turn.request.table:
        unjudged = criteria.without_levels(table, criteria.TOO_SMALL)
        assessment.criteria = criteria.with_tied_levels(table, unjudged, profile)
        assessment.table = table
    return assessment


async def profile_of(turn: TurnState, draft: str) -> LanguageProfile | None:
    """For a score that rests on it, and so waits for it."""
    if turn.scoring is None:
        return None
    coming = turn.scoring.profile(draft, turn.request.task)
    return await within(turn.scoring.longest_seconds, coming)


def zero(request: Request, rater: Literal["model", "scorer"], reasons: list[str]) -> Assessment:
    """For a text that is no answer, which no level of a teacher's rubric describes."""
    table = request.table
    levels = criteria.without_levels(table, reasons[0]) if table else []
    return Assessment(
        rubric=request.rubric, rater=rater, score=0, reasons=reasons, table=table, criteria=levels
    )


def from_profile(profile: LanguageProfile, rubric: Rubric) -> Assessment:
    traits = [
        Criterion(
            name=trait_named(key).name,
            score=round(on_scale_of(rubric, profile.traits[key].value, profile), 1),
            reason=(
                "The calibrated scorer's estimate: "
                f"{trait_named(key).meaning or trait_named(key).name}."
            ),
        )
        for key in in_order(profile.traits)
    ]
    exact = on_scale_of(rubric, profile.score.value, profile)
    return Assessment(
        rubric=rubric.key,
        rater="scorer",
        score=min(_earned_levels(rubric), key=lambda level: (abs(level - exact), -level)),
        reasons=[LANGUAGE_ONLY, *_compared(traits), *profile.cautions],
        criteria=traits,
        language=profile,
    )


def on_scale_of(rubric: Rubric, value: float, profile: LanguageProfile) -> float:
    """The raters' weakest writing gets the rubric's lowest level, and their best its highest."""
    levels = _earned_levels(rubric)
    share = (value - profile.lowest) / ((profile.highest - profile.lowest) or 1)
    return min(levels) + share * (max(levels) - min(levels))


def _earned_levels(rubric: Rubric) -> list[int]:
    """0 is kept for a text that is no answer."""
    return [level for level in rubric.levels if level > 0]


def _compared(traits: list[Criterion]) -> list[str]:
    scores = {each.name.lower(): each.score or 0 for each in traits}
    ranked = sorted(scores, key=lambda name: scores[name])
    if not ranked or round(scores[ranked[-1]] - scores[ranked[0]], 1) < CLEAR_GAP:
        return []
    return [TRAITS_COMPARED.format(strongest=ranked[-1], weakest=ranked[0])]

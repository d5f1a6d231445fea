"""A draft's score with its language profile, which the calibrated scorer makes.

No language model is asked for that.
"""

from collections.abc import Awaitable
from dataclasses import replace

from tutor.language.scorer.terms import LanguageProfile
from tutor.language.traits import trait_named
from tutor.pipeline import assess, teacher
from tutor.pipeline.steps import side_by_side, within
from tutor.pipeline.terms import Assessment, NoScore
from tutor.pipeline.turn import TurnState

# How long it may keep the reply waiting, once the rest of its round has ended.
MOMENT_SECONDS = 0.15


async def score_with_profile(
    turn: TurnState, others_ended: Awaitable[object]
) -> Assessment | NoScore | None:
    """The profile has until the others of its round have ended, and a moment more."""
    if (
        not turn.request.class_rules.shows_score
    ):  # so neither the journal nor the scorer hears of it
        return await teacher.deferring(
            turn.request, await assess.assess(replace(turn, scoring=None))
        )
    async with side_by_side() as start:
        beside = None if turn.small else start(_profile(turn))
        assessment = await teacher.deferring(turn.request, await assess.assess(turn))
        if assessment:
            await turn.steps.journal.score_ready(assessment)
        if not isinstance(assessment, Assessment) or turn.scoring is None or assessment.language:
            return assessment
        # A profile would look like a second score.
        if assessment.rater == "scorer" and not assessment.score:
            return assessment
        coming = beside or start(_profile(turn))
        await others_ended
        profile = await within(None if turn.scoring.window_seconds else MOMENT_SECONDS, coming)
        return assessment.model_copy(update={"language": profile})


async def _profile(turn: TurnState) -> LanguageProfile | None:
    """Of the whole draft, even if the model can read only a part."""
    if turn.scoring is None or not assess.is_due(turn) or assess.lacks_sources(turn):
        return None
    return await within(
        turn.scoring.window_seconds,
        turn.scoring.profile(assess.whole_draft(turn), turn.request.task),
    )


def for_reply(turn: TurnState, assessment: Assessment | None) -> str:
    """No figures, which a model would give as the score.

    While drafting, meaning comes before form.
    """
    profile = assessment.language if assessment and not assessment.language_only else None
    if profile is None or profile.too_short or profile.zero_reason or turn.stage == "drafting":
        return ""
    values = {key: trait.value for key, trait in profile.traits.items()}
    if len({round(value, 1) for value in values.values()}) < 2:  # the page shows them as equal
        return ""
    weakest, *_, strongest = (
        trait_named(key).name.lower() for key in sorted(values, key=values.__getitem__)
    )
    return turn.prompts.fill("language_profile", strongest=strongest, weakest=weakest)

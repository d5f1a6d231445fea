"""The calibrated scorer's part of `assess`: a language profile, made beside the rubric assessor's call."""

from collections.abc import Awaitable

from tutor.language.scorer.terms import LanguageProfile
from tutor.language.traits import trait_named
from tutor.pipeline import assess
from tutor.pipeline.steps import within
from tutor.pipeline.terms import Assessment
from tutor.pipeline.turn import Turn

MOMENT_SECONDS = 0.15  # how long it may keep the reply waiting, once the rest of its round has ended


async def language_profile(turn: Turn) -> LanguageProfile | None:
    """Of the whole draft, even if the model can read only a part."""
    if turn.scoring is None or not assess.is_due(turn) or assess.lacks_sources(turn):
        return None
    request = turn.request
    draft = request.draft if request.draft.strip() else request.earlier_draft
    return await within(turn.scoring.window_seconds, turn.scoring.profile(draft, request.task))


async def with_language(
    turn: Turn, assessment: Assessment | None, coming: Awaitable[LanguageProfile | None]
) -> Assessment | None:
    """With no rubric score there is no profile either, so that it never stands in that score's place."""
    if assessment is None or turn.scoring is None:
        return assessment
    profile = await within(None if turn.scoring.window_seconds else MOMENT_SECONDS, coming)
    return assessment.model_copy(update={"language": profile})


def for_reply(turn: Turn, assessment: Assessment | None) -> str:
    """No figures, which a model would give as the score. While drafting, meaning comes before form."""
    profile = assessment.language if assessment else None
    if profile is None or profile.too_short or profile.zero_reason or turn.stage == "drafting":
        return ""
    values = {key: trait.value for key, trait in profile.traits.items()}
    if len({round(value, 1) for value in values.values()}) < 2:  # the page shows them as equal
        return ""
    weakest, *_, strongest = (trait_named(key).name.lower() for key in sorted(values, key=values.__getitem__))
    return turn.prompts.fill("language_profile", strongest=strongest, weakest=weakest)

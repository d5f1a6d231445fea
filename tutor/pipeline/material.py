"""The second round: the brief, and a lesson or an assessment for the reply to draw on."""

from dataclasses import dataclass

from pydantic import BaseModel

from tutor.pipeline.assess import assess
from tutor.pipeline.language import language_profile, with_language
from tutor.pipeline.steps import optional, side_by_side
from tutor.pipeline.terms import Assessment, Card
from tutor.pipeline.turn import Turn
from tutor.pipeline.vocabulary import lesson


class Brief(BaseModel):
    topic: str
    style: str
    audience: str
    context: str
    role: str
    objective: str


@dataclass(frozen=True)
class Material:
    brief: Brief | None
    lesson: list[Card]
    assessment: Assessment | None


async def prepare(turn: Turn) -> Material:
    async with side_by_side() as start:
        brief, cards, assessment = start(aggregate(turn)), start(lesson(turn)), start(assess(turn))
        profile = start(language_profile(turn))
        return Material(await brief, await cards, await with_language(turn, await assessment, profile))


async def aggregate(turn: Turn) -> Brief | None:
    duties = turn.prompts.fill(f"duties/{turn.stage}")
    return await optional(turn.ask("aggregate", Brief, topic=turn.topic or "not chosen yet", duties=duties))

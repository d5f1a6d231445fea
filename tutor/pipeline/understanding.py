"""The first round: what the learner wants, what it is about, and which words are their writing."""

from dataclasses import replace

from pydantic import BaseModel, Field

from tutor.pipeline import danger, first_language, router
from tutor.pipeline.extract import extract
from tutor.pipeline.steps import off_loop, optional, side_by_side
from tutor.pipeline.terms import Stage
from tutor.pipeline.turn import ABOUT_A_DRAFT, Turn


class NeedsSupport(Exception):
    """The learner may be in danger. Raised so that no other step runs on."""


class StageAnswer(BaseModel):
    stage: Stage


class Topic(BaseModel):
    keywords: list[str] = Field(max_length=4)


async def understand(turn: Turn) -> Turn:
    async with side_by_side() as start:
        keywords, writing = start(topic(turn)), start(extract(turn))
        turn = replace(await with_stage(turn), topic=await keywords)
        found = await writing
    return turn.with_writing(found) if found and turn.stage in ABOUT_A_DRAFT else turn


async def with_stage(turn: Turn) -> Turn:
    found = await stage(turn)
    if found == "support":
        raise NeedsSupport
    if first_language.asks_to_explain(turn.request.message, turn.request.history):
        request = replace(turn.request, last_version="")  # an explanation says nothing of new edits
        turn = replace(turn, request=request, prompts=first_language.explaining(turn.prompts))
    return replace(turn, stage=found)


async def stage(turn: Turn) -> Stage:
    request = turn.request

    def by_examples() -> StageAnswer:
        return StageAnswer(stage=router.route(request.message, request.history, request.draft or request.earlier_draft))

    if turn.small:  # asked cold, a small model gets most stages wrong
        return (await turn.steps.compute("stage", by_examples)).stage
    # A model can overlook even plain words, and knows nothing of a part that was too long for it.
    check = danger.tells_of_danger if turn.context.notices else danger.says_it_plainly
    in_danger = off_loop(check, f"{request.message}\n{request.draft}")
    answer = await optional(turn.ask("stage", StageAnswer)) or await off_loop(by_examples)
    if await in_danger or answer.stage == "support":
        return "support"
    return "none" if first_language.asks_to_explain(request.message, request.history) else answer.stage


async def topic(turn: Turn) -> str:
    answer = await optional(turn.ask("topic", Topic))
    return ", ".join(dict.fromkeys(answer.keywords)) if answer else ""

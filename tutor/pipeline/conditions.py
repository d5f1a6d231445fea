"""The three conditions: which steps run, and what waits for what."""

from collections.abc import Awaitable, Callable

from tutor.pipeline.critique import notes_on, raw_answer_if_needed
from tutor.pipeline.material import prepare
from tutor.pipeline.reply import meta_prompt, reply, zero_shot_reply
from tutor.pipeline.steps import side_by_side
from tutor.pipeline.terms import Condition, Outcome
from tutor.pipeline.turn import Turn
from tutor.pipeline.understanding import understand, with_stage


async def zero_shot(turn: Turn) -> Outcome:
    turn = await with_stage(turn)
    return await zero_shot_reply(turn, await meta_prompt(turn))


async def multi_agent(turn: Turn) -> Outcome:
    turn = await understand(turn)  # stage, topic, extract
    material = await prepare(turn)  # aggregate, and assess or the word lesson
    return await reply(turn, material, notes="")


async def metacrit(turn: Turn) -> Outcome:
    async with side_by_side() as start:
        raw_answer = start(raw_answer_if_needed(turn))  # reasoning_check, brainstorm
        turn = await understand(turn)
        material = start(prepare(turn))
        notes = await notes_on(turn, await raw_answer)  # monitor, then control and synthesize if there is a raw answer
        return await reply(turn, await material, notes)


RUN: dict[Condition, Callable[[Turn], Awaitable[Outcome]]] = {
    "zero-shot": zero_shot,
    "multi-agent": multi_agent,
    "metacrit": metacrit,
}

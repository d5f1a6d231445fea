"""MetaCrit in the tutor: it examines the learner's claim or draft, and leaves notes for the reply."""

from pydantic import BaseModel

from tutor.metacrit import Agents, RawAnswer, Review
from tutor.pipeline.steps import optional, side_by_side
from tutor.pipeline.turn import Turn

AGENTS = ("brainstorm", "monitor", "control", "synthesize")


class Check(BaseModel):
    needs_reasoning: bool


async def raw_answer_if_needed(turn: Turn) -> RawAnswer | None:
    """`brainstorm` starts before it is known to be needed, which saves a round."""
    wanted = turn.steps.speculate("brainstorm")
    async with side_by_side() as start:
        check = start(optional(turn.ask("reasoning_check", Check)))
        raw_answer = start(optional(_agents(turn).brainstorm()))
        if not (answer := await check) or not answer.needs_reasoning:
            return None
        wanted.set()
        return await raw_answer


async def notes_on(turn: Turn, raw_answer: RawAnswer | None) -> str:
    agents = _agents(turn)
    if raw_answer is None:  # the light path
        return _concerns(await optional(agents.monitor()))
    raw = raw_answer.as_text()
    monitor = await optional(agents.monitor(raw))
    control = await optional(agents.control(raw, monitor))
    synthesis = await optional(agents.synthesize(raw, monitor, control))
    return "\n".join(note for note in (_concerns(monitor, control), synthesis and synthesis.answer) if note)


def _concerns(*reviews: Review | None) -> str:
    return "\n".join(dict.fromkeys(concern.as_text() for review in reviews if review for concern in review.concerns))


def _agents(turn: Turn) -> Agents:
    return Agents(
        ask=turn.steps.ask,
        messages=turn.context.messages,
        quotable=f"{turn.context.draft}\n\0\n{turn.context.message}",
        small=turn.small,
        prompts=turn.prompts,
        focus={name: turn.prompts.fill(f"focus/{name}") for name in AGENTS},
    )

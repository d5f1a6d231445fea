"""MetaCrit in the tutor: it examines the learner's claim or draft, and leaves notes for the reply."""

from dataclasses import dataclass, replace

from pydantic import BaseModel

from tutor.metacrit import Agents, RawAnswer, Review
from tutor.metacrit.agents import SWEEPING
from tutor.pipeline import revision, router
from tutor.pipeline.extract import MIN_WORDS
from tutor.pipeline.sentences import holding
from tutor.pipeline.steps import optional, side_by_side
from tutor.pipeline.terms import MAX_DOUBTS, Doubt
from tutor.pipeline.turn import Turn

AGENTS = ("brainstorm", "monitor", "control", "synthesize")
ABOUT_MEANING = ("ideas", "drafting", "reflection")


class Check(BaseModel):
    needs_reasoning: bool


@dataclass(frozen=True)
class Critique:
    notes: str  # for the reply
    doubts: list[Doubt]  # the worst first


async def raw_answer_if_needed(turn: Turn) -> RawAnswer | None:
    """`brainstorm` starts before it is known to be needed, which saves a round."""
    wanted = turn.steps.speculate("brainstorm")
    async with side_by_side() as start:
        check = start(reasoning_check(turn))
        raw_answer = start(optional(_agents(turn).brainstorm()))
        if not await check:
            return None
        wanted.set()
        return await raw_answer


async def reasoning_check(turn: Turn) -> bool:
    def by_rule() -> Check:
        message, draft = turn.request.message, turn.context.draft
        has_claim = bool(draft or len(message.split()) >= MIN_WORDS or SWEEPING.search(message))
        stage = router.route(message, turn.request.history, draft, may_discuss=None if turn.has_discussion else False)
        return Check(needs_reasoning=has_claim and stage in ABOUT_MEANING)

    if turn.small:  # it says yes to everything, even "hello"
        return (await turn.steps.compute("reasoning_check", by_rule)).needs_reasoning
    answer = await optional(turn.ask("reasoning_check", Check))
    return bool(answer and answer.needs_reasoning)


async def critique_of(turn: Turn, raw_answer: RawAnswer | None) -> Critique:
    agents = _agents(turn)
    if raw_answer is None:  # the light path
        on_request = replace(agents, quotable=turn.context.message) if turn.small else agents
        return _critique(turn, [await optional(on_request.monitor())])
    raw = raw_answer.as_text()
    monitor = await optional(agents.monitor(raw))
    control = await optional(agents.control(raw, monitor))
    synthesis = await optional(agents.synthesize(raw, monitor, control))
    return _critique(turn, [monitor, control], synthesis.answer if synthesis else "")


def _critique(turn: Turn, reviews: list[Review | None], synthesis: str = "") -> Critique:
    raised = [concern for review in reviews if review for concern in review.concerns]
    concerns = {concern.as_text(): concern for concern in revision.unsettled(turn.request, raised)}
    doubts = turn.prompts.fill("doubts", concerns="\n".join(concerns)) if concerns else ""
    pinned: dict[str, Doubt] = {}
    for each in concerns.values():
        if sentence := holding(each.quote, turn.context.draft, each.problem):
            pinned.setdefault(sentence.quote, Doubt(quote=sentence.quote, problem=each.problem))
    return Critique(f"{synthesis}\n{doubts}".strip(), list(pinned.values())[:MAX_DOUBTS])


def _agents(turn: Turn) -> Agents:
    return Agents(
        ask=turn.steps.ask,
        messages=turn.context.messages,
        quotable=f"{turn.context.draft}\n\0\n{turn.context.message}",
        small=turn.small,
        prompts=turn.prompts,
        focus={name: turn.prompts.fill(f"focus/{name}") for name in AGENTS},
    )

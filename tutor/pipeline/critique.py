"""MetaCrit in the tutor: it examines the learner's claim or draft, and leaves notes
for the reply.
"""

from dataclasses import dataclass

from pydantic import BaseModel

from tutor.llm.calls import Call
from tutor.llm.quoting import paragraphs
from tutor.metacrit import Agents, RawAnswer
from tutor.metacrit.agents import MAX_TOKENS, said_so_far
from tutor.pipeline import revision
from tutor.pipeline.doubts import Conclusion, PinnedReview, as_lines, worst_first
from tutor.pipeline.steps import optional, side_by_side
from tutor.pipeline.terms import FLAWS, Doubt
from tutor.pipeline.turn import TurnState

AGENTS = ("brainstorm", "monitor", "control", "synthesize")


class Check(BaseModel):
    needs_reasoning: bool


@dataclass(frozen=True)
class Critique:
    notes: str  # for the reply
    doubts: list[Doubt]  # the worst first


async def raw_answer_if_needed(turn: TurnState) -> RawAnswer | None:
    """`brainstorm` starts before it is known to be needed, which saves a round."""
    wanted = turn.steps.speculate("brainstorm")
    async with side_by_side() as start:
        check = start(reasoning_check(turn))
        raw_answer = start(optional(_agents(turn).brainstorm()))
        if not await check:
            return None
        wanted.set()
        return await raw_answer


async def reasoning_check(turn: TurnState) -> bool:
    answer = await optional(turn.ask("reasoning_check", Check))
    return bool(answer and answer.needs_reasoning)


async def critique_of(turn: TurnState, raw_answer: RawAnswer | None) -> Critique:
    if raw_answer is None:  # the light path
        return _critique(turn, [await _review(turn, "monitor")])
    raw = raw_answer.as_text()
    monitor = await _review(turn, "monitor", raw)
    control = await _review(turn, "control", raw, monitor)
    reviews = {"monitor": monitor, "control": control}
    due = [review for name, review in reviews.items() if name not in turn.steps.off]
    return _critique(turn, due, await _synthesize(turn, raw, monitor, control))


async def _review(
    turn: TurnState, name: str, raw: str = "", monitor: PinnedReview | None = None
) -> PinnedReview | None:
    shape = turn.prompts.fill("numbered/review", kinds=", ".join(FLAWS))
    call = _call(turn, name, PinnedReview, raw, [monitor], shape)
    return await optional(turn.steps.ask(call, lambda review: review.pinned(turn.context)))


async def _synthesize(
    turn: TurnState, raw: str, monitor: PinnedReview | None, control: PinnedReview | None
) -> Conclusion | None:
    call = _call(turn, "synthesize", Conclusion, raw, [monitor, control])
    return await optional(
        turn.steps.ask(call, lambda conclusion: conclusion.without_numbers(turn.context.examined))
    )


def _call(
    turn: TurnState,
    name: str,
    schema: type[BaseModel],
    raw: str,
    reviews: list[PinnedReview | None],
    shape: str = "",
) -> Call:
    context, sentences = turn.context.with_numbers()
    earlier = said_so_far(raw, *(review.as_text() if review else "" for review in reviews))
    own = turn.prompts.fill(f"numbered/{name}", focus=turn.prompts.fill(f"focus/{name}"))
    return Call(
        name, context.messages(paragraphs(sentences, earlier, own, shape)), MAX_TOKENS, schema
    )


def _critique(
    turn: TurnState, reviews: list[PinnedReview | None], conclusion: Conclusion | None = None
) -> Critique:
    raised = [concern.as_doubt() for review in reviews if review for concern in review.concerns]
    standing = [each for each in raised if not (conclusion and conclusion.withdraws(each))]
    doubts = worst_first(
        revision.unsettled(turn.request, [each for each in standing if each.quote])
    )
    cautions = [each for each in standing if not each.quote]
    fill = turn.prompts.fill
    notes = [conclusion.answer if conclusion else ""]
    if doubts:
        notes.append(fill("doubts", concerns=as_lines(doubts)))
    if cautions:
        notes.append(fill("cautions", concerns=as_lines(cautions)))
    if conclusion and not standing and _found_sound(turn, reviews):
        notes.append(fill("sound", why=conclusion.sound))
    return Critique("\n".join(notes).strip(), doubts)


def _found_sound(turn: TurnState, reviews: list[PinnedReview | None]) -> bool:
    """A check that failed, or raised its flag without saying why, has not shown a draft to be
    sound.
    """
    checked = all(review and (review.concerns or not review.flag) for review in reviews)
    return checked and turn.stage in ("drafting", "reflection") and bool(turn.context.draft.strip())


def _agents(turn: TurnState) -> Agents:
    return Agents(
        ask=turn.steps.ask,
        messages=turn.context.messages,
        quotable=f"{turn.context.draft}\n\0\n{turn.context.message}",
        prompts=turn.prompts,
        focus={name: turn.prompts.fill(f"focus/{name}") for name in AGENTS},
    )

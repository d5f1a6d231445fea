"""The conditions: which steps run, and what waits for what."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace

from tutor.pipeline import step_kinds as kinds
from tutor.pipeline.class_rules import shown_doubts
from tutor.pipeline.critique import critique_of, raw_answer_if_needed
from tutor.pipeline.material import prepare
from tutor.pipeline.reply import meta_prompt, reply, zero_shot_reply
from tutor.pipeline.small.scrutiny import scrutiny_of
from tutor.pipeline.steps import side_by_side
from tutor.pipeline.terms import Outcome
from tutor.pipeline.turn import TurnState
from tutor.pipeline.understanding import as_asked, understand, with_stage


async def zero_shot(turn: TurnState) -> Outcome:
    turn = as_asked(await with_stage(turn))
    return await zero_shot_reply(turn, await meta_prompt(turn))


async def multi_agent(turn: TurnState) -> Outcome:
    turn = as_asked(await understand(turn))  # stage, topic, extract
    material = await prepare(turn)  # aggregate, and assess or the word lesson
    return await reply(turn, material, notes="")


async def metacrit(turn: TurnState) -> Outcome:
    async with side_by_side() as start:
        # reasoning_check, brainstorm. A small model takes one call at a time, so it gains nothing
        # by an early start.
        raw_answer = None if turn.small else start(raw_answer_if_needed(turn))
        turn = as_asked(await understand(turn))
        material = start(prepare(turn))
        # monitor; with a raw answer, control and synthesize
        critique = await (critique_of(turn, await raw_answer) if raw_answer else scrutiny_of(turn))
        doubts = [] if turn.stage == "discussion" else shown_doubts(turn, critique.doubts)
        turn = replace(turn, doubts=doubts)
        await turn.steps.journal.doubts_known(turn.doubts)
        outcome = await reply(turn, await material, critique.notes, turn.doubts)
        return outcome.model_copy(update={"concerns": turn.doubts})


@dataclass(frozen=True)
class Condition:
    """All that the commands, the desk and a study know of one."""

    name: str
    title: str  # in charts and tables
    about: str  # completes "a tutor that…", in a study's ethics pack and methods paragraph
    run: Callable[[TurnState], Awaitable[Outcome]]
    steps: tuple[kinds.StepKind, ...]
    calls: tuple[int, int]  # the fewest and the most in a turn, for an estimate of a run's cost
    rounds: int  # of calls one after another, at most, up to the reply's first word

    def steps_without(self, off: Collection[str]) -> list[kinds.StepKind]:
        return [step for step in self.steps if step.name not in off and step.part_of not in off]


_REGISTERED = (
    Condition(
        "zero-shot",
        "Zero-shot",
        "writes a prompt for itself and then answers",
        zero_shot,
        steps=(kinds.STAGE, kinds.META_PROMPT, kinds.ZERO_SHOT_REPLY),
        calls=(2, 3),
        rounds=3,
    ),
    Condition(
        "multi-agent",
        "Multi-agent",
        "prepares its answer with several agents",
        multi_agent,
        steps=(*kinds.UNDERSTANDING, *kinds.PREPARING, kinds.REPLY),
        calls=(2, 7),
        rounds=4,
    ),
    Condition(
        "metacrit",
        "MetaCrit",
        "prepares its answer with several agents and adds a metacognitive critique",
        metacrit,
        steps=(*kinds.UNDERSTANDING, *kinds.PREPARING, *kinds.CRITIQUE, kinds.REPLY),
        calls=(3, 12),
        rounds=5,
    ),
)
CONDITIONS = {condition.name: condition for condition in _REGISTERED}
STEPS = {step.name: step for condition in _REGISTERED for step in condition.steps}

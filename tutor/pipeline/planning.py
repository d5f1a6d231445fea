"""At the stage `ideas`, the learner's answers go into their plan.

A model only points, so the words stay theirs.
"""

import re
from dataclasses import replace

from pydantic import BaseModel

from tutor.llm.quoting import in_marks, paragraphs, quoted
from tutor.pipeline import router, sentences
from tutor.pipeline.extract import MIN_WORDS
from tutor.pipeline.plan import as_material
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import PLAN_PARTS, Outcome, Plan, PlanLine, PlanPart
from tutor.pipeline.turn import TurnState

MAX_ANSWER_WORDS = 80  # more is a draft
MAX_SENTENCES = 12
SMALL_MODEL_SENTENCES = 4
BECAUSE = re.compile(r"(?i)(?<=\S),? (?=because \S+ \S)")


class Numbers(BaseModel):
    """Of the sentences that belong in each part."""

    claim: list[int]
    reasons: list[int]
    evidence: list[int]
    other_side: list[int]


def _open_plan(turn: TurnState) -> Plan | None:
    """The tutor plans with a learner who has an argument to write, and has not begun it."""
    begun = len(turn.context.draft.split()) >= MIN_WORDS
    return None if begun or not turn.request.argues else turn.request.plan


def is_under_way(turn: TurnState) -> bool:
    """Whether the tutor has asked for a part of the plan, and waits for it."""
    return turn.request.plan_question is not None and _open_plan(turn) is not None


async def staying_with_the_plan(turn: TurnState) -> TurnState:
    """An answer for the plan is no `discussion`.

    To a small model's router, one about grammar asks for `language`.
    """
    message = turn.request.message
    if not is_under_way(turn):
        return turn
    may_be_misrouted = turn.small and len(message.split()) < MAX_ANSWER_WORDS
    if turn.stage == "discussion" or (
        may_be_misrouted and await off_loop(router.is_statement, message)
    ):
        return replace(turn, stage="ideas")
    return turn


async def points_in(turn: TurnState) -> list[PlanLine]:
    """The step `plan`."""
    if turn.stage != "ideas" or (plan := _open_plan(turn)) is None:
        return []
    said = [
        " ".join(each.text.split())
        for each in sentences.split(turn.request.message)[:MAX_SENTENCES]
    ]
    said = [text for text in said if not text.endswith("?")]
    parts = await optional(_as_answers(turn, said) if turn.small else _by_numbers(turn, said))
    points = [point for text, part in (parts or {}).items() for point in _as_points(part, text)]
    return plan.with_points(points).beyond(plan)


async def _by_numbers(turn: TurnState, said: list[str]) -> dict[str, PlanPart]:
    if not said:
        return {}
    numbered = dict(enumerate(said, 1))
    listed = quoted(
        "sentences", "\n".join(f"[{number}] {text}" for number, text in numbered.items())
    )
    answer = await turn.ask("plan", Numbers, sentences=listed)
    parts = {number: part for part in reversed(PLAN_PARTS) for number in getattr(answer, part)}
    return {text: parts[number] for number, text in numbered.items() if number in parts}


async def _as_answers(turn: TurnState, said: list[str]) -> dict[str, PlanPart]:
    """A small model cannot tell the parts apart, so a statement is taken as the answer to the
    tutor's question.
    """
    asked = turn.request.plan_question

    def sorted_out() -> dict[str, PlanPart]:
        statements = list(filter(router.is_statement, said))[:SMALL_MODEL_SENTENCES]
        later: PlanPart | None = "reasons" if asked == "claim" else asked  # a text has one claim
        return {
            text: part for at, text in enumerate(statements) if (part := later if at else asked)
        }

    return await turn.steps.compute("plan", sorted_out)


def _as_points(part: PlanPart, text: str) -> list[PlanLine]:
    """Whoever says "I agree because…" has given a reason too, and must not be asked why."""
    if part == "claim" and len(halves := BECAUSE.split(text, maxsplit=1)) == 2 and " " in halves[0]:
        return [PlanLine("claim", halves[0]), PlanLine("reasons", halves[1])]
    return [PlanLine(part, text)]


def duties(turn: TurnState, points: list[PlanLine]) -> str:
    """In the place of the stage's own. Empty if the tutor is not planning."""
    if (plan := _plan_after(turn, points)) is None:
        return ""
    fill = turn.prompts.fill
    if turn.small:  # it would ask a question of its own, so `finished` adds the plan's
        return fill("plan/answered" if points else "plan/viewpoints")
    ending = fill("plan/ending", question=in_marks(_question(turn, plan.next_part)))
    return paragraphs(as_material(plan), fill("plan/duties"), ending)


def finished(turn: TurnState, points: list[PlanLine], outcome: Outcome) -> Outcome:
    if (plan := _plan_after(turn, points)) is None:
        return outcome
    added = turn.prompts.fill("plan/added") if points else ""
    ending = f"{added} {_question(turn, plan.next_part)}".strip()
    reply = paragraphs(outcome.reply.rstrip(), ending) if turn.small else outcome.reply
    return outcome.model_copy(
        update={"reply": reply, "planned": points, "plan_question": plan.next_part}
    )


def _plan_after(turn: TurnState, points: list[PlanLine]) -> Plan | None:
    """None also for a whole plan to which this turn adds nothing: there is no part left
    to ask for.
    """
    plan = _open_plan(turn) if turn.stage == "ideas" else None
    return plan.with_points(points) if plan and (points or plan.next_part) else None


def _question(turn: TurnState, part: PlanPart | None) -> str:
    return turn.prompts.fill(f"plan/questions/{part or 'whole'}")
